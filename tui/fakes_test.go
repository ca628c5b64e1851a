package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"pablo/core/command"
	"pablo/core/handover"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/send"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
	"pablo/tui/sample"
)

// fake is an engine and a desk on the sample board. It notes each call that would start a process or change something.
type fake struct {
	mu sync.Mutex
	*sample.World
	calls []string
	// drafted is the last request for a draft.
	drafted handover.Request
	unfit   []handover.UnfitFile
	// sent is the last plan that was sent, and reviewed has plans be a reviewer's.
	sent     send.Plan
	reviewed bool
	// failing and hanging go by a call's first word. A hanging call returns once its channel is closed.
	failing map[string]error
	hanging map[string]chan struct{}

	report              poll.Report
	preferences         Preferences
	mistake             error
	storeErr            error
	rung                int
	snapshots, runLists int
}

func newFake(w *sample.World) *fake {
	return &fake{World: w, failing: map[string]error{}, hanging: map[string]chan struct{}{}}
}

// change is another process at work on the store.
func (f *fake) change(edit func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit()
	f.Revision++
}

func (f *fake) hang(name string) (release func()) {
	gate := make(chan struct{})
	f.change(func() { f.hanging[name] = gate })
	return func() { close(gate) }
}

func (f *fake) call(ctx context.Context, name string, args ...any) error {
	f.mu.Lock()
	f.calls = append(f.calls, strings.TrimSpace(fmt.Sprintln(append([]any{name}, args...)...)))
	gate, err := f.hanging[name], f.failing[name]
	f.mu.Unlock()
	if gate != nil {
		select {
		case <-gate:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

// made lists the calls that begin with any of the names.
func (f *fake) made(names ...string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.calls), func(call string) bool { return !slices.Contains(names, strings.Fields(call)[0]) })
}

// acts lists the calls but for those that the cockpit makes by itself.
func (f *fake) acts() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.calls), func(call string) bool {
		return slices.Contains([]string{"Poll", "RefreshInbox", "Register", "MarkRead", "PlanSend"}, strings.Fields(call)[0])
	})
}

func (f *fake) Version() (uint64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.Revision, f.storeErr
}

func (f *fake) Snapshot(ctx context.Context, filter query.Filter) (query.Snapshot, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.storeErr != nil {
		return query.Snapshot{}, f.storeErr
	}
	f.snapshots++
	snapshot, _ := f.World.Snapshot(ctx, filter)
	return snapshot, f.mistake
}

func (f *fake) Detail(ctx context.Context, id task.ID) (query.Detail, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.World.Detail(ctx, id)
}

func (f *fake) Runs(ctx context.Context, filter query.RunFilter) ([]query.RunView, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.runLists++
	return f.World.Runs(ctx, filter)
}

func (f *fake) Preferences() (Preferences, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.preferences, f.mistake
}

func (f *fake) Log(ctx context.Context, id task.RunID, follow bool, to io.Writer) error {
	err := f.call(ctx, "Log", id)
	f.mu.Lock()
	defer f.mu.Unlock()
	return errors.Join(err, f.World.Log(ctx, id, follow, to))
}

func (f *fake) IssueText(ctx context.Context, id task.ID) (task.IssueText, error) {
	return f.Issue, f.call(ctx, "IssueText", id)
}

func (f *fake) Discussion(ctx context.Context, id task.ID) (task.Discussion, error) {
	return f.Written, f.call(ctx, "Discussion", id)
}

func (f *fake) Change(ctx context.Context, id task.ID, within query.Range, early func(query.Change)) (query.Change, error) {
	f.mu.Lock()
	change, _ := f.World.Change(ctx, id, within, nil)
	f.mu.Unlock()
	if len(change.Files) > 2 {
		early(query.Change{Range: change.Range, Ranges: change.Ranges, Commit: change.Commit, Files: change.Files[:2], Partial: true})
	}
	return change, f.call(ctx, "Diff", id, within)
}

// command notes a call on a task, and then edits the task unless the call failed.
func (f *fake) command(ctx context.Context, edit func(*task.Task), name string, id task.ID, args ...any) (outcome ledger.Outcome, err error) {
	if err := f.call(ctx, name, append([]any{id}, args...)...); err != nil {
		return outcome, err
	}
	f.change(func() {
		t := f.Task(id)
		if edit != nil {
			edit(t)
		}
		outcome = ledger.Outcome{Task: *t, Events: []ledger.Event{{Task: id, Label: t.Label(), Note: "did " + name}}}
	})
	return outcome, nil
}

