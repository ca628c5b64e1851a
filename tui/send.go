package tui

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/command"
	"pablo/core/ledger"
	"pablo/core/send"
	"pablo/core/task"
	"pablo/tui/keymap"
	"pablo/tui/view"
)

// Answering is the engine's methods for a round of review.
type Answering interface {
	Fix(ctx context.Context, id task.ID, request command.FixRequest) (command.SyncOutcome, error)
	KeepDraft(ctx context.Context, id task.ID, draft task.DraftComment) (ledger.Outcome, error)
	DropDraft(ctx context.Context, id task.ID, draft task.ShortID) (ledger.Outcome, error)
	Reply(ctx context.Context, id task.ID, draft task.DraftComment) (ledger.Outcome, error)
	ApplySuggestion(ctx context.Context, id task.ID, thread task.ShortID) (ledger.Outcome, error)
	PlanSend(ctx context.Context, id task.ID) (send.Plan, error)
	Send(ctx context.Context, shown send.Plan) (ledger.Outcome, error)
}

// sendDialog shows all that a send would push and post. Only that is sent.
type sendDialog struct {
	of target
	// plan is nil until the forge has answered, and after it could not be made.
	plan *send.Plan
	// problem is why there is no plan, and notice what the user should know about the one on show.
	problem, notice string
	// asked counts the plans that were asked for, so that only the last is shown.
	asked    int
	planning bool
	// changing counts the edits of drafts that are under way, and outdated is set until a plan has them.
	changing int
	outdated bool
	// guarded is set for a moment after the plan has changed under the user's eyes.
	guarded bool
	list    view.Blocks
	review  reviewForm
}

// send shows the dialog that was last closed if that was this task's, while it looks again, since a plan takes a while.
func (m *model) send(t target) tea.Cmd {
	const keptFor = time.Minute
	d := m.lastSend
	if d == nil || d.of.key != t.key {
		d = &sendDialog{}
		if message, kept := m.unsent[reviewKey(t)]; kept {
			d.review.text = fieldOf(message)
		}
	}
	d.of, d.notice, m.lastSend = t, "", d
	d.layOut(m)
	m.show(d)
	if d.planning {
		return nil
	}
	look, asked := d.look(m), d.asked
	return tea.Batch(look, m.after(keptFor, func(m *model) tea.Cmd {
		if m.lastSend == d && d.asked == asked {
			m.lastSend = nil
		}
		return nil
	}))
}

// reviewKey is where a review's message waits, since the dialog itself is soon forgotten.
func reviewKey(t target) view.Key { return t.key + " review" }

func (d *sendDialog) look(m *model) tea.Cmd {
	d.asked, d.planning = d.asked+1, true
	w, id, asked := m.world, d.of.card.ID, d.asked
	return w.background(func(ctx context.Context) reply {
		plan, err := w.Engine.PlanSend(ctx, id)
		return func(m *model) tea.Cmd {
			if d.asked != asked {
				return nil
			}
			return d.take(m, plan, err)
		}
	})
}

func (d *sendDialog) take(m *model, plan send.Plan, err error) (cmd tea.Cmd) {
	if d.plan != nil && m.dialog == d && err == nil && !d.outdated && !reflect.DeepEqual(*d.plan, plan) {
		d.notice, d.guarded = "This has just changed. Look again before you send it.", true
		cmd = m.after(reactionTime, func(*model) tea.Cmd {
			d.guarded = false
			return nil
		})
	}
	d.plan, d.problem, d.planning, d.outdated = &plan, errorText(err), false, d.changing > 0
	if err != nil {
		d.plan = nil
	} else {
		d.review.begin(plan.Review)
	}
	d.layOut(m)
	if plan.Working != "" {
		cmd = tea.Batch(cmd, d.awaitWork(m))
	}
	return cmd
}

// awaitWork looks again once the board shows that the task's workflow has ended.
func (d *sendDialog) awaitWork(m *model) tea.Cmd {
	asked := d.asked
	return m.after(time.Second/2, func(m *model) tea.Cmd {
		working := slices.ContainsFunc(m.snapshot.Active, func(run task.Run) bool {
			return run.Task == d.of.card.ID && d.plan != nil && run.Name == d.plan.Working
		})
		switch {
		case m.dialog != d || d.asked != asked:
			return nil
		case working:
			return d.awaitWork(m)
		}
		return d.look(m)
	})
}

// changed follows an edit of a draft.
func (d *sendDialog) changed(m *model, err error) tea.Cmd {
	d.changing, d.outdated, d.notice = d.changing-1, true, errorText(err)
	d.layOut(m)
	return d.look(m)
}

func (d *sendDialog) blocks() *view.Blocks { return &d.list }

func (*sendDialog) clicked(*model) tea.Cmd { return nil }

func (d *sendDialog) layOut(m *model) {
	p := m.painter
	notice := view.When(d.notice != "", p.Warning(capital(d.notice)))
	d.list.Fixed = 1
	switch {
	case d.problem != "":
		d.list.Bodies = []view.Body{p.Failure(capital(d.problem))}
	case d.plan == nil:
		d.list.Bodies = []view.Body{view.Stack(notice, p.Aside("Looking at the branch and the "+d.of.forgeWords().Pull+"…"))}
	default:
		summary := view.Cached(view.Stack(notice, p.SendSummary(d.filled())))
		d.list.Bodies = []view.Body{func(width int) []string { return view.SpaceBelow(view.Stack(summary, d.review.view(p)))(width) }}
		for _, thread := range d.plan.Drafts {
			d.list.Bodies = append(d.list.Bodies, view.Lazy(func() view.Body { return p.Answered(thread) }))
		}
		for _, file := range p.DiffBlocks(d.plan.Diff) {
			if len(d.list.Bodies) > 1 {
				file = view.Cached(view.SpaceAbove(file))
			}
			d.list.Bodies = append(d.list.Bodies, file)
		}
	}
}

