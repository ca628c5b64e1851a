package rebase

import (
	"context"
	"slices"

	"pablo/core/task"
	"pablo/core/workflow"
)

// finishedByHand finds the rebase that the resolver left stopped, if a person has finished it since.
func (a *taskSync) finishedByHand(ctx context.Context) (scratch task.Scratch, progress Progress, found bool) {
	tried := a.task.Sync.Resolution
	scratch, has := scratchOf(a.task)
	if !has || a.Cause.By != task.ByUser || a.Retry || tried == nil || !tried.LeftStopped || tried.Tip != a.plan.Tip || tried.Lease != a.plan.Lease {
		return scratch, progress, false
	}
	progress, err := a.Git.Progress(ctx, scratch.Path)
	return scratch, progress, err == nil && !progress.Rebasing && progress.Head != tried.Tip
}

// landByHand checks only what nobody could have meant. Which files and commits had to change was the person's to decide.
func (a *taskSync) landByHand(ctx context.Context, scratch task.Scratch, progress Progress) error {
	a.plan = a.task.Sync.Resolution.Rebase
	check := verifier{git: a.Git, dir: scratch.Path, plan: a.plan}
	if len(progress.Edited) > 0 {
		return workflow.Obstaclef("commit or undo your changes to %s in %s first", workflow.ListPaths(progress.Edited), scratch.Path)
	}
	if err := check.finished(ctx, progress); err != nil {
		return err
	}
	if err := check.noMarkers(ctx, progress.Head); err != nil {
		return err
	}
	result, err := a.Git.Sign(ctx, scratch.Path, a.plan.Onto.Commit)
	if err != nil {
		return err
	}
	return a.land(ctx, result)
}

func scratchOf(t task.Task) (task.Scratch, bool) {
	i := slices.IndexFunc(t.Scratches, func(scratch task.Scratch) bool { return scratch.Name == ScratchName })
	if i < 0 {
		return task.Scratch{}, false
	}
	return t.Scratches[i], true
}
