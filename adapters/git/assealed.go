package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pablo/adapters/machine/files"
	"pablo/core/text"
	"pablo/core/workflow"
)

// AsSealed runs something while a scratch worktree's path holds only what was there at its sealing. The path has to
// be the same, since a teardown may know its containers or its database by it.
func (c *Client) AsSealed(ctx context.Context, dir string, run func() error) error {
	s, sealed := sealOver(dir)
	if !sealed {
		return run()
	}
	return s.swap(func() error { return errors.Join(s.linkOldFiles(ctx), c.checkOutSealed(ctx, s)) }, run)
}

// Afresh runs something in a new checkout of the sealed commit, at the worktree's path, and then lays the worktree's
// files over what it has made. It names the files that have been committed since the sealing.
func (c *Client) Afresh(ctx context.Context, dir string, run func()) (unseen []string, _ error) {
	s, sealed := sealOver(dir)
	if !sealed {
		run()
		return nil, nil
	}
	names, err := c.read(ctx, dir, "ls-files", "-z", "--with-tree="+string(s.Commit))
	if err != nil {
		return nil, err
	}
	prepare := func() error {
		return errors.Join(os.Mkdir(s.standIn(), 0o700), link(filepath.Join(s.top, ".git"), filepath.Join(s.standIn(), ".git")), c.checkOutSealed(ctx, s))
	}
	err = s.swap(prepare, func() error {
		run()
		if err := s.stamp(); err != nil {
			return err
		}
		// Until the note is written, what has just been made counts as an agent's too.
		if err := s.layOver(records(names)); err != nil {
			return err
		}
		if err := os.Rename(s.aside(), s.standIn()); err != nil {
			return err
		}
		return s.save()
	})
	if err != nil {
		return nil, err
	}
	return c.Changed(ctx, dir, workflow.Tree(s.Commit), "HEAD")
}

// swap has the stand-in prepared, and runs something with that in the worktree's place.
func (s seal) swap(prepare, run func() error) error {
	unlock, err := s.lock(0)
	if err != nil {
		return err
	}
	defer unlock()
	err = s.putBack()
	if err == nil {
		err = prepare()
	}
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

// mend puts the files back after a pablo that has died in a swap.
func (s seal) mend() error {
	if !exists(s.aside()) {
		return nil
	}
	unlock, err := s.lock(syscall.LOCK_NB)
	if err != nil {
		return nil // the swap is still under way
	}
	defer unlock()
	return s.putBack()
}

func (s seal) lock(how int) (unlock func(), _ error) {
	folder, err := os.Open(s.gitDir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|how); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return func() { folder.Close() }, nil
}

// aside is where the agent's files wait meanwhile, and standIn where their replacement is put together.
func (s seal) aside() string   { return s.top + ".agent" }
func (s seal) standIn() string { return s.top + ".sealed" }

func (s seal) putBack() error {
	err := files.RemoveTree(s.standIn())
	if !exists(s.aside()) {
		return nil // a container may have left files of root's there
	}
	if err != nil {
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
	return s.putBack()
}

// linkOldFiles gives the stand-in the files that have not changed since the sealing.
func (s seal) linkOldFiles(ctx context.Context) error {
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
			_ = link(from, to) // another account's file is left out too
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// link makes a second name for a file, or for a symbolic link itself.
func link(from, to string) error { return unix.Linkat(unix.AT_FDCWD, from, unix.AT_FDCWD, to, 0) }

// layOver links the files that wait aside into the worktree. What is there already stays, unless it is tracked or
// holds secrets: the rest is a setup's, whose old state must not replace its new one.
func (s seal) layOver(tracked []string) error {
	top, err := os.OpenRoot(s.top)
	if err != nil {
		return err
	}
	defer top.Close()
	for _, name := range tracked {
		_ = top.Remove(name) // a submodule's folder stays
	}
	return fs.WalkDir(os.DirFS(s.aside()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		there, err := top.Lstat(name)
		switch {
		case err != nil && entry.IsDir():
			return top.Mkdir(name, 0o755)
		case err == nil && entry.IsDir() && !there.IsDir():
			return fs.SkipDir
		case err == nil && (there.IsDir() || !text.MayBeSecret(name)):
			return nil
		}
		_ = top.Remove(name) // if it stays, the link fails
		return link(filepath.Join(s.aside(), name), filepath.Join(s.top, name))
	})
}

// checkOutSealed gives the stand-in those files of the sealed commit that it lacks.
func (c *Client) checkOutSealed(ctx context.Context, s seal) error {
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

// CopyLinked gives each file that has a hard link elsewhere a copy of its own, which can be written to harmlessly.
func (*Client) CopyLinked(ctx context.Context, dir string) error {
	return filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		// What cannot be read, or has just gone, is a server's.
		if err != nil || !entry.Type().IsRegular() {
			return context.Cause(ctx)
		}
		info, err := entry.Info()
		if err != nil || info.Sys().(*syscall.Stat_t).Nlink < 2 || file == filepath.Join(dir, ".git") {
			return nil
		}
		from, err := os.Open(file)
		if err != nil {
			return err
		}
		defer from.Close()
		to, err := os.CreateTemp(filepath.Dir(file), ".pablo-")
		if err != nil {
			return err
		}
		defer os.Remove(to.Name())
		_, err = io.Copy(to, from)
		if err := errors.Join(err, to.Chmod(info.Mode()), to.Close(), os.Chtimes(to.Name(), info.ModTime(), info.ModTime())); err != nil {
			return err
		}
		return os.Rename(to.Name(), file)
	})
}
