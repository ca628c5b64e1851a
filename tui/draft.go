package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/english"
	"pablo/core/handover"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/tui/view"
)

// The rows of the draft dialog. The files follow them.
const (
	titleRow = iota
	bodyRow
	reviewersRow
	labelsRow
	messageRow
	firstFileRow
)

// draftDialog shows what a draft would commit and say before it does. It is kept until the draft has succeeded.
type draftDialog struct {
	of target
	// plan is nil until the worktree has been looked at, and choices until the forge has answered.
	plan       *handover.Plan
	choices    *handover.Choices
	choicesErr error
	rows       view.Blocks

	title, body, message proposal
	reviewers, labels    chooser
	// left are the paths that are not ticked.
	left map[string]bool
	hold bool
	// asking is set while an agent writes the message.
	asking bool
}

// proposal is a field that holds pablo's text until the user edits it.
type proposal struct {
	field
	edited bool
}

func (p *proposal) propose(f field) {
	if !p.edited {
		p.field = f
	}
}

func (p *proposal) press(key tea.KeyMsg) {
	before := p.String()
	p.edit(key)
	p.edited = p.edited || p.String() != before
}

func (m *model) draft(t target) tea.Cmd {
	d, w := m.drafting[t.key], m.world
	if d == nil {
		d = &draftDialog{reviewers: chooser{open: true}, left: map[string]bool{}}
	}
	d.of, d.plan, d.choices, d.choicesErr, d.rows = t, nil, nil, nil, view.Blocks{Selected: messageRow}
	d.rows.RevealEnd()
	d.message.propose(suggestion(t.card.Title))
	m.show(d)
	return w.background(func(ctx context.Context) reply {
		plan, err := w.Engine.PlanDraft(ctx, t.card.ID)
		return func(m *model) tea.Cmd {
			switch {
			case m.dialog != d || d.plan != nil:
				return nil
			case err != nil:
				m.dialog = nil
				return m.say(failed(err).toast)
			}
			d.plan = &plan
			d.title.propose(fieldOf(plan.Title))
			d.body.propose(fieldFromTop(plan.Body))
			if len(plan.Changes) == 0 {
				d.rows.Selected = titleRow
			}
			return d.askForge(w)
		}
	})
}

// askForge fills in the rest. The draft need not wait for it.
func (d *draftDialog) askForge(w *world) tea.Cmd {
	id, plan := d.of.card.ID, d.plan
	return w.background(func(ctx context.Context) reply {
		choices, err := w.Engine.DraftChoices(ctx, id)
		return func(*model) tea.Cmd {
			if d.plan != plan {
				return nil
			}
			d.choicesErr = err
			if err != nil {
				return nil
			}
			d.choices, d.reviewers.options, d.labels.options = &choices, nil, nil
			for _, suggested := range choices.Reviewers {
				d.reviewers.options = append(d.reviewers.options, view.Tick{Name: string(suggested.Login), Note: suggested.Why})
			}
			for _, name := range choices.Labels {
				if plan.Pull == nil || !slices.Contains(plan.Pull.Labels, name) {
					d.labels.options = append(d.labels.options, view.Tick{Name: name})
				}
			}
			if plan.Pull != nil {
				d.body.propose(fieldFromTop(choices.Body))
			}
			return nil
		}
	})
}

// knowsBody is false while typing would replace a description that the user has not seen.
func (d *draftDialog) knowsBody() bool {
	return d.plan.Pull == nil || d.choices != nil || d.body.edited
}

func (d *draftDialog) blocks() *view.Blocks { return &d.rows }

func (d *draftDialog) chooser() *chooser {
	return map[int]*chooser{reviewersRow: &d.reviewers, labelsRow: &d.labels}[d.rows.Selected]
}

func (d *draftDialog) stepWithin(by int) bool {
	if c := d.chooser(); c != nil && c.step(by) {
		return true
	}
	switch d.rows.Selected {
	case bodyRow:
		return d.body.stepLine(by)
	case messageRow:
		return d.message.stepLine(by)
	}
	return false
}

func (d *draftDialog) clicked(m *model) tea.Cmd {
	if d.rows.Selected < firstFileRow {
		return nil
	}
	return d.press(m, tea.KeyMsg{Type: tea.KeySpace})
}

