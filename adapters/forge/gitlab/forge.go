package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

// Forge is GitLab's merge requests. It is safe for concurrent use.
type Forge struct{ *client }

var _ forge.Forge = (*Forge)(nil)

// NewForge starts no process: a missing glab shows at the first request.
func NewForge(options Options) *Forge { return &Forge{newClient(options)} }

// Limits has none for files, as that is up to each server, plan and project.
func (f *Forge) Limits() forge.Limits { return forge.Limits{LogsAtOnce: 4} }

func pullRef(repo task.Repo, number int) task.PullRef {
	return task.PullRef{Repo: repo, Number: number, Sigil: task.MergeRequestSigil}
}

func nameOf(pull task.PullRef) string {
	return pull.Repo.String() + pullRef(pull.Repo, pull.Number).String()
}

// numbered is a merge request or an issue, whose number GraphQL gives as a text.
type numbered struct {
	ID        globalID
	IID       string
	State     string
	UpdatedAt time.Time
}

func (n numbered) number() int {
	number, _ := forgekit.Number(n.IID) // what has none matches no question
	return number
}

type summaryFieldsNode struct {
	WebURL, Title, SourceBranch      string
	Draft                            bool
	CreatedAt                        time.Time
	SourceProjectID, TargetProjectID int64
	SourceProject                    *struct{ FullPath string }
	Author                           *account
}

type summaryNode struct {
	numbered
	summaryFieldsNode
}

var draftPrefix = text.Pattern(`(?i)^(?:\s*(?:\[draft\]|\(draft\)|draft:)\s*)+`)

// summary keeps the repository that was asked about, since a renamed one answers to its old name.
func (n summaryNode) summary(repo task.Repo, user task.Login) task.PullSummary {
	pull := task.PullSummary{
		Ref: pullRef(repo, n.number()), NodeID: text.Line(string(n.ID)), URL: text.Line(n.WebURL), Title: text.Line(n.Title),
		State: task.PullOpen, Draft: n.Draft, Author: n.Author.account(), Theirs: !n.Author.is(user),
		Branch: task.Branch(text.Line(n.SourceBranch)), Created: n.CreatedAt, Updated: n.UpdatedAt,
	}
	// "locked" is an open one that is being merged.
	if state := task.PullState(n.State); state == task.PullClosed || state == task.PullMerged {
		pull.State = state
	}
	if n.Draft {
		pull.Title = draftPrefix().ReplaceAllString(pull.Title, "")
	}
	if n.SourceProjectID == n.TargetProjectID {
		pull.HeadOwner = repo.Owner
	} else if n.SourceProject != nil {
		pull.HeadOwner = task.RepoAt(repo.Host, text.Line(n.SourceProject.FullPath)).Owner
	}
	return pull
}

// lookUps finds merge requests or issues by their numbers, with a question for each few of a project.
type lookUps struct {
	questions []*question
	of        map[place]*question
}

// place is a number in a project.
type place struct {
	repo   task.Repo
	number int
}

// lookUp asks for fields of some cost, of up to most at a time. Its list is mergeRequests or issues.
func lookUp(places []place, list, fields string, cost, most int) lookUps {
	found, latest := lookUps{of: map[place]*question{}}, map[task.Repo]*question{}
	for _, at := range places {
		if found.of[at] != nil {
			continue
		}
		q := latest[at.repo]
		if q == nil || q.vars["first"] == most {
			q = inProject(at.repo, "page:"+list+"(iids:$iids,first:$first){nodes{"+fields+"}}", object{"iids": []string(nil)}, 0)
			found.questions, latest[at.repo] = append(found.questions, q), q
		}
		iids := append(q.vars["iids"].([]string), strconv.Itoa(at.number))
		q.vars["iids"], q.vars["first"], q.cost, found.of[at] = iids, len(iids), lookUpCost(cost, len(iids)), q
	}
	return found
}

// found picks one out of the answer that it is in.
func found[N interface{ number() int }](in lookUps, at place) (node N, _ error) {
	all, err := pageOf[N](at.repo.Host, in.of[at])
	i := slices.IndexFunc(all.Nodes, func(n N) bool { return n.number() == at.number })
	if i < 0 {
		return node, cmp.Or(err, notFound(at.repo.Host))
	}
	return all.Nodes[i], nil
}

// RepoIDs follows renames and transfers.
func (f *Forge) RepoIDs(ctx context.Context, host task.Host, repos []task.Repo) ([]task.Result[string], error) {
	questions := each(repos, askID)
	if err := f.ask(ctx, host, questions...); err != nil {
		return nil, err
	}
	return each(questions, func(q *question) task.Result[string] {
		id, err := idIn(q)
		return task.Result[string]{Value: string(id), Err: forgekit.About(q.repo.String(), err)}
	}), nil
}

func askID(repo task.Repo) *question { return inProject(repo, "id", nil, projectCost) }

func idIn(q *question) (globalID, error) {
	answer, err := read[struct{ ID globalID }](q)
	return answer.ID, err
}

