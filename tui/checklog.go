package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/cilog"
	"pablo/core/lifecycle"
	"pablo/tui/keymap"
	"pablo/tui/search"
	"pablo/tui/view"
)

// checkLog is a failed check's log on the whole screen. It takes every key while it is open.
type checkLog struct {
	view.CheckLog
	of target
	// checks are the task's that have a log, and shown is a position among them.
	checks []lifecycle.FailedCheck
	shown  int

	search  field
	typing  bool
	matches search.Matches[view.LogPlace]
	// match is the position of the one that was shown last.
	match int
}

func checksWithLogs(t target) []lifecycle.FailedCheck {
	return slices.DeleteFunc(t.card.FailedChecks(), func(f lifecycle.FailedCheck) bool { return !f.Failure.HasLog })
}

func aCheckLog(_ *model, t target) string {
	switch failed := t.card.FailedChecks(); {
	case len(failed) == 0:
		return "no check has failed on " + t.name
	case len(checksWithLogs(t)) > 0:
		return ""
	case failed[0].Failure.ID == "":
		return "pablo has yet to read the log of " + failed[0].Name
	default:
		return cmp.Or(failed[0].Failure.Error, "the forge holds no log of "+failed[0].Name+"; set ci.log_command to fetch it")
	}
}

func (m *model) openCheckLog(t target) tea.Cmd { return m.loadCheckLog(t, checksWithLogs(t), 0) }

func (m *model) loadCheckLog(t target, checks []lifecycle.FailedCheck, shown int) tea.Cmd {
	w, presses := m.world, m.presses
	return w.background(func(ctx context.Context) reply {
		outline, err := w.Engine.CheckLog(ctx, t.card.ID, checks[shown].Failure.ID)
		return func(m *model) tea.Cmd {
			switch {
			case m.presses != presses: // the user has moved on
			case err != nil:
				return m.refuse(capital(err.Error()))
			case len(outline.Steps) == 0:
				return m.refuse("The log of " + checks[shown].Name + " is empty")
			default:
				m.log = newCheckLog(t, checks, shown, outline)
			}
			return nil
		}
	})
}

func newCheckLog(t target, checks []lifecycle.FailedCheck, shown int, outline cilog.Outline) *checkLog {
	l := &checkLog{of: t, checks: checks, shown: shown}
	l.CheckLog = view.CheckLog{Label: t.card.Name, Name: checks[shown].Name, Outline: outline, Open: make([]bool, len(outline.Steps))}
	if len(checks) > 1 {
		l.Position = fmt.Sprintf("%d of %d failed checks", shown+1, len(checks))
	}
	l.showCause()
	return l
}

// showCause goes to the end of a log that has none.
func (l *checkLog) showCause() {
	last := len(l.Steps) - 1
	cause := view.LogPlace{Step: last, Line: len(l.Steps[last].Lines) - 1}
	for i, step := range l.Steps {
		if at := slices.IndexFunc(step.Lines, func(line cilog.Line) bool { return len(l.Cause) > 0 && line.Number == l.Cause[0] }); at >= 0 {
			cause = view.LogPlace{Step: i, Line: at}
		}
	}
	l.Show(cause)
}

// pressInLog gives the board's keys for moving the same meaning here, however the user has bound them.
func (m *model) pressInLog(key tea.KeyMsg) tea.Cmd {
	l, name := m.log, keymap.Name(key)
	if l.typing {
		return m.pressInSearch(key)
	}
	is := func(action string) bool { return slices.Contains(m.keys.Actions(name), action) }
	steps, scroll := m.movement(key, m.frame.Pane.Shown)
	switch {
	case key.Paste:
		return nil
	case steps != 0:
		l.Move(steps)
		return nil
	}
	switch m.toast = nil; {
	case scroll != 0:
		l.Scroll(scroll)
	case is("open"):
		l.Fold(!l.Open[l.Place(l.Cursor).Step])
	case is("right"), is("left"):
		l.Fold(is("right"))
	case is("filter"):
		l.search, l.typing, l.matches = field{}, true, nil
	case name == "n":
		l.nextMatch(1)
	case name == "N":
		l.nextMatch(-1)
	case is("check-log"):
		l.showCause()
	case is("next-page"):
		return m.loadCheckLog(l.of, l.checks, (l.shown+1)%len(l.checks))
	case is("previous-page"):
		return m.loadCheckLog(l.of, l.checks, (l.shown+len(l.checks)-1)%len(l.checks))
	case is("rerun"):
		return m.rerunFromLog()
	case is("help"):
		return m.showHelp(l.of)
	case is("back") && l.Sought != "":
		l.clearSearch()
	case is("back"), is("quit"):
		m.closeCheckLog()
	}
	return nil
}

