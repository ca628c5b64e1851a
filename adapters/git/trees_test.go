package git_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pablo/adapters/git"
	"pablo/adapters/git/gittest"
	"pablo/core/workflow"
	"pablo/core/workflow/brief"
	"pablo/core/workflow/scope"
)

func TestTreesAreReadWhateverTheirNames(t *testing.T) {
	t.Parallel()
	w, ctx := gittest.New(t), t.Context()
	client, dir := git.New(git.Options{Env: w.Env}), w.Path("trees")
	w.Git(w.Path(), "init", dir)
	before := w.Commit(dir, "First", gittest.Files{"old name": "the same\n", "gone": "going\n", "é/kept": "one\n"})
	w.Git(dir, "mv", "old name", "new\tname")
	w.Git(dir, "rm", "gone")
	after := w.Commit(dir, "Second", gittest.Files{"é/kept": "two\n", "added": "new\n"})
	expect := func(got, want any, err error) {
		t.Helper()
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}

	changes, err := client.TreeChanges(ctx, dir, workflow.Tree(before), workflow.Tree(after))
	expect(changes, []scope.Change{
		{Kind: scope.Created, Path: "added"}, {Kind: scope.Deleted, Path: "gone"},
		{Kind: scope.Renamed, From: "old name", Path: "new\tname"}, {Kind: scope.Modified, Path: "é/kept"},
	}, err)
	files, err := client.TreeFiles(ctx, dir, workflow.Tree(after))
	expect(files, []string{"added", "new\tname", "é/kept"}, err)
	touched, err := client.Touched(ctx, dir, before, after)
	expect(touched, files, err)
	start, err := client.ReadBlob(ctx, dir, workflow.Tree(after), "é/kept", 2)
	expect(start, "tw", err)
	commits, err := client.RecentCommits(ctx, dir, after, 5)
	expect(commits, []brief.Commit{{Author: w.Git(dir, "log", "-1", "--format=%an"), Files: []string{"added", "gone", "new\tname", "old name", "é/kept"}}}, err)
}

func TestTreeChangesTellALink(t *testing.T) {
	t.Parallel()
	w := gittest.New(t)
	dir := w.Path("links")
	w.Git(w.Path(), "init", dir)
	before := w.Commit(dir, "First", gittest.Files{"kept": "one\n"})
	if err := os.Symlink("/opt/prices", w.Path("links", "lib")); err != nil {
		t.Fatal(err)
	}
	w.Git(dir, "add", "lib")
	after := w.Commit(dir, "Second", gittest.Files{"kept": "two\n"})
	changes, err := git.New(git.Options{Env: w.Env}).TreeChanges(t.Context(), dir, workflow.Tree(before), workflow.Tree(after))
	want := []scope.Change{{Kind: scope.Modified, Path: "kept"}, {Kind: scope.Created, Path: "lib", Link: true}}
	if diff := cmp.Diff(want, changes); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
