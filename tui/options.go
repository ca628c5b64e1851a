// Package tui is the cockpit. It holds what the user has selected and asked for; tui/view draws it.
//
// All I/O runs in commands, which never touch the model: each returns a reply, which Update applies.
package tui

import (
	"context"
	"io"
	"time"

	"pablo/core/cilog"
	"pablo/core/command"
	"pablo/core/handover"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/merge"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/recap"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/themes"
)

// Options are what a cockpit works with.
type Options struct {
	Engine Engine
	Desk   Desk
	// Preferences is asked a few times a second. With an error it returns the last ones that were good.
	Preferences func() (Preferences, error)
	// Where narrows the board to a project. Its folder becomes a project if it is a repository.
	Where lookup.Where
	// Waits says whom an action is waiting for.
	Waits <-chan storage.Holder
	// Banner is a standing remark under the header.
	Banner   string
	Terminal themes.Terminal
	Input    io.Reader
	Output   io.Writer
}

// Preferences are the configuration as the cockpit sees it.
type Preferences struct {
	// Settings are only compared, to notice an edit.
	Settings settings.Settings
	Theme    string
	ThemeAt  Place
	// Keys maps an action to the keys that replace its own.
	Keys     map[string][]string
	KeysAt   map[string]Place
	Commands []Command
}

// Place is where a preference was written.
type Place struct {
	File string
	Line int
}

// Engine is the part of the engine that the cockpit calls.
type Engine interface {
	Views
	Commands
}

// Views are the engine's methods that only read.
type Views interface {
	Version() (uint64, error)
	Snapshot(ctx context.Context, filter query.Filter) (query.Snapshot, error)
	Detail(ctx context.Context, id task.ID) (query.Detail, error)
	Runs(ctx context.Context, filter query.RunFilter) ([]query.RunView, error)
	Log(ctx context.Context, id task.RunID, follow bool, to io.Writer) error
	CheckLog(ctx context.Context, id task.ID, failure task.FailureID) (cilog.Outline, error)
	IssueText(ctx context.Context, id task.ID) (task.IssueText, error)
	InboxText(ctx context.Context, ref task.IssueRef) (task.IssueText, error)
	Discussion(ctx context.Context, id task.ID) (task.Discussion, error)
	Threads(ctx context.Context, id task.ID) ([]task.ThreadView, error)
	PlanFix(ctx context.Context, id task.ID) (query.FixPlan, error)
	Change(ctx context.Context, id task.ID, within query.Range, early func(query.Change)) (query.Change, error)
	FetchBase(ctx context.Context, id task.ID) (moved bool, _ error)
	WorkSoFar(ctx context.Context, id task.RunID) (string, error)
	Digest(project task.Project, since recap.Since) (recap.Digest, error)
	Stats(project task.Project, since recap.Since) (recap.Stats, error)
}

// Commands are the engine's methods that may change something.
type Commands interface {
	Reviewing
	Answering
	Register(ctx context.Context, dir string) (ledger.Outcome, error)
	Poll(ctx context.Context, request poll.Request) (poll.Report, error)
	SyncDue(ctx context.Context, request poll.Request) (poll.Report, error)
	Sync(ctx context.Context, request command.SyncRequest) (command.SyncOutcome, error)
	RefreshInbox(ctx context.Context, project task.Project) (task.Inbox, error)
	Start(ctx context.Context, request intake.StartRequest) (ledger.Outcome, error)
	Adopt(ctx context.Context, request intake.AdoptRequest) (ledger.Outcome, error)
	Park(ctx context.Context, id task.ID) (ledger.Outcome, error)
	Resume(ctx context.Context, id task.ID) (ledger.Outcome, error)
	Move(ctx context.Context, id task.ID, to task.State) (ledger.Outcome, error)
	PlanDraft(ctx context.Context, id task.ID) (handover.Plan, error)
	DraftChoices(ctx context.Context, id task.ID) (handover.Choices, error)
	Draft(ctx context.Context, id task.ID, request handover.Request) (ledger.Outcome, error)
	Ready(ctx context.Context, id task.ID) (ledger.Outcome, error)
	PlanMerge(ctx context.Context, id task.ID) (merge.Plan, error)
	Merge(ctx context.Context, id task.ID, request merge.Request) (ledger.Outcome, error)
	Rerun(ctx context.Context, id task.ID) (ledger.Outcome, error)
	Link(ctx context.Context, id task.ID, name string) (ledger.Outcome, error)
	Dismiss(ctx context.Context, id task.ID) (ledger.Outcome, error)
	Answer(ctx context.Context, id task.ID, approve bool) (ledger.Outcome, error)
	Close(ctx context.Context, id task.ID, force bool) (ledger.Outcome, error)
	LaunchAgent(ctx context.Context, id task.ID, name task.Agent) (task.RunID, ledger.Outcome, error)
	LaunchWorkflow(ctx context.Context, id task.ID, name task.Agent, flow task.Flow) (task.RunID, ledger.Outcome, error)
	Tell(ctx context.Context, id task.ID, to task.RunID, words string) (task.Run, ledger.Outcome, error)
	UndoSync(ctx context.Context, id task.ID) (ledger.Outcome, error)
	SuggestMessage(ctx context.Context, id task.ID, leave []string) (string, error)
	StopRun(ctx context.Context, id task.RunID) (task.Run, error)
	PauseAgents(ctx context.Context, pause bool) error
	Session(ctx context.Context, id task.ID) (command.Session, error)
	Worktree(ctx context.Context, id task.ID) (string, error)
	Surroundings(ctx context.Context, id task.ID) (command.Surroundings, error)
	MarkRead(id task.ID, news string) error
	DismissNotices() error
	MarkPresent() (awaySince time.Time, err error)
}

// Desk is the user's machine around the cockpit.
type Desk interface {
	// Copy names the way that the text took to the clipboard.
	Copy(ctx context.Context, text string) (via string, err error)
	// Window runs a command in a tmux window, or goes to the one of that name. Outside tmux it opens none.
	Window(ctx context.Context, name, dir string, words []string) (opened bool, err error)
	// Attach runs a command on the cockpit's own terminal, and waits for it.
	Attach(dir string, words []string, stdin io.Reader, stdout, stderr io.Writer) error
	// Run runs a command with no terminal, and waits for it.
	Run(ctx context.Context, dir string, words []string, output io.Writer) error
	Shell() []string
	Editor() []string
	Browse(ctx context.Context, url string) error
}
