package git

import (
	"context"
	"os"
	"path/filepath"

	"pablo/adapters/machine/files"
	"pablo/core/task"
)

// A folder that was moved with mv still names its git folder, .git/worktrees/NAME. So that must outlast the
// registration, and no other worktree may get the name: two folders with one HEAD and index undo each other's work.

const (
	// retiredRefs keep git's garbage collection from the commits that such folders are on.
	retiredRefs = "refs/pablo/moved/"
	// takenNames, in the common git folder, has a file for each worktree that pablo has made and has not deleted.
	takenNames = "pablo-worktrees"
)

// retire frees the path and the branch of a worktree whose folder has vanished. If that was only moved, it goes
// on working, on a detached HEAD. Git lists no worktree that lacks the file gitdir, and prunes none that is locked.
func (c *Client) retire(ctx context.Context, clone string, record checkout) error {
	head, err := c.inGitDir(ctx, record.gitDir, "rev-parse", "--quiet", "--verify", "HEAD")
	if answeredNo(err) {
		return files.RemoveTree(record.gitDir)
	}
	if err != nil {
		return err
	}
	if err := c.setRef(ctx, clone, retiredRefs+filepath.Base(record.gitDir), task.SHA(head), "pablo: keep"); err != nil {
		return err
	}
	if _, err := c.inGitDir(ctx, record.gitDir, "update-ref", "--no-deref", "-m", "pablo: the folder is gone", "HEAD", head); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(record.gitDir, "gitdir")); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(record.gitDir, "locked"), []byte("it may have been moved from "+record.top+"\n"), 0o600)
}

// reserveNames puts an empty folder under each name that `git worktree prune` has freed, so that git picks another.
func reserveNames(commonDir string) error {
	for _, name := range namesIn(filepath.Join(commonDir, takenNames)) {
		if err := os.MkdirAll(filepath.Join(commonDir, "worktrees", name), 0o777); err != nil {
			return err
		}
	}
	return nil
}

func (w checkout) nameFile() string {
	return filepath.Join(w.gitDir, "..", "..", takenNames, filepath.Base(w.gitDir))
}

func (w checkout) takeName() error {
	if err := os.MkdirAll(filepath.Dir(w.nameFile()), 0o777); err != nil {
		return err
	}
	return os.WriteFile(w.nameFile(), nil, 0o600)
}

// freeName is for a worktree whose folder pablo has deleted itself.
func (w checkout) freeName() error {
	return removeFiles(w.nameFile())
}
