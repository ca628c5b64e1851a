package git

import (
	"bytes"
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

	// More files in one folder, or more bytes in one file, nobody types while a setup runs.
	mostTypedFiles = 50
	mostTypedBytes = 256 << 10
	// headStart is too soon after a start for a person to have saved a file.
	headStart = 2 * time.Second
)

// stamp changes when a file is written.
type stamp string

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
		fresh := map[string]fs.FileInfo{}
		_ = filepath.Walk(filepath.Join(worktree.top, root), func(file string, info fs.FileInfo, err error) error {
			if name := strings.TrimPrefix(file, worktree.top+"/"); err == nil && !info.IsDir() && !covers(setup.Before, name) {
				fresh[name] = info
			}
			return nil // what cannot be read is not put down to the setup
		})
		named := strings.Contains(setup.Command, filepath.Base(root))
		for name, info := range fresh {
			atOnce := named && info.ModTime().Before(setup.Began.Add(headStart))
			movedIn := info.ModTime().Before(setup.Began.Add(-headStart))
			if setup.Unattended || len(fresh) > mostTypedFiles || !movedIn && (atOnce || !couldBeTyped(setup, name, info)) {
				made[name] = stampOf(info)
			}
		}
	}
	note, err := json.Marshal(made)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(worktree.gitDir, setupNote), note, 0o600)
}

// couldBeTyped matters since the setup runs in the background, and the disk does not say who wrote a file.
// One that the user's clone has too, such as a generated hook, is no only copy.
func couldBeTyped(setup git.SetupRun, name string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() || info.Size() > mostTypedBytes {
		return false
	}
	content, err := os.ReadFile(filepath.Join(setup.Worktree, name))
	return err != nil || !bytes.Contains(content, []byte{0}) && !holdsExactly(filepath.Join(setup.Clone, name), content)
}

func holdsExactly(file string, content []byte) bool {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(content)) {
		return false
	}
	other, err := os.ReadFile(file)
	return err == nil && bytes.Equal(other, content)
}
