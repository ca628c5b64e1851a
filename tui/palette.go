package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/tui/view"
)

// showPalette lists every action: the next step, what else fits the selection, the rest, and last what is unavailable.
func (m *model) showPalette(t target) tea.Cmd {
	p := &picker{title: "Actions", verb: "do it", wide: true}
	if t.name != "" {
		p.title += " for " + t.name
	}
	hints := m.fittingHints(t)
	var fitting, available, moving, refused []option
	for _, a := range m.actions {
		o := option{Choice: view.Choice{Name: a.helpFor(t), Key: m.keys.Label(a.name)}, words: []string{a.name}, refusal: a.refusalHere(m, t)}
		o.do = func(m *model) tea.Cmd {
			if m.target().key != t.key {
				return m.refuse(capital(t.name) + " has left the list, so that did nothing")
			}
			return m.perform(a)
		}
		switch {
		case a.name == "palette":
		case o.refusal != "":
			o.Note, o.Faint = o.refusal, true
			if rest, named := strings.CutPrefix(o.refusal, capital(t.name)+" "); named { // the title has the name
				o.Note = "It " + rest
			}
			refused = append(refused, o)
		case a.name == t.next().Action():
			o.Note = t.next().Text
			fitting = slices.Insert(fitting, 0, o)
		case slices.ContainsFunc(hints, func(h view.Hint) bool { return h.Key == o.Key && h.Key != "" }):
			fitting = append(fitting, o)
		case a.topic == movingTopic || a.topic == readingTopic:
			moving = append(moving, o)
		default:
			available = append(available, o)
		}
	}
	p.options = slices.Concat(fitting, available, refused, moving)
	return m.show(p)
}

func (m *model) showHelp(t target) tea.Cmd {
	return m.show(&textDialog{title: "Keys", body: func(m *model) view.Body {
		var topics []view.Topic
		for i, a := range m.actions {
			if i == 0 || m.actions[i-1].topic != a.topic {
				topics = append(topics, view.Topic{Name: string(a.topic)})
			}
			if keys := m.keys.Keys(a.name); len(keys) > 0 {
				last := &topics[len(topics)-1]
				last.Hints = append(last.Hints, view.Hint{Key: strings.Join(keys[:min(2, len(keys))], " "), Text: a.helpFor(t)})
			}
		}
		return m.painter.Help(topics)
	}})
}
