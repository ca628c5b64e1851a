package git_test

import (
	"strings"
	"testing"

	"pablo/adapters/git/gittest"
	"pablo/core/git"
)

func TestWhatARebaseBringsInIsNoChangeOfTheAuthors(t *testing.T) {
	t.Parallel()
	r := gittest.NewRepo(t)
	r.Git(r.Clone, "switch", "--create", "theirs")
	old := r.Commit(r.Clone, "Work", gittest.Files{"cart.txt": "one\n", "same.txt": "same\n"})
	r.Git(r.Clone, "switch", string(gittest.Trunk))
	base := r.Commit(r.Clone, "Other work", gittest.Files{"other.txt": "other\n"})
	r.Git(r.Clone, "rebase", string(base), "theirs")
	head := r.Commit(r.Clone, "Answer the review", gittest.Files{"cart.txt": "two\n"})

	var patch strings.Builder
	from, err := r.Client.OnSameBase(t.Context(), r.Clone, base, old, head)
	if err == nil {
		err = r.Client.Patch(t.Context(), r.Clone, from, head, &patch)
	}
	if files := git.ParsePatch(patch.String()); err != nil || len(files) != 1 || files[0].New != "cart.txt" {
		t.Fatalf("got %v and the patch\n%s", err, &patch)
	}
}
