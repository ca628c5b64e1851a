//go:build linux

package chaos

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const page = 4096

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	fillDisk(t, merged, 0, 20)
}

// fillDisk tries each step with only so many pages free, until it succeeds.
func fillDisk(t *testing.T, end ending, rooms ...int64) {
	if testing.Short() {
		t.Skip("a whole life of real processes is slow")
	}
	home, confined := smallDisk(t)
	if !confined {
		return
	}
	m := newMachine(t, home)
	m.live(end, func(s step) {
		for _, room := range rooms {
			var disk syscall.Statfs_t
			m.must(syscall.Statfs(home, &disk))
			filler, err := os.Create(m.at("filler"))
			m.must(err)
			m.must(errors.Join(syscall.Fallocate(int(filler.Fd()), 0, 0, (int64(disk.Bavail)-room)*page), filler.Close()))
			m.notef("%d pages are free", room)
			o := m.pablo(s.args...)
			m.quiet()
			m.must(os.Remove(filler.Name()))
			if o.status == 0 {
				return
			}
			m.blames(o, "disk is full")
		}
	})
}

// smallDisk runs the test again in a mount namespace of its own. There, and only there, it returns a tmpfs.
func smallDisk(t *testing.T) (dir string, confined bool) {
	const variable = "PABLO_CHAOS_CONFINED"
	binary(t)
	if os.Getenv(variable) != "" {
		dir = t.TempDir()
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=16m"); err != nil {
			t.Skip("this kernel gives no tmpfs to a user namespace:", err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
		return dir, true
	}
	again := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	again.Env = append(os.Environ(), variable+"=1")
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	switch out, err := again.CombinedOutput(); {
	case again.ProcessState == nil, strings.Contains(string(out), "--- SKIP"):
		t.Skipf("this kernel allows no private disk: %v %s", err, out)
	case err != nil:
		t.Errorf("%v\n%s", err, out)
	}
	return "", false
}

func TestAReadOnlyHome(t *testing.T) {
	t.Parallel()
	m := newMachine(t, t.TempDir())
	m.live(droppedWithWork, func(s step) {
		m.chmod(func(mode fs.FileMode) fs.FileMode { return mode &^ 0o222 })
		defer m.chmod(func(mode fs.FileMode) fs.FileMode { return mode | 0o200 })
		m.blames(m.unprivileged(s.args...), "owner and mode")
		m.same("the status of a command that only reads", m.unprivileged("tasks").status, 0)
	})
}

func (m *machine) chmod(change func(fs.FileMode) fs.FileMode) {
	m.must(filepath.Walk(m.home, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return os.Chmod(path, change(info.Mode()))
	}))
}

// unprivileged runs a pablo that must heed file modes, even if it is root's.
func (m *machine) unprivileged(args ...string) outcome {
	p, begun := m.prepare(args...), make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with this goroutine
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0); err != nil && os.Geteuid() == 0 {
			begun <- err
			return
		}
		begun <- p.begin()
	}()
	m.must(<-begun)
	return m.wait(p)
}
