package git

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// borrowHooks gives the configuration that runs the hooks which a tool such as husky has generated in another
// checkout and not in this one, where git would run none and say nothing. Such hooks find the branch's scripts
// from where they are themselves, so a copy stands beside their missing folder until giveBack is called.
func (c *Client) borrowHooks(ctx context.Context, dir string) (config []string, giveBack func(), err error) {
	giveBack = func() {}
	from, folder, err := c.generatedHooks(ctx, dir)
	if err != nil || from == "" {
		return nil, giveBack, err
	}
	copied := filepath.Join(dir, filepath.Dir(folder), ".pablo-hooks-"+rand.Text())
	var made []string
	for parent := filepath.Dir(copied); gone(parent); parent = filepath.Dir(parent) {
		made = append(made, parent)
	}
	// What stays behind is ignored by git.
	giveBack = func() {
		_ = os.RemoveAll(copied)
		for _, parent := range made {
			_ = os.Remove(parent)
		}
	}
	ignore := filepath.Join(copied, ".gitignore")
	if err := errors.Join(os.CopyFS(copied, os.DirFS(from)), os.RemoveAll(ignore), os.WriteFile(ignore, []byte("*\n"), 0o600)); err != nil {
		giveBack()
		return nil, giveBack, fmt.Errorf("could not copy the git hooks from %s: %w", from, err)
	}
	return []string{"core.hooksPath=" + copied}, giveBack, nil
}

// generatedHooks finds, in another checkout, the folder that core.hooksPath names and dir lacks.
func (c *Client) generatedHooks(ctx context.Context, dir string) (from, folder string, err error) {
	folder, err = c.read(ctx, dir, "config", "--type=path", "--get", "core.hooksPath")
	if answeredNo(err) {
		return "", "", nil
	}
	if err != nil || !filepath.IsLocal(folder) || !vacant(filepath.Join(dir, folder)) {
		return "", "", err
	}
	worktrees, err := c.Worktrees(ctx, dir)
	for _, other := range worktrees {
		hooks := filepath.Join(other.Path, folder)
		if _, agents := sealOver(other.Path); agents || vacant(hooks) {
			continue
		}
		// Hooks that are committed belong to their branch.
		tracked, err := c.read(ctx, other.Path, "ls-files", "--", ":(literal)"+folder)
		if err != nil || tracked != "" {
			return "", "", err
		}
		return hooks, filepath.Clean(folder), nil
	}
	return "", "", err
}
