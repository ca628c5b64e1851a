package tui

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/poll"
	"pablo/tui/view"
)

// beginReadOnly runs a job that changes no task, so it may run beside one that does.
func (m *model) beginReadOnly(doing string, work func(context.Context, *world) result) tea.Cmd {
	return m.begin(job{key: view.Key(doing), doing: doing, readOnly: true}, work)
}

// copyText shows the text whatever happens, since no terminal confirms a copy.
func (w *world) copyText(ctx context.Context, what, text string) result {
	via, err := w.Desk.Copy(ctx, text)
	r := done("Copied %s (%s)", what, via)
	if err != nil {
		r = failed(err)
	}
	r.toast.Quote = text
	return r
}

func (m *model) copySession(t target) tea.Cmd {
	return m.beginReadOnly("copying the session of "+t.name, func(ctx context.Context, w *world) result {
		if t.run != nil {
			return w.copyText(ctx, "the session command", t.run.Resume)
		}
		session, err := w.Engine.Session(ctx, t.card.ID)
		if err != nil {
			return failed(err)
		}
		return w.copyText(ctx, "the session command", session.Line).warning(session.Warning)
	})
}

func (m *model) copyQueues(target) tea.Cmd {
	message := m.snapshot.Board.Queues()
	return m.beginReadOnly("copying the Slack message", func(ctx context.Context, w *world) result {
		return w.copyText(ctx, "the Slack message", message)
	})
}

// pageURL is the web page of what the pane shows.
func (m *model) pageURL(t target) string {
	if t.request != nil {
		return t.request.Pull.URL
	}
	if t.item != nil {
		return itemURL(*t.item)
	}
	switch card := t.card; {
	case m.page() == checksPage && len(card.Checks.Failed) > 0 && card.Checks.Failed[0].URL != "":
		return card.Checks.Failed[0].URL
	case card.Issue != nil && (card.PR == nil || m.page() == issuePage):
		return card.Issue.URL
	case card.PR != nil:
		return card.PR.URL
	default:
		return ""
	}
}

func (m *model) browse(t target) tea.Cmd {
	url := m.pageURL(t)
	return m.beginReadOnly("opening the page of "+t.name, func(ctx context.Context, w *world) result {
		err := w.Desk.Browse(ctx, url)
		if err == nil {
			return done("Opened %s", url)
		}
		r := w.copyText(ctx, "the address instead", url)
		r.toast.Text = capital(err.Error()) + ". " + r.toast.Text
		return r
	})
}

func (m *model) openSession(t target) tea.Cmd {
	return m.openOutside(t, "session", func(ctx context.Context, w *world) (program, error) {
		session, err := w.Engine.Session(ctx, t.card.ID)
		return program{session.Dir, session.Words, session.Warning}, err
	})
}

func (m *model) openShell(t target) tea.Cmd {
	return m.openOutside(t, "shell", func(ctx context.Context, w *world) (program, error) {
		dir, err := w.Engine.Worktree(ctx, t.card.ID)
		return program{dir: dir, words: w.Desk.Shell()}, err
	})
}

func (m *model) openEditor(t target) tea.Cmd {
	return m.openOutside(t, "editor", func(ctx context.Context, w *world) (program, error) {
		dir, err := w.Engine.Worktree(ctx, t.card.ID)
		return program{dir: dir, words: slices.Concat(w.Desk.Editor(), []string{"."})}, err
	})
}

type program struct {
	dir   string
	words []string
	// warning is for the user to read beside it, or after it.
	warning string
}

// openOutside runs a program in a tmux window, or else in the cockpit's place.
func (m *model) openOutside(t target, kind string, find func(context.Context, *world) (program, error)) tea.Cmd {
	what := "the " + kind + " of " + t.name
	return m.beginReadOnly("opening "+what, func(ctx context.Context, w *world) result {
		p, err := find(ctx, w)
		if err != nil {
			return failed(err)
		}
		window := fmt.Sprintf("%s-%d-%s", t.card.Project, t.card.ID, kind)
		switch opened, err := w.Desk.Window(ctx, window, p.dir, p.words); {
		case err != nil:
			return failed(err)
		case opened:
			return done("Opened %s in the tmux window %s", what, window).warning(p.warning)
		}
		return result{then: func(m *model, _ bool) tea.Cmd { return m.attach(what, p) }}.warning(p.warning)
	})
}

func (m *model) attach(what string, p program) tea.Cmd {
	return tea.Exec(&attachment{world: m.world, program: p, pollEvery: m.pollInterval()}, func(err error) tea.Msg {
		return reply(func(m *model) tea.Cmd {
			if err == nil {
				return tea.EnableMouseCellMotion // which Bubble Tea does not restore
			}
			return tea.Batch(tea.EnableMouseCellMotion, m.say(view.Toast{Tone: board.Warning, Text: capital(what) + ": " + err.Error()}))
		})
	})
}

// attachment is a program that has the terminal. Bubble Tea stands still meanwhile, so it does the polling itself.
type attachment struct {
	*world
	program
	pollEvery      time.Duration
	stdin          io.Reader
	stdout, stderr io.Writer
}

func (a *attachment) SetStdin(r io.Reader) { a.stdin = r }

func (a *attachment) SetStdout(w io.Writer) { a.stdout = w }

func (a *attachment) SetStderr(w io.Writer) { a.stderr = w }

func (a *attachment) Run() error {
	waiting, stop := context.WithCancel(a.backgroundCtx)
	defer stop()
	go a.background(func(ctx context.Context) reply {
		for sleep(waiting, a.pollEvery) {
			report, _ := a.pollOnce(ctx, poll.Request{Project: a.Where.Project}) // the cockpit's next poll says what is wrong
			if report.CleanUp != nil {
				go a.background(func(ctx context.Context) reply { _, _ = report.CleanUp(ctx); return nil })()
			}
		}
		return nil
	})()
	a.attached.Store(true)
	defer a.attached.Store(false)
	return a.Desk.Attach(a.dir, a.words, a.stdin, a.stdout, a.stderr)
}
