package markdown

import (
	"strings"
	"testing"

	"pablo/themes"
)

func FuzzComment(f *testing.F) {
	theme, err := themes.Load("plain", themes.Terminal{})
	if err != nil {
		f.Fatal(err)
	}
	f.Add("> <details><summary>A</summary>\n\n```suggestion\nb\n```\n</details>\n\n| a |\n|---|\n| &#27;[2J |", uint8(20), true)
	f.Add("```range-diff\n1:  a ! 1:  b Mend\n    @@ a.go\n    -+x\n    ++y\x1b[2J\n```", uint8(0), false)
	f.Fuzz(func(t *testing.T, source string, width uint8, unfolded bool) {
		for _, line := range Comment(source, CommentOptions{Unfolded: unfolded, Replaced: []string{"-a"}}, int(width)+1, theme) {
			if strings.ContainsAny(line, "\n\r\a") || strings.Contains(line, "\x1b[2J") {
				t.Errorf("%q is not one line of text", line)
			}
		}
	})
}
