package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"syscall"

	"pablo/adapters/machine/debuglog"
	"pablo/core/english"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/text"
)

// littleSpace is about one checkout with its dependencies.
const littleSpace = 500 << 20

// muchSaved is where what was set aside is worth a look.
const muchSaved = 500_000_000

func (v examination) configuration(loadErr error) []Finding {
	findings := verdict("configuration", cmp.Or(loadErr, v.Screen()), "%s; settings go in %s", english.Count(len(v.settings.Projects), "project"), v.ConfigFile)
	switch {
	case loadErr != nil, len(v.projects) > 0:
	case v.Project != "":
		findings = append(findings, finding(Failed, "projects", "there is no project %s; `pablo project list` lists them", v.Project))
	default:
		findings = append(findings, finding(Note, "projects", "there is none yet; a repository becomes one when you run `pablo` or `pablo start` in it"))
	}
	return findings
}

func (v examination) store(context.Context) []Finding {
	var tasks []task.Task
	var shared task.Shared
	err := v.Ports.Store.View(func(r storage.Reader) (err error) {
		tasks, err = r.Tasks()
		if err == nil {
			shared, err = r.Shared()
		}
		return err
	})
	findings := verdict("store", cmp.Or(err, writable(v.StateDir)), "%s in %s", english.Count(len(tasks), "task"), v.StateDir)
	findings = append(findings, finding(OK, "debug log", "%s", debuglog.Path(v.StateDir)))
	var disk syscall.Statfs_t
	if syscall.Statfs(v.StateDir, &disk) == nil {
		if free := disk.Bavail * uint64(disk.Bsize); free < littleSpace {
			findings = append(findings, finding(Note, "disk", "only %d MB are free; make room before a worktree or the store needs it", free>>20))
		}
	}
	for _, notice := range shared.Notices {
		findings = append(findings, finding(Note, "notice", "%s", notice))
	}
	return findings
}

func (v examination) saved(context.Context) []Finding {
	all, err := v.Ports.Files.SavedFiles()
	var size int64
	for _, saved := range all {
		size += saved.Size
	}
	switch {
	case err != nil:
		return verdict("saved", err, "")
	case size < muchSaved:
		return nil
	}
	return []Finding{finding(Note, "saved", "%s of ignored files from removed worktrees are set aside, and never expire; `pablo saved` lists them, to restore or delete", text.Bytes(size))}
}

func writable(dir string) error {
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		var probe *os.File
		probe, err = os.CreateTemp(dir, ".doctor-*")
		if err == nil {
			_, err = probe.WriteString("probe")
			err = cmp.Or(err, probe.Close(), os.Remove(probe.Name()))
		}
	}
	if err != nil {
		return fmt.Errorf("%s cannot be written to (%w); free space or correct its permissions", dir, err)
	}
	return nil
}
