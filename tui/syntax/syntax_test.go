package syntax

import (
	"strings"
	"testing"
)

func TestScan(t *testing.T) {
	t.Parallel()
	// Each line is followed by the first letters of its kinds, with d for a number.
	for _, c := range []struct {
		file  string
		state State
		lines []string
	}{
		{"a.go", 0, []string{`func f(n int) { x.type("\"//", 1.5) } // if`, `kkkk n   ttt      nnnn ssssss  ddd    ccccc`}},
		{"a.go", 0, []string{"s := `a", "     ss", "if", "ss", "`; nil", "s  ddd"}},
		{"a.go", Unknown, []string{"`)", "s", "if", "kk"}},
		{"a.go", Unknown, []string{"x = `", "    s", "if", "ss"}},
		{"A.java", Unknown, []string{" * if", "ccccc", " */", "ccc", "if", "kk"}},
		{"a.py", Unknown, []string{`"""Doc."""`, `ssssssssss`, "def f(): # x", "kkk n    ccc"}},
		{"a.rs", 0, []string{"fn f<'a>(x: &'a str)", "kk              ttt"}},
		{"a.sh", 0, []string{"echo $# it's # x", "             ccc"}},
		{"a.yml", 0, []string{"- runs-on: http://x", "  nnnnnnn"}},
		{"a.json", 0, []string{`{"a": "b"}`, ` nnn  sss`}},
		{"a.html", 0, []string{`<a href="x">if</a>`, ` k nnnn sss     k`}},
		{"a.SQL", 0, []string{"SELECT 1 -- x", "kkkkkk d cccc"}},
		{"a.txt", 0, []string{"if 1", ""}},
	} {
		state := c.state
		for i := 0; i < len(c.lines); i += 2 {
			kinds, got := make([]Kind, len(c.lines[i])), ""
			quick := Of(c.file).Scan(c.lines[i], state, nil)
			state = Of(c.file).Scan(c.lines[i], state, kinds)
			for _, kind := range kinds {
				got += string(" ktnsdc"[kind])
			}
			if got = strings.TrimRight(got, " "); got != c.lines[i+1] || quick != state {
				t.Errorf("%s, states %d and %d:\n%s\n%s", c.file, quick, state, c.lines[i], got)
			}
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("a.py", `x = """\`)
	f.Add("a.toml", `'a\`)
	f.Fuzz(func(_ *testing.T, file, line string) {
		language := Of(file)
		language.Scan(line, language.Scan(line, Unknown, nil), make([]Kind, len(line)))
	})
}
