package files

import (
	"os"
	"path/filepath"
)

// ScratchDir makes and returns the folder of pablo's own worktrees, with its links resolved as git would.
func (d *Disk) ScratchDir() (string, error) {
	dir := filepath.Join(d.stateDir, "scratch")
	if err := os.MkdirAll(dir, privateDir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
