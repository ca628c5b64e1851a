package tui

import (
	"context"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/fault"
	"pablo/core/recap"
	"pablo/tui/keymap"
	"pablo/tui/listing"
	"pablo/tui/view"
)

const (
	markPresentEvery = 5 * time.Minute
	// catchUp is how long after the user's return a poll's news still counts as missed.
	catchUp = time.Minute
)

// absence is the user's time away, until they have read its digest or dismissed it.
type absence struct {
	// back is zero until they press a key.
	since, back time.Time
	// summary is empty if nothing has happened. It was counted when the board stood so.
	summary string
	counted standing
	// settled is where the last absence that was dealt with began.
	settled time.Time
}

// standing changes when a task moves or leaves, which spares an idle cockpit a digest at each poll.
type standing struct {
	counted bool
	tasks   int
	moved   time.Time
}

func (a *absence) settle() {
	if !a.since.IsZero() {
		*a = absence{settled: a.since}
	}
}

// markPresent follows a key. After a laptop's sleep that may come before any reading, so it too can find an absence.
func (m *model) markPresent() tea.Cmd {
	now, w := time.Now().Round(0), m.world // the monotonic clock stops during sleep
	if now.Sub(m.markedPresent).Abs() < markPresentEvery {
		return nil
	}
	m.markedPresent = now
	return w.background(func(context.Context) reply {
		since, _ := w.Engine.MarkPresent() // a store that fails has a banner of its own
		return func(m *model) tea.Cmd {
			if since.IsZero() && !m.away.back.IsZero() {
				return nil
			}
			m.away.counted = standing{}
			cmd := m.countMissed(since)
			m.away.back = now
			return cmd
		}
	})
}

// countMissed works out what to offer, given since when the user has been away, if they have.
func (m *model) countMissed(since time.Time) tea.Cmd {
	a, w := &m.away, m.world
	if a.since.IsZero() && since.After(a.settled) {
		a.since = since
	}
	switch {
	case a.since.IsZero():
		return nil
	case !since.IsZero():
		a.back = time.Time{}
	case !a.back.IsZero() && time.Since(a.back) > catchUp:
		if a.summary == "" {
			a.settle()
		}
		return nil
	}
	now := standing{counted: true}
	for _, card := range m.snapshot.Board.Cards() {
		now.tasks++
		if card.Since.After(now.moved) {
			now.moved = card.Since.UTC()
		}
	}
	if now == a.counted {
		return nil
	}
	a.counted, since = now, a.since
	return w.background(func(context.Context) reply {
		digest, err := w.Engine.Digest(w.Where.Project, recap.From(since))
		return func(m *model) tea.Cmd {
			if fault.BesidesConfig(err) == nil && m.away.since.Equal(since) {
				m.away.summary = digest.Summary()
			}
			return nil
		}
	})
}

// offer is the line under the header, if there is something to tell.
func (a absence) offer() string { return unless(a.summary == "", "While you were away: "+a.summary) }

// recapDialog shows what a command prints, and copies it as a pipe would get it.
type recapDialog struct {
	textDialog
	// piped is empty until the store has been read.
	piped string
}

func (m *model) showDigest(target) tea.Cmd {
	since := recap.LastWorkingDay
	if m.away.summary != "" {
		since = recap.From(m.away.since)
	}
	m.away.settle()
	return m.showRecap("Digest", func(w *world) (func(listing.Printer) string, error) {
		digest, err := w.Engine.Digest(w.Where.Project, since)
		return func(p listing.Printer) string { return p.Digest(digest) }, err
	})
}

func (m *model) showStats(target) tea.Cmd {
	return m.showRecap("Stats", func(w *world) (func(listing.Printer) string, error) {
		stats, err := w.Engine.Stats(w.Where.Project, recap.LastMonth)
		return func(p listing.Printer) string { return p.Stats(stats) }, err
	})
}

func (m *model) showRecap(title string, read func(*world) (func(listing.Printer) string, error)) tea.Cmd {
	body, w := m.painter.Aside("Reading the history…"), m.world
	d := &recapDialog{textDialog: textDialog{title: title, body: func(*model) view.Body { return body }}}
	m.show(d)
	return w.background(func(context.Context) reply {
		write, err := read(w)
		return func(m *model) tea.Cmd {
			if err := fault.BesidesConfig(err); err != nil {
				body = m.painter.Failure(errorText(err))
			} else {
				body, d.piped = m.painter.Printed(write), m.painter.Piped(write)
			}
			return nil
		}
	})
}

func (d *recapDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	if keymap.Name(key) != "c" || d.piped == "" {
		return d.textDialog.press(m, key)
	}
	m.dialog = nil
	what := "the " + strings.ToLower(d.title)
	return m.beginReadOnly("copying "+what, func(ctx context.Context, w *world) result { return w.copyText(ctx, what, d.piped) })
}

func (d *recapDialog) view(m *model) view.Dialog {
	v := d.textDialog.view(m)
	v.Hints = append([]view.Hint{{Key: "c", Text: "copy"}}, v.Hints...)
	return v
}
