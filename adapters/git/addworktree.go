package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
)

// AddWorktree makes one with its submodules. With no Branch it is detached at From.
// If it fails, it leaves no folder, registration or new branch.
func (c *Client) AddWorktree(ctx context.Context, worktree git.NewWorktree) error {
	worktree.Path = resolve(worktree.Path)
	return c.tagged(creationTag(worktree.Path)).addWorktree(ctx, worktree)
}

func (c *Client) addWorktree(ctx context.Context, worktree git.NewWorktree) error {
	start, err := c.startingPoint(ctx, worktree)
	if err != nil {
		return err
	}
	if err := c.pruneStale(ctx, worktree); err != nil {
		return err
	}
	folder, err := claimFolder(worktree.Path)
	if err != nil {
		return err
	}
	defer folder.release()

	newBranch := worktree.Branch != "" && worktree.From != ""
	if newBranch {
		// Made this way it has no upstream, whatever branch.autoSetupMerge says.
		if err := c.createRef(ctx, worktree.Clone, heads+string(worktree.Branch), start, "branch: Created from "+string(start)); err != nil {
			folder.removeIfEmpty()
			return err
		}
	}
	err = c.checkOut(ctx, worktree, start)
	if err == nil {
		return nil
	}

	ctx = context.WithoutCancel(ctx)
	undo := c.discard(ctx, worktree.Clone, worktree.Path)
	if newBranch && undo == nil {
		undo = c.DeleteBranch(ctx, worktree.Clone, worktree.Branch, start)
	}
	folder.removeIfEmpty()
	return errors.Join(err, undo)
}

// startingPoint is the commit to check out, once it is clear that the branch can be had.
func (c *Client) startingPoint(ctx context.Context, worktree git.NewWorktree) (task.SHA, error) {
	if worktree.Branch == "" {
		return worktree.From, checkCommits(worktree.From)
	}
	if err := checkBranch(worktree.Branch); err != nil {
		return "", err
	}
	branches, err := c.Branches(ctx, worktree.Clone)
	if err != nil {
		return "", err
	}
	tip, taken := branches[worktree.Branch]
	switch {
	case worktree.From == "" && !taken:
		return "", fmt.Errorf("branch %s was %w in %s", worktree.Branch, fault.ErrNotFound, worktree.Clone)
	case worktree.From == "":
		return tip, nil
	case taken:
		return "", fmt.Errorf("branch %s already exists; choose another name", worktree.Branch)
	}
	for other := range branches {
		if clash(string(other), string(worktree.Branch)) {
			return "", fmt.Errorf("branch %s cannot be made while branch %s exists; choose another name", worktree.Branch, other)
		}
	}
	return worktree.From, checkCommits(worktree.From)
}

// pruneStale drops the registrations that hold the path or the branch for a folder that is gone.
func (c *Client) pruneStale(ctx context.Context, worktree git.NewWorktree) error {
	registered, err := c.registrations(ctx, worktree.Clone)
	if err != nil {
		return err
	}
	for _, r := range registered {
		switch {
		case !r.holds(worktree.Branch) && !samePath(r.Path, worktree.Path):
			continue
		case r.Missing:
			err = cmp.Or(r.checkRemovable(nil), c.checkMissingUnused(ctx, worktree.Clone, r.Path))
			if err == nil {
				err = c.unregister(ctx, worktree.Clone, r.Path)
			}
		case r.holds(worktree.Branch):
			err = fmt.Errorf("branch %s is already checked out in %s; use that, or switch it to another branch", worktree.Branch, r.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) checkOut(ctx context.Context, worktree git.NewWorktree, start task.SHA) error {
	byName := worktree.Branch != "" && nameable(worktree.Branch)
	args := []string{"worktree", "add", "--quiet", "--detach", "--", worktree.Path, string(start)}
	if byName {
		args = []string{"worktree", "add", "--quiet", "--", worktree.Path, string(worktree.Branch)}
	}
	add := c.worktreeAdd
	if worktree.Untrusted {
		add = c.addUntrusted
	}
	if err := add(ctx, call{dir: worktree.Clone, reach: hooks, args: args}, worktree.Path, start); err != nil {
		return err
	}
	if made, whole := linkedCheckout(worktree.Path); whole {
		if err := made.takeName(); err != nil {
			return err
		}
	}
	if worktree.Branch != "" && !byName {
		if _, err := c.read(ctx, worktree.Path, "symbolic-ref", "HEAD", heads+string(worktree.Branch)); err != nil {
			return err
		}
	}
	return c.UpdateSubmodules(ctx, worktree.Path)
}

// claim is an empty folder that no other pablo is filling, so all that appears in it may be deleted again.
type claim struct {
	path string
	// existing is the nearest folder that was there before.
	existing string
	lock     *os.File
}

func claimFolder(path string) (claim, error) {
	inTheWay := fmt.Errorf("%s already exists and is not an empty folder; move it away", path)
	if !vacant(path) {
		return claim{}, inTheWay
	}
	folder := claim{path: path, existing: filepath.Dir(path)}
	for gone(folder.existing) {
		folder.existing = filepath.Dir(folder.existing)
	}
	err := os.MkdirAll(path, 0o777)
	if err == nil {
		folder.lock, err = os.Open(path)
	}
	if err != nil {
		folder.removeIfEmpty()
		return claim{}, fmt.Errorf("cannot make the worktree's folder: %w", err)
	}
	// Any other error is from a disk that cannot lock folders.
	if errors.Is(syscall.Flock(int(folder.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) || !vacant(path) {
		folder.release()
		return claim{}, inTheWay
	}
	return folder, nil
}

func (f claim) release() { _ = f.lock.Close() }

// removeIfEmpty takes back the folder, and the parents that were made for it.
func (f claim) removeIfEmpty() {
	for dir := f.path; dir != f.existing; dir = filepath.Dir(dir) {
		_ = syscall.Rmdir(dir) // one that is in use stays
	}
}