func (f *fake) Register(ctx context.Context, dir string) (ledger.Outcome, error) {
	return ledger.Outcome{}, f.call(ctx, "Register", dir)
}

func (f *fake) Poll(ctx context.Context, request poll.Request) (report poll.Report, err error) {
	if request.Quick {
		err = f.call(ctx, "Poll", "quick")
	} else {
		err = f.call(ctx, "Poll", request.Now)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	report, f.report = f.report, poll.Report{}
	return report, err
}

func (*fake) SyncDue(context.Context, poll.Request) (poll.Report, error) {
	return poll.Report{}, nil
}

func (f *fake) Sync(ctx context.Context, request command.SyncRequest) (command.SyncOutcome, error) {
	report := task.SyncReport{Standing: task.Behind, Base: "main", Behind: 2}
	if request.Apply {
		report = task.SyncReport{Standing: task.UpToDate, Base: "main", Action: task.SyncRebased, Pushed: true}
	}
	return command.SyncOutcome{Results: []rebase.Result{{SyncReport: report}}}, f.call(ctx, "Sync", request.Task, request.Apply)
}

func (f *fake) RefreshInbox(ctx context.Context, _ task.Project) (task.Inbox, error) {
	return task.Inbox{}, f.call(ctx, "RefreshInbox")
}

func (f *fake) add(title string) (outcome ledger.Outcome) {
	f.change(func() {
		t := task.Task{ID: task.ID(len(f.Tasks) + 1), Project: "shop", Title: title, State: task.InProgress, Since: f.Rest.Now}
		f.Tasks = append(f.Tasks, t)
		f.Rest.Inbox.Items = slices.DeleteFunc(slices.Clone(f.Rest.Inbox.Items), func(item task.InboxItem) bool { return itemURL(item) == title })
		outcome = ledger.Outcome{Task: t, Events: []ledger.Event{{Task: t.ID, Label: t.Label(), Transition: &task.Transition{To: t.State, Why: "started"}}}}
	})
	return outcome
}

func (f *fake) Start(ctx context.Context, request intake.StartRequest) (ledger.Outcome, error) {
	err := f.call(ctx, "Start", request.Text, request.Where.Project, request.Base)
	if _, ambiguous := errors.AsType[*lookup.AmbiguousError](err); err != nil && (!ambiguous || request.Where.Project == "") {
		return ledger.Outcome{}, err
	}
	return f.add(request.Text), nil
}

func (f *fake) Adopt(ctx context.Context, request intake.AdoptRequest) (ledger.Outcome, error) {
	if request.All {
		request.Text = "all"
	}
	if err := f.call(ctx, "Adopt", request.Text, request.Where.Project); err != nil {
		return ledger.Outcome{}, err
	}
	return f.add(request.Text), nil
}

func (f *fake) Park(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return f.command(ctx, func(t *task.Task) { t.Parked, t.State = &task.Parking{From: t.State}, task.Waiting }, "Park", id)
}

func (f *fake) Resume(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return f.command(ctx, func(t *task.Task) { t.State, t.Parked = t.Parked.From, nil }, "Resume", id)
}

func (f *fake) Move(ctx context.Context, id task.ID, to task.State) (ledger.Outcome, error) {
	return f.command(ctx, func(t *task.Task) { t.State = to }, "Move", id, to)
}

func (f *fake) Draft(ctx context.Context, id task.ID, request handover.Request) (ledger.Outcome, error) {
	f.mu.Lock()
	f.drafted = request
	f.mu.Unlock()
	return f.command(ctx, nil, "Draft", id, fmt.Sprintf("%q", request.Message), request.Hold)
}

func (f *fake) Ready(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Ready", id)
}

func (f *fake) Rerun(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Rerun", id)
}

func (f *fake) Link(ctx context.Context, id task.ID, name string) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Link", id, name)
}

func (f *fake) Dismiss(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Dismiss", id)
}

func (f *fake) Answer(ctx context.Context, id task.ID, approve bool) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Answer", id, approve)
}

