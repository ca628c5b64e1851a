package gitlab

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/adapters/tracker/trackerkit"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// Issues is GitLab's issue tracker. It is safe for concurrent use.
type Issues struct{ *client }

var _ tracker.Tracker = (*Issues)(nil)

// NewIssues starts no process: a missing glab shows at the first request.
func NewIssues(options Options) *Issues { return &Issues{newClient(options)} }

type issueNode struct {
	numbered
	WebURL, Title, Description string
	Labels                     labelList
	Last                       json.RawMessage
	Page                       page[note]
}

func (n issueNode) issue(ref task.IssueRef) task.Issue {
	ref.ID = n.ID.key()
	return task.Issue{
		Ref: ref, URL: text.Line(n.WebURL), Title: text.Line(n.Title), Status: statusOf(n.State), Updated: n.UpdatedAt,
		Activity: task.Activity{Labels: n.Labels.names()},
	}
}

// placeOf has no number if the key is not one of GitLab's, and nothing is found there.
func placeOf(ref task.IssueRef) place {
	number, _ := forgekit.Number(strings.TrimPrefix(string(ref.Key), "#"))
	return place{ref.Repo, number}
}

func issueName(ref task.IssueRef) string { return ref.Repo.String() + string(ref.Key) }

func issuePath(ref task.IssueRef) string { return "/issues/" + strconv.Itoa(placeOf(ref).number) }

func inIssue(ref task.IssueRef, fields string) *question {
	return inProject(ref.Repo, "item:issue(iid:$iid){"+fields+"}", object{"iid": strconv.Itoa(placeOf(ref).number)}, 0)
}

// Observe reads the issues in one go, and the history only of those that have changed.
func (i *Issues) Observe(ctx context.Context, watches []tracker.Watch) ([]task.Result[task.Issue], error) {
	if len(watches) == 0 {
		return nil, nil
	}
	answers := lookUp(each(watches, func(w tracker.Watch) place { return placeOf(w.Ref) }), "issues", issueFields+" "+lastNotes, issueCost, pageSize)
	if err := i.ask(ctx, watches[0].Ref.Repo.Host, answers.questions...); err != nil {
		return nil, err
	}
	return forgekit.Each(ctx, watches, func(ctx context.Context, watch tracker.Watch) (task.Issue, error) {
		node, err := found[issueNode](answers, placeOf(watch.Ref))
		issue := node.issue(watch.Ref)
		if err == nil && !watch.Since.IsZero() {
			issue.Memo = digest(node.State, node.UpdatedAt.Unix(), issue.Labels, string(node.Last), watch.Since.Unix(), watch.Statuses)
			if known := watch.Known; known != nil && !watch.Reread && known.Memo == issue.Memo {
				return *known, nil
			}
			issue.Signals, err = i.signalsOf(ctx, watch.Ref)
		}
		return trackerkit.Since(withLabelStatuses(issue, watch.Statuses), watch), forgekit.About(issueName(watch.Ref), err)
	})
}

func (i *Issues) signalsOf(ctx context.Context, ref task.IssueRef) ([]task.Signal, error) {
	signals, err := i.labelSignals(ctx, ref.Repo, issuePath(ref))
	if err != nil {
		return nil, err
	}
	states, err := list[resourceEvent](ctx, i.client, ref.Repo, issuePath(ref)+"/resource_state_events")
	if err != nil {
		return nil, err
	}
	for _, event := range states {
		signals = append(signals, event.signal(task.StatusEntered, statusOf(event.State)))
	}
	notes, err := askAll[note](ctx, i.client, inIssue(ref, notePage))
	for _, said := range notes {
		if !said.System {
			signals = append(signals, said.signal())
		}
	}
	return signals, err
}

// Read fetches an issue with all its comments, and its parents likewise. Of an epic it has the description.
func (i *Issues) Read(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	const mostParents = 8
	issue, err := i.readOne(ctx, ref)
	for id := issue.Ref.ID; err == nil && len(issue.Parents) < mostParents; {
		var parent task.IssueText
		parent, err = i.parentOf(ctx, ref.Repo, id)
		if parent.Ref.ID == "" {
			break
		}
		issue.Parents, id = append(issue.Parents, parent), parent.Ref.ID
	}
	if err != nil {
		return task.IssueText{}, forgekit.About(issueName(ref), err)
	}
	return issue, nil
}

func (i *Issues) readOne(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	node, err := askItem[issueNode](ctx, i.client, inIssue(ref, issueFields+" description "+notePage))
	if err != nil {
		return task.IssueText{}, err
	}
	issue := task.IssueText{Issue: node.issue(ref), Body: asWritten(node.Description)}
	notes, err := readOn(ctx, i.client, ref.Repo.Host, inIssue(ref, notePage), node.Page)
	for _, said := range notes {
		if !said.System {
			issue.Comments = append(issue.Comments, task.Comment{Author: said.Author.account(), At: said.CreatedAt, Body: asWritten(said.Body)})
		}
	}
	return issue, err
}

// parentOf gives nothing for a parent that the user may not see, as the work can go on without it.
// An issue is a work item under the same id.
func (i *Issues) parentOf(ctx context.Context, near task.Repo, id string) (task.IssueText, error) {
	type widgets struct{ Widgets []struct{ Parent *issueNode } }
	item, err := askOne[widgets](ctx, i.client, near.Host, &question{
		field: `workItem(id:$workItem){widgets{...on WorkItemWidgetHierarchy{parent{id iid webUrl title description state updatedAt}}}}`,
		vars:  object{"workItem": "gid://gitlab/WorkItem/" + id},
	})
	if forgekit.StatusOf(err) != 0 && !fault.IsOutage(err) {
		return task.IssueText{}, nil
	}
	for _, widget := range item.Widgets {
		parent := widget.Parent
		if parent == nil {
			continue
		}
		if ref, is := (linkedIssue{WebURL: parent.WebURL}).ref(near); is {
			return i.readOne(ctx, ref)
		}
		epic := task.IssueRef{Tracker: Tracker, Key: task.IssueKey("&" + strconv.Itoa(parent.number())), Repo: near}
		return task.IssueText{Issue: parent.issue(epic), Body: asWritten(parent.Description)}, nil
	}
	return task.IssueText{}, err
}

// Assigned lists the user's open issues in each scope's project, newest first.
func (i *Issues) Assigned(ctx context.Context, scopes []tracker.Scope) ([]task.Result[[]task.Issue], error) {
	if len(scopes) == 0 {
		return nil, nil
	}
	host := scopes[0].Repo.Host
	user, err := i.Login(ctx, host)
	if err != nil {
		return nil, err
	}
	questions := each(scopes, func(scope tracker.Scope) *question {
		fields := `page:issues(assigneeUsernames:$names,state:opened,first:100,after:$after){` + more + ` nodes{` + issueFields + `}}`
		return inProject(scope.Repo, fields, object{"names": []string{user}}, listCost(issueCost, pageSize))
	})
	if err := i.ask(ctx, host, questions...); err != nil {
		return nil, err
	}
	return forgekit.Each(ctx, questions, func(ctx context.Context, q *question) ([]task.Issue, error) {
		nodes, err := readAll[issueNode](ctx, i.client, host, q)
		slices.SortFunc(nodes, func(a, b issueNode) int { return b.number() - a.number() })
		return each(nodes, func(n issueNode) task.Issue { return n.issue(issueRef(place{q.repo, n.number()})) }), forgekit.About(q.repo.String(), err)
	})
}
