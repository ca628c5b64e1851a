package rebase

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/workflow"
)

// maxStackDepth ends the walk down a stack whose pull requests are based on each other in a ring.
const maxStackDepth = 32

// repository is the tips of one clone and its remotes, as one fetch has left them.
type repository struct {
	git     Git
	host    Host
	clone   string
	fetched map[task.Remote][]task.Branch
	local   map[task.Branch]task.SHA
	remote  map[task.Remote]map[task.Branch]task.SHA
	// unreachable has the remotes that could not be fetched.
	unreachable map[task.Remote]error
	// dropped spares the tasks that share a base from each reading its reflogs.
	dropped map[droppedKey][]task.SHA
}

type droppedKey struct {
	tip  task.SHA
	past BaseHistory
}

// fetch asks each remote once for all that the tasks and their ancestors in a stack rest on.
// A remote that fails is an error only if it leaves no task to sync.
func (r *repository) fetch(ctx context.Context, tasks []task.Task, patience time.Duration) error {
	r.fetched, r.unreachable = map[task.Remote][]task.Branch{}, map[task.Remote]error{}
	var remotes []task.Remote
	want := func(remote task.Remote, branch task.Branch) {
		if remote.Name == "" || slices.Contains(r.fetched[remote], branch) {
			return
		}
		if r.fetched[remote] == nil {
			remotes = append(remotes, remote)
		}
		r.fetched[remote] = append(r.fetched[remote], branch)
	}
	for _, t := range tasks {
		for _, member := range append(ancestors(r.host, t), t) {
			want(member.Remotes.Upstream, member.Base)
			want(member.Remotes.Push, member.RemoteBranch())
		}
	}
	r.remote, r.dropped = map[task.Remote]map[task.Branch]task.SHA{}, map[droppedKey][]task.SHA{}
	for _, remote := range remotes {
		r.unreachable[remote] = within(ctx, patience, func(ctx context.Context) error { return r.git.Mirror(ctx, r.clone, remote, r.fetched[remote]) })
	}
	if !slices.ContainsFunc(tasks, func(t task.Task) bool { return r.mustBeFetched(t) == nil }) {
		return r.mustBeFetched(tasks[0])
	}
	if err := r.read(ctx); err != nil {
		return err
	}
	return within(ctx, patience, func(ctx context.Context) error { return r.followBases(ctx, tasks) })
}

