package view

import (
	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
)

// TaskColumns are project, pull request, checks, status and age.
func TaskColumns() []Column {
	return []Column{{widest: 12, rank: 0}, {widest: 7, right: true, rank: 1}, {widest: 12, rank: 3}, {widest: 20, rank: 4}, {widest: 4, right: true, rank: 2}}
}

// TaskRow is a card on one line. named adds its project.
func (p Painter) TaskRow(card board.Card, named bool) Row {
	var pull, checks string
	if card.PR != nil {
		pull = p.muted.on(card.PR.Ref.String())
	}
	if ci := card.CIRemark(); ci.Text != "" {
		words := p.muted
		if ci.Tone == board.Bad {
			words = p.tones[board.Bad]
		}
		checks = p.mark(ci.Tone) + " " + words.on(p.line(ci.Text))
	}
	status := card.Status()
	row := Row{
		YourTurn: card.YourTurn, Unread: card.Attention.Unread != "", Label: p.line(card.Label()), Title: p.line(card.Title),
		cells: []string{p.project(card.Project, named), pull, checks, p.remark(status), p.muted.on(p.age(card.Since))},
	}
	switch {
	case len(card.Flags) > 0 && (card.Flags[0].Text == status.Text || card.Flags[0].Kind == task.FlagQuestion): // the pane has it whole
	case len(card.Flags) > 0:
		row.reason = p.sentence(p.muted, p.line(card.Flags[0].Text))
	case card.YourTurn && card.Cause.By == task.ByPoller:
		row.reason = p.sentence(p.muted, p.line(card.Cause.Why))
	case card.Stack.Parent != nil:
		row.reason = p.note("stacked " + card.Stack.String())
	}
	return row
}

func (p Painter) remark(r board.Remark) string {
	if r.Tone == board.Busy {
		r.Text = p.glyphs.Pending + " " + r.Text
	}
	return p.tones[r.Tone].on(p.line(r.Text))
}

func (p Painter) project(name task.Project, named bool) string {
	if !named {
		return ""
	}
	return p.note(string(name))
}

// InboxColumns are project, status and age.
func InboxColumns() []Column {
	return []Column{{widest: 16, rank: 2}, {widest: 16, rank: 0}, {widest: 4, right: true, rank: 1}}
}

// InboxRow is an issue or a pull request on one line. named adds its project.
func (p Painter) InboxRow(item task.InboxItem, named bool) Row {
	if pull := item.Pull; pull != nil {
		return Row{Label: pull.Ref.String(), Title: p.line(pull.Title), cells: []string{p.project(item.Project, named), p.note(pullStatus(*pull)), p.note(p.age(pull.Updated))}}
	}
	issue := item.Issue
	return Row{Label: p.line(string(issue.Ref.Key)), Title: p.line(issue.Title), cells: []string{p.project(item.Project, named), p.note(issue.Status), p.note(p.age(issue.Updated))}}
}

func pullStatus(pull task.PullSummary) string {
	if pull.Draft && pull.State == task.PullOpen {
		return "draft"
	}
	return string(pull.State)
}

// RunColumns are agent, status, duration, tokens, cost and age.
func RunColumns() []Column {
	return []Column{
		{widest: 16, rank: 5}, {widest: 13, rank: 4}, {widest: 7, right: true, rank: 2},
		{widest: 9, right: true, rank: 1}, {widest: 8, right: true, rank: 3}, {widest: 4, right: true, rank: 0},
	}
}

// RunRow is a run on one line.
func (p Painter) RunRow(run query.RunView) Row {
	return Row{Label: p.line(run.Label), Title: p.line(run.Title), cells: []string{
		p.plain.on(p.line(string(run.Name))), p.runStatus(run.Status), p.note(timeline.Took(run.Duration(p.Now))),
		p.note(tokens(run.Usage.Tokens)), p.note(timeline.Cost(run.Usage.Cost)), p.note(p.age(run.Queued)),
	}}
}

func (p Painter) runStatus(status task.RunStatus) string {
	tone := map[task.RunStatus]board.Tone{
		task.RunRunning: board.Busy, task.RunDone: board.Good, task.RunFailed: board.Bad, task.RunStopped: board.Warning, task.RunInterrupted: board.Warning,
	}[status]
	return p.mark(tone) + " " + p.tones[tone].on(p.line(string(status)))
}
