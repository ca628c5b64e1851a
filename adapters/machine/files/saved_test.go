package files_test

import (
	"os"
	"path/filepath"
	"testing"

	"pablo/adapters/machine/files"
	"pablo/core/expect"
)

// otherDisk is a folder that no rename reaches from a test's own.
func otherDisk(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/dev/shm", "pablo-test-") //nolint:usetesting // t.TempDir is on the first disk
	if err != nil {
		t.Skip("there is no second file system:", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func TestWhatIsSetAsideComesBack(t *testing.T) {
	t.Parallel()
	for name, stateDir := range map[string]func(*testing.T) string{"on one disk": (*testing.T).TempDir, "between disks": otherDisk} {
		t.Run(name, func(t *testing.T) {
			disk := files.New(stateDir(t))
			worktree := fill(t, t.TempDir(), map[string]string{"api/.env": "A=1", "notes/run.sh": "go", "notes/link": "-> run.sh", "own/.gitignore": "*"})
			expect.OK(t, os.Chmod(filepath.Join(worktree, "notes", "run.sh"), 0o750))
			saved, err := disk.SetAside(7, worktree, []string{"api/.env", "notes", "own/.gitignore"})
			expect.OK(t, err)
			expect.Equal(t, mode(t, saved.Place), 0o700)
			expect.Equal(t, disk.Exists(filepath.Join(worktree, "notes")), false)
			expect.Equal(t, read(t, worktree, "own/.gitignore"), "*")

			listed, err := disk.SavedFiles()
			expect.OK(t, err)
			expect.Equal(t, []any{len(listed), listed[0].Name, int(listed[0].Task), listed[0].Size}, []any{1, "task-7", 7, int64(len("A=1" + "go" + "run.sh" + "*"))})

			to := fill(t, t.TempDir(), map[string]string{"api/.env": "A=mine", "notes/other": "x"})
			taken, err := disk.Restore(saved, to)
			expect.OK(t, err)
			expect.Equal(t, taken, []string{"api/.env"})
			expect.Equal(t, read(t, to, "api/.env")+" "+read(t, saved.Place, "api/.env")+" "+read(t, to, "notes/link"), "A=mine A=1 go")
			expect.Equal(t, mode(t, filepath.Join(to, "notes", "run.sh")), 0o750)

			_, err = disk.Restore(saved, filepath.Join(to, "elsewhere"))
			expect.OK(t, err)
			expect.Equal(t, disk.Exists(saved.Place), false)
		})
	}
}

func TestSettingAsideAgainKeepsBoth(t *testing.T) {
	t.Parallel()
	state := fill(t, t.TempDir(), map[string]string{"saved/task-7-123456/.env": "from an older pablo"})
	disk := files.New(state)
	for _, content := range []string{"first", "second"} {
		_, err := disk.SetAside(7, fill(t, t.TempDir(), map[string]string{".env": content}), []string{".env"})
		expect.OK(t, err)
	}
	listed, err := disk.SavedFiles()
	expect.OK(t, err)
	var contents []string
	for _, saved := range listed {
		expect.Equal(t, saved.Task, 7)
		contents = append(contents, read(t, saved.Place, ".env"))
	}
	expect.Equal(t, contents, []string{"first", "from an older pablo", "second"})
}

func TestWhatCannotBeSetAsideStays(t *testing.T) {
	t.Parallel()
	worktree := fill(t, t.TempDir(), map[string]string{".env": "A=1"})
	if _, err := files.New(filepath.Join(worktree, ".env")).SetAside(7, worktree, []string{".env"}); err == nil {
		t.Error("a state folder that cannot be made went unreported")
	}
	expect.Equal(t, read(t, worktree, ".env"), "A=1")
}

func TestRestoreMixesNoRepositories(t *testing.T) {
	t.Parallel()
	disk := files.New(t.TempDir())
	saved, err := disk.SetAside(7, fill(t, t.TempDir(), map[string]string{"lib/.git/HEAD": "saved", "lib/new": "x"}), []string{"lib"})
	expect.OK(t, err)
	to := fill(t, t.TempDir(), map[string]string{"lib/.git/HEAD": "mine"})
	taken, err := disk.Restore(saved, to)
	expect.OK(t, err)
	expect.Equal(t, taken, []string{"lib"})
	expect.Equal(t, disk.Exists(filepath.Join(to, "lib", "new")), false)
}
