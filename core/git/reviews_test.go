package git_test

import (
	"fmt"
	"testing"

	"pablo/core/git"
)

const patch = `diff --git a/a b.go b/a b.go
index 1..2 100644
--- a/a b.go
+++ b/a b.go
@@ -2,3 +2,4 @@ func a() {
 two
+-- new
+new
--- three
 four
@@ -20,2 +21 @@
 twenty
-last
\ No newline at end of file
diff --git a/old.go "b/new\t.go"
similarity index 100%
rename from old.go
rename to "new\t.go"
diff --git a/gone.png b/gone.png
deleted file mode 100644
Binary files a/gone.png and /dev/null differ
diff --git a/made.go b/made.go
new file mode 100644
--- /dev/null
+++ b/made.go
@@ -0,0 +1 @@
+made`

func TestALineIsCarriedOverAPatch(t *testing.T) {
	t.Parallel()
	files := git.ParsePatch(patch)
	for _, c := range []struct {
		path string
		line int
		want string
	}{
		{"a b.go", 1, "a b.go:1"}, {"a b.go", 2, "a b.go:2"}, {"a b.go", 3, ""}, {"a b.go", 4, "a b.go:5"}, {"a b.go", 10, "a b.go:11"},
		{"a b.go", 21, ""}, {"old.go", 7, "new\t.go:7"}, {"gone.png", 1, ""}, {"untouched.go", 9, "untouched.go:9"},
	} {
		got := ""
		if path, line, found := git.Carry(files, c.path, c.line); found {
			got = fmt.Sprint(path, ":", line)
		}
		if got != c.want {
			t.Errorf("%s:%d went to %q, want %q", c.path, c.line, got, c.want)
		}
	}
	if made := files[3]; made.Old != "" || made.New != "made.go" || made.Lines[1] != (git.PatchLine{Text: "+made", New: 1}) {
		t.Errorf("the new file reads as %+v", made)
	}
}
