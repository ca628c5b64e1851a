// Package files is the user's disk, apart from git: the files that are copied into worktrees
// or set aside from them, pull request templates, and the logs and evidence of runs.
package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"pablo/core/machine"
)

const (
	privateDir  fs.FileMode = 0o700
	privateFile fs.FileMode = 0o600
	// maxText is the most that is read of a template or a .env file.
	maxText = 1 << 20
)

// Disk is safe for concurrent use.
type Disk struct{ stateDir string }

var (
	_ machine.Files    = (*Disk)(nil)
	_ machine.RunFiles = (*Disk)(nil)
)

// New keeps pablo's own files under stateDir, which is made when first needed.
func New(stateDir string) *Disk {
	// The paths are handed to agents that work in other folders.
	if absolute, err := filepath.Abs(stateDir); err == nil {
		stateDir = absolute
	}
	return &Disk{stateDir: stateDir}
}

// Exists reports whether anything is at the path, be it only a broken link.
func (*Disk) Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxText))
}
