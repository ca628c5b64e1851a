package diff

import (
	"testing"

	"pablo/core/git"
)

func FuzzPatch(f *testing.F) {
	f.Add("diff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,2 @@ func a\n x\n-b := 1\n+b := 2\n\\ No newline at end of file\n", uint8(2))
	f.Add("diff --git \"a/\\303\\251\" \"b/x y\"\nrename from \"\\303\\251\"\nrename to x y\ndiff --git a/b b/b\nnew file mode 100644\nBinary files differ\n", uint8(1))
	f.Fuzz(func(t *testing.T, patch string, number uint8) {
		patches := git.ParsePatch(patch)
		for _, file := range Prepare(patches, nil) {
			git.Carry(patches, file.Path, int(number))
			git.Carry(git.Reversed(patches), file.Path, int(number))
			if i, exact := file.Find(int(number)); exact && file.Lines[i].New != int(number) {
				t.Errorf("line %d is found as %+v", number, file.Lines[i])
			}
			for i := range file.Lines {
				line := &file.Lines[i]
				file.Quote(i)
				if changed := line.Changed(); len(file.Colours(line)) != len(line.Text) || changed != nil && len(changed) != len(line.Text) {
					t.Errorf("the marks do not fit %q", line.Text)
				}
			}
		}
	})
}
