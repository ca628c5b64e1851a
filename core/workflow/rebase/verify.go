package rebase

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
)

// verifier checks a rebase by what git holds, and takes nobody's word for it.
type verifier struct {
	git   Git
	dir   string
	plan  task.Rebase
	merge Merge
	// stops are where the rebase was seen stopped at a conflict.
	stops []Progress
}

func (v verifier) conflicted(path string) bool {
	return slices.Contains(v.merge.Files, path) ||
		slices.ContainsFunc(v.stops, func(stop Progress) bool { return slices.Contains(stop.Conflicts, path) })
}

// finished wants the rebase at its end, and resting on the base.
func (v verifier) finished(ctx context.Context, progress Progress) error {
	onto := v.plan.Onto
	switch {
	case len(progress.Conflicts) > 0:
		return workflow.Obstaclef("the rebase is not finished: %s still conflicts", workflow.ListPaths(progress.Conflicts))
	case progress.Rebasing:
		return workflow.Obstaclef("the rebase is not finished")
	}
	if rests, err := v.git.Contains(ctx, v.dir, progress.Head, onto.Commit); err != nil || !rests {
		return cmp.Or(err, workflow.Obstaclef("the result does not rest on %s", onto.Base))
	}
	return nil
}

// rebased also wants the files that did not conflict as a merge would leave them.
func (v verifier) rebased(ctx context.Context, progress Progress) error {
	if err := v.finished(ctx, progress); err != nil {
		return err
	}
	changed, err := v.git.Changed(ctx, v.dir, v.merge.Tree, workflow.Tree(progress.Head))
	changed = slices.DeleteFunc(changed, v.conflicted)
	if len(changed) > 0 {
		return workflow.Obstaclef("the result differs from a clean merge in %s, which did not conflict", workflow.ListPaths(changed))
	}
	return err
}

// resolved adds what an agent could have got wrong, or lied about.
func (v verifier) resolved(ctx context.Context, progress Progress) error {
	if err := v.rebased(ctx, progress); err != nil {
		return err
	}
	if len(progress.Edited) > 0 {
		return workflow.Obstaclef("there are uncommitted changes in %s", workflow.ListPaths(progress.Edited))
	}
	if err := v.noMarkers(ctx, progress.Head); err != nil {
		return err
	}
	return v.allCommits(ctx, progress.Head)
}

// noMarkers lets through only the lines like markers that the branch's own commits had, as in a test's data.
func (v verifier) noMarkers(ctx context.Context, result task.SHA) error {
	added, err := v.git.Markers(ctx, v.dir, result, v.plan.Onto.Commit)
	if err != nil || len(added) == 0 {
		return err
	}
	had, err := v.git.Markers(ctx, v.dir, v.plan.Tip, v.plan.Onto.Commit, v.plan.Fork)
	if err != nil {
		return err
	}
	for _, marker := range added {
		i := slices.IndexFunc(had, func(old Marker) bool { return old.Line == marker.Line })
		if i < 0 {
			return workflow.Obstaclef("a conflict marker is left in %s", text.Line(marker.Path))
		}
		had = slices.Delete(had, i, i+1)
	}
	return nil
}

// allCommits wants each commit from the first stop on to have been replayed. Git itself drops one that
// the base has already, which is believed where the files that it touches are checked by content.
func (v verifier) allCommits(ctx context.Context, result task.SHA) error {
	first := v.stops[0]
	if kept, err := v.git.Contains(ctx, v.dir, result, first.Head); err != nil || !kept {
		return cmp.Or(err, workflow.Obstaclef("the commits from before the conflict were rewritten"))
	}
	own, err := v.git.Series(ctx, v.dir, v.plan.Tip, v.plan.Onto.Commit, v.plan.Fork)
	if err != nil {
		return err
	}
	replayed, err := v.git.Series(ctx, v.dir, result, first.Head)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(replayed, func(commit Commit) bool { return commit.Merge }) {
		return workflow.Obstaclef("the result holds a merge commit, so it is no rebase")
	}
	for _, commit := range own[max(0, slices.IndexFunc(own, func(c Commit) bool { return c.SHA == first.Stopped })):] {
		i := slices.IndexFunc(replayed, func(c Commit) bool { return c.Author == commit.Author && c.Subject == commit.Subject })
		if i >= 0 {
			replayed = slices.Delete(replayed, i, i+1)
		} else if err := v.mayBeMissing(ctx, commit); err != nil {
			return err
		}
	}
	return nil
}

func (v verifier) mayBeMissing(ctx context.Context, commit Commit) error {
	if commit.Merge {
		return nil
	}
	touched, err := v.git.Changed(ctx, v.dir, workflow.Tree(commit.SHA+"^"), workflow.Tree(commit.SHA))
	if slices.ContainsFunc(touched, v.conflicted) {
		return &workflow.Obstacle{Why: fmt.Sprintf("the commit %s (%s) was dropped", commit.SHA.Short(), text.Line(commit.Subject))}
	}
	return err
}
