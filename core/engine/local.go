package engine

import (
	"context"
	"slices"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// localView finds what the forge cannot know to stand in the way of a merge. It asks git once for each
// repository, and once more for each branch that has moved.
type localView struct {
	o        *operation
	byBranch map[task.Branch][]*task.Task
	branches map[string]map[task.Branch]task.SHA
}

func (o *operation) newLocalView(tasks []task.Task) *localView {
	v := &localView{o: o, byBranch: map[task.Branch][]*task.Task{}, branches: map[string]map[task.Branch]task.SHA{}}
	for i := range tasks {
		v.add(&tasks[i])
	}
	return v
}

func (v *localView) add(t *task.Task) {
	branch := t.RemoteBranch()
	if t.PR != nil {
		branch = t.PR.Branch
	}
	v.byBranch[branch] = append(v.byBranch[branch], t)
}

// of is for a task with an open pull request.
func (v *localView) of(ctx context.Context, t task.Task) task.Local {
	local := t.Local
	local.Parent = v.parent(t)
	clone := v.o.clone(t)
	if _, asked := v.branches[clone]; !asked {
		v.branches[clone], _ = v.o.Git.Branches(ctx, clone) // a repository that is gone must not stop the poll
	}
	switch tip := v.branches[clone][t.Branch]; {
	case tip == "", tip == t.PR.Head:
		return task.Local{Parent: local.Parent}
	case tip == local.Tip && t.PR.Head == local.Head:
	default:
		if count, err := v.unpushed(ctx, t, tip); err == nil {
			local.Unpushed, local.Tip, local.Head = count, tip, t.PR.Head
		}
	}
	return local
}

// unpushed fetches nothing. If the head was pushed from elsewhere, or the forge lags, it goes by the remote's branch as last seen.
func (v *localView) unpushed(ctx context.Context, t task.Task, tip task.SHA) (int, error) {
	git, clone, head := v.o.Git, v.o.clone(t), t.PR.Head
	has, err := git.HasCommit(ctx, clone, head)
	if err == nil && (!has || slices.Contains(t.CI.Superseded, head)) {
		head, err = git.Tracking(ctx, clone, t.Remotes.Push, t.RemoteBranch())
	}
	if err != nil {
		return 0, err
	}
	return git.Unpushed(ctx, clone, tip, head)
}

func (v *localView) parent(t task.Task) task.Parent {
	base, known := t.PR.Base, t.Local.Parent
	if base == v.o.project(t).Base || t.PR.Rules.Shared() {
		return task.Parent{}
	}
	for _, other := range v.byBranch[base] {
		if other.IsBaseOf(t, base) || other.ID == known.ID {
			return task.Parent{ID: other.ID, Branch: base, Merged: other.PR != nil && other.PR.State == task.PullMerged}
		}
	}
	if known.Branch == base { // it has been archived
		return known
	}
	return task.Parent{}
}

// compareLocal brings each open pull request's Local up to date, once the forge's news is in.
func (p *poller) compareLocal(ctx context.Context, sightings []*sighting) {
	view := p.newLocalView(nil)
	for _, seen := range sightings {
		view.add(seen.task)
	}
	for _, seen := range sightings {
		t := seen.task
		if !t.Open() || !t.HasOpenPR() || p.request.Project != "" && t.Project != p.request.Project {
			continue
		}
		local := view.of(ctx, *t)
		if local == t.Local {
			continue
		}
		changed, err := p.change(t.ID, func(s *lifecycle.Step) error {
			if s.Task.Revision == t.Revision {
				s.Task.Local = local
			}
			return nil
		})
		if err != nil {
			p.problem(fault.Brief(err))
			return
		}
		seen.overtaken = seen.overtaken || changed.Revision != t.Revision
		if !seen.overtaken {
			seen.task = &changed
		}
	}
}
