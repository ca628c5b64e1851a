// Package lineartest stands in for `linear api`, which prints a GraphQL error on stdout and an HTTP
// error on stderr, and for the part of Linear that pablo asks about.
package lineartest

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	gql "pablo/adapters/graphqltest"
	"pablo/adapters/tracker/trackertest"
	"pablo/core/lists"
	"pablo/core/task"
)

const (
	// Workspace is the one that the CLI is logged in to at first.
	Workspace = "acme"

	program = "linear"
)

// New starts a fake Linear.
func New(t testing.TB) *trackertest.Server {
	return trackertest.New(t, trackertest.CLI{Tracker: task.LinearTracker, Program: program, Answer: answer}, Workspace)
}

// RunAsStandIn must come first in TestMain.
func RunAsStandIn() { trackertest.RunAsStandIn(program) }

func answer(state *trackertest.State, call trackertest.Call) trackertest.Reply {
	var variables map[string]any
	switch args := call.Args; {
	case len(args) != 4 || args[0] != "api" || args[2] != "--variables-json" || json.Unmarshal([]byte(args[3]), &variables) != nil:
		return trackertest.Failure("the stand-in knows only `linear api QUERY --variables-json OBJECT`, not %q", args)
	case state.Condition == trackertest.LoggedOut:
		return trackertest.Failure("✗ API request failed: No API key configured")
	case state.Condition == trackertest.Offline:
		return trackertest.Failure("✗ API request failed: error sending request: dns error")
	case state.Condition == trackertest.RateLimited:
		return trackertest.Failure(`{"errors":[{"message":"Slow down","extensions":{"type":"ratelimited","code":"RATELIMITED"}}]}`)
	}
	w := workspace{state}
	data, problems := gql.Run(call.Args[1], variables, w.queries(), gql.Object{"issueUpdate": w.update})
	if problems == nil {
		return trackertest.Printed(gql.Object{"data": data})
	}
	// No field at the top may be null, so an error in one takes all data with it.
	reply := trackertest.Printed(gql.Object{"data": nil, "errors": problems})
	reply.Code = 1
	return reply
}

type workspace struct{ *trackertest.State }

// id differs between workspaces, as a UUID would.
func (w workspace) id(issue *trackertest.Issue) string { return w.Site + ":" + issue.ID }

func (w workspace) find(name string) *trackertest.Issue {
	if i := slices.IndexFunc(w.Issues, func(issue *trackertest.Issue) bool { return w.id(issue) == name }); i >= 0 {
		return w.Issues[i]
	}
	return w.Find(name)
}

func notFound() *gql.Problem { return gql.Problemf("", "Entity not found: Issue") }

func (w workspace) queries() gql.Object {
	return gql.Object{
		"issue": func(args gql.Arguments) any {
			if issue := w.find(args.Text("id")); issue != nil {
				return w.show(issue)
			}
			return notFound()
		},
		"issues": w.issues(func(filter gql.Arguments, issue *trackertest.Issue) bool {
			return filter.Input("id").Allows("in", w.id(issue))
		}),
		"viewer": gql.Object{
			"displayName": trackertest.User, "organization": gql.Object{"urlKey": w.Site, "previousUrlKeys": []string{"old-" + w.Site}},
			"assignedIssues": w.issues(func(filter gql.Arguments, issue *trackertest.Issue) bool {
				unwanted, _ := filter.Input("state").Input("type")["nin"].([]any)
				return issue.Mine && (issue.Status != trackertest.Finished || !slices.Contains(unwanted, "completed"))
			}),
		},
	}
}

func (w workspace) issues(fits func(filter gql.Arguments, issue *trackertest.Issue) bool) gql.Resolver {
	return func(args gql.Arguments) any {
		unfit := func(issue *trackertest.Issue) bool { return !fits(args.Input("filter"), issue) }
		return connection(slices.DeleteFunc(slices.Clone(w.Issues), unfit), w.show)(args)
	}
}

func (w workspace) update(args gql.Arguments) any {
	issue := w.find(args.Text("id"))
	if issue == nil || !w.Enter(issue, trackertest.User, args.Input("input").Text("stateId")) {
		return notFound()
	}
	return gql.Object{"issue": w.show(issue)}
}

// connection pages through items from the newest to the oldest.
func connection[T any](items []T, show func(T) gql.Object) gql.Resolver {
	const largestPage = 250
	return func(args gql.Arguments) any {
		size, skipped := args.Number("first"), args.Number("after")
		if size < 1 || size > largestPage {
			return gql.Problemf("", "Argument Validation Error")
		}
		nodes := []gql.Object{}
		for i := len(items) - 1 - skipped; i >= 0 && len(nodes) < size; i-- {
			nodes = append(nodes, show(items[i]))
		}
		end := skipped + len(nodes)
		return gql.Object{"nodes": nodes, "pageInfo": gql.Object{"hasNextPage": end < len(items), "endCursor": strconv.Itoa(end)}}
	}
}

func showNamed(name string) gql.Object { return gql.Object{"id": name, "name": name} }

func showEvent(event task.Signal) gql.Object {
	who := gql.Object{"displayName": event.Author.Login}
	shown := gql.Object{
		"createdAt": event.At, "body": event.Text, "user": who, "actor": who,
		"externalUser": nil, "botActor": nil, "toState": nil, "addedLabels": nil,
	}
	if event.Kind == task.StatusEntered {
		return shown.With(gql.Object{"toState": showNamed(event.Text)})
	}
	return shown.With(gql.Object{"addedLabels": []gql.Object{showNamed(event.Text)}})
}

func (w workspace) relations(related func(*trackertest.Issue) bool, field string) gql.Resolver {
	others := lists.Filter(w.Issues, related)
	return connection(others, func(other *trackertest.Issue) gql.Object { return gql.Object{"type": "blocks", field: w.show(other)} })
}

func (w workspace) show(issue *trackertest.Issue) gql.Object {
	return gql.Object{
		"id": w.id(issue), "identifier": issue.Keys[0], "url": "https://linear.app/" + w.Site + "/issue/" + issue.Keys[0] + "/some-title",
		"title": issue.Title, "description": issue.Body, "updatedAt": issue.Updated, "trashed": nil,
		"state": showNamed(issue.Status), "team": gql.Object{"states": connection(trackertest.Workflow(), showNamed)},
		"labels":           connection(issue.Labels, showNamed),
		"comments":         connection(issue.Of(task.Commented), showEvent),
		"history":          connection(issue.Of(task.LabelAdded, task.StatusEntered), showEvent),
		"relations":        w.relations(func(other *trackertest.Issue) bool { return slices.Contains(issue.Blocks, other) }, "relatedIssue"),
		"inverseRelations": w.relations(func(other *trackertest.Issue) bool { return slices.Contains(other.Blocks, issue) }, "issue"),
		"parent": func(gql.Arguments) any {
			if issue.Parent == nil {
				return nil
			}
			return w.show(issue.Parent)
		},
	}
}
