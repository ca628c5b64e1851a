package view

import (
	"pablo/core/board"
	"pablo/core/task"
)

// RequestRow is a request for the user's review, in the columns of a task. key begins it, and several is as for a task's name.
func (p Painter) RequestRow(request task.ReviewRequest, key string, several bool) Row {
	pull, next, draft := request.Pull, board.NextOfRequest(request), ""
	if pull.Draft {
		draft = p.note("draft")
	}
	return Row{
		rank: next.Rank, Label: p.line(request.Project.Qualify(pull.Ref.String(), several)), Title: p.line(pull.Title),
		ends: p.steps(next, key), cells: []string{"", draft, p.note(p.age(request.Since))},
	}
}

// RequestPane begins the pane of a request.
func (p Painter) RequestPane(request task.ReviewRequest, name string) Pane {
	pull := request.Pull
	return Pane{label: p.line(name), title: p.line(pull.Title), facts: p.dotted(p.note(board.PullStatus(pull)), p.note(string(request.Project)), p.note(string(pull.Branch)))}
}

// Request says who waits, and what beginning the review would do.
func (p Painter) Request(request task.ReviewRequest, begin, browse string) Body {
	pull := request.Pull
	return Stack(
		Above(wrapped(p.dotted(p.author(pull.Author)+p.plain.on(" asks for your review"), p.note(p.ago(request.Since)))), p.Aside(pull.URL)),
		p.hintList([]Hint{{begin, "begins the review: a worktree at its head, and a guide from an agent. None of its code runs."}, {browse, "opens it in the browser"}}),
	)
}

// SinceReview says what has changed since the user's last review.
func (p Painter) SinceReview(card board.Card) Body {
	return When(card.SinceReview != "" && card.Open(), hanging(p.accent.on(p.glyphs.Arrow)+" ", p.Prose(card.SinceReview)))
}
