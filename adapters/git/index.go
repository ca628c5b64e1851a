package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// noStatusCaches turns off the shortcuts by which git can overlook an edit.
var noStatusCaches = []string{"core.fsmonitor=false", "core.untrackedCache=false", "core.ignoreStat=false"}

// entry is one path in the index.
type entry struct {
	path string
	// info is "MODE ID STAGE".
	info string
	// unwatched is set for assume-unchanged and skip-worktree, whose edits git does not look for.
	unwatched bool
}

func (e entry) isSubmodule() bool { return strings.HasPrefix(e.info, "160000 ") }

// unusualEntries lists the submodules, and the unwatched files that are on disk.
func (c *Client) unusualEntries(ctx context.Context, top string) (submodules, unwatched []entry, err error) {
	out, err := c.read(ctx, top, "ls-files", "-z", "-v", "--stage")
	if err != nil {
		return nil, nil, err
	}
	for _, record := range records(out) {
		tag, rest, _ := strings.Cut(record, " ")
		e := entry{unwatched: tag == "S" || tag == strings.ToLower(tag)}
		e.info, e.path, _ = strings.Cut(rest, "\t")
		if e.isSubmodule() {
			submodules = append(submodules, e)
		} else if e.unwatched && !gone(filepath.Join(top, e.path)) {
			unwatched = append(unwatched, e)
		}
	}
	// A conflict lists a path once for each side.
	return slices.CompactFunc(submodules, func(a, b entry) bool { return a.path == b.path }), unwatched, nil
}

// tempIndex is an index of pablo's own for a worktree, so that the user's is never written.
type tempIndex struct {
	client   *Client
	worktree checkout
	dir      string
}

func (c *Client) emptyIndex(worktree checkout) (tempIndex, error) {
	dir, err := os.MkdirTemp("", "pablo-index-")
	if err != nil {
		return tempIndex{}, fmt.Errorf("making a temporary folder; check TMPDIR: %w", err)
	}
	return tempIndex{client: c, worktree: worktree, dir: resolve(dir)}, nil
}

func (c *Client) copyIndex(worktree checkout) (tempIndex, error) {
	return c.copyOfIndex(worktree, worktree.index())
}

func (c *Client) copyOfIndex(worktree checkout, file string) (tempIndex, error) {
	index, err := c.emptyIndex(worktree)
	if err != nil {
		return index, err
	}
	if err := copyIndexFile(file, index.file()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		index.remove()
		return index, fmt.Errorf("copying git's index: %w", err)
	}
	return index, nil
}

func (w checkout) index() string { return filepath.Join(w.gitDir, "index") }

func (i tempIndex) file() string { return filepath.Join(i.dir, "index") }

func (i tempIndex) remove() { _ = os.RemoveAll(i.dir) }

func (i tempIndex) run(ctx context.Context, k call) (string, error) {
	k.dir = i.worktree.top
	k.env = append(k.env, "GIT_INDEX_FILE="+i.file())
	k.config = slices.Concat(k.config, noStatusCaches, []string{"core.splitIndex=false", "core.safecrlf=false"})
	return i.client.run(ctx, k)
}

// watch enters the files afresh, without the marks that hide their edits.
func (i tempIndex) watch(ctx context.Context, entries []entry) error {
	var list strings.Builder
	for _, e := range entries {
		list.WriteString(e.info + "\t" + e.path + "\x00")
	}
	_, err := i.run(ctx, call{args: []string{"update-index", "-z", "--index-info"}, stdin: list.String()})
	return err
}

// restore makes this the worktree's index again, taking the lock as git would.
func (i tempIndex) restore() error {
	lock := i.worktree.index() + ".lock"
	if err := copyIndexFile(i.file(), lock); err != nil {
		return err
	}
	return os.Rename(lock, i.worktree.index())
}

// copyIndexFile makes a new file. It keeps the time, by which git knows which entries are too fresh to trust.
func copyIndexFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode())
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
	if err != nil {
		_ = os.Remove(to)
	}
	return err
}
