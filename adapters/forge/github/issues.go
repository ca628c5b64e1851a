package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// The statuses of an issue that is on no project.
const (
	statusOpen   = "open"
	statusClosed = "closed"
)

// mostParents is as deep as GitHub nests issues.
const mostParents = 8

// Issues is GitHub's issue tracker. It is safe for concurrent use.
type Issues struct{ gh client }

var _ tracker.Tracker = (*Issues)(nil)

// NewIssues starts no process: a missing gh shows at the first request.
func NewIssues(options Options) *Issues { return &Issues{gh: newClient(options)} }

type issueNode struct {
	ID, URL, Title, State string
	Number                int
	UpdatedAt             time.Time
	Labels                list[named] `gh:"optional"`
}

func (n issueNode) issue(ref task.IssueRef) task.Issue {
	ref.ID = n.ID
	return task.Issue{
		Ref:      ref,
		URL:      text.Line(n.URL),
		Title:    text.Line(n.Title),
		Status:   strings.ToLower(text.Line(n.State)),
		Updated:  n.UpdatedAt,
		Activity: task.Activity{Labels: labelNames(n.Labels)},
	}
}

// aboutIssue begins an inquiry, which has failed already if ref is not a GitHub issue's.
func aboutIssue(ref task.IssueRef) (*inquiry, variables) {
	number, ok := forgekit.Number(strings.TrimPrefix(string(ref.Key), "#"))
	in := &inquiry{subject: numbered(ref.Repo, number)}
	if !ok || ref.Repo.Name == "" {
		in.err = failf(missing, "%q is not a GitHub issue; give its URL", ref.Key)
	}
	return in, numberVars(ref.Repo, number)
}

// Observe reads the issues, each with its signals from the time that its watch names.
func (i *Issues) Observe(ctx context.Context, watches []tracker.Watch) ([]task.Result[task.Issue], error) {
	if len(watches) == 0 {
		return nil, nil
	}
	observe := func(cards bool) ([]task.Result[task.Issue], error) {
		return batch(ctx, i.gh, watches[0].Ref.Repo.Host, lightChunk, watches, func(watch tracker.Watch, issue *task.Issue) *inquiry {
			return watchIssue(watch, issue, cards && wantsCards(watch))
		})
	}
	cards := slices.ContainsFunc(watches, wantsCards)
	results, err := observe(cards)
	if cards && (hidesCards(err) || slices.ContainsFunc(results, func(r task.Result[task.Issue]) bool { return causeOf(r.Err) == noProjectScope })) {
		return observe(false)
	}
	return results, err
}

func watchIssue(watch tracker.Watch, issue *task.Issue, withCards bool) *inquiry {
	in, vars := aboutIssue(watch.Ref)
	if watch.Since.IsZero() {
		ask(in, opIssue, vars, func(reply item[issueNode]) error {
			*issue = reply.Item.issue(watch.Ref)
			return nil
		})
		return in
	}
	type timeline struct {
		issueNode
		paged[eventNode]
		ProjectItems cardList `gh:"optional"`
	}
	op := opIssueSince
	if withCards {
		op = opIssueSinceAndCards
	}
	since := watch.Since.Truncate(time.Second)
	// GitHub does not say whether "since" includes its own second, so one more is asked for.
	vars["since"] = since.Add(-time.Second).UTC().Format(time.RFC3339)
	paging(in, op, vars, func(reply item[timeline]) (page[eventNode], error) {
		signals := issue.Signals
		*issue = reply.Item.issue(watch.Ref)
		issue.Signals, issue.Memo = signals, cardsMemo(in.scopes)
		if withCards {
			placeOnCards(issue, reply.Item.ProjectItems, watch)
		}
		return reply.Item.Page, nil
	}, func(event eventNode) error {
		if event.CreatedAt.Before(since) {
			return nil
		}
		event.addTo(&issue.Signals)
		return nil
	}).start()
	return in
}

