package files

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"pablo/core/sandbox"
	"pablo/core/task"
)

const (
	maxCacheBytes = 10_000_000_000
	// measuredNote's time is that of the last look at a cache's size, which takes seconds.
	measuredNote = "measured"
)

func (d *Disk) cacheDir(project task.Project) string {
	return filepath.Join(sandbox.CachesDir(d.stateDir), string(project))
}

// UseCaches keeps the sandbox's caches for a project, if it has any, from being pruned as unused.
func (d *Disk) UseCaches(project task.Project) {
	_ = os.Chtimes(d.cacheDir(project), time.Time{}, time.Now())
}

// RemoveCaches first moves them aside, since a tool would trust half a package.
func (d *Disk) RemoveCaches(project task.Project) error {
	doomed := filepath.Join(d.stateDir, "caches-removed")
	if err := RemoveTree(doomed); err != nil {
		return err
	}
	if err := os.Rename(d.cacheDir(project), doomed); err != nil && !absent(err) {
		return err
	}
	return RemoveTree(doomed)
}

// pruneCaches removes those of each project that has not used them for 30 days, or whose have grown past 10 GB.
func (d *Disk) pruneCaches() (err error) {
	projects, _ := os.ReadDir(sandbox.CachesDir(d.stateDir)) // there may be none
	for _, entry := range projects {
		project := task.Project(entry.Name())
		if dir := d.cacheDir(project); time.Since(modified(dir)) > maxRunAge || overgrown(dir) {
			err = errors.Join(err, d.RemoveCaches(project))
		}
	}
	return err
}

// overgrown looks once a day, and spares a cache that a run has begun to use meanwhile.
func overgrown(dir string) bool {
	note := filepath.Join(dir, measuredNote)
	if time.Since(modified(note)) < 24*time.Hour || os.WriteFile(note, []byte("\n"), privateFile) != nil {
		return false
	}
	used := modified(dir)
	return measure(dir).bytes > maxCacheBytes && modified(dir).Equal(used)
}

// modified is zero for what is not there.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
