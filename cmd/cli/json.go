package cli

import (
	"time"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
)

// These shapes are a promise to programs that read them: fields may be added, never changed.

type taskJSON struct {
	ID        task.ID          `json:"id"`
	Name      string           `json:"name"`
	Project   task.Project     `json:"project"`
	Title     string           `json:"title"`
	State     task.State       `json:"state"`
	Since     timeJSON         `json:"since"`
	YourTurn  bool             `json:"your_turn"`
	Next      *nextJSON        `json:"next"`
	Attention []string         `json:"attention"`
	Unread    string           `json:"unread"`
	Watched   bool             `json:"watched"`
	Branch    task.Branch      `json:"branch"`
	Base      task.Branch      `json:"base"`
	Worktree  string           `json:"worktree"`
	Port      int              `json:"port"`
	Issue     *issueJSON       `json:"issue"`
	PR        *pullJSON        `json:"pr"`
	CI        string           `json:"ci"`
	Merge     *mergeJSON       `json:"merge"`
	Parent    *task.ID         `json:"parent"`
	Sync      *syncJSON        `json:"sync"`
	Session   *openSessionJSON `json:"open_session"`
	Role      task.Role        `json:"role"`
	Review    *reviewingJSON   `json:"review"`
}

type nextJSON struct {
	Kind board.NextKind `json:"kind"`
	Text string         `json:"text"`
}

func newNextJSON(next board.Next) *nextJSON {
	if next.Kind == "" {
		return nil
	}
	return &nextJSON{next.Kind, next.Text}
}

type issueJSON struct {
	Key    task.IssueKey `json:"key"`
	URL    string        `json:"url"`
	Status string        `json:"status"`
}

type pullJSON struct {
	Number int            `json:"number"`
	URL    string         `json:"url"`
	Draft  bool           `json:"draft"`
	State  task.PullState `json:"state"`
	Head   task.SHA       `json:"head"`
}

type mergeJSON struct {
	Ready    bool          `json:"ready"`
	Blockers []blockerJSON `json:"blockers"`
}

type blockerJSON struct {
	Kind lifecycle.BlockerKind `json:"kind"`
	Text string                `json:"text"`
}

func newTaskJSON(card board.Card) taskJSON {
	j := taskJSON{
		ID: card.ID, Name: card.Name, Next: newNextJSON(card.Next), Project: card.Project, Title: card.Title, State: card.State, Since: timeJSON(card.Since),
		YourTurn: card.YourTurn, Attention: list(card.Flags, func(flag task.Flag) string { return flag.Text }), Unread: card.Attention.Unread,
		Watched: card.OnlyWatched(), Branch: card.Branch, Base: card.Base, Worktree: card.Worktree, Port: card.Port, CI: card.CI.Verdict.String(),
	}
	j.Role, j.Sync, j.Review = card.Role(), newSyncJSON(card.Sync.Report), newReviewingJSON(card)
	if card.Session != nil {
		j.Session = &openSessionJSON{card.Session.Harness, card.Session.Working}
	}
	if card.Stack.Parent != nil {
		j.Parent = &card.Stack.Parent.ID
	}
	if box := card.Merge; box != nil {
		j.Merge = &mergeJSON{Ready: box.Ready(), Blockers: list(box.Blockers, func(b lifecycle.Blocker) blockerJSON { return blockerJSON{b.Kind, b.Text} })}
	}
	if issue := card.Issue; issue != nil {
		j.Issue = &issueJSON{Key: issue.Ref.Key, URL: issue.URL, Status: issue.Status}
	}
	if pr := card.PR; pr != nil {
		j.PR = &pullJSON{Number: pr.Ref.Number, URL: pr.URL, Draft: pr.Draft, State: pr.State, Head: pr.Head}
	}
	return j
}

type transitionJSON struct {
	At   timeJSON   `json:"at"`
	From task.State `json:"from"`
	To   task.State `json:"to"`
	By   task.Actor `json:"by"`
	Why  string     `json:"why"`
}

func newTransitionJSON(t task.Transition) transitionJSON {
	return transitionJSON{At: timeJSON(t.At), From: t.From, To: t.To, By: t.By, Why: t.Why}
}

type runJSON struct {
	ID       task.RunID     `json:"id"`
	Task     task.ID        `json:"task"`
	Name     task.Agent     `json:"name"`
	Status   task.RunStatus `json:"status"`
	Why      string         `json:"why"`
	Started  timeJSON       `json:"started"`
	Ended    timeJSON       `json:"ended"`
	Harness  task.Harness   `json:"harness"`
	Model    string         `json:"model"`
	Fallback string         `json:"fallback"`
	Session  task.Session   `json:"session"`
	Resume   string         `json:"resume"`
	Report   string         `json:"report"`
	Steps    int            `json:"steps"`
	Tokens   int            `json:"tokens"`
	Cost     task.USD       `json:"cost_usd"`
	Doing    string         `json:"doing"`
	Question string         `json:"question"`
	Follows  *task.RunID    `json:"follows"`
	Messages []messageJSON  `json:"messages"`
}

type messageJSON struct {
	At     timeJSON      `json:"at"`
	To     task.Agent    `json:"to"`
	Text   string        `json:"text"`
	Status task.Delivery `json:"status"`
	After  string        `json:"after"`
}

type openSessionJSON struct {
	Harness task.Harness `json:"harness"`
	Working bool         `json:"working"`
}

func newRunJSON(run query.RunView) runJSON {
	var follows *task.RunID
	if run.Follows.First != 0 {
		follows = &run.Follows.First
	}
	messages := list(run.Messages, func(m task.Message) messageJSON {
		return messageJSON{timeJSON(m.At), timeline.Listener(run.Run, m), m.Text, run.DeliveryOf(m), m.After}
	})
	return runJSON{
		Doing: run.Doing, Question: run.Hold.Question, Follows: follows, Messages: messages,
		ID: run.ID, Task: run.Task, Name: run.Name, Status: run.Status, Why: run.Cause.Why,
		Started: timeJSON(run.Started), Ended: timeJSON(run.Ended), Harness: run.Harness, Model: run.Model, Fallback: run.Fallback,
		Session: run.Session, Resume: run.Resume, Report: run.Report, Steps: run.Usage.Steps, Tokens: run.Usage.Tokens, Cost: run.Usage.Cost,
	}
}

// timeJSON is RFC 3339 in UTC, and null for a time that has not come.
type timeJSON time.Time

func (t timeJSON) MarshalJSON() ([]byte, error) {
	if time.Time(t).IsZero() {
		return []byte("null"), nil
	}
	return time.Time(t).UTC().Truncate(time.Second).MarshalJSON()
}

// list converts a slice, and is never null in JSON.
func list[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func same[T any](item T) T { return item }
