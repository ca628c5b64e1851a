package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// AsSealed runs something while a scratch worktree's path holds only what was there at its sealing. The path has to
// be the same, since a teardown may know its containers or its database by it.
func (c *Client) AsSealed(ctx context.Context, dir string, run func() error) error {
	s, sealed := sealOver(dir)
	if !sealed {
		return run()
	}
	note, err := os.Open(filepath.Join(s.gitDir, sealNote))
	if err != nil {
		return err
	}
	defer note.Close()
	if err := syscall.Flock(int(note.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	// A pablo may have died halfway.
	if err := s.putBack(); err != nil {
		return err
	}
	err = c.rebuild(ctx, s)
	if err == nil {
		err = os.Rename(s.top, s.aside())
	}
	if err == nil {
		err = os.Rename(s.standIn(), s.top)
	}
	if err == nil {
		err = run()
	}
	return errors.Join(err, s.putBack())
}

// aside is where the agent's files wait meanwhile, and standIn where their replacement is put together.
func (s seal) aside() string   { return s.top + ".agent" }
func (s seal) standIn() string { return s.top + ".sealed" }

func (s seal) putBack() error {
	if err := removeTree(s.standIn()); err != nil || !exists(s.aside()) {
		return err
	}
	if exists(s.top) {
		if err := os.Rename(s.top, s.standIn()); err != nil {
			return err
		}
	}
	if err := os.Rename(s.aside(), s.top); err != nil {
		return err
	}
	_ = removeTree(s.standIn()) // a container may have left files of root's there
	return nil
}

// rebuild links the files that have not changed since the sealing, and checks out the tracked ones that have.
func (c *Client) rebuild(ctx context.Context, s seal) error {
	// A link counts as a change, so all are judged before any is made.
	kept := map[string]fs.FileMode{}
	err := filepath.WalkDir(s.top, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.IsDir() || s.predates(file) || file == filepath.Join(s.top, ".git")) {
			kept[strings.TrimPrefix(file, s.top)] = entry.Type()
		}
		return context.Cause(ctx) // what cannot be read is left out
	})
	if err != nil {
		return err
	}
	for name, kind := range kept {
		from, to := s.top+name, s.standIn()+name
		switch {
		case kind.IsDir() && s.predates(from):
			err = os.MkdirAll(to, 0o700)
		case !kind.IsDir():
			err = os.MkdirAll(filepath.Dir(to), 0o700)
			_ = unix.Linkat(unix.AT_FDCWD, from, unix.AT_FDCWD, to, 0) // another account's file is left out too
		}
		if err != nil {
			return err
		}
	}
	index, err := c.emptyIndex(s.checkout)
	if err != nil {
		return err
	}
	defer index.remove()
	if _, err := index.run(ctx, call{args: []string{"read-tree", string(s.Commit)}}); err != nil {
		return err
	}
	// Status 1 is for the files that are there already.
	_, err = index.run(ctx, call{reach: hooks, args: []string{"checkout-index", "--all", "--quiet", "--prefix=" + s.standIn() + "/"}})
	if answeredNo(err) {
		return nil
	}
	return err
}

func changeTime(file string) (time.Time, error) {
	var stat unix.Stat_t
	err := unix.Lstat(file, &stat)
	return time.Unix(stat.Ctim.Unix()), err
}
