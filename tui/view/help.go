package view

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"

	"pablo/themes"
	"pablo/tui/cells"
)

// Hint is a key and what it does.
type Hint struct{ Key, Text string }

// Topic is one part of the help.
type Topic struct {
	Name  string
	Hints []Hint
}

func newHelp(theme *themes.Theme) help.Model {
	return help.Model{Styles: help.Styles{ShortKey: theme.Key, ShortDesc: theme.Muted, FullKey: theme.Key, FullDesc: theme.Text}}
}

// bindings leaves out what has no key.
func (p Painter) bindings(hints ...Hint) (bindings []key.Binding) {
	for _, h := range hints {
		if h.Key != "" {
			bindings = append(bindings, key.NewBinding(key.WithKeys(h.Key), key.WithHelp(p.line(h.Key), p.line(h.Text))))
		}
	}
	return bindings
}

func (p Painter) hint(h Hint) string { return p.help.ShortHelpView(p.bindings(h)) }

// hintList lists hints with their texts in line, and wraps those.
func (p Painter) hintList(hints []Hint) Body {
	bindings := p.bindings(hints...)
	return When(len(bindings) > 0, func(width int) []string {
		keys, texts := 0, 0
		for _, b := range bindings {
			keys, texts = max(keys, cells.Width(b.Help().Key)), max(texts, cells.Width(b.Help().Desc))
		}
		// Each is drawn by itself, or a text that wraps would put the keys below it out of step.
		list := p.help
		list.Styles.FullKey = list.Styles.FullKey.Width(keys + columnGap - 1)
		list.Styles.FullDesc = list.Styles.FullDesc.Width(max(1, min(texts, width-keys-columnGap)))
		var lines []string
		for _, b := range bindings {
			lines = append(lines, strings.Split(list.FullHelpView([][]key.Binding{{b}}), "\n")...)
		}
		return lines
	})
}

// Help sets the topics in as many columns as fit.
func (p Painter) Help(topics []Topic) Body {
	const narrowest, between = 35, 2
	return func(width int) (lines []string) {
		count := max(1, (width+between)/(narrowest+between))
		each := (width+between)/count - between
		columns := make([][]string, count)
		for _, topic := range topics {
			shortest := 0
			for i, column := range columns {
				if len(column) < len(columns[shortest]) {
					shortest = i
				}
			}
			if len(columns[shortest]) > 0 {
				columns[shortest] = append(columns[shortest], "")
			}
			columns[shortest] = append(columns[shortest], Above(p.text(p.strong, topic.Name), p.hintList(topic.Hints)).at(each)...)
		}
		for x, column := range columns {
			for y, line := range column {
				if y == len(lines) {
					lines = append(lines, "")
				}
				lines[y] = p.fit(lines[y], x*(each+between)) + line
			}
		}
		return lines
	}
}

// hints drops those that do not fit, from the end backwards. So many of the last are kept for longer than all but the first.
func (c *canvas) hints(x, y int, hints []Hint, kept, width int) string {
	const gap = 2
	pieces := make([]piece, len(hints))
	for i, h := range hints {
		pieces[i] = piece{c.hint(h), Spot{Kind: OnHint, Key: Key(h.Key)}}
	}
	for len(pieces) > 0 && widthOf(pieces, gap) > width {
		drop := max(0, min(len(pieces)-2, max(1, len(pieces)-1-kept)))
		pieces = slices.Delete(pieces, drop, drop+1)
	}
	return c.joinPieces(x, y, pieces, gap)
}