// rerunFromLog is for the log's own task, whichever row has come to be selected under it.
func (m *model) rerunFromLog() tea.Cmd {
	t, rerun := m.log.of, m.action("rerun")
	if why := rerun.refusal(m, t); why != "" {
		return m.refuse(why)
	}
	m.closeCheckLog()
	return rerun.do(m, t)
}

func (m *model) closeCheckLog() {
	m.log = nil
	m.freeMemory.Reset(freeMemoryAfter)
}

func (l *checkLog) clearSearch() { l.search, l.typing, l.Sought, l.matches = field{}, false, "", nil }

func (m *model) pressInSearch(key tea.KeyMsg) tea.Cmd {
	switch l := m.log; {
	case key.Type == tea.KeyEsc || key.Type == tea.KeyCtrlC:
		l.clearSearch()
	case !submits(key):
		l.search.edit(key)
		l.Sought = search.AnyCase(l.search.String())
	case l.Sought == "":
		l.clearSearch()
	default:
		l.typing, l.matches = false, l.find()
		if len(l.matches) == 0 {
			return m.refuse("The log does not have that")
		}
		l.nextMatch(1)
	}
	return nil
}

// find looks into folded steps too.
func (l *checkLog) find() (matches []view.LogPlace) {
	for i, step := range l.Steps {
		if l.Sought.Found(step.Title) != nil {
			matches = append(matches, view.LogPlace{Step: i, Line: -1})
		}
		for j, line := range step.Lines {
			if l.Sought.Found(line.Text) != nil {
				matches = append(matches, view.LogPlace{Step: i, Line: j})
			}
		}
	}
	return matches
}

// nextMatch goes on from the cursor, and round the end of the log.
func (l *checkLog) nextMatch(direction int) {
	if len(l.matches) == 0 {
		return
	}
	next := l.matches.Next(l.Place(l.Cursor), direction)
	l.match, _ = l.matches.Index(next)
	l.Show(next)
}

// showLog puts the log in the place of the list and the pane.
func (m *model) showLog(s *view.Screen) {
	l := m.log
	s.Pane, s.Full, s.Filter = &view.Pane{Log: &l.CheckLog}, true, nil
	if l.typing || l.Sought != "" {
		s.Filter = &view.Filter{Field: *l.search.view(""), Typing: l.typing, Shown: min(l.match+1, len(l.matches)), Total: len(l.matches), Uncounted: l.typing}
	}
	switch {
	case l.typing:
		s.Hints = []view.Hint{{Key: "enter", Text: "search"}, cancelHint()}
	case l.Sought != "":
		s.Hints = []view.Hint{{Key: "n", Text: "next"}, {Key: "N", Text: "previous"}, m.hint("check-log", "cause"), m.hint("back", "clear")}
	default:
		s.Hints = []view.Hint{m.hint("filter", "search"), m.hint("open", "fold"), m.hint("check-log", "cause"), m.hint("rerun", "re-run")}
		if len(l.checks) > 1 {
			s.Hints = append(s.Hints, m.hint("next-page", "next check"))
		}
		s.Hints = append(s.Hints, m.hint("back", "back"))
	}
	s.Hints = slices.DeleteFunc(s.Hints, func(h view.Hint) bool { return h.Key == "" })
}

func (m *model) failureKeys() view.FailureKeys {
	return view.FailureKeys{Log: m.keys.Label("check-log"), Rerun: m.keys.Label("rerun")}
}
