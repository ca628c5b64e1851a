package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/command"
	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/view"
)

func aFix(m *model, t target) string {
	return cmp.Or(ownWork(m, t), unless(len(t.card.Fixes) > 0, t.name+" has no feedback, red check, QA failure or conflict to fix"))
}

// fixDialog shows what an agent will get, and takes an instruction.
type fixDialog struct {
	of target
	// fix is a position in the card's Fixes.
	fix int
	// plan is nil until it has been read.
	plan        *query.FixPlan
	err         error
	ticked      map[task.ShortID]bool
	instruction field
	list        view.Blocks
	// boxes has the threads that each block's box stands for.
	boxes [][]task.ThreadView
}

func (m *model) fix(t target) tea.Cmd {
	d, w := &fixDialog{of: t, ticked: map[task.ShortID]bool{}}, m.world
	d.fix = max(0, slices.Index(t.card.Fixes, t.card.Next.Fix))
	if unsent := m.unsent[d.key()]; unsent != "" {
		d.instruction = fieldOf(unsent)
	}
	d.layOut(m)
	m.show(d)
	return w.background(func(ctx context.Context) reply {
		plan, err := w.Engine.PlanFix(ctx, t.card.ID)
		return func(m *model) tea.Cmd {
			d.err = err
			if err == nil {
				d.plan = &plan
			}
			for _, id := range plan.Chosen {
				d.ticked[id] = true
			}
			d.layOut(m)
			return nil
		}
	})
}

func (d *fixDialog) key() view.Key { return d.of.key + " fix" }

func (d *fixDialog) typed() (view.Key, string) { return d.key(), d.instruction.String() }

func (d *fixDialog) kind() lifecycle.Fix { return d.of.card.Fixes[d.fix] }

func (d *fixDialog) next() int { return (d.fix + 1) % len(d.of.card.Fixes) }

func (d *fixDialog) blocks() *view.Blocks { return &d.list }

func (d *fixDialog) layOut(m *model) {
	p := m.painter
	d.list, d.boxes = view.Blocks{Fixed: 1}, nil
	add := func(box []task.ThreadView, body view.Body) {
		d.boxes, d.list.Bodies = append(d.boxes, box), append(d.list.Bodies, body)
	}
	tickable := func(body view.Body, box ...task.ThreadView) view.Body {
		return func(width int) []string {
			return p.Ticked(d.allTicked(box), func(width int) []string { return slices.Clone(body(width)) })(width)
		}
	}
	excerpt := func(thread task.ThreadView) view.Body {
		return tickable(view.Lazy(func() view.Body { return p.ThreadExcerpt(thread) }), thread)
	}
	intro := view.Stack(p.FixIntro(d.kind(), *d.of.card, d.plan, m.keys.Label("send")), view.When(d.err != nil, p.Failure(errorText(d.err))))
	if d.plan == nil {
		add(nil, intro)
		return
	}
	material := p.FixMaterial(d.kind(), *d.of.card, *d.plan)
	if d.kind() != lifecycle.FixFeedback || len(d.plan.Threads) == 0 {
		add(nil, view.Cached(view.Stack(intro, material)))
		return
	}
	add(nil, view.Cached(view.SpaceBelow(intro)))
	others, groups := botGroups(d.plan.Threads)
	for _, thread := range others {
		add([]task.ThreadView{thread}, excerpt(thread))
	}
	for _, group := range groups {
		add(group, tickable(p.GroupTitle(group[0].Comments[0].Author.String(), "remark", group), group...))
		for _, thread := range group {
			add([]task.ThreadView{thread}, view.Indented(view.Indented(excerpt(thread))))
		}
	}
	if len(d.plan.Reviews)+len(d.plan.Reports[d.kind()]) > 0 {
		add(nil, view.Cached(view.SpaceAbove(material)))
	}
	d.list.Select(0)
}

