package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/task"
	"pablo/core/workflow"
)

// RecoverMove makes a worktree whole again whose files a move was writing when it was cut off.
func (c *Client) RecoverMove(ctx context.Context, move workflow.Move) (workflow.Recovered, error) {
	registered, err := c.registrations(ctx, move.Clone)
	if err != nil {
		return workflow.Recovered{}, err
	}
	// The user may have switched to another branch there since.
	for _, r := range registered {
		if r.Missing && r.locked && r.holds(move.Branch) {
			return workflow.Recovered{}, fmt.Errorf("its worktree %s is locked, and not there now", r.Path)
		}
		worktree, err := c.openCheckout(ctx, r.Path)
		if err != nil || worktree.note(moveNote) != describeMove(move) {
			continue
		}
		files, err := c.mover(move).openWorktreeMove(worktree)
		if err != nil {
			return workflow.Recovered{}, err
		}
		defer files.close()
		if err := files.unlockBranch(move); err != nil {
			return workflow.Recovered{}, err
		}
		edited, err := files.recover(context.WithoutCancel(ctx), move)
		return workflow.Recovered{Cut: true, Edited: edited}, err
	}
	return workflow.Recovered{}, nil
}

// unlockBranch removes the locks of a git that was killed together with pablo. The branch's holds the commit that it was going to.
func (r *worktreeMove) unlockBranch(move workflow.Move) error {
	lock := filepath.Join(under(r.gitDir, r.checkout.note("commondir")), heads+string(move.Branch)+".lock")
	if content, _ := os.ReadFile(lock); strings.TrimSpace(string(content)) != string(move.To) {
		return nil
	}
	return removeFiles(filepath.Join(r.gitDir, "HEAD.lock"), lock)
}

// recover keeps a move whose files were all written, and takes any other back. It names the files that it has left as the user's.
func (r *worktreeMove) recover(ctx context.Context, move workflow.Move) (edited []string, err error) {
	if operation := r.client.operation(ctx, r.checkout); operation != "" {
		return nil, fmt.Errorf("a %s is in progress in %s, which may be half moved; finish or abort it first", operation, r.top)
	}
	// Git writes the index last. If the lock is gone, the user may have staged something since.
	if r.holdsIndex() && exists(r.indexCopy()) && r.indexHas(ctx, r.indexCopy(), move.To) {
		if err := r.installIndex(); err != nil {
			return nil, err
		}
	}
	if !r.indexHas(ctx, r.index(), move.To) {
		edited, err = r.rollBack(ctx, move)
		if err != nil {
			return nil, fmt.Errorf("%s is half moved, and could not be put back yet: %w", r.top, err)
		}
	}
	return edited, r.end()
}

func (r *worktreeMove) indexHas(ctx context.Context, index string, commit task.SHA) bool {
	_, err := r.client.run(ctx, call{dir: r.top, env: []string{"GIT_INDEX_FILE=" + index}, args: []string{
		"diff-index", "--cached", "--quiet", "--ignore-submodules=none", string(commit), "--",
	}})
	return err == nil
}

// rollBack removes what the move has written, which also makes room on a full disk, and then checks the old files out.
func (r *worktreeMove) rollBack(ctx context.Context, move workflow.Move) (edited []string, _ error) {
	changes, committed, err := r.uncommitted(ctx, move)
	if err != nil {
		return nil, err
	}
	written, edited, err := r.classifyFiles(ctx, changes)
	if err != nil {
		return nil, err
	}
	for _, file := range written {
		if err := removeFiles(filepath.Join(r.top, file)); err != nil {
			return nil, err
		}
	}
	for _, d := range changes {
		r.removeEmptyFolders(d.path)
	}
	if err := r.lockIndex(); err != nil {
		return nil, err
	}
	return append(edited, committed...), r.restore(ctx, slices.DeleteFunc(changes, func(d difference) bool { return slices.Contains(edited, d.path) }))
}

// uncommitted lists the move's files of which HEAD still has the old version, and those of which it has neither.
func (r *worktreeMove) uncommitted(ctx context.Context, move workflow.Move) (changes []difference, committed []string, _ error) {
	all, err := r.client.differences(ctx, r.top, workflow.Tree(move.From), workflow.Tree(move.To))
	if err != nil {
		return nil, nil, err
	}
	since, err := r.client.differences(ctx, r.top, workflow.Tree(move.From), "HEAD")
	now := map[string]string{}
	for _, d := range since {
		now[d.path] = d.newID
	}
	for _, d := range filesOf(all) {
		switch now[d.path] {
		case "":
			changes = append(changes, d)
		case d.newID:
		default:
			committed = append(committed, d.path)
		}
	}
	return changes, committed, err
}

