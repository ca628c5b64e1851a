package markdown_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"pablo/themes"
	"pablo/tui/cells"
	"pablo/tui/markdown"
)

func theme(t *testing.T, profile themes.Profile) *themes.Theme {
	t.Helper()
	theme, err := themes.Load(themes.Auto, themes.Terminal{Profile: profile})
	if err != nil {
		t.Fatal(err)
	}
	return theme
}

func TestLayout(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ source, want string }{
		"prose":          {"## Cause\nThe **backoff** gives _up_ in `Retry` too early.\nNext", "Cause\n\nThe backoff gives up in\n`Retry` too early.\nNext"},
		"nested list":    {"- one that is long enough to wrap\n  - two\n-\n- three", "• one that is long\n  enough to wrap\n  • two\n•\n• three"},
		"numbers":        {"9. nine\n\n10. ten", " 9. nine\n\n10. ten"},
		"tasks":          {"- [x] done\n- [ ] still to be done by someone", "[x] done\n[ ] still to be done by\n    someone"},
		"quote":          {"> one\n>\n> > two", "│ one\n│\n│ │ two"},
		"code":           {"```go\nif a {\n\treturn \"*b* &amp; cdefghij\"\n```", "  if a {\n      return \"*b* &amp;\n  cdefghij\""},
		"links":          {"[docs](http://a.test) <http://b.test> ![cat](c.png)", "docs (http://a.test)\nhttp://b.test [image\ncat] (c.png)"},
		"rule":           {"a\n\n---", "a\n\n" + strings.Repeat("─", 24)},
		"html":           {"<!-- a\n\nb -->\n<details>\n\nVec<T> x<!-- c -->y<br>z", "<details>\n\nVec<T> xy\nz"},
		"open comment":   {"<!-- a\n\nb", "<!-- a\n\nb"},
		"entities":       {`&lt;&#65;&gt; \&amp; \* &amp;lt; &#27;[31mb&#7;&#10;c`, "<A> &amp; * &lt; [31mb c"},
		"table":          {"| Job | n |\n|--|--:|\n| unit | 120 |\n| 在庫 | 3 |", "Job     n\n────  ───\nunit  120\n在庫    3"},
		"wrapped table":  {"a|b\n-|-\nx|one two three four five six", "a  b\n─  ─────────────────────\nx  one two three four\n   five six"},
		"table too wide": {"a|b|c\n-|-|-\nfirst cell|second cell|third cell", "a: first cell\nb: second cell\nc: third cell"},
	} {
		got := strings.Join(markdown.Render(c.source, 24, theme(t, themes.NoEscapes)), "\n")
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestStyles(t *testing.T) {
	t.Parallel()
	th := theme(t, themes.ANSI)
	got := strings.Join(markdown.Render("# Title\n**bold** `code`\n```diff\n@@ -1 +1 @@\n-old\n+new\n```", 40, th), "\n")
	for _, want := range []string{
		th.Heading.Render("Title"), th.Strong.Render("bold"), th.Code.Render("code"),
		th.DiffHunk.Render("@@ -1 +1 @@"), th.DiffRemoved.Render("-old"), th.DiffAdded.Render("+new"),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestAnySourceFitsAnyWidthAndStaysText(t *testing.T) {
	t.Parallel()
	plain, colored := theme(t, themes.NoEscapes), theme(t, themes.TrueColor)
	parts := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"\n", "\n\n", "\n- ", "\n  - ", "\n1. ", "\n- [x] ", "\n> ", "> ", "\n# ", "\n```diff\n", "\n---\n", "\n    ", "*", "**", "~~", "`", " ", "\t",
		"\n\na|b|c\n-|:-:|-:\n", "|", "[", "](", ")", "![", "<b>", "<br>", "<!--", "-->", "&#27;", "&#x9b;", "&#x202e;", "&Tab;", "\x1b[2J", "\r", "在庫", "👍🏽", "word",
	}))
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(parts, 0, 60).Draw(t, "parts"), "")
		width := rapid.IntRange(-1, 50).Draw(t, "width")
		for _, theme := range []*themes.Theme{plain, colored} {
			for _, line := range markdown.Render(source, width, theme) {
				if cells.Width(line) > width {
					t.Fatalf("%+q is too wide", line)
				}
				if theme == colored {
					line = ansi.Strip(line)
				}
				if strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
					t.Fatalf("%+q holds a control character", line)
				}
			}
		}
	})
}

func TestPathologicalSourcesKeepTheirEndAndAModestSize(t *testing.T) {
	if testing.Short() {
		t.Skip("megabytes of text are slow")
	}
	t.Parallel()
	const size = 64 << 10
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	sources := map[string]string{
		"wide table":   strings.Repeat("|a", 8000) + "\n" + strings.Repeat("|-", 8000) + "\n" + strings.Repeat("x\n", 16000),
		"long address": "[a]: http://a.test/" + strings.Repeat("x", size/2) + "\n\n" + strings.Repeat("[a]\n\n", 6000),
	}
	for _, unit := range []string{">", "- ", "1. a\n", "[", "[a](", "[a](<", "![[]()", "*a **a ", "a_ *b", "**a*", "`a``", "a <!--", "a <?", "<a ", "&", "~~a~", "[a]: b\n", "a|b\n-|-\n", "x"} {
		sources[unit] = fill(unit)
	}
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := strings.Join(markdown.Render(source+"\n\nthe end", 80, theme(t, themes.ANSI)), "\n")
			if !strings.HasSuffix(got, "the end") || len(got) > 16*size {
				t.Errorf("%d bytes that end in %q", len(got), got[max(0, len(got)-40):])
			}
		})
	}
}
