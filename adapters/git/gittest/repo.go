package gittest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pablo/core/task"
)

// Repo is a repository on a pretend forge, and the user's clone of it.
type Repo struct {
	*World
	// URL looks like GitHub's, and leads to Bare.
	URL         string
	Bare, Clone string
	Origin      task.Remote
	// First is the commit that Trunk starts at. It has a README.md, and a .gitignore for .env and build/.
	First task.SHA
}

// NewRepo makes acme/app in a world of its own.
func NewRepo(t testing.TB) *Repo {
	t.Helper()
	return New(t).Repo("app")
}

// Repo makes acme/NAME.
func (w *World) Repo(name string) *Repo {
	w.t.Helper()
	r, made := w.placeRepo(name), templateOf(w.t, name)
	made.writeTo(w)
	r.First = made.first
	return r
}

// placeRepo says where a repository is to be.
func (w *World) placeRepo(name string) *Repo {
	w.t.Helper()
	r := &Repo{
		World:  w,
		URL:    "https://github.com/acme/" + name + ".git",
		Bare:   w.Path("forge", name+".git"),
		Clone:  w.Path("code", name),
		Origin: task.Remote{Name: "origin", Repo: task.Repo{Host: "github.com", Owner: "acme", Name: name}},
	}
	w.Configure(fmt.Sprintf("[url %q]\ninsteadOf = %s", r.Bare, r.URL))
	return r
}

// Tip is a branch's commit on the forge, or empty.
func (r *Repo) Tip(branch task.Branch) task.SHA {
	r.t.Helper()
	branches, err := r.Client.Branches(r.t.Context(), r.Bare)
	r.must(err)
	return branches[branch]
}

// ColleaguePushes adds someone else's commit to a branch on the forge. A new branch starts from Trunk.
func (r *Repo) ColleaguePushes(branch task.Branch, files Files) task.SHA {
	r.t.Helper()
	theirs := r.Path("colleague", filepath.Base(r.Clone))
	if _, err := os.Stat(theirs); err != nil {
		r.Git(r.Dir, "clone", "--shared", "--config", "user.name=colleague", "--config", "user.email=colleague@example.com", r.Bare, theirs)
	}
	r.Git(theirs, "checkout", "--detach", string(cmp.Or(r.Tip(branch), r.Tip(Trunk))))
	commit := r.Commit(theirs, "Work on "+string(branch), files)
	r.Git(theirs, "push", "origin", "HEAD:refs/heads/"+string(branch))
	return commit
}

// Hook installs a shell script as a hook of the clone and its worktrees, and returns its path.
func (r *Repo) Hook(name, body string) string {
	r.t.Helper()
	return r.Script(filepath.Join(r.Clone, ".git", "hooks", name), body)
}