// classifyFiles tells the files that the move has written, wholly or in part, from those that the user has edited since.
func (r *worktreeMove) classifyFiles(ctx context.Context, changes []difference) (written, edited []string, _ error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(d difference) bool {
		info, err := r.lstat(d.path)
		return err != nil || info.IsDir()
	})
	old, err := r.matching(ctx, changes, func(d difference) (string, string) { return d.oldMode, d.oldID })
	if err != nil {
		return nil, nil, err
	}
	whole, err := r.matching(ctx, changes, func(d difference) (string, string) { return d.newMode, d.newID })
	if err != nil {
		return nil, nil, err
	}
	for _, d := range changes {
		if old[d.path] {
			continue
		}
		pablos := whole[d.path]
		if !pablos {
			pablos, err = r.truncated(ctx, d)
			if err != nil {
				return nil, nil, err
			}
		}
		if pablos {
			written = append(written, d.path)
		} else {
			edited = append(edited, d.path)
		}
	}
	return written, edited, nil
}

// matching finds the files that are as one side of the move has them.
func (r *worktreeMove) matching(ctx context.Context, changes []difference, side func(difference) (mode, id string)) (map[string]bool, error) {
	var entries []entry
	same := map[string]bool{}
	for _, d := range changes {
		if mode, id := side(d); isFile(mode) {
			entries, same[d.path] = append(entries, entry{path: d.path, info: mode + " " + id + " 0"}), true
		}
	}
	different, err := r.client.editedAmong(ctx, r.checkout, entries)
	for _, file := range different {
		delete(same, file)
	}
	return same, err
}

// truncated reports whether a file is only the beginning of its new version, or of its old one, which an earlier try may have been putting back.
func (r *worktreeMove) truncated(ctx context.Context, d difference) (bool, error) {
	const block = 512
	if info, err := r.lstat(d.path); err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	content, err := os.ReadFile(filepath.Join(r.top, d.path))
	if err != nil || len(content) == 0 {
		return err == nil, err
	}
	// A write breaks off at the end of a block. A file that ends with a line elsewhere is one whose last lines the user has deleted.
	if len(content)%block != 0 && bytes.HasSuffix(content, []byte("\n")) {
		return false, nil
	}
	for _, version := range [][2]string{{d.newMode, d.newID}, {d.oldMode, d.oldID}} {
		if !isFile(version[0]) {
			continue
		}
		start := &beginning{room: len(content)}
		_, err := r.client.run(ctx, call{dir: r.top, reach: hooks, stdout: start, args: []string{"cat-file", "--filters", "--path=" + d.path, version[1]}})
		if err != nil || start.kept.String() == string(content) {
			return err == nil, err
		}
	}
	return false, nil
}

// restore gives the index the old version of the files, and the disk too where there is room for it.
func (r *worktreeMove) restore(ctx context.Context, changes []difference) error {
	if err := r.copyIndex(); err != nil {
		return err
	}
	listed, err := r.client.run(ctx, r.onIndexCopy("ls-files", "-z", "-t"))
	if err != nil {
		return err
	}
	sparse := map[string]bool{}
	for _, record := range records(listed) {
		if file, skipped := strings.CutPrefix(record, "S "); skipped {
			sparse[file] = true
		}
	}
	var entries, missing strings.Builder
	for _, d := range changes {
		if sparse[d.path] {
			continue
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", d.oldMode, d.oldID, d.path)
		if _, err := r.lstat(d.path); isFile(d.oldMode) && errors.Is(err, fs.ErrNotExist) {
			missing.WriteString(d.path + "\x00")
		}
	}
	enter, checkOut := r.onIndexCopy("update-index", "-z", "--index-info"), r.onIndexCopy("checkout-index", "--index", "-z", "--stdin")
	enter.stdin, checkOut.stdin = entries.String(), missing.String()
	for _, k := range []call{enter, checkOut} {
		if _, err := r.client.run(ctx, k); err != nil {
			return err
		}
	}
	return r.installIndex()
}

var errNoFolder = errors.New("a file or a link is in the place of its folder")

// lstat follows no link on the way to a file, since a move may have put one in the place of a folder.
func (r *worktreeMove) lstat(file string) (fs.FileInfo, error) {
	if folder := path.Dir(file); folder != "." {
		info, err := r.lstat(folder)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			return nil, errNoFolder
		}
	}
	return os.Lstat(filepath.Join(r.top, file))
}

// removeEmptyFolders clears the way for a file that the move has replaced by a folder.
func (r *worktreeMove) removeEmptyFolders(file string) {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if info, err := r.lstat(folder); err == nil && info.IsDir() {
			_ = os.Remove(filepath.Join(r.top, folder)) // which fails for one that holds anything
		}
	}
}
