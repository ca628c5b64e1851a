package worktree

import (
	"slices"
	"testing"

	"pablo/core/git"
	"pablo/core/task"
)

func TestADraftOnARemovedLineIsCarriedOnlyIfItsFileIsUntouched(t *testing.T) {
	t.Parallel()
	patch := git.ParsePatch("diff --git a/a.go b/a.go\n@@ -0,0 +1 @@\n+new")
	drafts, lost := carry([]task.DraftComment{{Path: "a.go", Line: 5, OnBase: true, Commit: "old"}, {Path: "b.go", Line: 5, OnBase: true, Commit: "old"}}, patch, "old", "new")
	if !slices.Equal(lost, []string{"a.go:5 (removed)"}) || drafts[1].Line != 5 || drafts[1].Commit != "new" {
		t.Errorf("lost %q of %+v", lost, drafts)
	}
}
