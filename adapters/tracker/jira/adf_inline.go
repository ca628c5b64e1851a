package jira

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"pablo/core/text"
)

func (r renderer) inlines(nodes []node) string {
	var out strings.Builder
	for i := 0; i < len(nodes); i++ {
		n := nodes[i]
		// The editor splits a run of text at will, and **a****b** is not bold.
		for ; n.Type == "text" && i+1 < len(nodes) && nodes[i+1].Type == "text" && reflect.DeepEqual(n.Marks, nodes[i+1].Marks); i++ {
			n.Text += nodes[i+1].Text
		}
		out.WriteString(r.inline(n))
	}
	return out.String()
}

// inline writes a node that has no content.
func (r renderer) inline(n node) string {
	switch n.Type {
	case "text":
		return r.marked(n)
	case "hardBreak":
		if r.plain {
			return "\n"
		}
		return "  \n"
	case "rule":
		return "---"
	case "mention":
		return "@" + strings.TrimPrefix(cmp.Or(n.attr("text"), "someone"), "@")
	case "status":
		return r.marked(node{Text: n.attr("text"), Marks: []node{{Type: "code"}}})
	case "date":
		if milliseconds, err := strconv.ParseInt(n.attr("timestamp"), 10, 64); err == nil {
			return time.UnixMilli(milliseconds).UTC().Format(time.DateOnly)
		}
	case "media", "mediaInline":
		return "[attachment: " + cmp.Or(n.attr("alt", "url"), "see the issue") + "]"
	case "extension", "inlineExtension":
		return "[" + cmp.Or(n.attr("text", "extensionKey"), "macro") + "]"
	case "placeholder": // a template's hint, which nobody wrote
		return ""
	}
	var card struct{ URL string }
	_ = json.Unmarshal(n.Attrs["data"], &card) // a card has an address, or else data that may hold one
	if address := cmp.Or(n.attr("url"), card.URL); address != "" {
		return "<" + destination(address) + ">"
	}
	return cmp.Or(n.Text, n.attr("text", "shortName", "title")) + r.inlines(n.Content)
}

// marked keeps spaces outside the marks, where Markdown needs them.
func (r renderer) marked(n node) string {
	words := strings.TrimSpace(n.Text)
	if r.plain || words == "" {
		return n.Text
	}
	before, after, _ := strings.Cut(n.Text, words)
	marks := map[string]node{}
	for _, mark := range n.Marks {
		marks[mark.Type] = mark
	}
	if _, code := marks["code"]; code {
		fence, pad := text.Fence(words, "`"), ""
		if len(fence) > 1 {
			pad = " "
		}
		words = fence + pad + words + pad + fence
	}
	for _, style := range []struct{ mark, sign string }{{"em", "*"}, {"strong", "**"}, {"strike", "~~"}} {
		if _, has := marks[style.mark]; has {
			words = style.sign + words + style.sign
		}
	}
	if address := marks["link"].attr("href"); address != "" {
		words = "[" + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(words) + "](" + destination(address) + ")"
	}
	return before + words + after
}

// destination encodes what would end a link early.
func destination(address string) string {
	return strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E").Replace(text.Line(address))
}