// Mine lists the user's open merge requests in the projects, oldest first. A project that is gone has none, unless all are gone.
func (f *Forge) Mine(ctx context.Context, host task.Host, repos []task.Repo) ([]task.PullSummary, error) {
	if len(repos) == 0 {
		return nil, nil
	}
	own := &question{
		field: `currentUser{page:authoredMergeRequests(state:opened,first:100,after:$after){` + more + ` nodes{` + summaryFields + `}}}`,
		cost:  listCost(summaryCost, pageSize),
	}
	ids := each(repos, askID)
	if err := f.ask(ctx, host, append(ids, own)...); err != nil {
		return nil, err
	}
	byID, err := projectsIn(ids)
	if err != nil && (len(byID) == 0 || forgekit.StatusOf(err) != http.StatusNotFound) {
		return nil, err
	}
	nodes, err := readAll[summaryNode](ctx, f.client, host, own)
	var mine []task.PullSummary
	for _, node := range slices.Backward(nodes) {
		if repo, wanted := byID[node.TargetProjectID]; wanted {
			mine = append(mine, node.summary(repo, own.user))
		}
	}
	return mine, forgekit.About("your merge requests", err)
}

// projectsIn has the projects that askID has found, and the gravest error among the others.
func projectsIn(questions []*question) (byID map[int64]task.Repo, failed error) {
	byID = map[int64]task.Repo{}
	for _, q := range questions {
		id, err := idIn(q)
		if err == nil {
			byID[id.number()] = cmp.Or(byID[id.number()], q.repo)
		} else if failed == nil || forgekit.StatusOf(failed) == http.StatusNotFound {
			failed = forgekit.About(q.repo.String(), err)
		}
	}
	return byID, failed
}

// branch is what REST says of one.
type branch struct {
	Default, Protected bool
	Commit             struct{ ID string }
}

func (c *client) branch(ctx context.Context, repo task.Repo, name task.Branch) (branch, error) {
	found, err := get[branch](ctx, c, repo, "/repository/branches/"+segment(string(name)))
	return found, forgekit.About(fmt.Sprintf("the branch %s of %s", name, repo), err)
}

// BranchUse says what a branch means to other people. One that does not exist means nothing to them.
func (f *Forge) BranchUse(ctx context.Context, repo task.Repo, name task.Branch) (task.BranchUse, error) {
	q := inProject(repo, `page:mergeRequests(targetBranches:$branches,state:opened,first:100,after:$after){`+more+` nodes{iid `+authorFields+`}}`, object{"branches": []task.Branch{name}}, 0)
	onto, err := askAll[summaryNode](ctx, f.client, q)
	if err != nil {
		return task.BranchUse{}, forgekit.About(repo.String(), err)
	}
	tip, err := f.branch(ctx, repo, name)
	if err != nil && forgekit.StatusOf(err) != http.StatusNotFound {
		return task.BranchUse{}, err
	}
	use := task.BranchUse{Default: tip.Default, Protected: tip.Protected}
	for _, node := range onto {
		if !node.Author.is(q.user) {
			use.BaseOf = append(use.BaseOf, pullRef(repo, node.number()))
		}
	}
	return use, nil
}

// Login names the account that glab is logged in to on the host. Its error names the cure.
func (c *client) Login(ctx context.Context, host task.Host) (string, error) {
	user, err := askOne[account](ctx, c, cmp.Or(host, publicHost), &question{field: "currentUser{username}"})
	return text.Line(user.Username), err
}

// MissingAccess tries a project, and says what the login may read there but not do.
func (f *Forge) MissingAccess(ctx context.Context, repo task.Repo) (string, error) {
	type permissions struct {
		UserPermissions struct{ ReadMergeRequest bool }
	}
	may, err := askOne[permissions](ctx, f.client, repo.Host, inProject(repo, "userPermissions{readMergeRequest}", nil, 0))
	if err != nil {
		return "", forgekit.About(repo.String(), err)
	}
	if !may.UserPermissions.ReadMergeRequest {
		return fmt.Sprintf("this account may not read merge requests in %s; ask for the role Reporter or higher", repo), nil
	}
	var token struct{ Scopes []string }
	// A login through the browser has no such token, and has the scope.
	if res, err := f.call(ctx, repo.Host, request{method: "GET", path: "personal_access_tokens/self"}); err == nil {
		token, _ = decode[struct{ Scopes []string }](repo.Host, res)
	}
	if slices.Contains(token.Scopes, "read_api") && !slices.Contains(token.Scopes, "api") {
		return fmt.Sprintf("glab's token has the scopes %s, and without api pablo can only look; run %s with another",
			text.Line(strings.Join(token.Scopes, ", ")), howToLogIn(repo.Host)), nil
	}
	return "", nil
}

func each[T, U any](items []T, pick func(T) U) []U {
	picked := make([]U, len(items))
	for i, item := range items {
		picked[i] = pick(item)
	}
	return picked
}
