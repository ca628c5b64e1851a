package git

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pablo/core/git"
)

const (
	// setupNote lies in the worktree's git folder, and so goes with the worktree.
	setupNote = "pablo-setup"

	// headStart is too soon after a start for a person to have saved a file.
	headStart = 2 * time.Second
)

// stamp changes when a file is written.
type stamp string

// asInClone stands for the stamp of a file that may go while the user's clone has the same, such as a generated hook.
const asInClone stamp = "as in the clone"

func stampOf(info fs.FileInfo) stamp {
	return stamp(fmt.Sprintf("%d %d", info.Size(), info.ModTime().UnixNano()))
}

// madeBySetup is empty if the note is missing or cut short, so that everything is kept.
func (w checkout) madeBySetup() map[string]stamp {
	var made map[string]stamp
	_ = json.Unmarshal([]byte(w.note(setupNote)), &made)
	return made
}

// NoteSetup records the ignored files that a setup has made, so that they can go with the worktree while unchanged.
func (c *Client) NoteSetup(ctx context.Context, setup git.SetupRun) error {
	worktree, err := c.openCheckout(ctx, setup.Worktree)
	if err != nil {
		return err
	}
	after, err := c.Irreplaceable(ctx, worktree.top, setup.Copies)
	if err != nil || len(after) == 0 {
		return err
	}
	made := worktree.madeBySetup()
	if made == nil {
		made = map[string]stamp{}
	}
	for _, root := range after {
		named := strings.Contains(setup.Command, filepath.Base(root))
		cloned := "" // the last repository met that has no work in it
		_ = filepath.Walk(filepath.Join(worktree.top, root), func(file string, info fs.FileInfo, err error) error {
			name := strings.TrimPrefix(file, worktree.top+"/")
			inClone := cloned != "" && strings.HasPrefix(name, cloned+"/")
			switch {
			case err != nil, covers(setup.Before, name): // what cannot be read is not put down to the setup
			case !info.IsDir():
				if setup.Unattended || surelyBySetup(setup, info, named, inClone) {
					made[name] = stampOf(info)
				} else if worktree.hasTwin(name) {
					made[name] = asInClone
				}
			case !setup.Unattended && !inClone && (exists(filepath.Join(file, ".git")) || isGitDir(file)):
				if c.holdsWork(ctx, file) {
					return fs.SkipDir
				}
				cloned = name
			}
			return nil
		})
	}
	note, err := json.Marshal(made)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(worktree.gitDir, setupNote), note, 0o600)
}

// surelyBySetup is strict, since the setup runs in the background, and the disk does not say who wrote a file.
// named is set if the command names it or its folder, and cloned if it is in a repository with no work in it.
func surelyBySetup(setup git.SetupRun, info fs.FileInfo, named, cloned bool) bool {
	age := info.ModTime().Sub(setup.Began)
	movedIn := age < -headStart
	return !movedIn && (named && age < headStart || cloned || info.Mode()&fs.ModeSymlink != 0)
}

// hasTwin reports whether the main checkout has a small file's content under the same name, and not by way of a link.
func (w checkout) hasTwin(name string) bool {
	const largest = 1 << 20
	file, twin := filepath.Join(w.top, name), filepath.Join(under(w.gitDir, w.note("commondir")), "..", name)
	info, err := os.Lstat(file)
	other, otherErr := os.Lstat(twin)
	if err != nil || otherErr != nil || !info.Mode().IsRegular() || !other.Mode().IsRegular() ||
		info.Size() != other.Size() || info.Size() > largest || os.SameFile(info, other) {
		return false
	}
	content, err := os.ReadFile(file)
	return err == nil && beginningOf(content, twin)
}
