package tui

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/settings"
	"pablo/tui/view"
)

const (
	watchEvery      = 500 * time.Millisecond
	freeMemoryAfter = 3 * time.Second
	inboxEvery      = 5 * time.Minute
)

// watch sends nothing until the store or the configuration changes, so an idle cockpit draws nothing.
func (m *model) watch() tea.Cmd {
	w, seen := m.world, m.seen
	return w.background(func(ctx context.Context) reply {
		for sleep(ctx, watchEvery) {
			now := w.stamp()
			if now.version == w.lastRead.Load() {
				seen.version = now.version
			}
			if !reflect.DeepEqual(now, seen) {
				return w.reload(seen, now)
			}
		}
		return nil
	})
}

func (m *model) showLockWaits() tea.Cmd {
	w := m.world
	return w.background(func(ctx context.Context) reply {
		select {
		case <-ctx.Done():
			return nil
		case holder := <-w.Waits:
			return func(m *model) tea.Cmd {
				return tea.Batch(m.say(view.Toast{Tone: board.Warning, Text: "Waiting: " + holder.String()}), m.showLockWaits())
			}
		}
	})
}

func (w *world) reload(before, now stamp) reply {
	fresh := w.read()
	if reflect.DeepEqual(before.configuration, now.configuration) {
		return func(m *model) tea.Cmd {
			m.seen = now
			return tea.Batch(m.applyReading(fresh), m.watch())
		}
	}
	looks := loadStyle(now.preferences, w.Terminal)
	return func(m *model) tea.Cmd {
		m.seen = now
		m.restyle(looks)
		cmd := tea.Batch(m.applyReading(fresh), m.watch())
		if now.mistake != "" {
			return cmd
		}
		return tea.Batch(cmd, m.poll(false), m.refreshInbox())
	}
}

// applyReading shows a reading. One that failed leaves the last board in place.
func (m *model) applyReading(r reading) tea.Cmd {
	if r.number < m.applied {
		return nil
	}
	m.applied = r.number
	m.troubles.store = errorText(r.err)
	if r.err != nil {
		return nil
	}
	m.snapshot, m.painter.Now = r.snapshot, r.snapshot.Now
	if r.runs != nil {
		m.runs, m.runsRead = *r.runs, true
	}
	m.pane.stale = true
	before := m.target()
	m.relist()
	missed := m.countMissed(m.snapshot.AwaySince)
	if before.key == "" || before.key == m.target().key {
		return missed
	}
	return tea.Batch(missed, m.guardNewSelection(before))
}

// loadRuns reads the runs when the user turns to them.
func (m *model) loadRuns() tea.Cmd {
	w, wanted := m.world, m.tab == runsTab
	if w.wantsRuns.Swap(wanted) || !wanted {
		return nil
	}
	return w.background(func(context.Context) reply {
		fresh := w.read()
		return func(m *model) tea.Cmd { return m.applyReading(fresh) }
	})
}

// poller keeps polls from overlapping.
type poller struct {
	running bool
	// asked is set from the user's key until the poll that answers it has ended.
	asked bool
	// round counts polls, so that the timer of an earlier one can be ignored.
	round int
	pace  poll.Pace
}

func (m *model) poll(asked bool) tea.Cmd {
	m.poller.asked = m.poller.asked || asked
	return m.beginPoll(false)
}

func (m *model) beginPoll(quick bool) tea.Cmd {
	if m.poller.running {
		return nil
	}
	m.poller.running = true
	m.poller.round++
	w, request := m.world, poll.Request{Project: m.Where.Project, Now: m.poller.asked, Quick: quick}
	return w.background(func(ctx context.Context) reply {
		report, err := w.pollOnce(ctx, request)
		fresh := w.read()
		return func(m *model) tea.Cmd {
			return tea.Batch(m.applyReading(fresh), m.polled(request, report, fault.BesidesConfig(err)), m.runDueSyncs(request), m.cleanUp(report))
		}
	})
}

func (w *world) pollOnce(ctx context.Context, request poll.Request) (poll.Report, error) {
	request.LeaveCleanUp = true
	report, err := w.Engine.Poll(ctx, request)
	if len(report.Unheard) > 0 {
		w.ring()
	}
	return report, err
}

// cleanUp runs beside the polls, so that a slow teardown delays none of them.
func (m *model) cleanUp(polled poll.Report) tea.Cmd {
	if polled.CleanUp == nil {
		return nil
	}
	w := m.world
	return w.background(func(ctx context.Context) reply {
		report, _ := polled.CleanUp(ctx) // what fails is flagged on its task
		if len(report.Unheard) > 0 {
			w.ring()
		}
		fresh := w.read()
		return func(m *model) tea.Cmd {
			cmd := m.applyReading(fresh)
			if news, worth := m.pollNews(poll.Request{}, report, nil); worth {
				return tea.Batch(cmd, m.say(news))
			}
			return cmd
		}
	})
}

