package git

import (
	"context"
	"slices"
	"sync"

	"pablo/adapters/machine/files"
	"pablo/core/text"
)

// runsNothing reports whether a call is sure to start no hook, filter or driver of the user's.
func (k call) runsNothing() bool {
	return len(k.args) == 0 || slices.Equal(k.args[:min(2, len(k.args))], []string{"worktree", "list"}) ||
		slices.Contains([]string{"config", "for-each-ref", "merge-base", "rev-list", "rev-parse", "var"}, k.args[0])
}

// maskFor hides the values of the .env files in what a failed call has said, since a hook or a filter may have
// printed them. Every error and the debug log's line are made from that. It reads nothing until it is needed.
func (c *Client) maskFor(ctx context.Context, k call) func(said string) string {
	masker := sync.OnceValue(func() *text.Masker {
		var disk files.Disk
		contents := disk.FindEnvFiles(k.dir)
		// A hook can read the user's own checkout too.
		if worktrees, _ := c.registrations(context.WithoutCancel(ctx), k.dir); len(worktrees) > 0 && !samePath(worktrees[0].Path, k.dir) {
			contents = slices.Concat(contents, disk.FindEnvFiles(worktrees[0].Path))
		}
		return text.NewMasker(contents...)
	})
	return func(said string) string {
		if said == "" || k.runsNothing() {
			return said
		}
		return masker().Mask(said)
	}
}
