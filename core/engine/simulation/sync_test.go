package simulation

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"pablo/core/command"
	"pablo/core/engine"
	"pablo/core/intake"
	"pablo/core/poll"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

const (
	syncing role = "sync"
	undoing role = "undo"
)

func onTask(do func(*world, task.Task)) func(*world) {
	return func(w *world) {
		if open := where(w.model.tasks, func(t *tracked) bool { return t.stored.Open() }); len(open) > 0 {
			do(w, pick(w, open...).stored)
		}
	}
}

func (w *world) advanceTrunk() {
	w.logf("a colleague's work lands on %s", trunk)
	w.push(trunk, w.repo.commitBy(colleague, w.repo.remote[trunk], w.repo.edit()))
}

func (w *world) sync(t task.Task) {
	// Most branches that are worth a sync have work of their own, and a pull request.
	if tree := w.repo.worktreeAt(t.Worktree); tree != nil && tree.free() && (t.PR == nil || tree.dirty != 0) && w.chance(700) {
		tree.dirty |= w.repo.edits(2)
		w.command(intent{role: drafting, task: t.ID})
		w.run(mostSteps)
	}
	if w.chance(600) {
		w.advanceTrunk()
	}
	w.syncAs(command.SyncRequest{Task: pick(w, t.ID, t.ID, 0), Apply: w.chance(900), Retry: w.chance(100)})
	w.interfere(t)
}

func (w *world) syncAs(request command.SyncRequest) {
	w.spawn(intent{role: syncing, task: request.Task}, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Sync(ctx, request)
		return err
	})
}

func (w *world) syncDue() {
	w.spawn(intent{role: syncing}, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.SyncDue(ctx, poll.Request{})
		return err
	})
}

func (w *world) undo(t task.Task) {
	w.undoSync(t.ID)
	w.interfere(t)
}

func (w *world) undoSync(id task.ID) {
	w.spawn(intent{role: undoing, task: id}, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.UndoSync(ctx, id)
		return err
	})
}

// interfere aims at the windows of a landing: something happens to its branch between two of its steps.
func (w *world) interfere(t task.Task) {
	if w.chance(500) {
		return
	}
	if tracked := w.model.tasks[t.ID-1]; w.chance(600) {
		for tracked.stored.Landing == nil && w.step() {
			continue
		}
		w.run(w.dice.IntN(6))
	} else {
		w.run(w.dice.IntN(40))
	}
	open, tree := where(w.pullsOf(t.Branch), (*pull).open), w.repo.worktreeAt(t.Worktree)
	switch {
	case w.odds.crash > 0 && w.last != nil && w.chance(300):
		w.logf("%s CRASHES", w.last)
		w.kill(w.last)
	case len(open) > 0 && w.chance(400):
		pick(w, (*world).colleaguePushes, (*world).colleaguePushes, (*world).share, (*world).merge)(w, open[0])
	case tree != nil && tree.free() && w.chance(600):
		w.workIn(tree)
	default:
		w.commandOn(t.ID)
	}
}

// stack starts a task on another, and mostly hands it over at once.
func (w *world) stack(parent task.Task) {
	w.startAs(intake.StartRequest{Text: fmt.Sprint("build on it ", w.nextSerial()), Base: task.Branch(strconv.Itoa(int(parent.ID)))})
	if w.chance(300) {
		return
	}
	w.run(mostSteps)
	child := w.model.tasks[len(w.model.tasks)-1].stored
	if tree := w.repo.worktreeAt(child.Worktree); tree != nil && tree.free() {
		tree.dirty |= w.repo.edit()
		w.command(intent{role: drafting, task: child.ID})
	}
}

// share has other people come to rely on a branch, or cease to.
func (w *world) share(pr *pull) {
	w.uses[pr.Branch] = pick(w, task.BranchUse{}, task.BranchUse{Protected: true}, task.BranchUse{BaseOf: []task.PullRef{{Repo: shop, Number: lookalike}}})
	w.logf("%s is now used as %+v", pr.Branch, w.uses[pr.Branch])
}

// rebaseOnForge is the forge's own button for that.
func (w *world) rebaseOnForge(pr *pull) {
	r, s := &w.repo, &scratch{}
	tip, base := r.remote[pr.Branch], r.remote[pr.Base]
	if r.contains(tip, base) {
		return
	}
	r.beginRebase(s, task.Rebase{Tip: tip, Onto: task.ForkPoint{Commit: base}})
	if len(s.todo) == 0 && s.head != base {
		w.logf("the forge rebases %s", pr.Ref)
		w.push(pr.Branch, s.head)
	}
}

