package view

import (
	"strings"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
)

// TaskColumns are project, checks and age.
func TaskColumns() []Column {
	return []Column{{widest: 12, leaves: 110}, {widest: 12, leaves: 76}, {widest: 4, right: true, leaves: 36}}
}

// TaskRow is a card on one line. key takes its next step, and named adds its project where its name does not.
func (p Painter) TaskRow(card board.Card, key string, named bool) Row {
	var checks string
	if ci := card.CIRemark(); ci.Text != "" {
		words := p.muted
		if ci.Tone == board.Bad {
			words = p.tones[board.Bad]
		}
		checks = p.mark(ci.Tone) + " " + words.on(p.line(ci.Text))
	}
	status := card.Status()
	row := Row{
		rank: card.Next.Rank, Unread: card.Attention.Unread != "", Label: p.line(card.Name), Title: p.line(card.Title),
		cells: []string{p.project(card.Project, named && !card.Project.Names(card.Name)), checks, p.muted.on(p.age(card.Since))},
	}
	switch {
	case card.Next.Kind == "":
		row.ends = []string{p.remark(status)}
	case status.Tone == board.Busy, card.Session != nil && card.Next.Kind != board.NextSession: // it matters more than the step's last words
		row.ends = p.steps(card.Next, key)
		row.ends[0] = p.dotted(p.remark(status), row.ends[1])
	default:
		row.ends = p.steps(card.Next, key)
	}
	switch {
	case len(card.Flags) > 0 && (card.Flags[0].Text == status.Text || card.Flags[0].Asks()): // the pane has it whole
	case len(card.Flags) > 0:
		row.reason = p.sentence(p.muted, p.line(card.Flags[0].Text))
	case card.State == task.CIRed && card.FailureLine() != "":
		row.reason = p.note(card.FailureLine())
	case card.YourTurn && card.Cause.By == task.ByPoller:
		row.reason = p.sentence(p.muted, p.line(card.Cause.Why))
	case card.Stack.Parent != nil:
		row.reason = p.note("stacked " + card.Stack.String())
	}
	return row
}

// steps are a next step in full, in brief, and in a word.
func (p Painter) steps(next board.Next, key string) []string {
	return []string{p.step(next.Rank, next.Text, key), p.step(next.Rank, next.Brief(), key), p.step(next.Rank, next.Verb(), key)}
}

func (p Painter) step(rank board.Rank, text, key string) string {
	return p.dotted(p.tones[rank.Tone()].on(p.line(strings.ReplaceAll(text, "`", ""))), p.key.on(p.line(key)))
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
	return []Column{{widest: 16, leaves: 27}, {widest: 16, leaves: 56}, {widest: 4, right: true, leaves: 40}}
}

// InboxRow is an issue or a pull request on one line. named adds its project.
func (p Painter) InboxRow(item task.InboxItem, named bool) Row {
	if pull := item.Pull; pull != nil {
		return Row{Label: p.line(item.Project.Qualify(pull.Ref.String(), named)), Title: p.line(pull.Title), cells: []string{"", p.note(board.PullStatus(*pull)), p.note(p.age(pull.Updated))}}
	}
	issue := item.Issue
	name := item.Project.Qualify(string(issue.Ref.Key), named)
	return Row{Label: p.line(name), Title: p.line(issue.Title), cells: []string{p.project(item.Project, named && name == string(issue.Ref.Key)), p.note(issue.Status), p.note(p.age(issue.Updated))}}
}

// RunColumns are agent, status, duration, tokens, cost and age.
func RunColumns() []Column {
	return []Column{
		{widest: 16, leaves: 16}, {widest: 13, leaves: 24}, {widest: 7, right: true, leaves: 40},
		{widest: 10, right: true, leaves: 48}, {widest: 8, right: true, leaves: 32}, {widest: 4, right: true, leaves: 56},
	}
}

// RunRow is a run on one line.
func (p Painter) RunRow(run query.RunView) Row {
	return Row{Label: p.line(run.TaskName), Title: p.line(run.Title), cells: []string{
		p.plain.on(p.line(string(run.Name))), p.runStatus(run.Status), p.note(timeline.Took(run.Duration(p.Now))),
		p.note(tokens(run.Usage.Tokens)), p.note(timeline.Cost(run.Usage.Cost)), p.note(p.age(run.Queued)),
	}}
}

func (p Painter) runStatus(status task.RunStatus) string {
	tone := timeline.Status(status).Tone
	return p.mark(tone) + " " + p.tones[tone].on(p.line(string(status)))
}
