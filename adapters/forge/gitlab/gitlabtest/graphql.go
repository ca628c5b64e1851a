package gitlabtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"pablo/adapters/graphqltest"
	"pablo/core/lists"
	"pablo/core/task"
)

type (
	object    = graphqltest.Object
	arguments = graphqltest.Arguments
)

func itoa[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func gid(kind string, key any) string { return fmt.Sprintf("gid://gitlab/%s/%v", kind, key) }

func (s *Server) graphQL(body []byte, loggedIn bool) answer {
	const longest = 10_000
	var asked struct {
		Query     string
		Variables fields
	}
	_ = json.Unmarshal(body, &asked) // it then fails to parse
	document, err := parser.ParseQuery(&ast.Source{Input: asked.Query})
	if err != nil || len(asked.Query) > longest {
		return answer{http.StatusUnprocessableEntity, fields{"errors": []fields{{"message": fmt.Sprint("Query too large, or ", err)}}}}
	}
	var problems []graphqltest.Problem
	if cost := s.complexity(document.Operations[0].SelectionSet, asked.Variables, &problems); problems == nil && cost > s.MostComplexity {
		problems = append(problems, *graphqltest.Problemf("", "Query has complexity of %d, which exceeds max complexity of %d", cost, s.MostComplexity))
	}
	if problems != nil {
		return answer{http.StatusOK, fields{"errors": problems}}
	}
	query := s.query()
	if !loggedIn {
		query["currentUser"], query["project"] = nil, nil
	}
	data, problems := graphqltest.Run(asked.Query, asked.Variables, query, s.mutations())
	if problems != nil {
		return answer{http.StatusOK, fields{"data": data, "errors": problems}}
	}
	return answer{http.StatusOK, fields{"data": data}}
}

// complexity counts as GitLab's BaseField and BaseResolver do, and notes the fields that the server lacks.
func (s *Server) complexity(selections ast.SelectionSet, variables fields, problems *[]graphqltest.Problem) (total int) {
	for _, selection := range selections {
		field, is := selection.(*ast.Field)
		if !is {
			total += s.complexity(selection.(*ast.InlineFragment).SelectionSet, variables, problems)
			continue
		}
		if slices.Contains(s.Lacks, field.Name) {
			*problems = append(*problems, graphqltest.Problem{Message: fmt.Sprintf("Field '%s' doesn't exist on type 'MergeRequest'", field.Name), Path: []any{"query"}})
		}
		among := func(names string) bool { return slices.Contains(strings.Fields(names), field.Name) }
		cost := 1 + s.complexity(field.SelectionSet, variables, problems)
		switch {
		case among("diffHeadSha detailedMergeStatus targetBranchExists truncatedDiffLines rootRef blobs rawTextBlob canMerge"):
			cost++
		case among("mergedAt closedAt labels reviewers"):
			cost += 4
		case among("mergeRequests authoredMergeRequests reviewRequestedMergeRequests issues jobs notes pipelines"):
			args := arguments{}
			for _, argument := range field.Arguments {
				args[argument.Name], _ = argument.Value.Value(variables) // running it reports a bad one
			}
			size, percent := 100, 1
			if asked := max(args.Number("first"), args.Number("last")); asked > 0 {
				size = min(size, asked)
			}
			if args["iids"] != nil {
				percent = 5
			}
			cost += cost * size * percent / 100
		}
		total += cost
	}
	return total
}

// connection pages a list by offsets.
func connection[T any](items []T, view func(T) object) graphqltest.Resolver {
	return func(args arguments) any {
		from, size := args.Number("after"), 100
		if asked := max(args.Number("first"), args.Number("last")); asked > 0 {
			size = min(size, asked)
		}
		if args["last"] != nil {
			from = max(0, len(items)-size)
		}
		to := min(len(items), from+size)
		return object{"nodes": each(items[from:to], view), "count": len(items), "pageInfo": object{"hasNextPage": to < len(items), "endCursor": itoa(to)}}
	}
}

func (s *Server) mergeRequests(keep func(*MergeRequest) bool) graphqltest.Resolver {
	return func(args arguments) any {
		var all []*MergeRequest
		for _, p := range s.projects {
			all = append(all, lists.Filter(p.MergeRequests, func(m *MergeRequest) bool {
				return keep(m) && args.Allows("iids", itoa(m.IID)) && args.Allows("sourceBranches", string(m.Branch)) && args.Allows("targetBranches", string(m.Target)) &&
					(args["state"] == nil || args["state"] == m.State) && (args["authorUsername"] == nil || args["authorUsername"] == string(m.Author))
			})...)
		}
		slices.SortFunc(all, func(a, b *MergeRequest) int { return b.Created.Compare(a.Created) })
		return connection(all, (*MergeRequest).view)(args)
	}
}

func (s *Server) query() object {
	return object{
		"currentUser": person(User).With(object{
			"authoredMergeRequests":        s.mergeRequests(func(m *MergeRequest) bool { return m.Author == User }),
			"reviewRequestedMergeRequests": s.mergeRequests(func(m *MergeRequest) bool { return m.reviewer(User) != nil }),
		}),
		"project": func(args arguments) any { return s.Project(args.Text("fullPath")).view() },
		"workItem": func(args arguments) any {
			for _, p := range s.projects {
				if issue := find(p.Issues, func(i *Issue) bool { return gid("WorkItem", i.id) == args["id"] }); issue != nil {
					return issue.workItem()
				}
			}
			return notPermitted()
		},
	}
}

func notPermitted() any {
	return graphqltest.Problemf("", "The resource that you are attempting to access does not exist or you don't have permission to perform this action")
}

func (s *Server) mutations() object {
	on := func(change func(*MergeRequest, arguments) []string) graphqltest.Resolver {
		return func(args arguments) any {
			input := args.Input("input")
			if p := s.Project(input.Text("projectPath")); p != nil && p.mergeRequest(input.Text("iid")) != nil {
				return object{"errors": append([]string{}, change(p.mergeRequest(input.Text("iid")), input)...)}
			}
			return notPermitted()
		}
	}
	return object{
		"mergeRequestSetDraft": on(func(m *MergeRequest, input arguments) []string {
			m.retitle(map[any]string{true: "Draft: "}[input["draft"]] + strings.TrimPrefix(m.Title, "Draft: "))
			return nil
		}),
		"mergeRequestSetReviewers": on(func(m *MergeRequest, input arguments) []string {
			if input["operationMode"] != "APPEND" {
				m.Reviewers = nil
			}
			for _, name := range input["reviewerUsernames"].([]any) {
				if login := task.Login(name.(string)); m.reviewer(login) == nil && !strings.Contains(string(login), "/") && (!s.OneReviewer || len(m.Reviewers) == 0) {
					m.Ask(User, login)
				}
			}
			return nil
		}),
		"mergeRequestReviewerRereview": on(func(m *MergeRequest, input arguments) []string {
			reviewer := find(m.Reviewers, func(r *Reviewer) bool { return gid("User", r.Login) == input["userId"] })
			if reviewer == nil {
				return []string{"Reviewer not found"}
			}
			m.Ask(User, reviewer.Login)
			return nil
		}),
		"mergeRequestRequestChanges": on(func(m *MergeRequest, _ arguments) []string {
			if m.judge(User, task.ReviewChangesRequested, s.tick()); m.reviewer(User) == nil {
				return []string{"Reviewer not found"}
			}
			return nil
		}),
		"pipelineRetry": func(args arguments) any {
			for _, p := range s.projects {
				if run := find(p.pipelines, func(run *Pipeline) bool { return gid("Ci::Pipeline", run.id) == args.Input("input")["id"] }); run != nil {
					run.retry()
					return object{"errors": []string{}}
				}
			}
			return notPermitted()
		},
	}
}
