package git

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

// replay spells out all that the user's configuration could change. It does not drop a commit for
// looking like one in the base, since the base may have reverted that since.
var replay = []string{
	"rebase", "--quiet", "--merge", "--no-verify", "--no-stat", "--no-autosquash", "--no-autostash", "--no-update-refs",
	"--no-fork-point", "--reapply-cherry-picks", "--keep-empty", "--empty=drop",
}

// Rebase replays a plan's commits, unsigned, in a scratch worktree that is at its tip.
func (c *Client) Rebase(ctx context.Context, dir string, branch task.Branch, plan task.Rebase) (rebase.Progress, error) {
	upstream := cmp.Or(plan.Fork, plan.Onto.Commit)
	if err := checkCommits(upstream, plan.Onto.Commit); err != nil {
		return rebase.Progress{}, err
	}
	config, giveBack, err := c.borrowHooks(ctx, dir)
	if err != nil {
		return rebase.Progress{}, err
	}
	_, err = c.run(ctx, call{dir: dir, reach: hooks, config: config, args: []string{"hook", "run", "--ignore-missing", "pre-rebase", "--", string(upstream), string(branch)}})
	giveBack()
	if refusal, ran := errors.AsType[*failure](err); ran && refusal.process.Timeout == 0 {
		return rebase.Progress{}, workflow.Obstaclef("your pre-rebase hook refused: %s", cmp.Or(shown(refusal.process.Stderr), "it gave no reason"))
	}
	if err != nil {
		return rebase.Progress{}, err
	}
	_, stopped := c.scratch(ctx, dir, slices.Concat(replay, []string{"--no-gpg-sign", "--onto", string(plan.Onto.Commit), string(upstream)})...)
	progress, err := c.Progress(ctx, dir)
	if err == nil && progress.Rebasing && len(progress.Conflicts) > 0 {
		return progress, nil
	}
	return progress, cmp.Or(stopped, err)
}

// Progress says how far the rebase in a scratch worktree has come.
func (c *Client) Progress(ctx context.Context, dir string) (rebase.Progress, error) {
	worktree, err := c.openCheckout(ctx, dir)
	if err != nil {
		return rebase.Progress{}, err
	}
	status, err := c.visibleStatus(ctx, worktree)
	return rebase.Progress{
		Head: status.Head, Rebasing: status.Operation != "", Stopped: task.SHA(worktree.note("rebase-merge/stopped-sha")),
		Conflicts: pathsOf(status.Changes, isConflict),
		Edited:    pathsOf(status.Changes, func(change git.Change) bool { return change.Kind != git.New && !isConflict(change) }),
	}, err
}

func (c *Client) signs(ctx context.Context, dir string) (bool, error) {
	out, err := c.read(ctx, dir, "config", "--type=bool", "--default=false", "commit.gpgSign")
	return out == "true", err
}

// CheckSigning signs a commit that nothing will refer to.
func (c *Client) CheckSigning(ctx context.Context, dir string) error {
	if signed, err := c.signs(ctx, dir); !signed {
		return err
	}
	_, err := c.read(ctx, dir, "commit-tree", "--gpg-sign", "-m", "Can pablo sign?", "HEAD^{tree}")
	return cannotSign(err)
}

func cannotSign(err error) error {
	if f, ran := errors.AsType[*failure](err); ran {
		return workflow.Obstaclef("commit.gpgSign is set, and pablo could not sign; unlock your key, then sync again (%s)", shown(f.process.Stderr))
	}
	return err
}

// Sign makes the commits beyond onto anew, signed, if the user's commits are. Their files stay the same.
func (c *Client) Sign(ctx context.Context, dir string, onto task.SHA) (task.SHA, error) {
	// An agent may have switched to a branch, which must not move.
	head, err := c.read(ctx, dir, "rev-parse", "--verify", "HEAD")
	err = errors.Join(err, checkCommits(onto))
	if err != nil {
		return "", err
	}
	if signed, err := c.signs(ctx, dir); !signed {
		return task.SHA(head), err
	}
	if _, err := c.scratch(ctx, dir, slices.Concat(replay, []string{"--force-rebase", "--gpg-sign", string(onto), head})...); err != nil {
		return "", cannotSign(err)
	}
	head, err = c.read(ctx, dir, "rev-parse", "--verify", "HEAD")
	return task.SHA(head), err
}
