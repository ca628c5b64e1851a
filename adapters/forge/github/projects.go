package github

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// hiddenCards is the memo of an issue that was read with a login that lacks read:project, as gh's
// own does at first. GitHub fails a whole query that names a project then.
const hiddenCards = "no read:project"

// card is an issue's place on one project.
type card struct {
	ID     string
	Status struct {
		Name      string    `gh:"optional"`
		UpdatedAt time.Time `gh:"optional"`
	} `gh:"optional"`
	Project struct {
		ID    string
		Field struct {
			ID      string                      `gh:"optional"`
			Options []struct{ ID, Name string } `gh:"optional"`
		} `gh:"optional"`
	} `gh:"optional"`
}

// cardList has a null for each project that the login may not see.
type cardList struct {
	Nodes []*card `gh:"optional"`
}

func (l cardList) visible() []*card {
	return slices.DeleteFunc(l.Nodes, func(c *card) bool { return c == nil })
}

// hidesCards reports whether a request failed for asking about projects, which an old server may not have.
func hidesCards(err error) bool {
	return causeOf(err) == noProjectScope || causeOf(err) == unknownField
}

func cardsMemo(scopes string) string {
	if scopes != "" && !strings.Contains(scopes, "project") {
		return hiddenCards
	}
	return ""
}

func isState(status string) bool {
	return strings.EqualFold(status, statusOpen) || strings.EqualFold(status, statusClosed)
}

func wantsCards(watch tracker.Watch) bool {
	hidden := watch.Known != nil && watch.Known.Memo == hiddenCards
	return !hidden && slices.ContainsFunc(watch.Statuses, func(status string) bool { return !isState(status) })
}

// placeOnCards gives the issue a signal for its status on each project, and picks its own status. The candidates
// are those statuses, newest first, and then open or closed. It takes the first that the rules name, or else the first.
func placeOnCards(issue *task.Issue, cards cardList, watch tracker.Watch) {
	at := func(s task.Signal) time.Time { return s.At }
	var entered []task.Signal
	for _, c := range cards.visible() {
		if c.Status.Name != "" {
			entered = insertByTime(entered, task.Signal{Kind: task.StatusEntered, Text: text.Line(c.Status.Name), At: c.Status.UpdatedAt}, at)
		}
	}
	statuses := []string{issue.Status}
	for _, signal := range entered {
		statuses = slices.Insert(statuses, 0, signal.Text)
	}
	issue.Status = statuses[max(0, slices.IndexFunc(statuses, func(status string) bool {
		return slices.ContainsFunc(watch.Statuses, func(name string) bool { return strings.EqualFold(name, status) })
	}))]

	// A project shows only the status that holds now. One from before Since is given all the same,
	// or it would look like a change that has no date.
	if watch.Known != nil {
		entered = append(entered, watch.Known.Signals...)
	}
	for _, signal := range entered {
		same := func(other task.Signal) bool { return other.Text == signal.Text && other.At.Equal(signal.At) }
		if signal.Kind == task.StatusEntered && signal.Text != statusOpen && signal.Text != statusClosed && !slices.ContainsFunc(issue.Signals, same) {
			issue.Signals = insertByTime(issue.Signals, signal, at)
		}
	}
}

// moveCards sets the status on each of the issue's projects that offers it, and says whether any does.
func (i *Issues) moveCards(ctx context.Context, ref task.IssueRef, status string) (offered, changed bool, _ error) {
	var reply item[struct {
		ProjectItems cardList `gh:"optional"`
	}]
	in, vars := aboutIssue(ref)
	ask(in, opCards, vars, store(&reply))
	if err := i.gh.one(ctx, ref.Repo.Host, in); err != nil {
		return false, false, err
	}
	for _, c := range reply.Item.ProjectItems.visible() {
		field := c.Project.Field
		option := slices.IndexFunc(field.Options, func(o struct{ ID, Name string }) bool { return strings.EqualFold(o.Name, status) })
		offered = offered || option >= 0
		if option < 0 || strings.EqualFold(c.Status.Name, status) {
			continue
		}
		moved, err := lookUpOne[item[card]](ctx, i.gh, ref.Repo.Host, in.subject, opMoveCard,
			variables{"project": c.Project.ID, "card": c.ID, "field": field.ID, "option": field.Options[option].ID})
		if err != nil {
			return true, changed, err
		}
		if !strings.EqualFold(moved.Item.Status.Name, status) {
			return true, changed, fmt.Errorf("%s did not move to %q on its project; try it by hand to see why", in.subject, status)
		}
		changed = true
	}
	return offered, changed, nil
}
