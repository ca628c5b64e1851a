package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// BundleSubmodules writes, for each submodule, the commits that only its reflog holds into a git bundle, since
// a submodule's repository goes with the worktree. It returns the bundles' folder and their names.
func (c *Client) BundleSubmodules(ctx context.Context, worktree string) (dir string, names []string, _ error) {
	opened, err := c.openCheckout(ctx, worktree)
	if err != nil {
		return "", nil, err
	}
	root, dir := filepath.Join(opened.gitDir, "modules"), filepath.Join(opened.gitDir, "pablo-bundles")
	for _, module := range modulesIn(root) {
		name := strings.ReplaceAll(strings.TrimPrefix(module, root+"/"), "/", "-") + ".bundle"
		written, err := c.bundleStranded(ctx, module, filepath.Join(dir, name))
		if err != nil {
			return "", nil, err
		}
		if written {
			names = append(names, name)
		}
	}
	return dir, names, nil
}

func (c *Client) bundleStranded(ctx context.Context, module, file string) (written bool, _ error) {
	fetched := []string{"--not", "--remotes", "--tags", "--glob=" + fetchedRefs + "*"}
	// What HEAD's reflog holds was checked out here. That of a remote's branch is other people's.
	out, err := c.inModule(ctx, module, "rev-list", "--ignore-missing", "--walk-reflogs", "HEAD", "--")
	if err != nil || out == "" {
		return false, err
	}
	unheld := moduleCall(module, slices.Concat([]string{"rev-list", "--stdin"}, fetched)...)
	unheld.stdin = revisionLines(commitsIn(out), nil)
	out, err = c.run(ctx, unheld)
	if err != nil || out == "" {
		return false, err
	}
	tips, err := c.independent(ctx, moduleCall(module), commitsIn(out))
	if err != nil {
		return false, err
	}
	args := []string{"bundle", "create", "--quiet", file}
	for _, tip := range tips {
		ref := "refs/saved/" + tip.Short()
		if _, err := c.inModule(ctx, module, "update-ref", ref, string(tip)); err != nil {
			return false, err
		}
		args = append(args, ref)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return false, err
	}
	_, err = c.inModule(ctx, module, slices.Concat(args, fetched, []string{"--"})...)
	return err == nil, err
}
