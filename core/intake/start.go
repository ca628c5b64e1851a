package intake

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/text"
)

const longestRequest = 32 << 10

// Start makes a task with its branch and worktree. For an issue that has an open task, it returns that one.
func (in *Intake) Start(ctx context.Context, request StartRequest) (task.Task, error) {
	t, err := in.start(ctx, request)
	if err != nil {
		return t, err
	}
	return in.worktrees.Open(ctx, t.ID) // a task that was there already may have none
}

func (in *Intake) start(ctx context.Context, request StartRequest) (task.Task, error) {
	request.Text = strings.TrimSpace(text.Clean(request.Text))
	switch {
	case request.Text == "":
		return task.Task{}, fault.Usagef("say what to start: an issue's URL or key, or a few words")
	case len(request.Text) > longestRequest:
		return task.Task{}, fault.Usagef("the text is over %d KiB; shorten it, or put it in an issue", longestRequest>>10)
	}
	projects, err := in.projectsWithHere(ctx, request.Where)
	if err != nil {
		return task.Task{}, err
	}
	s, ref, err := in.interpret(ctx, projects, request)
	if err != nil {
		return task.Task{}, err
	}
	t := task.Task{Project: s.Name, Owned: true, Workplace: task.Workplace{Clone: s.Clone, Remotes: s.Remotes, Forge: s.Forge}}
	if ref == nil {
		return in.startFromText(ctx, s, t, request)
	}
	// Another start of the issue may be under way.
	unlock, err := in.ledger.Locks.Lock(ctx, storage.StartLockOn(s.Name, strings.ToLower(string(ref.Key))))
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	if existing, found, err := in.taskOfIssue(s.Name, *ref); found || err != nil {
		return existing, err
	}
	issue, err := in.observer.ReadIssue(ctx, *ref)
	if err != nil {
		return task.Task{}, err
	}
	if existing, found, err := in.TaskAt(ctx, issue.URL, s.Name); found || err != nil {
		return existing, err
	}
	issue.Signals = nil
	t.Issue, t.Title = &issue.Issue, issue.Title
	t, made, err := in.makeTask(ctx, s, t, request)
	if err != nil || !made {
		return t, err
	}
	if slices.Contains([]string{"closed", "done", "resolved", "canceled", "cancelled", "duplicate"}, strings.ToLower(issue.Status)) {
		in.ledger.Warnf("the status of %s is %s; if you meant another issue, `pablo close %d` takes this back", ref.Key, issue.Status, t.ID)
	}
	return in.effects.Settle(ctx, t)
}

// startFromText makes a task each time, unless the same request was cut off after it had made one,
// which has no pull request yet.
func (in *Intake) startFromText(ctx context.Context, s lookup.Repository, t task.Task, request StartRequest) (task.Task, error) {
	t.Request = text.MaskSecrets(request.Text)
	t.Unconfirmed = fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Appendf(nil, "%q %q %q", t.Request, request.Branch, request.Base)))
	t.Title = text.Cut(text.FirstLine(t.Request), task.LongestTitle)
	// With this lock, a start that has not confirmed its task is known to be dead.
	unlock, err := in.ledger.Locks.Lock(ctx, storage.StartLock+storage.LockName("-"+t.Unconfirmed))
	if err != nil {
		return task.Task{}, err
	}
	defer unlock()
	tasks, err := in.ledger.Tasks()
	if err != nil {
		return task.Task{}, err
	}
	if i := slices.IndexFunc(tasks, func(other task.Task) bool {
		return other.Unconfirmed == t.Unconfirmed && other.Request == t.Request && other.Project == t.Project && other.Open() && other.PR == nil
	}); i >= 0 {
		t = tasks[i]
	} else {
		t, _, err = in.makeTask(ctx, s, t, request)
	}
	if err == nil {
		t, err = in.effects.Settle(ctx, t)
	}
	if err != nil {
		return t, err
	}
	if looksLikeKey(t.Request) {
		in.ledger.Warnf("%s is no issue of project %s's tracker (%s), so it was taken for a title; `pablo close %d` takes this back", t.Request, s.Name, s.Tracker, t.ID)
	}
	return in.ledger.Apply(t.ID, func(step *lifecycle.Step) { step.ConfirmStart() })
}

func (in *Intake) taskOfIssue(project task.Project, ref task.IssueRef) (task.Task, bool, error) {
	tasks, err := in.ledger.Tasks()
	t, found := lookup.OwnerOfIssue(tasks, project, ref)
	return t, found, err
}
