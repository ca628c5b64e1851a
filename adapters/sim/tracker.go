package sim

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/fault"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// The statuses that an issue can have.
const (
	ToDo       = "To do"
	InProgress = "In progress"
	Rejected   = "Rejected"
	Verified   = "Verified"
	Done       = "Done"
)

var keyPattern = text.Pattern(`\b[A-Za-z]+-\d+\b`)

// Issue is an issue in the tracker.
type Issue struct {
	Ref task.IssueRef
	Conversation

	title, body, status string
	assignee            task.Login
	parent              *Issue
}

// AddIssue adds an issue that is assigned to the user. Its key is such as SHOP-12.
func (w *World) AddIssue(key task.IssueKey, title, body string) *Issue {
	w.mu.Lock()
	defer w.mu.Unlock()
	issue := &Issue{
		Ref: issueRef(string(key)), Conversation: Conversation{world: w},
		title: text.Line(title), body: text.Clean(body), status: ToDo, assignee: User,
	}
	issue.touch()
	w.issues = append(w.issues, issue)
	return issue
}

// Issue finds an issue, or returns fault.ErrNotFound.
func (w *World) Issue(ref task.IssueRef) (*Issue, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.issue(ref)
}

func (w *World) issue(ref task.IssueRef) (*Issue, error) {
	if i := slices.IndexFunc(w.issues, func(issue *Issue) bool { return issue.Ref.Is(ref) }); i >= 0 {
		return w.issues[i], nil
	}
	return nil, fmt.Errorf("issue %s was %w", ref.Key, fault.ErrNotFound)
}

// Assign gives the issue to someone.
func (i *Issue) Assign(to task.Login) {
	i.world.mu.Lock()
	defer i.world.mu.Unlock()
	i.assignee = to
}

// SetParent makes the issue a part of another.
func (i *Issue) SetParent(parent *Issue) {
	i.world.mu.Lock()
	defer i.world.mu.Unlock()
	i.parent = parent
}

// SetStatus does nothing if the issue has that status already.
func (i *Issue) SetStatus(by task.Login, status string) error {
	i.world.mu.Lock()
	defer i.world.mu.Unlock()
	return i.setStatus(by, status)
}

func (i *Issue) setStatus(by task.Login, status string) error {
	statuses := []string{ToDo, InProgress, Rejected, Verified, Done}
	known := slices.IndexFunc(statuses, func(s string) bool { return strings.EqualFold(s, status) })
	if known < 0 {
		return fmt.Errorf("%s cannot be %q; its statuses are %s", i.Ref.Key, status, strings.Join(statuses, ", "))
	}
	if i.status != statuses[known] {
		i.status = statuses[known]
		i.signal(task.StatusEntered, by, i.status)
	}
	return nil
}

func (i *Issue) observe(since time.Time) task.Issue {
	seen := task.Issue{Ref: i.Ref, URL: trackerURL + string(i.Ref.Key), Title: i.title, Status: i.status, Updated: i.updated, Activity: i.activity()}
	seen.Signals = slices.DeleteFunc(seen.Signals, func(signal task.Signal) bool { return since.IsZero() || signal.At.Before(since) })
	return seen
}

func (i *Issue) text() task.IssueText {
	return task.IssueText{Issue: i.observe(time.Time{}), Body: i.body, Comments: slices.Clone(i.comments)}
}

// Tracker is the world's issues as the engine sees them.
func (w *World) Tracker() tracker.Tracker { return simTracker{w} }

type simTracker struct{ world *World }

func issueRef(key string) task.IssueRef {
	return task.IssueRef{Tracker: TrackerName, Key: task.IssueKey(strings.ToUpper(key))}
}

func inScope(ref task.IssueRef, scope tracker.Scope) bool {
	prefix, _, _ := strings.Cut(string(ref.Key), "-")
	return lists.ContainsFold(scope.Keys, prefix)
}

func (simTracker) Parse(words string, scope tracker.Scope) (task.IssueRef, bool) {
	key := strings.TrimPrefix(strings.TrimSpace(words), trackerURL)
	if ref := issueRef(key); keyPattern().FindString(key) == key && inScope(ref, scope) {
		return ref, true
	}
	return task.IssueRef{}, false
}

func (simTracker) Mentioned(branch task.Branch, title, body string, scope tracker.Scope) []task.IssueRef {
	var refs []task.IssueRef
	for _, key := range keyPattern().FindAllString(fmt.Sprintln(branch, title, body), -1) {
		if ref := issueRef(key); inScope(ref, scope) && !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

func (simTracker) Reference(issue task.Issue, _ task.Repo) string { return "For " + issue.URL }

func (t simTracker) Read(ctx context.Context, ref task.IssueRef) (task.IssueText, error) {
	return answer(ctx, t.world, "Read", func() (task.IssueText, error) {
		issue, err := t.world.issue(ref)
		if err != nil {
			return task.IssueText{}, err
		}
		read := issue.text()
		for parent := issue.parent; parent != nil; parent = parent.parent {
			read.Parents = append(read.Parents, parent.text())
		}
		return read, nil
	})
}

func (t simTracker) Observe(ctx context.Context, watches []tracker.Watch) ([]task.Result[task.Issue], error) {
	return batch(ctx, t.world, "Observe", watches, func(watch tracker.Watch) (task.Issue, error) {
		issue, err := t.world.issue(watch.Ref)
		if err != nil {
			return task.Issue{}, err
		}
		return issue.observe(watch.Since), nil
	})
}

func (t simTracker) Assigned(ctx context.Context, scopes []tracker.Scope) ([]task.Result[[]task.Issue], error) {
	return batch(ctx, t.world, "Assigned", scopes, func(scope tracker.Scope) (found []task.Issue, _ error) {
		for _, issue := range t.world.issues {
			if issue.assignee == User && issue.status != Done && inScope(issue.Ref, scope) {
				found = append(found, issue.observe(time.Time{}))
			}
		}
		return found, nil
	})
}

func (t simTracker) SetStatus(ctx context.Context, ref task.IssueRef, status string) (bool, error) {
	return answer(ctx, t.world, "SetStatus", func() (bool, error) {
		issue, err := t.world.issue(ref)
		if err != nil {
			return false, err
		}
		before := issue.status
		err = issue.setStatus(User, status)
		return issue.status != before, err
	})
}