// Close keeps the work of a task that has no pull request.
func (f *fake) Close(ctx context.Context, id task.ID, force bool) (ledger.Outcome, error) {
	return f.command(ctx, func(t *task.Task) {
		t.State, t.Ending = task.Closed, (&task.Ending{})
		if t.PR == nil && !force {
			t.Ending.Kept = "the worktree, for its 2 changed files"
		}
	}, "Close", id, force)
}

func (f *fake) LaunchAgent(ctx context.Context, id task.ID, name task.Agent) (task.RunID, ledger.Outcome, error) {
	outcome, err := f.command(ctx, nil, "LaunchAgent", id, name)
	return 9, outcome, err
}

func (f *fake) LaunchWorkflow(ctx context.Context, id task.ID, name task.Agent, flow task.Flow) (task.RunID, ledger.Outcome, error) {
	outcome, err := f.command(ctx, nil, "LaunchWorkflow", id, name, fmt.Sprintf("%q", flow.Request))
	return 9, outcome, err
}

func (f *fake) SuggestMessage(ctx context.Context, id task.ID, leave []string) (string, error) {
	return "Write orders as CSV", f.call(ctx, "SuggestMessage", id, leave)
}

func (f *fake) StopRun(ctx context.Context, id task.RunID) (task.Run, error) {
	return task.Run{RunSummary: task.RunSummary{ID: id, Status: task.RunStopped}}, f.call(ctx, "StopRun", id)
}

func (f *fake) PauseAgents(ctx context.Context, pause bool) error {
	f.change(func() {
		f.Rest.Pause = nil
		if pause {
			f.Rest.Pause = &task.Pause{Why: "you paused them"}
		}
	})
	return f.call(ctx, "PauseAgents", pause)
}

func (f *fake) Session(_ context.Context, id task.ID) (command.Session, error) {
	dir := fmt.Sprint("/trees/", id)
	return command.Session{Dir: dir, Words: []string{"agent"}, Line: "cd " + dir + " && agent"}, nil
}

func (f *fake) Worktree(_ context.Context, id task.ID) (string, error) {
	return fmt.Sprint("/trees/", id), nil
}

func (f *fake) Surroundings(_ context.Context, id task.ID) (command.Surroundings, error) {
	return command.Surroundings{Dir: fmt.Sprint("/trees/", id), Env: []string{fmt.Sprint("PABLO_TASK=", id)}}, nil
}

func (f *fake) Run(ctx context.Context, dir string, words []string, output io.Writer) error {
	fmt.Fprintln(output, "it says\x1b]2;x\a so")
	return f.call(ctx, "Run", dir, words)
}

func (f *fake) MarkRead(id task.ID, news string) error {
	_, err := f.command(context.Background(), func(t *task.Task) { t.Attention.Unread = "" }, "MarkRead", id, news)
	return err
}

func (f *fake) DismissNotices() error {
	f.change(func() { f.Rest.Notices = nil })
	return f.call(context.Background(), "DismissNotices")
}

func (f *fake) Copy(ctx context.Context, text string) (string, error) {
	return "tmux", f.call(ctx, "Copy", text)
}

func (f *fake) Window(ctx context.Context, name, dir string, words []string) (bool, error) {
	return true, f.call(ctx, "Window", name, dir, words)
}

func (f *fake) Attach(dir string, words []string, _ io.Reader, _, _ io.Writer) error {
	return f.call(context.Background(), "Attach", dir, words)
}

func (*fake) Shell() []string { return []string{"sh"} }

func (*fake) Editor() []string { return []string{"ed"} }

func (f *fake) Browse(ctx context.Context, url string) error { return f.call(ctx, "Browse", url) }

// Write is the terminal, which the cockpit itself sends only the bell and its parting words.
func (f *fake) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rung += strings.Count(string(p), "\a")
	return len(p), nil
}

func (f *fake) Tell(ctx context.Context, id task.ID, to task.RunID, words string) (task.Run, ledger.Outcome, error) {
	outcome, err := f.command(ctx, nil, "Tell", id, to, fmt.Sprintf("%q", words))
	return task.Run{}, outcome, err
}

func (f *fake) UndoSync(ctx context.Context, id task.ID) (ledger.Outcome, error) {
	return f.command(ctx, nil, "UndoSync", id)
}
