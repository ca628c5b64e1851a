package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"pablo/core/workflow"
)

const (
	// moveNote is in a worktree's git folder from before a move writes its first file until the branch has followed.
	moveNote = "pablo-move"
	// lockText tells pablo's index.lock from that of a git which the user is running.
	lockText = "pablo is moving this worktree; if it was cut off, `pablo sync --apply` finishes that"

	lockPause = 50 * time.Millisecond
	lockTries = 60
)

// worktreeMove is a worktree whose files a move is writing, or was writing when it was cut off.
//
// It holds index.lock itself, and has git work on a copy of the index. So what a crash leaves is a lock that
// pablo knows for its own, and that keeps the user from committing half a move until the next pablo comes.
type worktreeMove struct {
	client *Client
	checkout
	// note is locked for as long as this process, or a git that it has started, is alive.
	note *os.File
}

func describeMove(move workflow.Move) string {
	return fmt.Sprintf("%s %s %s", move.Branch, move.From, move.To)
}

func (c *Client) openWorktreeMove(worktree checkout) (*worktreeMove, error) {
	note, err := os.OpenFile(filepath.Join(worktree.gitDir, moveNote), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = retryWhile(syscall.EWOULDBLOCK, func() error { return syscall.Flock(int(note.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) })
	if err != nil {
		_ = note.Close()
		return nil, fmt.Errorf("a git that an earlier pablo started is still writing the files in %s; try again when it has ended (%w)", worktree.top, err)
	}
	return &worktreeMove{client: c, checkout: worktree, note: note}, nil
}

// retryWhile tries again for a few seconds while the error is busy.
func retryWhile(busy error, try func() error) error {
	err := try()
	for tries := 1; tries < lockTries && errors.Is(err, busy); tries++ {
		time.Sleep(lockPause)
		err = try()
	}
	return err
}

// begin records the move. After an error no file has been written.
func (r *worktreeMove) begin(move workflow.Move) error {
	if err := r.note.Truncate(0); err != nil {
		return err
	}
	_, err := r.note.WriteString(describeMove(move))
	return errors.Join(err, r.note.Sync(), r.lockIndex())
}

// end is for a worktree that is whole.
func (r *worktreeMove) end() error {
	leftovers := []string{r.indexCopy(), r.indexCopy() + ".lock"}
	if r.holdsIndex() {
		leftovers = append(leftovers, r.index()+".lock")
	}
	return removeFiles(append(leftovers, r.note.Name())...)
}

func (r *worktreeMove) close() { _ = r.note.Close() }

func (r *worktreeMove) holdsIndex() bool { return r.checkout.note("index.lock") == lockText }

func (r *worktreeMove) lockIndex() error {
	if r.holdsIndex() {
		return nil
	}
	var lock *os.File
	err := retryWhile(fs.ErrExist, func() (err error) {
		lock, err = os.OpenFile(r.index()+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("another git is at work in %s; try again, or delete %s.lock if none is running", r.top, r.index())
	}
	if err != nil {
		return err
	}
	_, err = lock.WriteString(lockText)
	err = errors.Join(err, lock.Close())
	if err != nil {
		_ = os.Remove(lock.Name())
	}
	return err
}

func (r *worktreeMove) indexCopy() string { return filepath.Join(r.gitDir, "pablo-move-index") }

func (r *worktreeMove) copyIndex() error {
	if err := removeFiles(r.indexCopy(), r.indexCopy()+".lock"); err != nil {
		return err
	}
	return copyIndexFile(r.index(), r.indexCopy())
}

func (r *worktreeMove) installIndex() error { return os.Rename(r.indexCopy(), r.index()) }

// onIndexCopy is a call of git on the copy of the index.
func (r *worktreeMove) onIndexCopy(args ...string) call {
	return call{dir: r.top, reach: hooks, config: noStatusCaches, env: []string{"GIT_INDEX_FILE=" + r.indexCopy()}, args: args}
}

// write takes the files and the index from one commit to the other.
func (r *worktreeMove) write(ctx context.Context, move workflow.Move) error {
	if err := r.copyIndex(); err != nil {
		return err
	}
	// This refuses, before it writes anything, to touch a file that has been edited even now.
	k := r.onIndexCopy("read-tree", "-m", "-u", "--no-recurse-submodules", string(move.From), string(move.To))
	command := r.client.command(ctx, k)
	command.Stdin = r.note // which git does not read: it keeps the note locked, should it outlive pablo
	if err := command.Run(ctx); err != nil {
		return explain(k, err, "")
	}
	return r.installIndex()
}

// editedJustNow reports whether write has refused, and so written nothing.
func editedJustNow(err error) bool {
	return says(err, "not uptodate", "would be overwritten", "would be removed", "would lose untracked")
}

// filesOf leaves out submodules, whose folders a move does not write in.
func filesOf(changes []difference) []difference {
	return slices.DeleteFunc(slices.Clone(changes), func(d difference) bool { return !isFile(d.oldMode) && !isFile(d.newMode) })
}

func isFile(mode string) bool { return mode != noMode && mode != submoduleMode }
