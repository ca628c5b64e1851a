package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pablo/core/git"
)

// ReadChanges hands over the changed files one by one. It leaves out folders, and files that have gone.
func (c *Client) ReadChanges(ctx context.Context, worktree string, changes []git.Change, each func(git.ChangedFile)) error {
	filters, err := c.filtersOf(ctx, worktree, pathsOf(changes, func(git.Change) bool { return true }))
	if err != nil {
		return err
	}
	for _, change := range changes {
		file := git.ChangedFile{Change: change, Filter: filters[change.Path]}
		path := filepath.Join(worktree, change.Path)
		info, err := os.Lstat(path)
		switch {
		case err != nil:
		case info.Mode()&fs.ModeSymlink != 0:
			file.Link, err = os.Readlink(path)
		case info.Mode().IsRegular():
			file.Size = info.Size()
			file.Start, err = readStart(path)
		default:
			continue
		}
		if err == nil {
			each(file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func readStart(path string) ([]byte, error) {
	const most = 8 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most))
}

// filtersOf names the filter that each path goes through on its way into a commit. Git passes over one that is not set up.
func (c *Client) filtersOf(ctx context.Context, worktree string, paths []string) (map[string]string, error) {
	drivers, err := c.settings(ctx, worktree, `^filter\..*\.(clean|process)$`)
	if err != nil || drivers == nil {
		return nil, err
	}
	out, err := c.run(ctx, call{dir: worktree, stdin: strings.Join(paths, "\x00") + "\x00", args: []string{"check-attr", "-z", "--stdin", "filter"}})
	filters := map[string]string{}
	for fields := records(out); len(fields) >= 3; fields = fields[3:] {
		if name := fields[2]; valueOf(drivers, "filter."+name+".clean") != "" || valueOf(drivers, "filter."+name+".process") != "" {
			filters[fields[0]] = name
		}
	}
	return filters, err
}