func (d *draftDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	switch c, row := d.chooser(), d.rows.Selected; {
	case key.Type == tea.KeyTab:
		d.hold = !d.hold
		return nil
	case key.Type == tea.KeyCtrlG:
		return d.ask(m)
	case c != nil && (!submits(key) || c.typed() != ""):
		c.press(key)
	case submits(key):
		return d.submit(m)
	case d.plan == nil, row == messageRow && len(d.plan.Changes) > 0:
		d.message.press(key)
	case row == titleRow:
		d.title.press(key)
	case row == bodyRow && d.knowsBody():
		d.body.press(key)
	case row >= firstFileRow:
		d.tick(key, d.plan.Changes[row-firstFileRow].Path)
	}
	d.rows.RevealEnd()
	m.drafting[d.of.key] = d
	return nil
}

func (d *draftDialog) tick(key tea.KeyMsg, path string) {
	switch key.String() {
	case " ":
		d.left[path] = !d.left[path]
	case "a":
		leave := d.ticked() > 0
		for _, change := range d.plan.Changes {
			d.left[change.Path] = leave
		}
	}
}

func (d *draftDialog) ticked() (count int) {
	for _, change := range d.plan.Changes {
		if !d.left[change.Path] {
			count++
		}
	}
	return count
}

// ask has an agent write the message. It is only ever a proposal: nothing is committed until the user accepts it.
func (d *draftDialog) ask(m *model) tea.Cmd {
	if d.asking || d.plan == nil || d.ticked() == 0 {
		return nil
	}
	d.asking, m.drafting[d.of.key] = true, d // it is paid for, so it outlives the dialog
	w, id, before, leave := m.world, d.of.card.ID, d.message.String(), d.request().Leave
	return w.background(func(ctx context.Context) reply {
		message, err := w.Engine.SuggestMessage(ctx, id, leave)
		return func(m *model) tea.Cmd {
			d.asking = false
			switch {
			case err != nil:
				return m.say(failed(err).toast)
			case d.message.String() != before:
				return m.say(failed(errTypedMeanwhile).toast)
			}
			d.message = proposal{fieldOf(message), true}
			return nil
		}
	})
}

var errTypedMeanwhile = errors.New("you typed meanwhile, so your message stays; the agent's is in Runs")

// obstacle is the first row that keeps the draft from going ahead.
func (d *draftDialog) obstacle() (row int, found bool) {
	for _, unfit := range d.plan.Unfit {
		for i, change := range d.plan.Changes {
			if change.Path == unfit.Path && !d.left[change.Path] {
				return firstFileRow + i, true
			}
		}
	}
	if d.title.edited && strings.TrimSpace(d.title.String()) == "" {
		return titleRow, true
	}
	return messageRow, d.ticked() > 0 && strings.TrimSpace(d.message.String()) == ""
}

// request tells the engine what the user saw, since the dialog may have been open for long.
func (d *draftDialog) request() handover.Request {
	request := handover.Request{Hold: d.hold, OnlyShown: true, Shown: d.plan.Changes, Labels: slices.Clone(d.labels.picked)}
	if d.ticked() > 0 {
		request.Message = strings.TrimSpace(d.message.String())
	}
	if d.title.edited {
		request.Title = text.Line(d.title.String())
	}
	if d.body.edited {
		request.Body = strings.TrimSpace(d.body.String()) + "\n" // an empty one would ask for pablo's own
	}
	for _, name := range d.reviewers.picked {
		request.Reviewers = append(request.Reviewers, task.Login(name))
	}
	for _, change := range d.plan.Changes {
		if d.left[change.Path] {
			request.Leave = append(request.Leave, change.Path)
		}
	}
	return request
}

func (d *draftDialog) submit(m *model) tea.Cmd {
	if d.plan == nil {
		return nil
	}
	if row, found := d.obstacle(); found {
		d.rows.Select(row)
		return nil
	}
	m.dialog = nil
	t, request := d.of, d.request()
	return m.begin(job{key: t.key, doing: "drafting " + t.name}, func(ctx context.Context, w *world) result {
		outcome, err := w.Engine.Draft(ctx, t.card.ID, request)
		r := resultOf(outcome, err, capital(t.name)+" is drafted already")
		if err == nil {
			r.then = func(m *model, _ bool) tea.Cmd {
				delete(m.drafting, t.key)
				return nil
			}
		}
		return r
	})
}