func (d *fixDialog) allTicked(threads []task.ThreadView) bool {
	return !slices.ContainsFunc(threads, func(thread task.ThreadView) bool { return !d.ticked[thread.Short] })
}

func (d *fixDialog) toggle(threads []task.ThreadView) {
	on := !d.allTicked(threads)
	for _, thread := range threads {
		d.ticked[thread.Short] = on
	}
}

func (d *fixDialog) hasBoxes() bool { return len(d.boxes) > 1 }

func (d *fixDialog) clicked(*model) tea.Cmd {
	d.toggle(d.boxes[d.list.Selected])
	return nil
}

// chosen is nil until the threads have been read, which leaves the choice to the engine.
func (d *fixDialog) chosen() []task.ShortID {
	if d.plan == nil || d.kind() != lifecycle.FixFeedback {
		return nil
	}
	ids := []task.ShortID{}
	for _, thread := range d.plan.Threads {
		if d.ticked[thread.Short] {
			ids = append(ids, thread.Short)
		}
	}
	return ids
}

// idle is set where the agent would get nothing to address.
func (d *fixDialog) idle() bool {
	chosen := d.chosen()
	return chosen != nil && len(chosen)+len(d.plan.Reviews) == 0
}

func (d *fixDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	space := key.Type == tea.KeySpace || key.String() == " "
	switch {
	case submits(key) && !d.idle():
		return d.start(m)
	case key.Type == tea.KeyCtrlO:
		d.fix = d.next()
		d.layOut(m)
	case d.hasBoxes() && (key.Type == tea.KeyTab || space && d.instruction.String() == ""):
		return d.clicked(m)
	case d.hasBoxes() && key.Type == tea.KeyShiftTab:
		d.toggle(d.plan.Threads)
	case !submits(key):
		d.instruction.edit(key)
	}
	return nil
}

func (d *fixDialog) start(m *model) tea.Cmd {
	t, request := d.of, command.FixRequest{Fix: d.kind(), Threads: d.chosen(), Instruction: strings.TrimSpace(d.instruction.String())}
	m.dialog, m.unsent[d.key()] = nil, request.Instruction
	return m.begin(job{key: t.key, doing: "fixing " + t.name}, func(ctx context.Context, w *world) result {
		outcome, err := w.Engine.Fix(ctx, t.card.ID, request)
		r := resultOf(outcome.Outcome, err, capital(t.name)+": nothing to do")
		if len(outcome.Results) > 0 {
			r = synced(t, outcome, err)
		}
		if err == nil {
			r.then = func(m *model, _ bool) tea.Cmd {
				delete(m.unsent, d.key())
				return nil
			}
		}
		return r
	})
}

func (d *fixDialog) view(*model) view.Dialog {
	v := view.Dialog{Title: view.FixTitle(d.kind()) + " " + d.of.name, Wide: true, Blocks: &d.list, Field: d.instruction.view("an instruction for the agent, if you have one")}
	if !d.idle() {
		v.Hints = []view.Hint{{Key: "enter", Text: "start"}}
	}
	if d.hasBoxes() {
		v.Title += fmt.Sprintf(": %d of %s", len(d.chosen()), english.Count(len(d.plan.Threads), "thread"))
		v.Hints = append(v.Hints, view.Hint{Key: "tab", Text: "tick"})
	}
	if len(d.of.card.Fixes) > 1 {
		v.Hints = append(v.Hints, view.Hint{Key: "ctrl+o", Text: string(d.of.card.Fixes[d.next()]) + " instead"})
	}
	if d.hasBoxes() {
		v.Hints = append(v.Hints, view.Hint{Key: "shift+tab", Text: "all or none"})
	}
	v.Hints = append(v.Hints, cancelHint())
	return v
}

// cancel keeps the instruction for the next time.
func (d *fixDialog) cancel(m *model) {
	m.dialog, m.unsent[d.key()] = nil, d.instruction.String()
}