// filled is the plan with a reviewer's verdict and message.
func (d *sendDialog) filled() send.Plan {
	plan := *d.plan
	if plan.Review != nil {
		plan.Review = &send.Review{Commit: plan.Review.Commit, Verdict: d.review.verdict, Text: strings.TrimSpace(d.review.text.String())}
	}
	return plan
}

// selected is nil unless the cursor is on a draft.
func (d *sendDialog) selected() *task.ThreadView {
	if i := d.list.Selected - d.list.Fixed; d.plan != nil && i >= 0 && i < len(d.plan.Drafts) {
		return &d.plan.Drafts[i]
	}
	return nil
}

func (d *sendDialog) sendable() bool {
	return d.plan != nil && d.changing == 0 && !d.outdated && (d.plan.Review != nil || !d.plan.Empty())
}

func (d *sendDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	if d.plan != nil && d.review.press(key) {
		m.unsent[reviewKey(d.of)] = d.review.text.String()
		d.layOut(m)
		return nil
	}
	switch name, thread := keymap.Name(key), d.selected(); {
	case submits(key):
		if d.sendable() && !d.guarded {
			return d.submit(m)
		}
	case name == "e" && thread != nil:
		return m.editReply(d.of, *thread, d)
	case name == "x" && thread != nil:
		return m.dropDraftOf(d.of, *thread, d)
	default:
		if steps, scroll := m.movement(key, m.frame.Dialog.Shown); steps != 0 {
			d.list.Step(steps)
		} else if scroll != 0 {
			d.list.Scroll(scroll)
		}
	}
	return nil
}

func (d *sendDialog) cancel(m *model) {
	if d.review.typing {
		d.review.typing = false
		return
	}
	m.dialog = nil
}

func (d *sendDialog) submit(m *model) tea.Cmd {
	t, shown := d.of, d.filled()
	if shown.Review != nil && shown.SaysNothing() {
		d.review.typing = true
		return nil
	}
	if m.busy(t.key) {
		d.notice = "Another action on this task is still under way."
		d.layOut(m)
		return nil
	}
	// A plan that is still on its way would be of the time before the send.
	m.dialog, d.plan, d.asked, d.planning = nil, nil, d.asked+1, false
	return m.begin(job{key: t.key, doing: "sending " + t.name, words: d.review.text.String()}, func(ctx context.Context, w *world) result {
		outcome, err := w.Engine.Send(ctx, shown)
		r := resultOf(outcome, err, capital(t.name)+" had nothing left to send")
		r.then = func(m *model, undisturbed bool) tea.Cmd {
			m.lastSend = d
			if err == nil {
				m.lastSend = nil
				delete(m.unsent, reviewKey(t))
			}
			if !errors.Is(err, send.ErrChanged) || !undisturbed {
				return nil
			}
			m.toast = nil
			cmd := m.send(t)
			d.notice = err.Error()
			d.layOut(m)
			return cmd
		}
		return r
	})
}

func (d *sendDialog) view(*model) view.Dialog {
	title := "Send " + d.of.name
	if pull := d.of.card.PR.Ref.String(); pull != d.of.name {
		title += " to " + pull
	}
	v := view.Dialog{Title: title, Wide: true, Blocks: &d.list}
	if d.review.typing {
		v.Field, v.Hints = d.review.text.view("what you have to say about the whole"), []view.Hint{{Key: "enter", Text: "done"}}
		return v
	}
	if d.sendable() {
		v.Hints = []view.Hint{{Key: "enter", Text: "send"}}
	}
	if d.plan != nil && d.plan.Review != nil {
		v.Hints = append(v.Hints, view.Hint{Key: "tab", Text: "verdict"}, view.Hint{Key: "m", Text: "message"})
	}
	if d.plan != nil && len(d.plan.Drafts) > 0 {
		v.Hints = append(v.Hints, view.Hint{Key: "e", Text: "edit"}, view.Hint{Key: "x", Text: "drop"})
	}
	if len(d.list.Bodies) > 2 {
		v.Hints = append(v.Hints, view.Hint{Key: "j", Text: "next"})
	}
	v.Hints = append(v.Hints, cancelHint())
	return v
}

// reviewForm is the verdict and the message with which a reviewer's drafts are sent. It is zero for an author.
type reviewForm struct {
	verdict task.ReviewState
	text    field
	typing  bool
}

func verdicts() []task.ReviewState {
	return []task.ReviewState{task.ReviewCommented, task.ReviewApproved, task.ReviewChangesRequested}
}

// begin takes in what a failed send has left, but never over what the user has since chosen.
func (f *reviewForm) begin(review *send.Review) {
	if review == nil || f.verdict != "" {
		return
	}
	f.verdict = cmp.Or(review.Verdict, task.ReviewCommented)
	if review.Text != "" && f.text.String() == "" {
		f.text = fieldOf(review.Text)
	}
}

// press reports whether the key was the form's.
func (f *reviewForm) press(key tea.KeyMsg) bool {
	switch all := verdicts(); {
	case f.verdict == "":
		return false
	case f.typing && submits(key):
		f.typing = false
	case f.typing:
		f.text.edit(key)
	case key.Type == tea.KeyTab:
		f.verdict = all[(slices.Index(all, f.verdict)+1)%len(all)]
	case keymap.Name(key) == "m":
		f.typing = true
	default:
		return false
	}
	return true
}

func (f *reviewForm) view(p view.Painter) view.Body {
	if f.verdict == "" {
		return nil
	}
	return p.Verdict(verdicts(), f.verdict, f.text.String())
}