// checkBranchSettled allows a landing to be left only while it waits for the user.
func (m *model) checkBranchSettled(t *tracked) {
	w, stored := m.world, t.stored
	if !stored.Open() {
		w.require(len(stored.Scratches) == 0 || len(stored.Effects) > 0 || t.stay.waived, losesNoEffect, "task %d is closed, and keeps %+v", stored.ID, stored.Scratches)
		return
	}
	w.require(stored.Landing == nil || asksUser(stored), convergence, "task %d is left in the middle of %+v", stored.ID, stored.Landing)
}

var branchBugs = []bug{
	{"a push takes whatever the remote has for its lease", keepsWork, func(p *engine.Ports) { p.Git = noLease{p.Git, p.Git.(simGit).repository} }},
	{"a move does not look where the branch is", keepsWork, func(p *engine.Ports) { p.Git = movesAnyTip{p.Git, p.Git.(simGit).repository} }},
	{"a rebase is believed without a look at its files", keepsWork, func(p *engine.Ports) { p.Git = nothingChanged{p.Git} }},
	{"conflict markers are not looked for", keepsWork, func(p *engine.Ports) { p.Git = noMarkers{p.Git} }},
	{"a landing's push is not remembered", actsOnce, forgetting(func(t *task.Task) { t.Landing = nil })},
	{"a branch is taken for the user's whoever wrote it", sparesOthers, func(p *engine.Ports) { p.Git = noAuthors{p.Git} }},
	{"a branch that others build on is taken for unused", sparesOthers, func(p *engine.Ports) { p.Forges[task.GitHub] = unused{p.Forges[task.GitHub].(simForge)} }},
	{"a fork's branch is pushed upstream", sparesOthers, func(p *engine.Ports) { p.Git = pushesUpstream{p.Git} }},
}

type noLease struct {
	engine.Git
	repo *repository
}

func (g noLease) Publish(ctx context.Context, dir string, remote task.Remote, branch task.Branch, commit, _ task.SHA) error {
	return g.Git.Publish(ctx, dir, remote, branch, commit, g.repo.remote[branch])
}

type movesAnyTip struct {
	engine.Git
	repo *repository
}

func (g movesAnyTip) Move(ctx context.Context, move workflow.Move) error {
	move.From = g.repo.local[move.Branch]
	return g.Git.Move(ctx, move)
}

type nothingChanged struct{ engine.Git }

func (nothingChanged) Changed(context.Context, string, workflow.Tree, workflow.Tree) ([]string, error) {
	return nil, nil
}

type noMarkers struct{ engine.Git }

func (noMarkers) Markers(context.Context, string, task.SHA, ...task.SHA) ([]rebase.Marker, error) {
	return nil, nil
}

type noAuthors struct{ engine.Git }

func (noAuthors) Authors(context.Context, string, task.SHA, ...task.SHA) ([]workflow.Authored, error) {
	return nil, nil
}

type unused struct{ simForge }

func (f unused) BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (task.BranchUse, error) {
	use, err := f.simForge.BranchUse(ctx, repo, branch)
	use.BaseOf = nil
	return use, err
}

type pushesUpstream struct{ engine.Git }

func (g pushesUpstream) Publish(ctx context.Context, dir string, _ task.Remote, branch task.Branch, commit, lease task.SHA) error {
	return g.Git.Publish(ctx, dir, origin, branch, commit, lease)
}

func TestTheScheduleMakesARebaseThatCannotLandOnlyOnce(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.team.focus, w.team.autoApply = onSync, true
		w.settings = w.team.settings()
		w.handOverFirstTask()
		r, pr := &w.repo, w.pulls[0]
		// Half is the user's, until the rebase drops what the base has already.
		w.push(trunk, r.commitBy(colleague, r.remote[trunk], r.workIn(pr.Head)))
		w.colleaguePushes(pr)
		for range 3 {
			w.now = w.now.Add(time.Hour)
			w.pollAndWait()
			w.syncDue()
			w.drain()
		}
		rebases, report := strings.Count(w.traceEnd(len(w.trace)), "] Rebase"), w.model.tasks[0].stored.Sync.Report
		w.require(rebases == 1 && strings.Contains(report.Why, "mostly other people's"), actsOnce, "%d rebases end in %+v", rebases, report)
	})
}
