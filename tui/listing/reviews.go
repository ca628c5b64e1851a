package listing

import (
	"fmt"
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/send"
	"pablo/core/task"
	"pablo/core/text"
)

// Requests is the pull requests that wait for the user's review, each with the address that `review` takes.
func (p Printer) Requests(s query.Snapshot) string {
	switch {
	case len(s.Board.Awaited) > 0:
	case s.Polled.IsZero():
		return "pablo has yet to poll; `pablo --once` looks for requests for your review"
	default:
		return "no pull request waits for your review"
	}
	t, cards := p.theme, s.Board.Cards()
	projects := several(s.Board.Awaited, func(request task.ReviewRequest) task.Project { return request.Project })
	rows := make([][]string, len(s.Board.Awaited))
	for i, request := range s.Board.Awaited {
		pull, status := request.Pull, ""
		if pull.Draft {
			status = "draft"
		}
		if at := slices.IndexFunc(cards, func(card board.Card) bool { return card.IsReview() && card.PR.Is(pull) }); at >= 0 {
			status = fmt.Sprint("task ", cards[at].ID)
		}
		if !projects {
			request.Project = ""
		}
		rows[i] = []string{
			p.in(t.Accent, pull.Ref.String()), p.in(t.Muted, string(request.Project)), p.in(t.Text, pull.Title), p.in(t.Muted, pull.Author.String()),
			p.in(t.Muted, status), p.in(t.Muted, p.age(request.Since)), p.in(t.Link, pull.URL),
		}
	}
	columns := []column{{}, {minWidth: 8, dropOrder: 4}, {minWidth: 28}, {minWidth: 8, dropOrder: 3}, {dropOrder: 2}, {right: true}, {dropOrder: 1}}
	return strings.Join(p.table(columns, rows), "\n")
}

// review is how the user's review of somebody else's pull request stands.
func (p Printer) review(card board.Card) string {
	if !card.IsReview() || !card.Open() {
		return ""
	}
	var lines []string
	if card.SinceReview != "" {
		lines = p.hanging(gap, p.line(card.SinceReview))
	}
	if changes := card.Reviewing.Changes; lines != nil && changes.Count > 0 && changes.To != card.Reviewing.Last.Commit {
		lines = append(lines, gap+p.in(p.theme.Muted, fmt.Sprintf("git range-diff %s/%s %s %s", card.Remotes.Upstream.Name, card.Base, changes.From.Short(), changes.To.Short())))
	}
	if card.Untrusted {
		lines = append(lines, p.hanging(gap, p.in(p.theme.Muted, "not trusted: nothing was copied in, and none of its code has run"))...)
	}
	return p.section("Your review", p.in(p.theme.Muted, "of "+card.Reviewing.Seen.Short()), lines)
}

// reviewPlan ends what a reviewer's send would do.
func (p Printer) reviewPlan(plan send.Plan) string {
	review := plan.Review
	if review.Verdict == "" {
		return p.in(p.theme.Muted, "No review is sent.")
	}
	lines := []string{p.in(p.theme.Strong, review.Action(plan.Pull))}
	if review.Text != "" {
		lines = append(lines, indented(gap, strings.Split(text.Clean(review.Text), "\n"))...)
	}
	if review.Commit != plan.Head {
		lines = append(lines, p.hanging("", p.verdict(board.Remark{Text: plan.Head.Short() + " has been pushed since, and this review is not of that", Tone: board.Warning}))...)
	}
	return strings.Join(lines, "\n")
}
