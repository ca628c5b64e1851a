// Package linear reads and moves issues on Linear, only ever through `linear api`, so that the
// user's own login applies and pablo holds no token.
package linear

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"pablo/adapters/catalog"
	"pablo/adapters/tracker/trackerkit"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

const (
	program          = "linear"
	webHost          = "linear.app"
	endpointVariable = "LINEAR_GRAPHQL_ENDPOINT"
)

// Tracker is Linear. It is safe for concurrent use.
type Tracker struct {
	trackerkit.Keys
	cli trackerkit.CLI
}

var _ tracker.Tracker = (*Tracker)(nil)

// Describe is the tracker's entry in the catalog.
func Describe() catalog.Tracker {
	return catalog.Tracker{
		Name:    task.LinearTracker,
		Program: catalog.Program{Name: program, Oldest: "1.10"},
		Tokens:  []string{"LINEAR_API_KEY"},
		Open:    func(unset []string) tracker.Tracker { return New(trackerkit.Options{Unset: unset}) },
	}
}

// New starts no process: a missing CLI shows at the first request.
func New(options trackerkit.Options) *Tracker {
	// Set, even to nothing, it cannot be set by the .env of whatever branch is checked out, which
	// would get to choose where the user's key is sent.
	options.Env = append([]string{endpointVariable + "=" + os.Getenv(endpointVariable)}, options.Env...)
	return &Tracker{
		Keys: trackerkit.Keys{Tracker: task.LinearTracker, Locate: locate, ByFolder: true},
		cli: trackerkit.CLI{
			Options: options, Service: "Linear", Name: program,
			Download: "https://github.com/schpet/linear-cli", LogIn: "linear auth login",
		},
	}
}

// locate reads linear.app/WORKSPACE/issue/KEY, whatever follows.
func locate(address *url.URL) (workspace string, keys []string) {
	path := strings.Split(strings.Trim(address.Path, "/"), "/")
	if strings.TrimPrefix(strings.ToLower(address.Hostname()), "www.") != webHost || len(path) < 3 || path[1] != "issue" {
		return "", nil
	}
	return strings.ToLower(path[0]), path[2:3]
}

type account struct {
	DisplayName  string
	Organization struct {
		URLKey          string
		PreviousURLKeys []string
	}
}

func (c client) account(ctx context.Context) (account, error) {
	reply, err := ask[struct{ Viewer account }](ctx, c, opAccount, variables{})
	if err == nil && reply.Viewer.Organization.URLKey == "" {
		err = errIncomplete
	}
	return reply.Viewer, err
}

// Login names the account and the workspace that the CLI uses in the current folder. Its error names the cure.
func (t *Tracker) Login(ctx context.Context, _ task.Host) (account string, err error) {
	here, _ := os.Getwd() // a folder that is gone chooses no workspace
	return t.LoginIn(ctx, here)
}

// LoginIn is Login for a project's folder, which may hold a key or choose a workspace.
func (t *Tracker) LoginIn(ctx context.Context, folder string) (account string, err error) {
	user, err := t.in(folder).account(ctx)
	if err != nil {
		return "", err
	}
	return text.Line(user.DisplayName + " in " + user.Organization.URLKey), nil
}

// Reference is the line that makes Linear's GitHub integration link the pull request.
func (t *Tracker) Reference(issue task.Issue, _ task.Repo) string { return "Closes " + issue.URL }

// find asks about one issue: by its id where that is known, since its key changes when it moves.
func (c client) find(ctx context.Context, op operation, ref task.IssueRef) (issueNode, error) {
	if err := trackerkit.CheckKey(ref.Key); err != nil {
		return issueNode{}, err
	}
	reply, err := ask[struct{ Issue issueNode }](ctx, c, op, variables{ID: cmp.Or(ref.ID, string(ref.Key))})
	missing := errors.Is(err, fault.ErrNotFound)
	switch {
	case missing:
	case err != nil:
		return issueNode{}, err
	case !reply.Issue.whole():
		return issueNode{}, errIncomplete
	}
	// Another workspace may have the same key, and does not have the same id.
	if ref.Site != "" && (missing || ref.ID == "" && ref.Site != reply.Issue.workspace()) {
		if err := c.checkWorkspace(ctx, ref); err != nil {
			return issueNode{}, err
		}
	}
	if missing || reply.Issue.Trashed {
		return issueNode{}, fmt.Errorf("%s was %w on Linear; check the key, and the workspace with `linear auth whoami`", ref.Key, fault.ErrNotFound)
	}
	return reply.Issue, nil
}

