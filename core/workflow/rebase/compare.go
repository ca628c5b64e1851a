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
	// footing is what the branch rests on now.
	footing task.Footing
	// own counts the commits to replay, and left those of the old base that stay behind.
	own, left int
	// stranded is set where the pull request has yet to be pointed at the base.
	stranded bool
}

// lagging reports whether the local branch has only to catch up with its remote.
func (c comparison) lagging() bool { return c.local != "" && c.local != c.plan.Tip }

// conflict names the conflict. One that only a rebase meets is known by the tip.
func (c comparison) conflict() task.Evidence {
	return cmp.Or(c.merge.Conflict, task.Evidence(c.plan.Tip))
}

// compare changes nothing but the repository's objects, and is safe for concurrent use.
func (r *repository) compare(ctx context.Context, t task.Task, base base) (c comparison, err error) {
	c.local, c.pushed = r.local[t.Branch], r.remote[t.Remotes.Push][t.RemoteBranch()]
	c.plan, c.stranded = task.Rebase{Lease: c.pushed, Onto: base.Footing}, base.stranded
	c.report = task.SyncReport{Base: base.Base, Local: c.local}
	if c.plan.Tip, err = newer(ctx, r.git, t, c.local, c.pushed); err != nil {
		return c, err
	}
	if c.report.Tip = c.plan.Tip; c.plan.Tip == "" {
		return c, workflow.Obstaclef("branch %s is neither here nor on a remote that pablo can push to", t.Branch)
	}
	divergence, err := r.git.Diverge(ctx, r.clone, base.Commit, c.plan.Tip)
	if err != nil {
		return c, err
	}
	c.own, c.report.Behind = len(divergence.Ahead), divergence.Behind
	c.footing = base.Footing
	c.footing.Commit = divergence.Common
	if i := slices.IndexFunc(divergence.Ahead, func(commit task.SHA) bool { return base.former[commit] }); i >= 0 {
		c.plan.Fork, c.own, c.left = divergence.Ahead[i], i, len(divergence.Ahead)-i
		c.footing = cmp.Or(base.origin, base.Footing)
		c.footing.Commit = c.plan.Fork
	}
	if c.footing.Commit == "" {
		return c, workflow.Obstaclef("it has no history in common with %s; if the clone is shallow, run `git fetch --unshallow`", base.Base)
	}
	if c.report.Standing = task.UpToDate; c.report.Behind == 0 && c.left == 0 {
		return c, nil
	}
	if c.report.Standing = task.Behind; c.own == 0 {
		return c, nil
	}
	if c.merge, err = r.git.Merge(ctx, r.clone, c.plan); err != nil {
		return c, err
	}
	if tried := t.Sync.Resolution; len(c.merge.Files) > 0 {
		c.seeConflict(c.merge.Files)
	} else if tried != nil && tried.Conflict == c.conflict() {
		c.seeConflict(tried.Files)
	}
	return c, nil
}

func (c *comparison) seeConflict(files []string) {
	const kept = 50
	c.report.Standing, c.report.Files = task.InConflict, nil
	for _, path := range files[:min(len(files), kept)] {
		c.report.Files = append(c.report.Files, workflow.Name([]string{path}))
	}
}
