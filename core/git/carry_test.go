package git_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pablo/core/git"
)

// patchOf writes a change as git would. It has a mark for each line: kept, removed or added.
func patchOf(marks []byte, context int) (patch string, lines []git.PatchLine) {
	patch = "diff --git a/old.go b/new.go\nrename from old.go\nrename to new.go\n--- a/old.go\n+++ b/new.go\n"
	oldLine, newLine, inHunk := 1, 1, false
	for i, mark := range marks {
		shown := strings.Trim(string(marks[max(0, i-context):min(len(marks), i+context+1)]), " ") != ""
		if shown && !inHunk {
			patch += fmt.Sprintf("@@ -%d,9 +%d,9 @@ a +7\n", oldLine, newLine)
		}
		if inHunk = shown; shown {
			patch += string(mark) + "-- a/text\n"
		}
		var line git.PatchLine
		if mark != '+' {
			line.Old, oldLine = oldLine, oldLine+1
		}
		if mark != '-' {
			line.New, newLine = newLine, newLine+1
		}
		lines = append(lines, line)
	}
	return patch, lines
}

func TestOverAnyPatchALineIsCarriedThereAndBackUnlessItChanged(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		runs := rapid.SliceOf(rapid.SampledFrom([]string{" ", "        ", "-", "+"})).Draw(t, "lines")
		patch, lines := patchOf([]byte(strings.Join(runs, "")), rapid.IntRange(1, 3).Draw(t, "context"))
		files := git.ParsePatch(patch)
		carried := func(files []git.FilePatch, paths []string, from, to int) {
			path, line, found := git.Carry(files, paths[0], from)
			if from != 0 && (found != (to != 0) || found && (line != to || path != paths[1])) {
				t.Fatalf("%s:%d goes to %s:%d (%t), not to line %d, over\n%s", paths[0], from, path, line, found, to, patch)
			}
		}
		for _, line := range lines {
			carried(files, []string{"old.go", "new.go"}, line.Old, line.New)
			carried(git.Reversed(files), []string{"new.go", "old.go"}, line.New, line.Old)
		}
	})
}
