package files_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pablo/adapters/machine/files"
	"pablo/core/expect"
	"pablo/core/task"
)

// fill writes files. A content of "-> TARGET" makes a link.
func fill(t *testing.T, dir string, contents map[string]string) string {
	t.Helper()
	for name, content := range contents {
		path := filepath.Join(dir, name)
		expect.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			expect.OK(t, os.Symlink(target, path))
		} else {
			expect.OK(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	return dir
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	expect.OK(t, err)
	return string(content)
}

func mode(t *testing.T, path ...string) os.FileMode {
	t.Helper()
	info, err := os.Stat(filepath.Join(path...))
	expect.OK(t, err)
	return info.Mode().Perm()
}

func TestCopyMatches(t *testing.T) {
	t.Parallel()
	outside := fill(t, t.TempDir(), map[string]string{".env": "outside"})
	from := fill(t, t.TempDir(), map[string]string{
		".env": "top", "api/.env": "api", "conf/a.local.json": "a", "conf/b.json": "b", "conf/sub/é \n.txt": "c",
		".git/.env": "git", ".git/config": "git",
		"trees/one/.git": "gitdir: /code/app/.git/worktrees/one\n", "trees/one/.env": "another task",
		"lib/.git": "gitdir: ../.git/modules/lib\n", "lib/.env": "submodule",
		"elsewhere": "-> " + outside, "loop": "-> .",
	})
	expect.OK(t, syscall.Mkfifo(filepath.Join(from, "conf", "pipe"), 0o600))
	for glob, want := range map[string][]string{
		"./.env":            {".env"},
		"**/.env":           {".env", "api/.env", "lib/.env"},
		"conf/*.local.json": {"conf/a.local.json"},
		"conf/":             {"conf/a.local.json", "conf/b.json", "conf/sub/é \n.txt"},
		"{api,lib}":         {"api/.env", "lib/.env"},
		"elsewhere":         {"elsewhere"},
		"elsewhere/.env":    nil,
		"elsewhere/*":       nil,
		".git":              nil,
		".git/*":            nil,
		"./.*":              {".env"},
		"absent":            nil,
	} {
		copies, err := files.New(t.TempDir()).Copy(from, t.TempDir(), []string{glob})
		if got := slices.Sorted(maps.Keys(copies)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: copied %q, %v; want %q", glob, got, err, want)
		}
	}
}

func TestCopyKeepsModesLinksAndWhatIsThere(t *testing.T) {
	t.Parallel()
	from := fill(t, t.TempDir(), map[string]string{"keys/run.sh": "new", "taken": "new", "dangling": "new", "link": "-> ../nowhere"})
	expect.OK(t, os.Chmod(filepath.Join(from, "keys/run.sh"), 0o750))
	expect.OK(t, os.Chmod(filepath.Join(from, "keys"), 0o700))
	to := fill(t, t.TempDir(), map[string]string{"taken": "old", "dangling": "-> target"})
	disk := files.New(t.TempDir())

	copies, err := disk.Copy(from, to, []string{"*", "keys"})
	expect.OK(t, err)
	expect.Equal(t, slices.Sorted(maps.Keys(copies)), []string{"keys/run.sh", "link"})
	expect.Equal(t, mode(t, to, "keys/run.sh"), 0o750)
	expect.Equal(t, mode(t, to, "keys"), 0o700)
	expect.Equal(t, read(t, to, "taken"), "old")
	expect.Equal(t, disk.Exists(filepath.Join(to, "target")), false)
	target, err := os.Readlink(filepath.Join(to, "link"))
	expect.OK(t, err)
	expect.Equal(t, target, "../nowhere")
}

func TestCopyStaysInsideBothCheckouts(t *testing.T) {
	t.Parallel()
	disk, outside := files.New(t.TempDir()), t.TempDir()
	from := fill(t, t.TempDir(), map[string]string{"conf/key": "secret"})
	to := fill(t, t.TempDir(), map[string]string{"conf": "-> " + outside})
	for _, glob := range []string{"../*", "a/../../b", outside, "", "[", "conf/key"} {
		if _, err := disk.Copy(from, to, []string{glob}); err == nil || !strings.Contains(err.Error(), glob) {
			t.Errorf("%q: got %v, want an error that names it", glob, err)
		}
	}
	expect.Equal(t, disk.Exists(filepath.Join(outside, "key")), false)
}

func TestCopyStates(t *testing.T) {
	t.Parallel()
	disk, worktree := files.New(t.TempDir()), t.TempDir()
	from := fill(t, t.TempDir(), map[string]string{"api/.env": "A=1", "same": "x", "deleted": "x", "link": "-> same", "was-link": "-> same"})
	copies, err := disk.Copy(from, worktree, []string{"**"})
	expect.OK(t, err)
	expect.OK(t, os.Remove(filepath.Join(worktree, "deleted")))
	expect.OK(t, os.Remove(filepath.Join(worktree, "was-link")))
	fill(t, worktree, map[string]string{"api/.env": "A=2", "was-link": "a file now"})
	expect.Equal(t, disk.CopyStates(worktree, copies), task.CopyStates{
		"api/.env": task.Edited, "was-link": task.Edited, "same": task.Unchanged, "link": task.Unchanged,
	})
}

func TestEnvFiles(t *testing.T) {
	t.Parallel()
	disk, worktree := files.New(t.TempDir()), t.TempDir()
	shared := fill(t, t.TempDir(), map[string]string{"secrets": "linked"})
	from := fill(t, t.TempDir(), map[string]string{
		".env": "-> " + shared + "/secrets", ".envrc": "rc", "api/.env.local": "local", "prod.env": "prod", "app.environment.json": "no",
	})
	copies, err := disk.Copy(from, worktree, []string{"*"})
	expect.OK(t, err)
	expect.Equal(t, disk.EnvFiles(worktree, copies), []string{"linked", "rc", "local", "prod"})
}
