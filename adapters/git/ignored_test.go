package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pablo/core/git"
	"pablo/core/task"
)

func (f fixture) irreplaceable(worktree string, copies task.CopyStates) []string {
	f.t.Helper()
	names, err := f.Client.Irreplaceable(f.t.Context(), worktree, copies)
	must(f.t, err)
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
	equal(t, f.irreplaceable(worktree, copies), []string{".env", awkward, "bin", "build/.env", "dist/edited.json", "notes", "old/todo.txt"})
}

func TestARepositoryAmongDependenciesIsKeptIfItHoldsWork(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Ignore", files{".gitignore": "node_modules/\n"})
	worktree, lib := f.worktree("work"), f.World.Repo("lib")
	for _, name := range []string{"fetched", "committed", "edited"} {
		f.Git(worktree, "clone", lib.URL, "node_modules/@us/"+name)
	}
	f.Commit(filepath.Join(worktree, "node_modules/@us/committed"), "Fix", files{"fix": "mine"})
	f.Write(worktree, files{"node_modules/@us/edited/README.md": "mine"})
	equal(t, f.irreplaceable(worktree, nil), []string{"node_modules/@us/committed", "node_modules/@us/edited"})
}

func TestIgnoredFilesInSubmodulesAreKept(t *testing.T) {
	f := setUp(t)
	worktree, lib := f.withSubmodule()
	f.Write(lib, files{"own/.gitignore": "*", "own/key": "mine"})
	equal(t, f.irreplaceable(worktree, nil), []string{"lib/own/.gitignore", "lib/own/key"})
}

func TestWhatASetupMadeMayGoUntilItIsChanged(t *testing.T) {
	f := setUp(t)
	f.Commit(f.Clone, "Ignore", files{".gitignore": "*.env\n*.db\ngenerated/\n"})
	worktree := f.worktree("work")
	f.Write(worktree, files{"before.db": "\x00mine"})
	setup := git.SetupRun{Clone: f.Clone, Worktree: worktree, Command: "touch quick.env late.env; make", Before: f.irreplaceable(worktree, nil), Began: time.Now().Add(-time.Minute)}

	made := files{"seeded.db": "\x00", "used.db": "\x00", "quick.env": "A=1", "late.env": "edited meanwhile", "typed.env": "mine", "moved-in.db": "\x00mine"}
	made["usual.env"] = "as in the clone"
	f.Write(f.Clone, files{"usual.env": made["usual.env"], "typed.env": "ours"})
	for n := range 60 {
		made[fmt.Sprintf("generated/%d.ts", n)] = "code"
	}
	f.Write(worktree, made)
	for name, at := range map[string]time.Time{"quick.env": setup.Began, "typed.env": setup.Began, "moved-in.db": setup.Began.Add(-time.Hour)} {
		must(t, os.Chtimes(filepath.Join(worktree, name), at, at))
	}
	must(t, f.Client.NoteSetup(t.Context(), setup))

	f.Write(worktree, files{"used.db": "\x00rows", "generated/mine.ts": "mine"})
	equal(t, f.irreplaceable(worktree, nil), []string{"before.db", "generated/mine.ts", "late.env", "moved-in.db", "typed.env", "used.db"})
}
