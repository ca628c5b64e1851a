package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

var now = time.Date(2026, time.March, 4, 12, 0, 0, 0, time.UTC)

// sample is what a card is made from.
type sample struct {
	Task  task.Task
	Rules lifecycle.Rules
}

type edit = func(*sample)

// card is a task with an open pull request, an hour old, in a team that has testers.
func card(id int, state task.State, edits ...edit) board.Card {
	since := now.Add(-time.Hour)
	pr := &task.PullRequest{Head: "abc", Base: "main"}
	pr.State, pr.Created, pr.Title, pr.URL = task.PullOpen, since, fmt.Sprint("Change ", id), fmt.Sprint("https://forge.test/pull/", id)
	s := sample{Task: task.Task{ID: task.ID(id), State: state, Since: since, PR: pr}, Rules: lifecycle.DefaultRules()}
	s.Rules.QA.Configured, s.Rules.QA.PassedLabel, s.Rules.Review.MinApprovals = true, "qa-passed", 2
	for _, change := range edits {
		change(&s)
	}
	return board.NewCard(lifecycle.View(s.Task, s.Rules, now))
}

func conflicting(s *sample) { s.Task.PR.Mergeability = task.Conflicting }

func passed(s *sample) { s.Task.PR.Labels = []string{"qa-passed"} }

func draft(s *sample) { s.Task.PR.Draft = true }

func parked(s *sample) { s.Task.Parked = &task.Parking{From: task.CIRed} }

func merged(s *sample) { s.Task.Ending = &task.Ending{Merged: true} }

func reviewed(state task.ReviewState) edit {
	return func(s *sample) {
		s.Task.PR.Reviews = []task.Review{{ID: "r", Author: task.Account{Login: "reviewer-a"}, State: state, At: now}}
	}
}

func layout(b board.Board) string {
	var lanes []string
	for _, lane := range b.Lanes {
		text := string(lane.State)
		for _, c := range lane.Cards {
			text += fmt.Sprintf(":%d", c.ID)
		}
		lanes = append(lanes, text)
	}
	return strings.Join(lanes, " ")
}

func TestLanesFollowTheTablesWithClosedLast(t *testing.T) {
	t.Parallel()
	one := lifecycle.Table{{State: "a", YourTurn: true}, {State: "b", Then: "a"}, {State: task.Closed}}
	other := lifecycle.Table{{State: "a"}, {State: "c"}, {State: task.Closed}}
	b := board.New([]board.Card{card(1, "removed"), card(2, "c"), card(3, task.Closed, merged)}, one, other)
	if got, want := layout(b), "a b c:2 removed:1 closed:3"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if a, chained, removed := b.Lanes[0], b.Lanes[1], b.Lanes[3]; !a.YourTurn || a.Passing || !chained.Passing || removed.Emoji == "" {
		t.Errorf("got %+v", b.Lanes)
	}
}

func TestALanePutsYourTurnFirstAndThenTheLongestWaiting(t *testing.T) {
	t.Parallel()
	older := func(s *sample) { s.Task.Since = now.Add(-2 * time.Hour) }
	cards := []board.Card{card(2, task.Draft), card(1, task.Draft), card(3, task.Draft, older), card(4, task.Draft, conflicting)}
	if got, want := layout(board.New(cards)), "draft:4:3:1:2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyNarrowsACopy(t *testing.T) {
	t.Parallel()
	unread := func(s *sample) { s.Task.Attention.Unread = "news" }
	b := board.New([]board.Card{card(1, task.Draft, unread), card(2, task.CIRed), card(3, task.Waiting, parked, conflicting)})
	if got, want := layout(b.Only(func(c board.Card) bool { return c.YourTurn })), "draft ci-red:2 waiting"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := b.Tally(), (board.Tally{Tasks: 3, YourTurn: 1, Unread: 1, NeedYou: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAClosedTaskIsListedOnlyWhileFlagged(t *testing.T) {
	t.Parallel()
	kept := func(s *sample) { s.Task.Ending.Kept = "the worktree" }
	got := []bool{card(1, task.Waiting).Listed(), card(1, task.Closed, merged).Listed(), card(1, task.Closed, merged, kept).Listed()}
	if !slices.Equal(got, []bool{true, false, true}) {
		t.Errorf("got %v", got)
	}
}
