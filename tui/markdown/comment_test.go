package markdown

import (
	"strings"
	"testing"

	"pablo/themes"
)

func TestComments(t *testing.T) {
	t.Parallel()
	theme, err := themes.Load("plain", themes.Terminal{})
	if err != nil {
		t.Fatal(err)
	}
	const nested = "Before\n\n<details open>\n<summary><b>Why</b> so</summary>\n\nOuter\n\n<details><summary>More</summary>Inner</details>\n\n</details>\n\nAfter"
	for _, test := range []struct {
		source  string
		options CommentOptions
		want    string
	}{
		{nested, CommentOptions{}, "Before||+ Why so||After"},
		{nested, CommentOptions{Unfolded: true}, "Before||- Why so||Outer||- More Inner||After"},
		{"<DETAILS>\nnever closed", CommentOptions{}, "+ Details"},
		{"> <details>\n> <summary>Quoted</summary>\n>\n> hidden\n> </details>", CommentOptions{}, "| + Quoted"},
		{"Use `<details>` if a < b", CommentOptions{}, "Use `<details>` if a < b"},
		{"```html\n<details>x\n```\nAfter", CommentOptions{}, "  <details>x||After"},
		{"<details><summary>Fix</summary>\n\n```\n</details>\n```\n</details>\n\nAfter", CommentOptions{}, "+ Fix||After"},
		{"```suggestion\nb := 2\n```", CommentOptions{Replaced: []string{"-b := 1"}}, "  -b := 1|  +b := 2"},
		{"```suggestion\n```", CommentOptions{Replaced: []string{"-gone"}}, "  -gone"},
	} {
		if got := strings.Join(Comment(test.source, test.options, 60, theme), "|"); got != test.want {
			t.Errorf("%q is drawn as\n%q, want\n%q", test.source, got, test.want)
		}
	}
}