func (c client) checkWorkspace(ctx context.Context, ref task.IssueRef) error {
	user, err := c.account(ctx)
	own := user.Organization
	if err != nil || strings.EqualFold(own.URLKey, ref.Site) || slices.Contains(own.PreviousURLKeys, ref.Site) {
		return err
	}
	return fmt.Errorf("%s is in the workspace %s, but linear is logged in to %s; run `%s` for that one, and put workspace = %[2]q in the project's .linear.toml",
		ref.Key, text.Line(ref.Site), text.Line(own.URLKey), c.cli.LogIn)
}

// read fetches an issue with all its comments, oldest first.
func (c client) read(ctx context.Context, ref task.IssueRef) (issueNode, error) {
	node, err := c.find(ctx, opIssue, ref)
	if err != nil {
		return issueNode{}, err
	}
	node.Comments.Nodes, err = readPages(ctx, c, opComments, variables{ID: node.ID}, &node.Comments)
	slices.SortStableFunc(node.Comments.Nodes, func(a, b commentNode) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return node, err
}

// Read fetches an issue with all its comments, and its parents likewise.
func (t *Tracker) Read(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	folder := ref.Folder
	return trackerkit.WithParents(ref, func(ref task.IssueRef) (task.IssueText, task.IssueRef, error) {
		node, err := t.in(folder).read(ctx, ref)
		written := task.IssueText{Issue: node.issue(folder), Body: text.Clean(node.Description)}
		for _, c := range node.Comments.Nodes {
			written.Comments = append(written.Comments, task.Comment{Author: c.author(), At: c.CreatedAt, Body: text.Clean(c.Body)})
		}
		return written, task.IssueRef{Key: node.Parent.Identifier, ID: node.Parent.ID}, err
	})
}

// Assigned lists the user's open issues, in the workspace that each scope's folder chooses.
func (t *Tracker) Assigned(ctx context.Context, scopes []tracker.Scope) ([]task.Result[[]task.Issue], error) {
	results := make([]task.Result[[]task.Issue], len(scopes))
	for i, scope := range scopes {
		results[i].Value, results[i].Err = t.assigned(ctx, scope)
	}
	return trackerkit.Whole(results)
}

func (t *Tracker) assigned(ctx context.Context, scope tracker.Scope) ([]task.Issue, error) {
	nodes, err := readPages[issueNode](ctx, t.in(scope.Folder), opAssigned, variables{}, nil)
	var issues []task.Issue
	for _, node := range nodes {
		if !node.whole() {
			return nil, errIncomplete
		}
		if scope.Covers(node.Identifier) && !node.Trashed {
			issues = append(issues, node.issue(scope.Folder))
		}
	}
	return issues, err
}

// SetStatus moves an issue to the status of that name in its own team.
func (t *Tracker) SetStatus(ctx context.Context, ref task.IssueRef, status string) (changed bool, _ error) {
	c := t.in(ref.Folder)
	node, err := c.find(ctx, opStates, ref)
	if err != nil || strings.EqualFold(node.State.Name, status) {
		return false, err
	}
	var names []string
	for _, state := range node.Team.States.Nodes {
		names = append(names, state.Name)
		if !strings.EqualFold(state.Name, status) {
			continue
		}
		reply, err := ask[struct{ IssueUpdate struct{ Issue pulse } }](ctx, c, opSetState, variables{ID: node.ID, State: state.ID})
		if err == nil && reply.IssueUpdate.Issue.State.ID != state.ID {
			err = errors.New("the change was not made; try it by hand in Linear to see why")
		}
		if err != nil {
			return false, fmt.Errorf("cannot move %s to %q: %w", node.Identifier, status, err)
		}
		return true, nil
	}
	return false, fmt.Errorf("the team of %s has no status %q; use one of %s", node.Identifier, status, trackerkit.Quote(strings.Join(names, ", ")))
}
