package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/command"
	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/poll"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
	"pablo/tui/view"
)

// sync reports how a task's branch stands, and offers to rebase it if that would do anything.
func (m *model) sync(t target) tea.Cmd {
	return m.begin(job{key: t.key, doing: "comparing " + t.name + " with its base", readOnly: true}, func(ctx context.Context, w *world) result {
		outcome, err := w.Engine.Sync(ctx, command.SyncRequest{Task: t.card.ID})
		r := synced(t, outcome, err)
		if err != nil || !slices.ContainsFunc(outcome.Results, func(r rebase.Result) bool { return board.Syncable(r.SyncReport) }) {
			return r
		}
		return result{then: func(m *model, undisturbed bool) tea.Cmd {
			if !undisturbed {
				return m.say(r.toast)
			}
			return m.show(&confirmation{
				title: "Rebase " + t.name + "?", verb: "rebase", do: func(m *model) tea.Cmd { return m.applySync(t) },
				text: r.toast.Text + "\n\nIt is rebased in a scratch worktree, where an agent resolves any conflict, and pushed if it was pushed before.",
			})
		}}
	})
}

func (m *model) applySync(t target) tea.Cmd {
	return m.begin(job{key: t.key, doing: "rebasing " + t.name}, func(ctx context.Context, w *world) result {
		outcome, err := w.Engine.Sync(ctx, command.SyncRequest{Task: t.card.ID, Apply: true})
		return synced(t, outcome, err)
	})
}

func synced(t target, outcome command.SyncOutcome, err error) result {
	if err != nil {
		return failed(err)
	}
	toast, lines := view.Toast{Tone: board.Warning}, []string{}
	for _, r := range outcome.Results {
		remark := board.SyncRemark(r.SyncReport)
		lines = append(lines, capital(t.name)+": "+remark.Text, board.SyncReason(r.SyncReport))
		if r.Action == task.SyncFailed {
			toast.Tone = board.Bad
		} else if remark.Tone == board.Good {
			toast.Tone = board.Good
		}
	}
	toast.Text = strings.Join(slices.DeleteFunc(append(lines, outcome.Warnings...), func(line string) bool { return line == "" }), "\n")
	return result{toast: toast}
}

// runDueSyncs runs the syncs that are due. It runs beside the polls, so that a remote that hangs delays none of them.
func (m *model) runDueSyncs(request poll.Request) tea.Cmd {
	w := m.world
	return w.background(func(ctx context.Context) reply {
		report, err := w.Engine.SyncDue(ctx, request)
		if len(report.Unheard) > 0 {
			w.ring()
		}
		lines := slices.Concat(report.Problems, report.Warnings)
		err = fault.BesidesConfig(err)
		if err != nil && ctx.Err() == nil {
			lines = append(lines, err.Error())
		}
		if len(lines) == 0 {
			return nil // what it has changed arrives by way of the store
		}
		return func(m *model) tea.Cmd {
			m.remember(view.Toast{Tone: board.Warning, Text: strings.Join(lines, "\n")})
			return nil
		}
	})
}

func aSyncToUndo(_ *model, t target) string {
	last := t.card.Sync.Last
	return unless(last != nil && !last.Undone, t.name+" has no rebase to undo")
}

func (m *model) undoSync(t target) tea.Cmd {
	last := t.card.Sync.Last
	text := fmt.Sprintf("%s goes back from %s to %s, unless it has changed since.", t.card.Branch, last.To.Short(), last.From.Short())
	if last.Pushed {
		text += " That is pushed too."
	}
	return m.show(&confirmation{title: "Undo the rebase of " + t.name + "?", text: text, verb: "undo", do: func(m *model) tea.Cmd {
		return m.command(t, "undoing the rebase of", func(ctx context.Context, e Engine) (ledger.Outcome, error) { return e.UndoSync(ctx, t.card.ID) })
	}})
}
