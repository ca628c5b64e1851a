package recap_test

import (
	"testing"
	"time"

	"pablo/core/board"
	"pablo/core/expect"
	"pablo/core/recap"
	"pablo/core/task"
)

// now is a Monday.
var now = time.Date(2026, time.March, 9, 10, 0, 0, 0, time.UTC)

func ago(hours int) time.Time { return now.Add(-time.Duration(hours) * time.Hour) }

func TestSince(t *testing.T) {
	expect.Equal(t, recap.LastWorkingDay(now), ago(3*24+10))
	expect.Equal(t, recap.LastWorkingDay(ago(-24)), ago(10))
	for words, hours := range map[string]int{"120m": 2, "3d": 72, "1w1d2h": 194, "2026-03-08": 34} {
		since, err := recap.ParseSince(words)
		expect.Equal(t, err, nil)
		expect.Equal(t, since(now), ago(hours))
	}
	for _, words := range []string{"", "3", "0d", "-3d", "3 days", "yesterday", "999999999999d", "2026-02-30"} {
		if _, err := recap.ParseSince(words); err == nil {
			t.Errorf("%q is taken", words)
		}
	}
}

// life is a task that entered each state so many hours ago. Only parking and resuming are the user's.
func life(id task.ID, steps ...any) recap.Record {
	r := recap.Record{Card: board.Card{Task: task.Task{ID: id, PR: &task.PullRequest{}, Created: ago(steps[0].(int))}}}
	for i := 0; i < len(steps); i += 2 {
		move := task.Transition{At: ago(steps[i].(int)), From: r.State, To: steps[i+1].(task.State), By: task.ByPoller, Why: "it is " + string(steps[i+1].(task.State))}
		if move.From == task.Waiting || move.To == task.Waiting {
			move.By = task.ByUser
		}
		r.History, r.State, r.Since = append(r.History, move), move.To, move.At
	}
	if !r.Open() {
		r.Ending = &task.Ending{Merged: true}
	}
	return r
}

func TestStats(t *testing.T) {
	theirs := life(3, 5, task.WaitingReview, 1, task.Closed)
	theirs.PR.Theirs = true
	run := func(name task.Agent, ended int, cost task.USD) task.Run {
		return task.Run{RunSummary: task.RunSummary{Name: name}, Started: ago(ended + 1), Ended: ago(ended), Usage: task.Usage{Cost: cost}}
	}
	period := recap.Period{Since: ago(20), Until: now}
	expect.Equal(t, recap.NewStats([]recap.Record{
		life(1, 30, task.CIRed, 18, task.WaitingReview, 16, task.CIRed, 15, task.Waiting, 14, task.CIRed, 13, task.WaitingReview,
			12, task.RequestChanges, 7, task.WaitingReview, 2, task.Closed),
		life(2, 3, task.Draft), theirs, life(4, 40, task.Draft, 21, task.Closed),
	}, []task.Run{run("builder", 3, 1), run("builder", 4, 0.5), run("builder", 21, 9), run(task.Setup, 3, 0)}, period), recap.Stats{
		Period: period, Tasks: 2, Merged: 1, ToMerge: 28 * time.Hour, Rounds: 2, SentBack: 1, RedCI: 1, Cost: 1.5,
		States: []recap.StateTime{
			once(task.WaitingReview, 8*time.Hour), once(task.RequestChanges, 5*time.Hour),
			once(task.CIRed, 4*time.Hour), once(task.Draft, 3*time.Hour), once(task.Waiting, time.Hour),
		},
		Agents: []recap.AgentCost{{Name: "builder", Runs: 2, Cost: 1.5}},
	})
}

func TestDigest(t *testing.T) {
	merged, parked := life(1, 9, task.CIRed, 2, task.Closed), life(2, 30, task.CIRed, 25, task.Waiting, 3, task.CIRed)
	parked.YourTurn, parked.PR.Author.Login = true, "dev"
	review := func(hours int, by task.Account, reply bool) task.Review {
		return task.Review{At: ago(hours), Author: by, State: task.ReviewCommented, Reply: reply}
	}
	parked.PR.Reviews = []task.Review{
		review(21, task.Account{Login: "old"}, false), review(5, task.Account{Login: "ann"}, false), review(4, task.Account{Login: "dev"}, false),
		review(4, task.Account{Login: "bob"}, true), review(4, task.Account{Login: "lint", Bot: true}, false),
	}
	reply := task.Note{At: ago(4), Text: "replied to ann", Deed: task.DeedReply}
	parked.Notes = []task.Note{
		{At: ago(21), Text: "pushed", Deed: task.DeedPush}, {At: ago(6), Text: "launched an agent"},
		{At: ago(5), Text: "marked #2 ready for review, because CI passed", Deed: task.DeedChange}, reply, reply, reply,
	}
	got := map[string][][]string{}
	asked := []task.ReviewRequest{{Pull: task.PullSummary{Author: task.Account{Login: "ann"}}, Since: ago(40)}}
	digest := recap.NewDigest([]recap.Record{merged, parked}, asked, recap.Period{Since: ago(20), Until: now})
	for _, section := range digest.Sections() {
		for _, entry := range section.Entries {
			got[section.Heading] = append(got[section.Heading], entry.Details)
		}
	}
	expect.Equal(t, got, map[string][][]string{
		"Merged": {nil}, "Broke": {{"it is ci-red", "merged since"}}, "Reviewed": {{"ann commented"}},
		"Done in your name": {{"marked #2 ready for review", "replied 3 times"}}, "Your turn": {{"review it for ann"}, {"ci-red"}},
	})
	expect.Equal(t, digest.Summary(), "1 merged, 1 broke, 1 reviewed, 1 acted on")
}

func once(state task.State, spent time.Duration) recap.StateTime {
	return recap.StateTime{State: state, Names: []string{string(state)}, Time: spent, Tasks: 1}
}