func (d *draftDialog) view(m *model) view.Dialog {
	v := view.Dialog{Title: "Draft " + d.of.name}
	if d.plan == nil {
		v.Body, v.Hints = m.painter.Aside("Looking at the worktree…"), []view.Hint{cancelHint()}
		return v
	}
	d.rows.Bodies = d.form(m.painter, max(1, m.size.Height/3))
	unfit := map[string]string{}
	for _, file := range d.plan.Unfit {
		unfit[file.Path] = file.Why
	}
	for _, change := range d.plan.Changes {
		d.rows.Bodies = append(d.rows.Bodies, view.Lazy(func() view.Body { return m.painter.Change(change, !d.left[change.Path], unfit[change.Path]) }))
	}
	v.Blocks, v.Hints = &d.rows, d.hints()
	return v
}

func (d *draftDialog) form(p view.Painter, tall int) []view.Body {
	at := d.rows.Selected
	typed := func(row int, f proposal, placeholder string) view.Body {
		if at == row {
			return p.Typed(*f.view(placeholder), true, tall)
		}
		return p.Typed(*f.view(placeholder), false, min(tall, 3))
	}
	reviewers, labels := d.asides()
	body := typed(bodyRow, d.body, "none")
	switch {
	case !d.knowsBody():
		body = p.Aside("as it is on the forge")
	case d.plan.Pull == nil && !d.body.edited:
		body = typed(bodyRow, d.body, "from the commits' messages")
	}
	commit := p.Prose("Nothing is uncommitted. This pushes " + string(d.of.card.Branch) + " and makes its " + d.of.card.Words().Pull + " a draft.")
	if all := len(d.plan.Changes); all > 0 {
		count := english.Count(all, "file")
		if ticked := d.ticked(); ticked < all {
			count = fmt.Sprintf("%d of %s", ticked, count)
		}
		commit = view.Above(typed(messageRow, d.message, "the commit message"), p.Aside(count+" will be committed"))
	}
	return []view.Body{
		p.Labelled("Title", at == titleRow, typed(titleRow, d.title, "the "+d.of.card.Words().Pull+"'s title")),
		p.Labelled("Description", at == bodyRow, body),
		p.Labelled("Reviewers", at == reviewersRow, d.reviewers.view(p, at == reviewersRow, reviewers)),
		view.Above(p.Labelled("Labels", at == labelsRow, d.labels.view(p, at == labelsRow, labels)), view.Blank),
		p.Labelled("Commit", at == messageRow, commit),
	}
}

// asides stand in for the reviewers and the labels while none is picked.
func (d *draftDialog) asides() (reviewers, labels string) {
	switch {
	case d.choicesErr != nil:
		return "none", "unknown: " + text.Brief(d.choicesErr.Error())
	case d.choices == nil:
		return "asking the forge…", "asking the forge…"
	}
	reviewers, labels = "none", "none"
	var suggested []string
	for _, option := range d.reviewers.options[:min(3, len(d.reviewers.options))] {
		suggested = append(suggested, option.Name)
	}
	if len(suggested) > 0 {
		reviewers = "none; perhaps " + strings.Join(suggested, ", ")
	}
	if pull := d.plan.Pull; pull != nil {
		reviewers = strings.Replace(reviewers, "none", "no others", 1)
		if len(pull.Labels) > 0 {
			labels = strings.Join(pull.Labels, ", ")
		}
	}
	return reviewers, labels
}

func (d *draftDialog) hints() []view.Hint {
	accept, hold := view.Hint{Key: "enter", Text: "push"}, view.Hint{Key: "tab", Text: "hold: no"}
	if d.ticked() > 0 {
		accept.Text = "commit, push"
	}
	if d.hold {
		hold.Text = "hold: yes"
	}
	var here []view.Hint
	switch c, row := d.chooser(), d.rows.Selected; {
	case c != nil && c.typed() != "":
		accept.Text = "tick"
	case c != nil:
		here = []view.Hint{{Key: "space", Text: "tick"}}
	case row >= firstFileRow:
		here = []view.Hint{{Key: "space", Text: "tick"}, {Key: "a", Text: "all"}}
	case row == bodyRow:
		here = []view.Hint{{Key: "alt+enter", Text: "new line"}}
	case d.asking:
		here = []view.Hint{{Key: "ctrl+g", Text: "asking…"}}
	case row == messageRow && d.ticked() > 0:
		here = []view.Hint{{Key: "ctrl+g", Text: "ask agent"}}
	default:
		here = []view.Hint{{Key: "down", Text: "next"}}
	}
	return slices.Concat([]view.Hint{accept}, here, []view.Hint{hold, cancelHint()})
}
