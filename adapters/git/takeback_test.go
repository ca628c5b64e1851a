package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"pablo/core/expect"
	"pablo/core/git"
)

// begun is a worktree that was made whole, for a test to wind back to where a crash would leave it.
type begun struct {
	fixture
	git.NewWorktree
}

func begin(t *testing.T) begun {
	f := setUp(t)
	tip := f.Commit(f.Clone, "More files", files{"long.txt": "one\ntwo\n", ".gitignore": ".env\n"})
	f.Write(f.Clone, files{".env": "KEY=1\n", "local.ini": "mine\n"})
	b := begun{f, git.NewWorktree{Clone: f.Clone, Path: f.Path("trees", "work"), Branch: "work", From: tip}}
	expect.OK(t, f.Client.AddWorktree(t.Context(), b.NewWorktree))
	return b
}

func (b begun) folder() string { return b.Path }

func (b begun) record() string {
	return filepath.Join(b.Clone, ".git", "worktrees", "work")
}

func (b begun) cutOffInCheckout() {
	b.Write(b.record(), files{"locked": "initializing\n"})
	b.Write(b.folder(), files{"long.txt": "one\nt"})
	expect.OK(b.t, os.Remove(filepath.Join(b.record(), "index")))
	expect.OK(b.t, os.Remove(filepath.Join(b.folder(), "README.md")))
}

func TestAWorktreeThatWasCutOffIsTakenBack(t *testing.T) {
	t.Parallel()
	for name, windBack := range map[string]func(begun){
		"only the branch": func(b begun) { expect.OK(b.t, os.RemoveAll(b.record())); expect.OK(b.t, os.RemoveAll(b.folder())) },
		"a torn record":   func(b begun) { b.cutOffInCheckout(); b.Write(b.record(), files{"commondir": ""}) },
		"in the checkout": begun.cutOffInCheckout,
		"in the copying":  func(b begun) { b.Write(b.folder(), files{".env": "KEY=1\n", "local.ini": "mi"}) },
	} {
		t.Run(name, func(t *testing.T) {
			b := begin(t)
			windBack(b)
			for range 2 {
				kept, err := b.Client.TakeBackWorktree(t.Context(), b.NewWorktree)
				expect.OK(t, err)
				expect.Equal(t, kept, false)
			}
			expect.Equal(t, exists(b.folder()), false)
			expect.Equal(t, len(b.worktrees()), 1)
			expect.OK(t, b.Client.AddWorktree(t.Context(), b.NewWorktree))
		})
	}
}

func TestWorkDoneSinceIsNeverTakenBack(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]func(begun){
		"a commit":        func(b begun) { b.Commit(b.folder(), "Mine", files{"long.txt": "mine\n"}) },
		"a line deleted":  func(b begun) { b.Write(b.folder(), files{"long.txt": "one\n"}) },
		"a new file":      func(b begun) { b.Write(b.folder(), files{"notes.txt": "mine\n"}) },
		"an ignored file": func(b begun) { b.Write(b.folder(), files{"api/.env": "KEY=2\n"}) },
		"a commit that was reset away": func(b begun) {
			b.Commit(b.folder(), "Mine", files{"long.txt": "mine\n"})
			b.Git(b.folder(), "reset", "--hard", "HEAD~")
		},
		"the same, in a folder that was deleted": func(b begun) {
			b.Commit(b.folder(), "Mine", files{"long.txt": "mine\n"})
			b.Git(b.folder(), "reset", "--hard", "HEAD~")
			expect.OK(b.t, os.RemoveAll(b.folder()))
		},
		"an edited copy": func(b begun) { b.Write(b.folder(), files{".env": "KEY=2\n"}) },
	} {
		t.Run(name, func(t *testing.T) {
			b := begin(t)
			work(b)
			kept, err := b.Client.TakeBackWorktree(t.Context(), b.NewWorktree)
			expect.OK(t, err)
			expect.Equal(t, kept, true)
			expect.Equal(t, len(b.worktrees()), 2)
		})
	}
	t.Run("in a half-made one", func(t *testing.T) {
		b := begin(t)
		b.cutOffInCheckout()
		b.Write(b.folder(), files{"notes.txt": "mine\n"})
		_, err := b.Client.TakeBackWorktree(t.Context(), b.NewWorktree)
		expect.Fails(t, err, "notes.txt", "delete the folder")
		expect.Equal(t, exists(b.folder(), "notes.txt"), true)
	})
}

func TestARemovalThatWasCutOffIsFinished(t *testing.T) {
	b := begin(t)
	doomed := filepath.Join(filepath.Dir(b.folder()), ".work.pablo-removing")
	expect.OK(t, os.Rename(b.folder(), doomed))
	expect.OK(t, b.Client.RemoveWorktree(t.Context(), b.Clone, b.folder(), false))
	expect.Equal(t, exists(doomed), false)
	expect.Equal(t, len(b.worktrees()), 1)
}

func TestARepositoryInAWorktreesPlaceIsKept(t *testing.T) {
	b := begin(t)
	expect.OK(t, os.RemoveAll(b.folder()))
	b.Git(b.Clone, "clone", ".", b.folder())
	expect.Fails(t, b.Client.RemoveWorktree(t.Context(), b.Clone, b.folder(), true), "another repository")
}