func (m *model) polled(request poll.Request, report poll.Report, err error) tea.Cmd {
	m.poller.running = false
	// A source's failure is in the snapshot, which also knows when it is over.
	m.troubles.poll = slices.DeleteFunc(report.Problems, func(problem string) bool {
		return slices.ContainsFunc(m.snapshot.Troubles, func(t query.Trouble) bool { return t.Text == problem })
	})
	if err != nil {
		m.troubles.poll = append(m.troubles.poll, errorText(err))
	}
	var said tea.Cmd
	if news, worth := m.pollNews(request, report, err); worth && (request.Now || m.toast == nil) {
		said = m.say(news)
	} else if worth {
		m.remember(news)
	}
	if m.poller.asked && !request.Now {
		return tea.Batch(said, m.poll(true))
	}
	m.poller.asked = false
	round := m.poller.round
	wait, quick := m.poller.pace.Next(request, report, m.pollInterval())
	return tea.Batch(said, m.after(wait, func(m *model) tea.Cmd {
		if m.poller.round != round {
			return nil
		}
		return m.beginPoll(quick)
	}))
}

func (m *model) pollInterval() time.Duration {
	if m.snapshot.PollInterval > 0 {
		return m.snapshot.PollInterval
	}
	return settings.Defaults().PollInterval
}

// pollNews is what a poll has to say. One that the user did not ask for is quiet about what the board shows anyway.
func (m *model) pollNews(request poll.Request, report poll.Report, err error) (view.Toast, bool) {
	lines := slices.Clone(report.Warnings)
	for _, alert := range report.Unheard {
		lines = append(lines, alert.Title+": "+alert.Text)
	}
	for _, event := range report.Events {
		if t := event.Transition; t != nil && t.From != t.To && !slices.ContainsFunc(m.snapshot.Board.Cards(), func(c board.Card) bool { return c.ID == event.Task }) {
			lines = append(lines, fmt.Sprintf("%s has left the board: %s", event.Label, t.Why))
		}
	}
	switch {
	case len(lines) > 0:
		return view.Toast{Text: strings.Join(lines, "\n")}, true
	case !request.Now:
		return view.Toast{}, false
	case report.Busy:
		return view.Toast{Text: fmt.Sprintf("Another pablo is polling, as process %d; its news will show here", report.Holder.PID)}, true
	case err != nil || m.seen.mistake != "" || len(m.troubles.poll)+len(m.snapshot.Troubles) > 0:
		return view.Toast{Text: "The poll ran into the trouble shown above"}, true
	case len(report.Events) == 0:
		return view.Toast{Tone: board.Good, Text: "Polled: nothing new"}, true
	default:
		return view.Toast{Tone: board.Good, Text: "Polled: " + english.Count(len(report.Events), "change")}, true
	}
}

// inboxState is how fetching the inbox has gone.
type inboxState struct {
	running bool
	// again is set when the projects may have changed since the running fetch began.
	again bool
	// asked is set once a fetch has ended, well or not.
	asked bool
	round int
}

// register makes a project of the user's folder, and only then asks for the inbox.
func (m *model) register() tea.Cmd {
	w := m.world
	if w.Where.Dir == "" || w.Where.Project != "" {
		return m.refreshInbox()
	}
	return w.background(func(ctx context.Context) reply {
		outcome, err := w.Engine.Register(ctx, w.Where.Dir)
		fresh := w.read()
		return func(m *model) tea.Cmd {
			m.troubles.register = strings.TrimSpace(strings.Join(append(outcome.Warnings, errorText(fault.BesidesConfig(err))), "\n"))
			cmd := tea.Batch(m.applyReading(fresh), m.refreshInbox())
			if len(outcome.Events) == 0 {
				return cmd
			}
			return tea.Batch(cmd, m.say(view.Toast{Tone: board.Good, Text: describe(outcome.Events)}))
		}
	})
}

func (m *model) refreshInbox() tea.Cmd {
	if m.inbox.running {
		m.inbox.again = true
		return nil
	}
	m.inbox.running = true
	m.inbox.round++
	w, round := m.world, m.inbox.round
	return w.background(func(ctx context.Context) reply {
		_, err := w.Engine.RefreshInbox(ctx, w.Where.Project)
		fresh := w.read()
		return func(m *model) tea.Cmd {
			again := m.inbox.again
			m.inbox, m.troubles.inbox = inboxState{asked: true, round: round}, errorText(fault.BesidesConfig(err))
			if again {
				return tea.Batch(m.applyReading(fresh), m.refreshInbox())
			}
			return tea.Batch(m.applyReading(fresh), m.after(inboxEvery, func(m *model) tea.Cmd {
				if m.inbox.round != round {
					return nil
				}
				return m.refreshInbox()
			}))
		}
	})
}

func (m *model) pollNow(target) tea.Cmd {
	if m.poller.asked {
		return nil
	}
	m.pane.refetch()
	return tea.Batch(m.poll(true), m.refreshInbox())
}
