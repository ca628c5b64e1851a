package git

import (
	"context"
	"errors"
	"slices"

	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/core/text"
)

// maskFailure hides the values of the .env files in what a failed call said, since a hook or a filter may
// have printed them. Every error is made from this, so none can carry them to the store or a notification.
func (c *Client) maskFailure(ctx context.Context, dir string, stdout []byte, err error) []byte {
	process, ran := errors.AsType[*proc.Error](err)
	if !ran || process.Stderr == "" && len(stdout) == 0 {
		return stdout
	}
	var disk files.Disk
	contents := disk.FindEnvFiles(dir)
	// A hook can read the user's own checkout too.
	if worktrees, _ := c.Worktrees(context.WithoutCancel(ctx), dir); len(worktrees) > 0 && !samePath(worktrees[0].Path, dir) {
		contents = slices.Concat(contents, disk.FindEnvFiles(worktrees[0].Path))
	}
	mask := text.NewMasker(contents...)
	process.Stderr = mask.Mask(process.Stderr)
	return []byte(mask.Mask(string(stdout)))
}
