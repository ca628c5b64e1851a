package web

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/core/text"
)

// The pages are Go functions rather than templates: the compiler checks them, and a template package would keep the
// linker from dropping unused methods, at a cost of megabytes to every pablo process.
// Outside text enters a page through line, prose, output or markdown.

func line[Text ~string](s Text) g.Node { return g.Text(text.Line(string(s))) }

func output(s string) g.Node { return g.Text(strings.Trim(text.MaskSecrets(s), "\n")) }

// prose is a reason or an error, in which backticks mark code and nothing else is markup.
func prose(sentence string) g.Node {
	sentence = strings.TrimSpace(text.MaskSecrets(sentence))
	parts := strings.Split(sentence, "`")
	if len(parts)%2 == 0 {
		return g.Text(sentence)
	}
	return indexed(parts, func(i int, part string) g.Node {
		if i%2 == 1 {
			return h.Code(g.Text(part))
		}
		return g.Text(part)
	})
}

// safeURL is empty for anything but a web address. It refuses a user name too, which can disguise the host.
func safeURL(raw string) string {
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil {
		return ""
	}
	return u.String()
}

// externalLink is the attributes of a link to another site, or nothing if the URL is not safe.
func externalLink(raw string) g.Node {
	return with(safeURL(raw), func(target string) g.Node { return g.Group{h.Href(target), h.Rel("noreferrer")} })
}

// keyed is the id of one in a list, by which it keeps the focus however the list changes.
func keyed(list string, identity ...any) g.Node {
	return h.ID(fmt.Sprintf("%s-%.6x", list, sha256.Sum256(fmt.Appendln(nil, identity...))))
}

// copyable is a command or a path, which a click or a key copies.
func copyable(id, words string) g.Node {
	return h.Code(h.Class("copy"), h.ID(id), h.TabIndex("0"), h.Role("button"), h.Title("Copy"), output(words))
}

// with draws a value unless it is zero.
func with[T comparable](value T, draw func(T) g.Node) g.Node {
	var zero T
	if value == zero {
		return nil
	}
	return draw(value)
}

func indexed[T any](items []T, draw func(int, T) g.Node) g.Group {
	nodes := make(g.Group, len(items))
	for i, item := range items {
		nodes[i] = draw(i, item)
	}
	return nodes
}

func either(condition bool, then, otherwise g.Node) g.Node {
	if condition {
		return then
	}
	return otherwise
}

func span(class string, children ...g.Node) g.Node { return h.Span(h.Class(class), g.Group(children)) }

func para(class string, children ...g.Node) g.Node { return h.P(h.Class(class), g.Group(children)) }

func div(class string, children ...g.Node) g.Node { return h.Div(h.Class(class), g.Group(children)) }

func space() g.Node { return g.Text(" ") }

// fact is one item in a row of facts, or nothing for empty text.
func fact[Text ~string](s Text) g.Node { return g.If(s != "", h.Span(line(s))) }

func box(id string, children ...g.Node) g.Node {
	return h.Section(h.Class("panel box"), h.ID(id), g.Group(children))
}

func headline(title string, children ...g.Node) g.Node {
	return h.Header(h.Class("headline"), h.H1(g.Text(title)), g.Group(children))
}

func emptyState(sentences ...string) g.Node {
	return h.Section(h.Class("empty"), g.Map(sentences, func(s string) g.Node { return h.P(prose(s)) }))
}

func banner(t board.Tone, lead string, children ...g.Node) g.Node {
	return para("banner "+tone(t), g.If(lead != "", g.Group{h.B(g.Text(lead)), space()}), g.Group(children))
}

// mutedNote is muted text after a space.
func mutedNote(children ...g.Node) g.Node { return g.Group{space(), span("muted", children...)} }

func tone(t board.Tone) string { return [...]string{"quiet", "busy", "good", "warning", "bad"}[t] }

func mark(t board.Tone) g.Node { return h.I(h.Class("mark "+tone(t)), h.Aria("hidden", "true")) }

func picture(class, label string) g.Node {
	return g.Group{h.Class(class), h.Role("img"), h.Aria("label", label)}
}

func verdict(r board.Remark) g.Node {
	return g.If(r.Text != "", span("verdict "+tone(r.Tone), mark(r.Tone), h.Span(line(r.Text))))
}

func pill(r board.Remark) g.Node {
	return g.If(r.Text != "", span("pill "+tone(r.Tone), h.Title(text.Line(r.Text)), line(r.Text)))
}

func flags(all []task.Flag) g.Node {
	return g.Map(all, func(flag task.Flag) g.Node {
		t := board.FlagTone(flag)
		return para("flag "+tone(t), mark(t), h.Span(prose(flag.Text)))
	})
}
