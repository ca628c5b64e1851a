// Package workflow is the one runner for everything that writes: scratch worktree → agent →
// verification by code → landing by fast-forward or lease. It decides, and reaches the world only
// through the interfaces in this file. Sync, in the rebase folder, is written on it.
package workflow

import (
	"context"
	"time"

	"pablo/core/agent"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Host keeps the tasks and their scratch worktrees.
type Host interface {
	// View is a task as it is now.
	View(id task.ID) (lifecycle.TaskView, error)
	// Change records one step.
	Change(id task.ID, edit func(*lifecycle.Step) error) (task.Task, error)
	// Lock takes the task's lock, which effects, handovers and closing take too.
	Lock(ctx context.Context, id task.ID) (unlock func(), err error)
	// LockIfFree is Lock without the wait. If another pablo has the lock, it warns of that and returns an *Obstacle.
	LockIfFree(id task.ID) (unlock func(), err error)
	// IsProjectBase reports whether the project starts its tasks from the branch.
	IsProjectBase(branch task.Branch) bool
	// OpenScratch makes a bare checkout of a commit, in place of the task's last one of that name.
	OpenScratch(ctx context.Context, id task.ID, name string, at task.SHA) (task.Scratch, error)
	// DropScratch tears one down and removes it, having saved under a ref what only it holds.
	// One that does not exist is no error.
	DropScratch(ctx context.Context, id task.ID, name string) error
	// DiscardScratch is DropScratch without the saving.
	DiscardScratch(ctx context.Context, id task.ID, name string) error
	// BranchUse asks the forge what a branch means to other people.
	BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (task.BranchUse, error)
	// PublishConfined is Git's Publish for a confined landing, with the pre-push hook in the sandbox. worktree may be empty.
	PublishConfined(ctx context.Context, t task.Task, worktree string, landing task.Landing) error
	// Brief is an error as it can be stored: masked, and on one line.
	Brief(err error) string
}

// Supervisor is what a job has besides, from the run that it is. It is not safe for concurrent use.
type Supervisor interface {
	// SetUp brings the submodules and the project's copied files into a scratch worktree, and runs its setup there.
	SetUp(ctx context.Context, scratch task.Scratch) error
	// Script runs one of the project's commands there. The output is masked, and cut to what matters.
	Script(ctx context.Context, scratch task.Scratch, command string) (output string, err error)
	// Ask takes one turn of an agent, on its rails. With an error, the answer is as far as it got.
	Ask(ctx context.Context, turn Turn) (Answer, error)
	// Told reports whether the user has sent a message that no turn has taken. The next one will.
	Told() bool
	// Logf adds a line to the run's log.
	Logf(format string, args ...any)
	// Report replaces the run's report, which is otherwise the last answer.
	Report(markdown string) error
}

// Turn is one call of an agent.
type Turn struct {
	Agent   task.Agent
	Profile agent.Profile
	Scratch task.Scratch
	// Session continues a conversation. A new one is also given the task's evidence.
	Session  task.Session
	Sections []agent.Section
	// Answered is set for a turn that only delivers messages, and is what the agent said in the one before.
	Answered string
}

// Answer is what came of a turn. Its text is masked.
type Answer struct {
	Text    string
	Session task.Session
	Usage   task.Usage
	// Resume is the line with which a person goes on with the session.
	Resume string
}

// Git is what landing and checking an agent's work need of a repository.
type Git interface {
	// Branches maps each local branch to its tip.
	Branches(ctx context.Context, clone string) (map[task.Branch]task.SHA, error)
	// Mirror fetches branches, which need not exist, in one go. It leaves the user's tracking refs
	// alone, since a bare --force-with-lease of theirs relies on those.
	Mirror(ctx context.Context, clone string, remote task.Remote, branches []task.Branch) error
	// Mirrored maps the remote's branches to their tips as last mirrored or published.
	Mirrored(ctx context.Context, clone string, remote task.Remote) (map[task.Branch]task.SHA, error)
	// Contains reports whether commit is tip or one of its ancestors.
	Contains(ctx context.Context, dir string, tip, commit task.SHA) (bool, error)
	// Authors has the author of each commit under tip and under none of outside, merges aside.
	Authors(ctx context.Context, dir string, tip task.SHA, outside ...task.SHA) ([]Authored, error)
	// Identities lists the names and addresses that the user commits under.
	Identities(ctx context.Context, dir string) ([]git.Person, error)
	// Keep points a ref, given by its full name, at a commit.
	Keep(ctx context.Context, clone, ref string, commit task.SHA) error

	// CheckMove returns an *Obstacle if Move would. It names the worktree that has the branch, if any has.
	CheckMove(ctx context.Context, move Move) (worktree string, err error)
	// Move moves a local branch and its worktree together, or returns an *Obstacle and changes nothing.
	// After any other error, or a crash, RecoverMove comes first.
	Move(ctx context.Context, move Move) error
	// RecoverMove makes a worktree whole again whose files a move was writing when it was cut off. It keeps
	// what the user has edited since. After an error the worktree may still be half moved.
	RecoverMove(ctx context.Context, move Move) (Recovered, error)
	// Publish replaces exactly the commit lease on the remote's branch. The hooks run in dir.
	Publish(ctx context.Context, dir string, remote task.Remote, branch task.Branch, commit, lease task.SHA) error

	// Snapshot stores a scratch worktree's files as they are on the disk, ignored ones aside.
	// It returns an *Obstacle for files that no tree can hold.
	Snapshot(ctx context.Context, dir string) (Tree, error)
	// Changed lists the paths that differ between two trees. A rename is two paths.
	Changed(ctx context.Context, dir string, from, to Tree) ([]string, error)
	// Restore puts a scratch worktree's files back as they were in a snapshot.
	Restore(ctx context.Context, dir string, to Tree) error
	// CommitChange commits the difference between two snapshots, and nothing else, on top of parent,
	// signed if the user's commits are. The scratch worktree's HEAD becomes that commit.
	CommitChange(ctx context.Context, dir string, parent task.SHA, from, to Tree, message string) (task.SHA, error)
}

// Tree names a set of files: the id of a tree, or of a commit.
type Tree string

// Move takes a local branch from one commit to another.
type Move struct {
	Clone    string
	Branch   task.Branch
	From, To task.SHA
	// Optional is set where the branch may exist only on its remote. CheckMove then also lets its folder be missing.
	Optional bool
	// Since lets the worktree hold untracked files that are older, and that the move does not touch.
	Since time.Time
	// AroundEdits lets it hold any change to the files that the move does not touch.
	AroundEdits bool
	// Confined runs no hooks, and makes an obstacle of a change to a file that git would run, such as a filter.
	Confined bool
	// Onto is the commit that a rebase rests on. A file that is as it was there is no agent's.
	Onto task.SHA
}

// Recovered is what was found of an earlier try at a move.
type Recovered struct {
	// Cut is set if that had begun to write files.
	Cut bool
	// Edited are those of its files that the user has changed since, perhaps when they were half written.
	Edited []string
}

// Obstacle is a reason to leave a branch alone. It is nobody's failure.
type Obstacle struct {
	Why string
	// Lasting is set if it lies in the commits, so that the same work would meet it again.
	Lasting bool
}

func (o *Obstacle) Error() string { return o.Why }
