package tui

import (
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/task"
	"pablo/tui/view"
)

// Reviewing is the engine's methods for the reviewer's side.
type Reviewing interface {
	Review(ctx context.Context, request intake.ReviewRequest) (ledger.Outcome, error)
	LookAt(id task.ID, commit task.SHA) error
}

// withRequests puts the requests for review after the user's own work, and before the reviews that they have begun.
func (m *model) withRequests(lanes []group) []group {
	g := group{Heading: view.Heading{Emoji: board.RequestsEmoji, Name: board.RequestsName}}
	for i := range m.snapshot.Board.Requests {
		request := &m.snapshot.Board.Requests[i]
		pull := request.Pull
		row := m.painter.RequestRow(*request, m.keyOf(board.NextOfRequest(*request)), m.snapshot.Several)
		words := []string{request.Project.Qualify(pull.Ref.String(), true), pull.Title, pull.Author.String(), string(request.Project), g.Name}
		t := target{key: view.Key("request " + pull.URL), name: row.Label, words: words, request: request}
		g.entries = append(g.entries, entry{t, row})
	}
	at := slices.IndexFunc(lanes, func(lane group) bool { return lane.Name == string(task.InReview) || lane.Name == string(task.Closed) })
	if at < 0 {
		at = len(lanes)
	}
	return slices.Insert(lanes, at, g)
}

// review begins the selected review, or brings it up to its head. On anything else it asks for a pull request.
func (m *model) review(t target) tea.Cmd {
	switch {
	case t.request != nil:
		return m.create(creation{key: t.key, name: t.name, text: t.request.Pull.URL, review: true, where: lookup.Where{Project: t.request.Project}})
	case t.card != nil && t.card.OnlyWatched() && t.card.Open():
		request := intake.ReviewRequest{Text: t.card.PR.Ref.String(), Where: lookup.Where{Project: t.card.Project}}
		return m.begin(job{key: t.key, doing: fmt.Sprint("fetching ", t.card.PR.Ref)}, func(ctx context.Context, w *world) result {
			outcome, err := w.Engine.Review(ctx, request)
			r := resultOf(outcome, err, fmt.Sprintf("You are reviewing %s at %s", t.card.PR.Ref, outcome.Task.Reviewing.Seen.Short()))
			r.then = func(m *model, _ bool) tea.Cmd {
				m.pane.refetch()
				return nil
			}
			return r
		})
	}
	return m.ask(&prompt{
		title: "Review a " + t.forgeWords().Pull, text: "It gets a worktree at its head, and a guide from an agent. None of its code runs.", verb: "review",
		placeholder: "its URL or number",
		do: func(m *model, answer string) tea.Cmd {
			return m.create(creation{key: view.Key("review " + answer), name: answer, text: answer, review: true, where: m.Where})
		},
	})
}