// within bounds a wait for a remote, unless patience is zero.
func within(ctx context.Context, patience time.Duration, ask func(context.Context) error) error {
	if patience == 0 {
		return ask(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the remote did not answer within %s; `pablo sync` waits longer", english.Duration(patience)))
	defer cancel()
	return ask(ctx)
}

// mustBeFetched returns the failure of a remote that the task or its stack uses.
func (r *repository) mustBeFetched(t task.Task) (failure error) {
	for _, member := range append(ancestors(r.host, t), t) {
		failure = cmp.Or(failure, r.unreachable[member.Remotes.Upstream], r.unreachable[member.Remotes.Push])
	}
	return failure
}

// followBases updates the tasks whose base was renamed. A pull request's is the forge's to change, and a parent's is followed down its stack.
func (r *repository) followBases(ctx context.Context, tasks []task.Task) (err error) {
	for i, t := range tasks {
		if t.HasOpenPR() || t.ForkPoint.Parent != 0 || r.remote[t.Remotes.Upstream][t.Base] != "" || r.mustBeFetched(t) != nil {
			continue
		}
		tasks[i], err = r.host.FollowBase(ctx, t)
		if err != nil {
			return err
		}
		if err := r.fetchIfMissing(ctx, t.Remotes.Upstream, tasks[i].Base); err != nil {
			return err
		}
	}
	return nil
}

// read takes the tips as they are on this disk now.
func (r *repository) read(ctx context.Context) (err error) {
	for remote := range r.fetched {
		r.remote[remote], err = r.git.Mirrored(ctx, r.clone, remote)
		if err != nil {
			return err
		}
	}
	r.local, err = r.git.Branches(ctx, r.clone)
	return err
}

// ancestors lists the tasks under one in its stack, nearest first.
func ancestors(host Host, t task.Task) []task.Task {
	var found []task.Task
	for parent, has := host.Parent(t, t.Base); has && len(found) < maxStackDepth; parent, has = host.Parent(parent, parent.Base) {
		found = append(found, parent)
	}
	return found
}

func merged(t task.Task) bool { return t.PR != nil && t.PR.State == task.PullMerged }

// base is what a branch should rest on.
type base struct {
	task.ForkPoint
	// former holds commits that are not the branch's own, though the base does not have them.
	former map[task.SHA]bool
	// origin is the merged parent that the branch has yet to come off.
	origin task.ForkPoint
	// stranded is set where the task's pull request still goes onto the branch of that parent.
	stranded bool
}

func (b *base) exclude(commits ...task.SHA) {
	for _, commit := range commits {
		if commit == "" {
			continue
		}
		if b.former == nil {
			b.former = map[task.SHA]bool{}
		}
		b.former[commit] = true
	}
}

// baseOf finds a task's base, and which commits to leave behind. Those of a parent are left only where
// the parent is still there or was merged: if it was dropped, the child may be all that holds them.
func (r *repository) baseOf(ctx context.Context, t task.Task) (base, error) {
	if err := r.mustBeFetched(t); err != nil {
		return base{}, err
	}
	upstream := t.Remotes.Upstream
	b, parent, passed, err := r.descend(ctx, t)
	if err != nil {
		return b, err
	}
	past, trustForkPoint := BaseHistory{Remote: upstream, Branch: b.Base}, t.ForkPoint.Base == b.Base
	b.Commit = r.remote[upstream][b.Base]
	if parent.ID != 0 {
		b.Parent, past.Mine = parent.ID, true
		local := r.local[parent.Branch]
		// A child that others can see must not show them what its parent has yet to push.
		if !t.HasOpenPR() && (b.Commit == "" || r.remote[t.Remotes.Push][t.RemoteBranch()] == "") {
			past.Local = parent.Branch
			b.Commit, err = newer(ctx, r.git, parent, local, r.remote[parent.Remotes.Push][parent.RemoteBranch()])
		} else if trustForkPoint && local != "" && t.ForkPoint.Commit != "" {
			// What the parent has yet to push has not been dropped from it.
			var held bool
			held, err = r.git.Contains(ctx, r.clone, local, t.ForkPoint.Commit)
			trustForkPoint = !held
		}
	}
	if err != nil || b.Commit == "" {
		return b, cmp.Or(err, workflow.Obstaclef("its base %s is gone from %s", b.Base, upstream.Name))
	}
	if trustForkPoint {
		b.exclude(t.ForkPoint.Commit)
	}
	if err := r.excludeDropped(ctx, &b, past); err != nil {
		return b, err
	}
	for _, gone := range passed {
		if err := r.excludeMerged(ctx, &b, t, gone); err != nil {
			return b, err
		}
	}
	return b, nil
}

// descend goes down the stack past the parents that have ended. It names the base, and returns the open
// task that has it, if any, and the merged parents on the way.
func (r *repository) descend(ctx context.Context, t task.Task) (b base, open task.Task, passed []task.Task, _ error) {
	b.Base = t.Base
	if was := t.ForkPoint.Base; was != "" && was != t.Base {
		parent, _, err := r.parent(ctx, t, was, true)
		if err != nil {
			return b, open, nil, err
		}
		if merged(parent) {
			passed = append(passed, parent)
		}
	}
	for child, depth := t, 0; depth < maxStackDepth; depth++ {
		onRemote := r.remote[t.Remotes.Upstream][b.Base] != ""
		parent, found, err := r.parent(ctx, child, b.Base, !onRemote)
		pinned := depth == 0 && t.HasOpenPR() && onRemote
		var lasts bool
		if found && merged(parent) && onRemote {
			lasts, err = outlivesMerge(ctx, r.host, parent)
		}
		switch {
		case err != nil || !found || lasts:
			return b, open, passed, err
		case merged(parent) && pinned && r.remote[t.Remotes.Upstream][b.Base] != parent.PR.Head:
			return b, open, passed, nil // the branch has a life after its merge
		case merged(parent):
			passed, b.stranded = append(passed, parent), b.stranded || pinned
		case parent.Open():
			return b, parent, passed, nil
		case pinned:
			return b, open, passed, nil
		}
		child, b.Base = parent, parent.Base
		if err := r.fetchIfMissing(ctx, t.Remotes.Upstream, b.Base); err != nil {
			return b, open, nil, err
		}
	}
	return b, open, nil, workflow.Obstaclef("its stack has no bottom")
}

// parent also stands a merged pull request in for a task, if the forge is to be asked.
func (r *repository) parent(ctx context.Context, child task.Task, branch task.Branch, ask bool) (task.Task, bool, error) {
	if parent, found := r.host.Parent(child, branch); found || !ask {
		return parent, found, nil
	}
	pull, found, err := r.host.Merged(ctx, child.Remotes.Upstream.Repo, branch)
	if !found {
		return task.Task{}, false, err
	}
	return task.Task{Project: child.Project, State: task.Closed, PR: &pull, Workplace: task.Workplace{Remotes: child.Remotes, Base: pull.Base}}, true, nil
}

// fetchIfMissing is for a base that only the forge could name.
func (r *repository) fetchIfMissing(ctx context.Context, remote task.Remote, branch task.Branch) error {
	if slices.Contains(r.fetched[remote], branch) {
		return nil
	}
	r.fetched[remote] = append(r.fetched[remote], branch)
	if err := r.git.Mirror(ctx, r.clone, remote, []task.Branch{branch}); err != nil {
		return err
	}
	return r.read(ctx)
}

func (r *repository) excludeMerged(ctx context.Context, b *base, t, parent task.Task) error {
	pull := parent.PR
	if t.ForkPoint.Base == pull.Branch || parent.ID != 0 && t.ForkPoint.Parent == parent.ID {
		b.exclude(t.ForkPoint.Commit)
	}
	b.origin = cmp.Or(b.origin, task.ForkPoint{Base: cmp.Or(t.ForkPoint.Base, t.Base), Parent: parent.ID})
	if has, err := r.git.HasCommit(ctx, r.clone, pull.Head); err == nil && !has {
		if _, err := r.git.FetchPull(ctx, r.clone, t.Remotes.Upstream, *pull); err != nil {
			return err
		}
	}
	return r.excludeDropped(ctx, b, BaseHistory{Remote: t.Remotes.Upstream, Branch: pull.Branch, Mine: true, Head: pull.Head})
}

func (r *repository) excludeDropped(ctx context.Context, b *base, past BaseHistory) (err error) {
	key := droppedKey{b.Commit, past}
	dropped, known := r.dropped[key]
	if !known {
		dropped, err = r.git.Dropped(ctx, r.clone, b.Commit, past)
		if err != nil {
			return err
		}
		r.dropped[key] = dropped
	}
	b.exclude(dropped...)
	return nil
}
