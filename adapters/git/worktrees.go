package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/machine/files"
	"pablo/core/git"
	"pablo/core/task"
)

// registration is what git has on record about a worktree.
type registration struct {
	git.Worktree
	main, bare, locked, detached bool
	// bisecting is the branch that a bisect will return to.
	bisecting task.Branch
}

func (r registration) holds(branch task.Branch) bool {
	return branch != "" && (r.Branch == branch || r.bisecting == branch)
}

// Worktrees lists all that are registered, the main checkout first. A bare repository has none of its own.
func (c *Client) Worktrees(ctx context.Context, clone string) ([]git.Worktree, error) {
	registered, err := c.registrations(ctx, clone)
	var worktrees []git.Worktree
	for _, r := range registered {
		if r.Missing && err == nil {
			r.InUse, err = c.stillInUse(ctx, clone, r.Path)
		}
		worktrees = append(worktrees, r.Worktree)
	}
	return worktrees, err
}

func (c *Client) registrations(ctx context.Context, clone string) ([]registration, error) {
	out, err := c.runRetrying(ctx, call{dir: clone, args: []string{"worktree", "list", "--porcelain", "-z"}})
	if err != nil {
		return nil, err
	}
	var registered []registration
	for i, block := range strings.Split(strings.TrimSuffix(out, "\x00\x00"), "\x00\x00") {
		r := parseRegistration(block)
		if r.bare {
			continue
		}
		r.main = i == 0
		if r.main && isGitDir(r.Path) { // git names the git folder where that is kept apart
			r.Path = clone
		}
		r.Path, r.Missing = resolve(r.Path), vacant(r.Path)
		if r.Branch == "" && !r.Missing {
			if worktree, err := c.openCheckout(ctx, r.Path); err == nil {
				if name, ok := strings.CutPrefix(cmp.Or(worktree.note("rebase-merge/head-name"), worktree.note("rebase-apply/head-name")), heads); ok {
					r.Branch = task.Branch(name)
				}
				r.bisecting = task.Branch(worktree.note("BISECT_START"))
			}
		}
		registered = append(registered, r)
	}
	return registered, context.Cause(ctx)
}

func parseRegistration(block string) registration {
	var r registration
	for _, record := range records(block) {
		switch key, value, _ := strings.Cut(record, " "); key {
		case "worktree":
			r.Path = value
		case "HEAD":
			if strings.Trim(value, "0") != "" {
				r.Head = task.SHA(value)
			}
		case "branch":
			r.Branch = task.Branch(strings.TrimPrefix(value, heads))
		case "bare":
			r.bare = true
		case "detached":
			r.detached = true
		case "locked":
			r.locked = true
		}
	}
	return r
}

// RemoveWorktree removes the folder and its registration, or just the registration if the folder is gone.
// Whatever discard says, it spares the main checkout, a locked worktree, and one with another inside it.
func (c *Client) RemoveWorktree(ctx context.Context, clone, path string, discard bool) error {
	target, err := c.removable(ctx, clone, path)
	if err != nil || target.Path == "" {
		return err
	}
	if !target.Missing && !discard {
		if err := c.checkClean(ctx, target.Path); err != nil {
			return err
		}
	}
	return c.discard(ctx, clone, target.Path)
}

// CheckRemovable returns the error that RemoveWorktree would, even with discard.
func (c *Client) CheckRemovable(ctx context.Context, clone, path string) error {
	_, err := c.removable(ctx, clone, path)
	return err
}

// removable is zero if there is nothing to remove.
func (c *Client) removable(ctx context.Context, clone, path string) (registration, error) {
	registered, err := c.registrations(ctx, clone)
	if err != nil {
		return registration{}, err
	}
	i := slices.IndexFunc(registered, func(r registration) bool { return samePath(r.Path, path) })
	if i < 0 {
		if vacant(path) {
			return registration{}, nil
		}
		return registration{}, fmt.Errorf("%s is kept: it is not a worktree of %s", path, clone)
	}
	target := registered[i]
	if err := target.checkRemovable(registered); err != nil {
		return target, err
	}
	if target.Missing {
		return target, c.checkMissingUnused(ctx, clone, target.Path)
	}
	worktree, err := c.openCheckout(ctx, target.Path)
	if err == nil && !worktree.pointsBack() {
		err = fmt.Errorf("%s is kept: another repository has taken the worktree's place", target.Path)
	}
	return target, err
}

func (c *Client) checkClean(ctx context.Context, path string) error {
	found, err := c.inspect(ctx, path)
	if err == nil && len(found.unsaved()) == 0 {
		found.Status, err = c.visibleStatus(ctx, found.checkout) // a last look, since submodules can take a while
	}
	if work := found.unsaved(); err == nil && len(work) > 0 {
		return fmt.Errorf("%s is kept: %s", path, some(work))
	}
	return err
}

func (r registration) checkRemovable(registered []registration) error {
	if r.main {
		return fmt.Errorf("%s is kept: it is the main checkout", r.Path)
	}
	if r.locked {
		return fmt.Errorf("%s is kept: it is locked; release it with `git worktree unlock`", r.Path)
	}
	for _, other := range registered {
		// In an ignored folder, it would go unnoticed and be deleted along.
		if !other.Missing && strings.HasPrefix(other.Path, r.Path+"/") {
			return fmt.Errorf("%s is kept: the worktree %s is inside it; remove or move that first", r.Path, other.Path)
		}
	}
	return nil
}

// unregister drops the one registration of a vacant path. Pruning would also drop those on a disk that is unplugged.
func (c *Client) unregister(ctx context.Context, clone, path string) error {
	if err := os.Remove(path); err != nil && !gone(path) {
		return err
	}
	_, record, err := c.recordOf(ctx, clone, path)
	switch {
	case err != nil || record.gitDir == "":
	case record.halfMade():
		return files.RemoveTree(record.gitDir)
	case !exists(filepath.Join(record.gitDir, removalNote)):
		return c.retire(ctx, clone, record)
	default:
		err = record.freeName()
	}
	if err != nil {
		return err
	}
	_, err = c.runRetrying(ctx, call{dir: clone, args: []string{"worktree", "remove", "--force", "--force", "--", path}})
	if says(err, "is not a working tree") {
		return nil
	}
	return err
}
