package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/ledger"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/tui/view"
)

// job is an action of the user's that is under way.
type job struct {
	// key names what the job works on, which has one job at a time.
	key view.Key
	// doing reads as "parking SHOP-412".
	doing string
	// readOnly is set for a job that changes nothing, so that quitting need not wait for it.
	readOnly bool
	// ended receives the result as well, for when the cockpit has left before it could show it.
	ended chan view.Toast
	// from is the dialog whose text it acts on, if any.
	from typedDialog
	// words are the user's, where no dialog comes back with them. A failure quotes them, since their task may have left the board.
	words string
}

// unseenError is what to print after the cockpit has quit, if the job failed or was cut off.
func (j job) unseenError() error {
	if j.readOnly {
		return nil
	}
	select {
	case toast := <-j.ended:
		if toast.Tone != board.Bad {
			return nil
		}
		return fmt.Errorf("%s failed: %s", text.Line(j.doing), text.Clean(toast.Text))
	default:
		return fmt.Errorf("%s was cut off half-way; `pablo tasks` shows how things stand, and it is safe to do again", text.Line(j.doing))
	}
}

// result is how a job ended.
type result struct {
	toast view.Toast
	// took is set if what was typed has been used, despite an error.
	took bool
	// then runs after the message is shown. undisturbed is whether the user has pressed nothing since the job began.
	then func(m *model, undisturbed bool) tea.Cmd
}

func done(format string, args ...any) result {
	return result{toast: view.Toast{Tone: board.Good, Text: fmt.Sprintf(format, args...)}}
}

func failed(err error) result {
	return result{toast: view.Toast{Tone: board.Bad, Text: err.Error()}}
}

// resultOf turns a command's outcome into a message. quiet is the message if nothing happened.
func resultOf(outcome ledger.Outcome, err error, quiet string) result {
	said := describe(outcome.Events)
	toast := view.Toast{Tone: board.Good, Text: cmp.Or(said, quiet)}
	if len(outcome.Warnings) > 0 {
		toast = view.Toast{Tone: board.Warning, Text: strings.Join(append([]string{toast.Text}, outcome.Warnings...), "\n")}
	}
	if err != nil {
		toast = view.Toast{Tone: board.Bad, Text: strings.Join(slices.Concat([]string{err.Error()}, outcome.Warnings, []string{said}), "\n")}
	}
	return result{toast: toast}
}

// describe gives each task's events a line.
func describe(events []ledger.Event) string {
	var out strings.Builder
	for i, event := range events {
		what := event.Note
		if t := event.Transition; t != nil {
			what = fmt.Sprintf("%s, now %s", t.Why, event.Naming.Of(t.To))
		}
		switch {
		case i > 0 && events[i-1].Task == event.Task:
			out.WriteString("; " + what)
		case event.Label != "":
			out.WriteString("\n" + task.Spoken(event.Label) + ": " + what)
		default:
			out.WriteString("\n" + what)
		}
	}
	return strings.TrimSpace(out.String())
}

// begin runs a job, unless one with its key is running. Its result and the board as it left it arrive together,
// so that the next key never acts on what was there before.
func (m *model) begin(j job, work func(context.Context, *world) result) tea.Cmd {
	if i := slices.IndexFunc(m.jobs, func(other job) bool { return other.key == j.key }); i >= 0 {
		return m.refuse("Still " + m.jobs[i].doing)
	}
	j.ended = make(chan view.Toast, 1)
	m.jobs, m.toast = append(m.jobs, j), nil
	w, presses := m.world, m.presses
	run := func(ctx context.Context) reply {
		r := work(ctx, w)
		if ctx.Err() != nil && r.toast.Tone == board.Bad {
			return nil
		}
		j.ended <- r.toast
		fresh := w.read()
		return func(m *model) tea.Cmd { return tea.Batch(m.applyReading(fresh), m.finish(j, r, m.presses == presses)) }
	}
	if j.readOnly {
		return w.background(run)
	}
	return tracked(w.jobCtx, &w.jobWork, run)
}

func (m *model) finish(j job, r result, undisturbed bool) tea.Cmd {
	if i := slices.IndexFunc(m.jobs, func(other job) bool { return other.ended == j.ended }); i >= 0 {
		j = m.jobs[i]
		m.jobs = slices.Delete(m.jobs, i, i+1)
	}
	if m.settle(j.from, r, undisturbed) {
		return nil
	}
	if r.toast.Tone == board.Bad {
		r.toast.Text, r.toast.Quote = capital(j.doing)+" failed: "+r.toast.Text, cmp.Or(r.toast.Quote, j.words)
	}
	if _, leaving := m.dialog.(*quitDialog); leaving {
		if r.toast.Tone == board.Good && len(m.unfinished()) == 0 {
			return tea.Quit
		}
		if r.toast.Tone != board.Good {
			m.dialog = nil // leaving now would hide what went wrong
		}
	}
	var cmd tea.Cmd
	if r.toast.Text != "" {
		cmd = m.say(r.toast)
	}
	if r.then != nil {
		cmd = tea.Batch(cmd, r.then(m, undisturbed && m.dialog == nil))
	}
	return cmd
}

// unfinished lists what quitting now would cut off.
func (m *model) unfinished() []string {
	var doing []string
	for _, j := range m.jobs {
		if !j.readOnly {
			doing = append(doing, j.doing)
		}
	}
	return doing
}

// command runs an engine command on a target. verb reads as "parking".
func (m *model) command(t target, verb string, call func(context.Context, Engine) (ledger.Outcome, error)) tea.Cmd {
	return m.begin(job{key: t.key, doing: verb + " " + t.name}, func(ctx context.Context, w *world) result {
		outcome, err := call(ctx, w.Engine)
		return resultOf(outcome, err, capital(t.name)+": nothing to do")
	})
}

// warning adds one to a result, if there is one.
func (r result) warning(text string) result {
	if text != "" && r.toast.Tone != board.Bad {
		r.toast.Tone, r.toast.Text = board.Warning, strings.TrimSpace(r.toast.Text+"\n"+capital(text))
	}
	return r
}

// busy reports whether a job with that key is under way.
func (m *model) busy(key view.Key) bool {
	return slices.ContainsFunc(m.jobs, func(j job) bool { return j.key == key })
}
