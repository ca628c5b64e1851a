package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pablo/core/expect"
	"pablo/core/git"
	"pablo/core/task"
)

func (f fixture) irreplaceable(worktree string, copies task.CopyStates) []string {
	f.t.Helper()
	names, err := f.Client.Irreplaceable(f.t.Context(), worktree, copies)
	expect.OK(f.t, err)
	return names
}

func TestOnlyWhatCanBeRebuiltMayGo(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Ignore", files{
		".gitignore": ".env*\n*.pyc\nnode_modules/\n/dist/\nnotes/\nbin/\nold/\nenv/\na b*\n", "build/Dockerfile": "tracked\n",
	})
	worktree := f.worktree("work")
	f.Write(worktree, files{
		".env": "mine", awkward: "mine", "build/.env": "in a folder of sources", "notes/build/plan.md": "mine", "bin/deploy": "no manifest beside it",
		"old/todo.txt": "mine", "old/node_modules/a/index.js": "", "node_modules/a/.env": "", "dist/app.js": "", "a.pyc": "", "env/pyvenv.cfg": "", "env/lib/x": "",
		".ruff_cache/.gitignore": "*", ".ruff_cache/x": "", ".env.copied": "", "dist/edited.json": "",
	})
	copies := task.CopyStates{".env.copied": task.Unchanged, "dist/edited.json": task.Edited, "README.md": task.Edited}
	expect.Equal(t, f.irreplaceable(worktree, copies), []string{".env", awkward, "bin", "build/.env", "dist/edited.json", "notes", "old/todo.txt"})
}

func TestARepositoryAmongDependenciesIsKeptIfItHoldsWork(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Ignore", files{".gitignore": "node_modules/\n"})
	worktree, lib := f.worktree("work"), f.World.Repo("lib")
	for _, name := range []string{"fetched", "committed", "edited", "undone"} {
		f.Git(worktree, "clone", lib.URL, "node_modules/@us/"+name)
	}
	f.Commit(filepath.Join(worktree, "node_modules/@us/committed"), "Fix", files{"fix": "mine"})
	f.Commit(filepath.Join(worktree, "node_modules/@us/undone"), "Fix", files{"fix": "only the reflog has it"})
	f.Git(filepath.Join(worktree, "node_modules/@us/undone"), "reset", "--hard", "HEAD~")
	f.Write(worktree, files{"node_modules/@us/edited/README.md": "mine"})
	expect.Equal(t, f.irreplaceable(worktree, nil), []string{"node_modules/@us/committed", "node_modules/@us/edited", "node_modules/@us/undone"})
}

func TestIgnoredFilesInSubmodulesAreKept(t *testing.T) {
	f := setUp(t)
	worktree, lib := f.withSubmodule()
	f.Write(lib, files{"own/.gitignore": "*", "own/key": "mine"})
	expect.Equal(t, f.irreplaceable(worktree, nil), []string{"lib/own/.gitignore", "lib/own/key"})
}

func TestWhatASetupSurelyMadeMayGoUntilItIsChanged(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Ignore", files{".gitignore": "*.env\n*.db\nnotes/\nref/\n"})
	worktree, lib := f.worktree("work"), f.World.Repo("lib")
	f.Write(worktree, files{"before.db": "\x00mine"})
	setup := git.SetupRun{
		Worktree: worktree, Command: "touch quick.env late.env used.db notes; make",
		Before: f.irreplaceable(worktree, nil), Began: time.Now().Add(-time.Minute),
	}

	made := files{"dev.db": "\x00", "used.db": "\x00", "quick.env": "A=1", "late.env": "edited meanwhile", "typed.env": "mine", "usual.env": "as in the clone"}
	f.Write(f.Clone, files{"usual.env": made["usual.env"], "typed.env": "ours"})
	times := map[string]time.Time{"quick.env": setup.Began, "typed.env": setup.Began, "used.db": setup.Began}
	for n := range 60 {
		name := fmt.Sprintf("notes/%d.md", n)
		made[name], times[name] = "moved in", setup.Began.Add(-time.Hour)
	}
	f.Write(worktree, made)
	for name, at := range times {
		expect.OK(t, os.Chtimes(filepath.Join(worktree, name), at, at))
	}
	f.Git(worktree, "clone", "--no-local", lib.URL, "ref/fetched")
	f.Git(worktree, "clone", "--no-local", lib.URL, "ref/worked")
	f.Commit(filepath.Join(worktree, "ref/worked"), "Fix", files{"fix": "mine"})
	expect.OK(t, f.Client.NoteSetup(t.Context(), setup))

	f.Write(worktree, files{"used.db": "\x00rows"})
	expect.Equal(t, f.irreplaceable(worktree, nil), []string{"before.db", "dev.db", "late.env", "notes", "ref/worked", "typed.env", "used.db"})
	expect.OK(t, os.Remove(filepath.Join(f.Clone, "usual.env")))
	expect.Equal(t, slices.Contains(f.irreplaceable(worktree, nil), "usual.env"), true)
}

func TestWhatAPersonPutAmongAToolsFilesIsKept(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Ignore", files{
		".gitignore": ".env\n*.md\n*.cfg\nCMake*\nbuild/\ndist/\ncache/\n.cache/\nbin/\nout/\nvendor/\nplay/\ntarget/\n",
		"go.mod":     "", "package.json": "", "native/main.c": "", "api/app.py": "",
	})
	worktree := f.worktree("work")
	mine := []string{
		".cache/NOTES.md", "api/ideas.md", "api/pyvenv.cfg", "bin/deploy.sh", "build/android/signing.keystore", "cache/dev.sqlite3", "dist/.env",
		"native/CMakeCache.txt", "native/ideas.md", "out/run-1/results.csv", "play/try.py", "target/.env", "vendor/.env",
	}
	for _, name := range mine {
		f.Write(worktree, files{name: "mine"})
	}
	f.Write(worktree, files{
		"bin/app": "\x7fELF", "out/main.js": "", "out/main.js.map": "", "dist/README.md": "", "dist/todo.js": "", "build/app": "", "vendor/lib/test.key": "",
		"play/pyvenv.cfg": "", "play/lib/test.key": "", "target/CACHEDIR.TAG": "", "target/debug/lib-password_hash.json": `{"rustc":1}`, "native/CMakeFiles/x": "",
		".venv/.gitignore": "*", ".venv/pyvenv.cfg": "", ".venv/bin/python": "",
	})
	expect.Equal(t, f.irreplaceable(worktree, nil), mine)
}

func TestUntrackedSecretsAreSetAsideAndNotRescued(t *testing.T) {
	f := setUp(t)
	worktree := f.worktree("work")
	f.Write(worktree, files{".env.local": "A=1", "api/.env.prod": "A=1", "staged.env": "A=1", "work.txt": "work"})
	f.Git(worktree, "add", "staged.env")
	f.Git(worktree, "add", "--intent-to-add", "api/.env.prod")
	expect.OK(t, f.Client.Rescue(t.Context(), f.Clone, worktree, "refs/saved"))
	expect.Equal(t, f.Git(f.Clone, "diff", "--name-only", "--no-ext-diff", "work", "refs/saved"), "staged.env\nwork.txt")
	expect.Equal(t, f.irreplaceable(worktree, nil), []string{".env.local", "api/.env.prod"})
}
