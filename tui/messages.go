package tui

import (
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/tui/view"
)

// say shows a message, and keeps it for the list of messages.
func (m *model) say(toast view.Toast) tea.Cmd {
	m.remember(toast)
	return m.flash(toast)
}

func (m *model) remember(toast view.Toast) {
	const kept = 50
	toast.At = m.painter.Now
	m.messages = append(m.messages[max(0, len(m.messages)-kept+1):], toast)
}

// refuse says why a key did nothing.
func (m *model) refuse(why string) tea.Cmd { return m.flash(view.Toast{Text: why}) }

// flash shows a message. A warning, an error or a quote stays until their next action.
func (m *model) flash(toast view.Toast) tea.Cmd {
	const shownFor = 6 * time.Second
	m.toast = &toast
	if toast.Lasting() {
		return nil
	}
	return m.after(shownFor, func(m *model) tea.Cmd {
		if m.toast == &toast {
			m.toast = nil
		}
		return nil
	})
}

// capital begins a sentence of pablo's own, whose first letter is ASCII. A name such as app#11 or pablo stays as it is.
func capital(s string) string {
	first, _, _ := strings.Cut(s, " ")
	if s == "" || s[0] < 'a' || s[0] > 'z' || first == "pablo" || strings.ContainsAny(strings.TrimRight(first, ":"), "#!:") {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

func (m *model) showMessages(target) tea.Cmd {
	m.toast = nil
	return m.show(&textDialog{title: "Messages", body: func(m *model) view.Body { return m.painter.Messages(m.banners(true), m.messages) }})
}
