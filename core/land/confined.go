package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pablo/core/english"
	"pablo/core/git"
	"pablo/core/machine"
	"pablo/core/sandbox"
	"pablo/core/task"
)

const hookTimeout = 15 * time.Minute

// PublishConfined takes the hook for a gate, since it often runs the tests, and the worktree may hold an earlier fix.
func (h host) PublishConfined(ctx context.Context, t task.Task, worktree string, landing task.Landing) error {
	push := git.Push{Dir: cmp.Or(worktree, t.Clone), Remote: t.Remotes.Push, Branch: t.RemoteBranch(), Commit: landing.To, Lease: landing.Lease}
	role := sandbox.Gate
	if worktree == "" { // the clone is not this task's to write in
		role = sandbox.Analyst
	}
	return h.git.PublishConfined(ctx, push, func(script, folder string) error {
		ctx, cancel := context.WithTimeoutCause(ctx, hookTimeout, fmt.Errorf("it did not finish within %s", english.Duration(hookTimeout)))
		defer cancel()
		policy, output := h.checkouts.Sandbox(t, role, push.Dir), machine.NewTail()
		policy.Read = append(slices.Clone(policy.Read), folder)
		masked := h.checkouts.Masker(t).Writer(output)
		err := h.shell.Run(ctx, machine.Script{Text: script, Dir: push.Dir, Sandbox: policy, Output: masked})
		err = errors.Join(err, masked.Close())
		if err != nil {
			return fmt.Errorf("your pre-push hook, which runs in the sandbox for an agent's work, refused: %w", output.Explain(err))
		}
		return nil
	})
}
