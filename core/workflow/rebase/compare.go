package rebase

import (
	"cmp"
	"context"
	"slices"

	"pablo/core/task"
	"pablo/core/workflow"
)

// comparison is one branch against its base.
type comparison struct {
	plan   task.Rebase
	report task.SyncReport
	merge  Merge
	// local and pushed are the branch's tips. Either may be missing, but not both.
	local, pushed task.SHA
	// fork point is what the branch rests on now.
	forkPoint task.ForkPoint
	// own counts the commits to replay, and left those of the old base that stay behind.
	own, left int
	// authors are those of its own commits.
	authors []workflow.Authored
	// stranded is set where the pull request has yet to be pointed at the base.
	stranded bool
}

// lagging reports whether the local branch has only to catch up with its remote.
func (c comparison) lagging() bool { return c.local != "" && c.local != c.plan.Tip }

// rewritesRemote reports whether a sync would end in a forced push.
func (c comparison) rewritesRemote() bool {
	return c.pushed != "" && c.report.Standing != task.UpToDate
}

// restacks reports whether the branch is a child in a stack, or has yet to come off its parent.
func (c comparison) restacks() bool { return c.plan.Onto.Parent != 0 || c.left > 0 || c.stranded }

// conflict names the conflict. One that only a rebase meets is known by the tip.
func (c comparison) conflict() task.Evidence {
	return cmp.Or(c.merge.Conflict, task.Evidence(c.plan.Tip))
}

// compare changes nothing but the repository's objects, and is safe for concurrent use.
func (r *repository) compare(ctx context.Context, t task.Task, base base) (c comparison, err error) {
	c.local, c.pushed = r.local[t.Branch], r.remote[t.Remotes.Push][t.RemoteBranch()]
	c.plan, c.stranded = task.Rebase{Lease: c.pushed, Onto: base.ForkPoint}, base.stranded
	c.report = task.SyncReport{Base: base.Base, Local: c.local}
	c.plan.Tip, err = newer(ctx, r.git, t, c.local, c.pushed)
	if err != nil {
		return c, err
	}
	if c.pushed != "" && c.pushed != c.plan.Tip {
		rebased, err := r.rebasedOnRemote(ctx, t, c, base)
		if err != nil {
			return c, err
		}
		if rebased {
			c.plan.Tip = c.pushed
		}
	}
	c.report.Tip = c.plan.Tip
	if c.plan.Tip == "" {
		return c, workflow.Obstaclef("branch %s is neither here nor on a remote that pablo can push to", t.Branch)
	}
	divergence, err := r.git.Diverge(ctx, r.clone, base.Commit, c.plan.Tip)
	if err != nil {
		return c, err
	}
	c.own, c.report.Behind = len(divergence.Ahead), divergence.Behind
	c.forkPoint = base.ForkPoint
	c.forkPoint.Commit = divergence.Common
	if i := slices.IndexFunc(divergence.Ahead, func(commit task.SHA) bool { return base.former[commit] }); i >= 0 {
		c.plan.Fork, c.own, c.left = divergence.Ahead[i], i, len(divergence.Ahead)-i
		c.forkPoint = cmp.Or(base.origin, base.ForkPoint)
		c.forkPoint.Commit = c.plan.Fork
	}
	for _, commit := range divergence.Ahead[:c.own] {
		if author, counts := divergence.Authors[commit]; counts {
			c.authors = append(c.authors, author)
		}
	}
	if c.forkPoint.Commit == "" {
		return c, workflow.Obstaclef("it has no history in common with %s; if the clone is shallow, run `git fetch --unshallow`", base.Base)
	}
	c.report.Standing = task.UpToDate
	if c.report.Behind == 0 && c.left == 0 {
		return c, nil
	}
	c.report.Standing = task.Behind
	if c.own == 0 {
		return c, nil
	}
	c.merge, err = r.git.Merge(ctx, r.clone, c.plan)
	if err != nil {
		return c, err
	}
	if tried := t.Sync.Resolution; len(c.merge.Files) > 0 {
		c.seeConflict(c.merge.Files)
	} else if tried != nil && tried.Conflict == c.conflict() {
		c.seeConflict(tried.Files)
	}
	return c, nil
}

// rebasedOnRemote reports whether the remote has had all of the local branch, and has rebased it since, as a
// forge does in its own stacks. Then the local branch has nothing to push, and is only behind.
func (r *repository) rebasedOnRemote(ctx context.Context, t task.Task, c comparison, base base) (bool, error) {
	replaced, err := r.git.Dropped(ctx, r.clone, c.pushed, BaseHistory{Remote: t.Remotes.Push, Branch: t.RemoteBranch(), Mine: true})
	if err != nil || !slices.Contains(replaced, c.local) {
		return false, err
	}
	// A user who has gone back from the remote's tip means to.
	left, err := r.git.Dropped(ctx, r.clone, c.local, BaseHistory{Local: t.Branch})
	if err != nil || slices.Contains(left, c.pushed) {
		return false, err
	}
	here, err := r.git.Series(ctx, r.clone, c.local, c.pushed, base.Commit)
	if err != nil {
		return false, err
	}
	there, err := r.git.Series(ctx, r.clone, c.pushed, c.local, base.Commit)
	for _, commit := range here {
		i := slices.IndexFunc(there, func(other Commit) bool { return other.Author == commit.Author && other.Subject == commit.Subject })
		if i >= 0 {
			there = slices.Delete(there, i, i+1)
		} else if !base.former[commit.SHA] {
			return false, err
		}
	}
	return err == nil, err
}

func (c *comparison) seeConflict(files []string) {
	const kept = 50
	c.report.Standing, c.report.Files = task.InConflict, nil
	for _, path := range files[:min(len(files), kept)] {
		c.report.Files = append(c.report.Files, workflow.ListPaths([]string{path}))
	}
}