// Read fetches an issue with all its comments, and its parents likewise.
func (i *Issues) Read(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	issue, next, err := i.readOne(ctx, ref)
	for err == nil && next != nil && len(issue.Parents) < mostParents {
		var parent task.IssueText
		parent, next, err = i.readOne(ctx, next.ref(ref.Repo.Host))
		if errors.Is(err, fault.ErrNotFound) || causeOf(err) == forbidden {
			return issue, nil // the work can go on without a parent that the user may not see
		}
		issue.Parents = append(issue.Parents, parent)
	}
	if err != nil {
		return task.IssueText{}, err
	}
	return issue, nil
}

func (i *Issues) readOne(ctx context.Context, ref task.IssueRef) (issue task.IssueText, parent *placeNode, err error) {
	type kind struct {
		Kind string `json:"__typename"`
	}
	type written struct {
		issueNode
		Body     string
		Comments page[commentNode]
		Parent   *placeNode `gh:"optional"`
	}
	in, vars := aboutIssue(ref)
	in.tolerates = func(p problem) bool { return p.within("parent") }
	ask(in, opIssueText, vars, func(reply item[json.RawMessage]) error {
		if found, _ := decode[kind](reply.Item); found.Kind == "PullRequest" {
			return failf(missing, "this is a pull request, not an issue; make a task of it with `pablo adopt https://%s/%s/pull/%d`", ref.Repo.Host, ref.Repo, vars["number"])
		}
		node, err := decode[written](reply.Item)
		if err != nil {
			return err
		}
		issue, parent = task.IssueText{Issue: node.issue(ref), Body: text.Clean(node.Body)}, node.Parent
		issue.Memo = cardsMemo(in.scopes)
		return paging(in, opIssueComments, vars, itemPage[commentNode], keepComments(&issue.Comments)).from(node.Comments)
	})
	err = i.gh.one(ctx, ref.Repo.Host, in)
	return issue, parent, err
}

// Assigned lists the user's open issues in each scope's repository, newest first.
func (i *Issues) Assigned(ctx context.Context, scopes []tracker.Scope) ([]task.Result[[]task.Issue], error) {
	if len(scopes) == 0 {
		return nil, nil
	}
	host := scopes[0].Repo.Host
	user, err := lookUpOne[actor](ctx, i.gh, host, "your account", opViewer, nil)
	if err != nil {
		return nil, err
	}
	return batch(ctx, i.gh, host, wordyChunk, scopes, func(scope tracker.Scope, issues *[]task.Issue) *inquiry {
		in := &inquiry{subject: scope.Repo.String()}
		paging(in, opAssigned, repoVars(scope.Repo).with("login", user.Login), topPage[issueNode], func(node issueNode) error {
			*issues = append(*issues, node.issue(issueRef(scope.Repo, node.Number)))
			return nil
		}).start()
		return in
	})
}

// SetStatus moves an issue on the projects that have such a status, or else opens or closes it.
// Where none has "Done", that means closed.
func (i *Issues) SetStatus(ctx context.Context, ref task.IssueRef, status string) (changed bool, _ error) {
	status = strings.TrimSpace(status)
	if strings.EqualFold(status, statusOpen) {
		return i.setState(ctx, ref, opReopenIssue, statusOpen)
	}
	if !strings.EqualFold(status, statusClosed) {
		offered, moved, err := i.moveCards(ctx, ref, status)
		if offered || err != nil && !hidesCards(err) {
			return moved, err
		}
		if !strings.EqualFold(status, "done") {
			return false, fmt.Errorf("%s has no status %q but open and closed: %w", ref.Key, status,
				cmp.Or(err, errors.New("add it to a project with that status, or correct the name")))
		}
	}
	return i.setState(ctx, ref, opCloseIssue, statusClosed)
}

func (i *Issues) setState(ctx context.Context, ref task.IssueRef, op operation, status string) (changed bool, _ error) {
	in, vars := aboutIssue(ref)
	ask(in, opIssue, vars, func(reply item[issueNode]) error {
		if !strings.EqualFold(reply.Item.State, status) {
			ask(in, op, variables{"id": reply.Item.ID}, func(item[identified]) error {
				changed = true
				return nil
			})
		}
		return nil
	})
	err := i.gh.one(ctx, ref.Repo.Host, in)
	return changed, err
}
