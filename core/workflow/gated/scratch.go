package gated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/task"
	"pablo/core/workflow"
)

// startPoint is where a flow began.
type startPoint struct {
	// Start is the branch's tip, and From the commit that was checked out.
	Start, From task.SHA
}

func (f *flow) scratchName() string {
	return strings.TrimSuffix(cmp.Or(f.workflow.scratch, string(f.Run.Name))+"-"+string(f.benchRoster), "-")
}

// setUp makes the scratch worktree at the task's tip, so that a broken setup costs no tokens.
func (f *flow) setUp(ctx context.Context) error {
	_, err := f.setUpAt(ctx, func(tip task.SHA) (task.SHA, error) { return tip, nil })
	return err
}

func (f *flow) setUpAt(ctx context.Context, choose func(tip task.SHA) (task.SHA, error)) (startPoint, error) {
	f.work = &workflow.Work{}
	began, err := codePhase(ctx, f, "setup", func(*task.Phase) (began startPoint, summary string, err error) {
		began.Start, err = f.Tip(ctx)
		if err != nil {
			return began, "", err
		}
		began.From, err = choose(began.Start)
		if err != nil {
			return began, "", err
		}
		err = f.checkOut(ctx, began.From, began.From)
		return began, fmt.Sprintf("checked out %s in %s", began.From.Short(), f.work.Path), err
	})
	f.work.Start = began.Start
	if err != nil || f.work.Path != "" {
		return began, err
	}
	return began, f.reopen(ctx, began.From)
}

// checkOut begins at the user's commit from, since a checkout runs filters and the setup, and neither is confined.
func (f *flow) checkOut(ctx context.Context, from, at task.SHA) (err error) {
	f.work.Scratch, err = f.OpenScratch(ctx, f.Task.ID, f.scratchName(), from)
	if err != nil {
		return err
	}
	if at != from {
		if err := f.host.Advance(ctx, f.work.Scratch, at); err != nil {
			f.work.Path = "" // it lacks the work so far, and a run that is taken up again must not go on in it
			return errors.Join(err, f.DiscardScratch(context.WithoutCancel(ctx), f.Task.ID, f.scratchName()))
		}
	}
	f.work.Head = at
	if err := f.SetUp(ctx, f.work.Scratch); err != nil {
		return err
	}
	f.files, err = f.Git.Snapshot(ctx, f.work.Path)
	return err
}

// reopen finds the scratch worktree of a run that was held. After a kill its files may be half written and
// its servers gone, so it is made again where the last phase left it.
func (f *flow) reopen(ctx context.Context, from task.SHA) error {
	for _, p := range f.ownPhases() {
		if p.Result != "" {
			f.work.Head, f.files = p.Commit, workflow.Tree(p.Tree)
		}
	}
	released := f.asked.Released
	i := slices.IndexFunc(f.Task.Scratches, func(s task.Scratch) bool { return s.Name == f.scratchName() && s.Made })
	if released.Kind == "" || i < 0 || !f.host.Exists(f.Task.Scratches[i].Path) {
		f.Logf("going on from %s in a fresh checkout", f.work.Head.Short())
		return f.checkOut(ctx, from, f.work.Head)
	}
	f.work.Scratch = f.Task.Scratches[i]
	if released.Kind == task.HoldEnded { // what its setup had started was ended with it
		return f.SetUp(ctx, f.work.Scratch)
	}
	if released.Kind == task.HoldBlocked { // the agent goes on with whatever is there
		return nil
	}
	now, err := f.Git.Snapshot(ctx, f.work.Path)
	if err != nil || now == f.files {
		return err
	}
	if released.Kind != task.HoldAfter { // what it waited for is about a commit, so edits are saved and not taken in
		return f.checkOut(ctx, from, f.work.Head)
	}
	_, err = f.summaryPhase(ctx, editsAfter+released.Phase, func(*task.Phase) (string, error) {
		return "took in what you changed while the run was held", f.commit(ctx, now, "Revise the result of "+released.Phase)
	})
	return err
}

// rollBack takes back what a phase has changed. If the run has waited for a person in it, they may have edited
// the files too, so those are saved as a scratch worktree's are when it is made anew.
func (f *flow) rollBack(ctx context.Context, p *task.Phase) error {
	if f.asked.Released.Phase != p.Name {
		return f.Git.Restore(ctx, f.work.Path, f.files)
	}
	return f.checkOut(ctx, f.find("setup").Commit, f.work.Head)
}

// editsAfter begins the name of the phase that takes in a person's changes.
const editsAfter = "edits after "

// commit adds to the work what has changed since the last phase.
func (f *flow) commit(ctx context.Context, files workflow.Tree, message string) error {
	if files == f.files {
		return nil
	}
	if err := f.Commit(ctx, f.work, f.files, files, message); err != nil {
		return err
	}
	f.files = files
	return nil
}

// land brings the work to the task's branch.
func (f *flow) land(ctx context.Context) error {
	summary, err := f.summaryPhase(ctx, "land", func(*task.Phase) (string, error) {
		if f.work.Head == f.work.Start {
			return "No file was changed, so there is nothing to land.", nil
		}
		if err := f.awaitSession(); err != nil {
			return "", err
		}
		var aside *task.Aside
		tip, err := f.Tip(ctx)
		if err != nil || tip != f.work.Head { // else it landed just before a kill
			aside, err = f.Forward(ctx, f.work, "")
		}
		if aside != nil {
			return fmt.Sprintf("The result %s.", aside), err
		}
		return fmt.Sprintf("Fast-forwarded %s to %s.", f.Task.Branch, f.work.Head.Short()), err
	})
	f.notes = append([]string{summary}, f.notes...)
	return err
}

// mayHoldEdits reports whether a person may have left something in the scratch worktree that has not landed.
func (f *flow) mayHoldEdits(ctx context.Context) bool {
	unlanded := false
	for _, p := range f.ownPhases() {
		unlanded = strings.HasPrefix(p.Name, editsAfter) || unlanded && p.Name != "land" && !isPush(p)
	}
	if unlanded || f.asked.Released.Kind == "" {
		return unlanded
	}
	now, err := f.Git.Snapshot(ctx, f.work.Path)
	return err != nil || now != f.files
}

// cleanUp clears the scratch worktree away after a green run, and keeps it after any other.
func (f *flow) cleanUp(ctx context.Context, failure error) error {
	if f.work == nil || f.work.Path == "" {
		return failure
	}
	_, held := errors.AsType[*Held](failure)
	var untidy error
	switch {
	case failure == nil && f.mayHoldEdits(ctx):
		untidy = f.DropScratch(ctx, f.Task.ID, f.work.Name)
	case failure == nil:
		untidy = f.DiscardScratch(ctx, f.Task.ID, f.work.Name)
	case held:
		f.notef("The work so far is in %s", f.work.Path)
	default:
		f.notef("The work is kept in %s", f.work.Path)
		untidy = f.host.TearDown(context.WithoutCancel(ctx), f.work.Scratch)
	}
	if untidy != nil {
		f.notef("%s could not be cleared away: %s", f.work.Path, f.Brief(untidy))
	}
	return failure
}
