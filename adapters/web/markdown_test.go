package web

import (
	"regexp"
	"strings"
	"testing"
)

var markdownCases = map[string]string{
	"a\n<details><summary><b>Why</b> &</summary>\n\n*b*</details>c": "<p>a</p>\n<details><summary>Why &amp;</summary>\n<p><em>b</em></p>\n</details>\n<p>c</p>",
	"<details open>a<details>b":                                     "<details><summary>Details</summary>\n<p>a</p>\n<details><summary>Details</summary>\n<p>b</p>\n</details>\n</details>",
	"`<details>` </details>":                                        "<p><code>&lt;details&gt;</code> &lt;/details&gt;</p>",
	"# Cause":                                                       "<h3>Cause</h3>",
	"```diff\n-a<\n+b\n```":                                         "<pre><code><del>-a&lt;\n</del><ins>+b\n</ins></code></pre>",
	"[docs](https://docs.example/?a&b)":                             `<p><a href="https://docs.example/?a&amp;b" title="https://docs.example/?a&amp;b" rel="noreferrer">docs</a></p>`,
	"![chart](https://i.example/p)":                                 `<p><a href="https://i.example/p" title="https://i.example/p" rel="noreferrer">[image: chart]</a></p>`,
	"![x](data:image/png;base64,AAAA)":                              "<p>[image: x]</p>",
	"- [x] ~~a~~":                                                   "<ul>\n<li><input checked=\"\" disabled=\"\" type=\"checkbox\"> <del>a</del></li>\n</ul>",
	"[x](javascript:alert(1))":                                      "<p>x</p>",
	"[x](JaVa&#83;cript&colon;alert(1))":                            "<p>x</p>",
	"[x][r]\n\n[r]: data:text/html,y":                               "<p>x</p>",
	"<javascript:alert(1)>":                                         "<p>javascript:alert(1)</p>",
	"[x](//other.example) [y](/runs)":                               "<p>x y</p>",
	"[x](https://a.example@b.example)":                              "<p>x</p>",
	"a List<T> <img src=x onerror=y>":                               "<p>a List&lt;T&gt; &lt;img src=x onerror=y&gt;</p>",
	"<script>\nalert(1)\n</script>":                                 "<pre>&lt;script&gt;\nalert(1)\n&lt;/script&gt;</pre>",
	"```\"><u>\ncode\n```":                                          "<pre><code>code\n</code></pre>",
	"| a |\n|--:|\n| 1 |":                                           "<table>\n<thead>\n<tr>\n<th align=\"right\">a</th>\n</tr>\n</thead>\n<tbody>\n<tr>\n<td align=\"right\">1</td>\n</tr>\n</tbody>\n</table>",
}

func TestMarkdown(t *testing.T) {
	t.Parallel()
	for source, want := range markdownCases {
		if got := strings.TrimSpace(markdown(source)); got != want {
			t.Errorf("%q became\n%s\nand not\n%s", source, got, want)
		}
	}
}

func TestMarkdownThatWouldTakeLongStaysText(t *testing.T) {
	t.Parallel()
	wide := strings.Repeat("|a", 300) + "\n" + strings.Repeat("|-", 300) + strings.Repeat("\nx", 1000)
	for source, element := range map[string]string{strings.Repeat("*a* ", 20_000): "<em>", strings.Repeat("> ", 20_000): "<blockquote>", wide: "<td>"} {
		if made := strings.Count(markdown(source), element); made > 1000 {
			t.Errorf("%.20q made %d of %s", source, made, element)
		}
	}
	long := strings.Repeat("- `list.go:12` drops **one** row, see [this](https://docs.example/a.b).\n", 60)
	if got := markdown(strings.Repeat("## Findings\n\n"+long+"\n", 3)); !strings.HasPrefix(got, "<h4>") {
		t.Error("a long report was left as text")
	}
}

func FuzzMarkdown(f *testing.F) {
	for source := range markdownCases {
		f.Add(source)
	}
	allowed := regexp.MustCompile(`</?(p|h[3-6]|pre|code|ins|del|em|strong|ul|ol|li|blockquote|hr|br|table|thead|tbody|tr|th|td|a|details|summary)>` +
		`|<ol start="\d+">|<t[hd] align="\w+">|<input (checked="" )?disabled="" type="checkbox">` +
		`|<a href="https?://[^"<>]+" title="[^"<>]+" rel="noreferrer">`)
	f.Fuzz(func(t *testing.T, source string) {
		if html := markdown(source); strings.ContainsAny(allowed.ReplaceAllString(html, ""), "<>") {
			t.Errorf("%q became %q", source, html)
		}
	})
}
