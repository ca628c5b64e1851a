package tui

import (
	"context"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/merge"
	"pablo/core/task"
	"pablo/tui/keymap"
	"pablo/tui/view"
)

// mergeDialog shows a pull request as the forge has it now, and merges that and nothing else.
type mergeDialog struct {
	of target
	// plan is nil until the forge has answered.
	plan     *merge.Plan
	method   task.MergeMethod
	ignoring bool
}

func (m *model) merge(t target) tea.Cmd {
	d, w := &mergeDialog{of: t}, m.world
	m.show(d)
	return w.background(func(ctx context.Context) reply {
		plan, err := w.Engine.PlanMerge(ctx, t.card.ID)
		return func(m *model) tea.Cmd {
			switch {
			case m.dialog != d:
				return nil
			case err != nil:
				m.dialog = nil
				return m.say(failed(err).toast)
			case plan.Task.PR.State == task.PullMerged: // all that is left is to close the task
				return d.submit(m, merge.Request{Shown: plan.Task.PR})
			case plan.Done() != "":
				m.dialog = nil
				return m.refuse(plan.Done())
			}
			d.plan, d.method = &plan, plan.Usual()
			return nil
		}
	})
}

// request leaves it to the forge to wait if the forge has to. Only a key of its own sends such a one.
func (d *mergeDialog) request() merge.Request {
	request := merge.Request{Method: d.method, Auto: d.plan.Options.Queue || d.waits(), Shown: d.plan.Task.PR}
	if d.ignoring {
		request.Ignore = d.plan.Ignorable()
	}
	return request
}

func (d *mergeDialog) waits() bool {
	return slices.ContainsFunc(d.plan.Blockers, func(blocker lifecycle.Enforced) bool { return blocker.ByForge || blocker.OnlyByAuto && !d.ignoring })
}

// passable reports whether passing pablo's own blockers would let it merge.
func (d *mergeDialog) passable() bool {
	request := d.request()
	request.Ignore = d.plan.Ignorable()
	_, err := d.plan.Decide(request)
	return err == nil && len(request.Ignore) > 0
}

func (d *mergeDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	if d.plan == nil {
		return nil
	}
	_, refusal := d.plan.Decide(d.request())
	switch name := keymap.Name(key); {
	case name == "tab" || name == "right" || name == "l":
		d.cycle(1)
	case name == "shift+tab" || name == "left" || name == "h":
		d.cycle(-1)
	case name == "i" && d.passable():
		d.ignoring = !d.ignoring
	case refusal != nil:
	case submits(key) && !d.waits(), name == "a" && d.waits():
		return d.submit(m, d.request())
	}
	return nil
}

func (d *mergeDialog) cycle(by int) {
	if methods := d.plan.Options.Methods; d.method != "" {
		d.method = methods[(slices.Index(methods, d.method)+by+len(methods))%len(methods)]
	}
}

func (d *mergeDialog) submit(m *model, request merge.Request) tea.Cmd {
	m.dialog = nil
	t := d.of
	return m.begin(job{key: t.key, doing: "merging " + t.name}, func(ctx context.Context, w *world) result {
		outcome, err := w.Engine.Merge(ctx, t.card.ID, request)
		r := resultOf(outcome, err, capital(t.name)+" is merged")
		if err == nil && keptWork(outcome.Task) != "" {
			r.toast.Tone = board.Warning // it says where the work is, so it stays on show
		}
		return r
	})
}

func (d *mergeDialog) view(m *model) view.Dialog {
	v := view.Dialog{Title: "Merge " + d.of.name, Hints: []view.Hint{cancelHint()}}
	if d.plan == nil {
		v.Body = view.Stack(m.painter.Prose(d.of.card.Title), m.painter.Aside("Looking at the forge…"))
		return v
	}
	decided, refusal := d.plan.Decide(d.request())
	remarks := d.plan.Remarks(decided)
	if _, blocked := errors.AsType[*merge.BlockedError](refusal); refusal != nil && !blocked {
		remarks = append(remarks, board.Remark{Text: refusal.Error(), Tone: board.Bad})
	}
	var hints []view.Hint
	var methods view.Body
	switch {
	case refusal != nil:
	case d.waits():
		hints = append(hints, view.Hint{Key: "a", Text: merge.Verb(decided)})
	default:
		hints = append(hints, view.Hint{Key: "enter", Text: merge.Verb(decided)})
	}
	if refusal == nil && d.method != "" {
		methods = m.painter.Methods(d.plan.Options.Methods, d.method)
		if len(d.plan.Options.Methods) > 1 {
			hints = append(hints, view.Hint{Key: "tab", Text: "method"})
		}
	}
	switch {
	case d.ignoring:
		hints = append(hints, view.Hint{Key: "i", Text: "heed"})
	case d.passable():
		hints = append(hints, view.Hint{Key: "i", Text: "ignore pablo's own blockers"})
	}
	v.Body = view.Stack(m.painter.Merging(*d.plan.Task.PR), m.painter.Findings(remarks), methods)
	v.Hints = append(hints, v.Hints...)
	return v
}
