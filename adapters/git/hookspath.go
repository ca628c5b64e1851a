package git

import (
	"context"
	"path/filepath"
)

// borrowedHooks is the configuration that runs the hooks of another checkout, if core.hooksPath names a folder
// that a tool such as husky has generated there and not here. Git would run none, and say nothing.
func (c *Client) borrowedHooks(ctx context.Context, dir string) ([]string, error) {
	folder, err := c.read(ctx, dir, "config", "--type=path", "--get", "core.hooksPath")
	if answeredNo(err) {
		return nil, nil
	}
	if err != nil || !filepath.IsLocal(folder) || !vacant(filepath.Join(dir, folder)) {
		return nil, err
	}
	worktrees, err := c.Worktrees(ctx, dir)
	for _, other := range worktrees {
		hooks := filepath.Join(other.Path, folder)
		if vacant(hooks) {
			continue
		}
		// Hooks that are committed belong to their branch.
		tracked, err := c.read(ctx, other.Path, "ls-files", "--", ":(literal)"+folder)
		if err != nil || tracked != "" {
			return nil, err
		}
		return []string{"core.hooksPath=" + hooks}, nil
	}
	return nil, err
}
