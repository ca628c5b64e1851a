package jira

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// adf is a node of a type, which may be followed by its attributes.
func adf(kind string, content ...string) string {
	kind, attrs, _ := strings.Cut(kind, " ")
	return fmt.Sprintf(`{"type":%q,"attrs":{%s},"content":[%s]}`, kind, attrs, strings.Join(content, ","))
}

func words(text string, marks ...string) string {
	for i, mark := range marks {
		marks[i] = adf(mark)
	}
	encoded, _ := json.Marshal(text)
	return fmt.Sprintf(`{"type":"text","text":%s,"marks":[%s]}`, encoded, strings.Join(marks, ","))
}

func para(text string) string { return adf("paragraph", words(text)) }

func parse(t *testing.T, document string) node {
	t.Helper()
	var root node
	if err := json.Unmarshal([]byte(document), &root); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestMarkdown(t *testing.T) {
	t.Parallel()
	cell := func(kind, text string) string { return adf("tableCell "+kind, para(text)) }
	for name, c := range map[string]struct{ document, want string }{
		"nothing":  {"null", ""},
		"a string": {`"Plain \u001b[31mwords."`, "Plain words."},
		"blocks": {
			adf("doc", adf(`heading "level":2`, words("Steps")), para("One."), adf("paragraph"), adf("rule"), adf("blockquote", para("A"), para("B"))),
			"## Steps\n\nOne.\n\n---\n\n> A\n>\n> B",
		},
		"marks": {
			adf("paragraph", words("Ve", "strong"), words("ry ", "strong"), words("odd", "em", "strike", "underline"), words(" "), words("a`b", "code"), adf("hardBreak"),
				words("[docs]", `link "href":"https://docs.example/a (b)"`)),
			"**Very** ~~*odd*~~ `` a`b ``  \n[\\[docs\\]](https://docs.example/a%20%28b%29)",
		},
		"inline nodes": {
			adf("paragraph", strings.Join([]string{
				adf(`mention "text":"@Tester A"`), adf(`mention "id":"7"`), adf(`emoji "shortName":":bug:"`), adf(`status "text":"BLOCKED"`),
				adf(`date "timestamp":"1898931600000"`), adf(`inlineCard "url":"https://wiki.example/x"`), adf(`placeholder "text":"Type here"`),
			}, ","+words(" ")+",")),
			"@Tester A @someone :bug: `BLOCKED` 2030-03-05 <https://wiki.example/x>",
		},
		"lists": {
			adf(`orderedList "order":9`,
				adf("listItem", para("Open"), adf("bulletList", adf("listItem", para("the basket")))),
				adf("listItem", para("Run"), adf("codeBlock", words("make\ntest")))),
			"9. Open\n   - the basket\n10. Run\n\n    ```\n    make\n    test\n    ```",
		},
		"tasks and decisions": {
			adf("doc", adf("taskList", adf(`taskItem "state":"DONE"`, words("Plan")), adf("taskList", adf(`taskItem "state":"TODO"`, words("Test")))),
				adf("decisionList", adf("decisionItem", words("Half up")))),
			"- [x] Plan\n  - [ ] Test\n\n- Decided: Half up",
		},
		"code": {adf(`codeBlock "language":"md"`, words("```\n*a*\n```\n")), "````md\n```\n*a*\n```\n````"},
		"a table": {
			adf("table", adf("tableRow", cell(`"colspan":2`, "Price"), cell("", "Note")),
				adf("tableRow", cell(`"rowspan":2`, "1"), cell("", "a|b\nc")), adf("tableRow", cell("", "2"), cell("", "3"))),
			"| Price |  | Note |\n| --- | --- | --- |\n| 1 | a\\|b c |  |\n|  | 2 | 3 |",
		},
		"boxes": {
			adf("doc", adf(`panel "panelType":"warning"`, para("Live data.")), adf(`expand "title":"Log"`, para("Long.")), adf("expand", para("Untitled."))),
			"> **Warning**\n>\n> Live data.\n\n**Log**\n\nLong.\n\nUntitled.",
		},
		"things kept elsewhere": {
			adf("doc", adf("mediaSingle", adf(`media "alt":"total.png","width":800`)), adf(`blockCard "url":"https://wiki.example/y"`), adf(`extension "extensionKey":"toc"`)),
			"[attachment: total.png]\n\n<https://wiki.example/y>\n\n[toc]",
		},
		"nodes yet to be invented": {
			adf("doc", adf(`carousel "level":{"a":[1]}`, para("First."), adf("slide", words("Second "), adf(`badge "text":"new"`))), adf("table"), adf("bulletList")),
			"First.\n\nSecond new",
		},
	} {
		if got := markdown(parse(t, c.document)); got != c.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, c.want)
		}
	}
}

func TestAVerdictReadsAsItLooks(t *testing.T) {
	t.Parallel()
	document := adf("doc", adf("blockquote", para("Quoted")), adf(`panel "panelType":"error"`, adf("paragraph", words("QA: "), words("FAILED", "strong"))))
	if got := plainText(parse(t, document)); got != "> Quoted\n\nQA: FAILED" {
		t.Errorf("got %q", got)
	}
}
