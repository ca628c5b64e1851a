package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// fetchedRefs marks, in a submodule, the commit that it was first checked out at. That came from
// its remote, even where no branch there holds it, as with a tag or a shallow clone.
const fetchedRefs = "refs/pablo/fetched/"

// UpdateSubmodules checks a worktree's submodules out as its HEAD has them.
func (c *Client) UpdateSubmodules(ctx context.Context, top string) error {
	if !exists(filepath.Join(top, ".gitmodules")) || len(distrustIn(top)) > 0 {
		return nil
	}
	declared, err := c.declaredSubmodules(ctx, top)
	if err != nil {
		return err
	}
	submodules, _, err := c.unusualEntries(ctx, top)
	if err != nil {
		return err
	}
	// A repository that was committed by accident has no URL, and would fail them all.
	var paths []string
	for _, submodule := range submodules {
		if slices.ContainsFunc(declared, func(s setting) bool { return s.value == submodule.path }) {
			paths = append(paths, ":(literal)"+submodule.path)
		}
	}
	if paths == nil {
		return nil
	}
	update := append([]string{"submodule", "update", "--quiet", "--init", "--recursive", "--"}, paths...)
	if _, err := c.runRetrying(ctx, call{dir: top, reach: hooks, args: update}); err != nil {
		return fmt.Errorf("%w\nto do without a submodule, run `git config submodule.NAME.update none`", err)
	}
	return c.markFetched(ctx, top)
}

func (c *Client) markFetched(ctx context.Context, top string) error {
	gitDir, err := c.revParse(ctx, top, "--git-dir")
	if err != nil {
		return err
	}
	for _, module := range modulesIn(filepath.Join(gitDir[0], "modules")) {
		if _, err := c.inModule(ctx, module, "update-ref", fetchedRefs+"head", "HEAD"); err != nil {
			return err
		}
	}
	return nil
}

// workInSubmodule describes what is unsaved in a submodule's folder.
func (c *Client) workInSubmodule(ctx context.Context, dir string) ([]string, error) {
	if !exists(filepath.Join(dir, ".git")) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && !vacant(dir) {
			return []string{"files in its folder, though it is not checked out"}, nil
		}
		return nil, nil
	}
	submodule, err := c.openCheckout(ctx, dir)
	if err != nil {
		return nil, err
	}
	found, err := c.inspectFiles(ctx, submodule)
	if err != nil {
		return nil, err
	}
	work := found.unsaved()
	if samePath(submodule.gitDir, filepath.Join(dir, ".git")) { // cloned in place, so not among the modules
		unpushed, err := c.unpushedIn(ctx, submodule.gitDir)
		return append(work, unpushed...), err
	}
	return work, nil
}

// unpushedInSubmodules goes by their git folders, which outlive a deinit and a switch of branch,
// but not the worktree.
func (c *Client) unpushedInSubmodules(ctx context.Context, worktree checkout) ([]string, error) {
	root := filepath.Join(worktree.gitDir, "modules")
	var work []string
	for _, module := range modulesIn(root) {
		unpushed, err := c.unpushedIn(ctx, module)
		if err != nil {
			return nil, err
		}
		name := strings.ReplaceAll(strings.TrimPrefix(module, root+"/"), "/modules/", "/")
		for _, what := range unpushed {
			work = append(work, "submodule "+name+": "+what)
		}
	}
	return work, nil
}

func (c *Client) unpushedIn(ctx context.Context, gitDir string) ([]string, error) {
	var work []string
	commit, err := c.inModule(ctx, gitDir, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--branches", "--not", "--remotes", "--glob="+fetchedRefs+"*", "--")
	if err != nil {
		return nil, err
	}
	if commit != "" {
		work = append(work, "commits that are not pushed")
	}
	stash, err := c.inModule(ctx, gitDir, "for-each-ref", "refs/stash")
	if stash != "" {
		work = append(work, "a stash")
	}
	return work, err
}

// inModule runs git in a submodule's git folder, whose own core.worktree may name a folder that is gone.
func (c *Client) inModule(ctx context.Context, gitDir string, args ...string) (string, error) {
	return c.run(ctx, moduleCall(gitDir, args...))
}

func moduleCall(gitDir string, args ...string) call {
	return call{dir: gitDir, args: args, env: []string{"GIT_WORK_TREE=."}}
}

// modulesIn finds the git folders at any depth. A submodule's name may hold slashes.
func modulesIn(dir string) []string {
	if isGitDir(dir) {
		return append([]string{dir}, modulesIn(filepath.Join(dir, "modules"))...)
	}
	entries, _ := os.ReadDir(dir) // most worktrees have no such folder
	var modules []string
	for _, entry := range entries {
		if entry.IsDir() {
			modules = append(modules, modulesIn(filepath.Join(dir, entry.Name()))...)
		}
	}
	return modules
}

// declaredSubmodules lists the path settings of .gitmodules.
func (c *Client) declaredSubmodules(ctx context.Context, top string) ([]setting, error) {
	return c.settings(ctx, top, `^submodule\..*\.path$`, "--file", ".gitmodules")
}
