package lifecycle_test

import (
	"fmt"
	"testing"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func viewWithPull(edit func(*task.Task)) lifecycle.TaskView {
	t := task.Task{ID: 1, State: task.WaitingReview, Since: time.Unix(100, 0), PR: &task.PullRequest{Head: "new", User: "dev", PullSummary: task.PullSummary{State: task.PullOpen}}}
	edit(&t)
	return lifecycle.View(t, lifecycle.DefaultRules(), time.Unix(200, 0))
}

func TestTheFittingFixComesFirst(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		given func(*task.Task)
		want  string
	}{
		"waiting for review": {func(*task.Task) {}, "[]"},
		"fresh":              {func(t *task.Task) { t.State, t.PR = task.InProgress, nil }, "[build]"},
		"red":                {func(t *task.Task) { t.State, t.CI.Verdict = task.CIRed, task.Red }, "[red CI]"},
		"failed by QA":       {func(t *task.Task) { t.State = task.TestingFailed }, "[QA failure]"},
		"an open thread":     {func(t *task.Task) { t.PR.OpenThreads = []task.ThreadID{"a"} }, "[feedback]"},
		"sent back and red":  {func(t *task.Task) { t.State, t.CI.Verdict = task.RequestChanges, task.Red }, "[feedback red CI]"},
		"red with a thread": {func(t *task.Task) {
			t.State, t.CI.Verdict, t.PR.OpenThreads = task.CIRed, task.Red, []task.ThreadID{"a"}
		}, "[red CI feedback]"},
		"sent back and conflicting": {func(t *task.Task) { t.State, t.PR.Mergeability = task.RequestChanges, task.Conflicting }, "[conflict feedback]"},
		"only watched":              {func(t *task.Task) { t.State, t.PR.Theirs = task.RequestChanges, true }, "[]"},
		"closed unmerged":           {func(t *task.Task) { t.State, t.PR.State = task.RequestChanges, task.PullClosed }, "[]"},
	} {
		if got := fmt.Sprint(viewWithPull(test.given).Fixes()); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestWhichThreadsAreAddressed(t *testing.T) {
	t.Parallel()
	thread := func(id task.ShortID, kind task.ThreadKind, last task.Account, resolved, waits bool) task.ThreadView {
		return task.ThreadView{Short: id, Kind: kind, NeedsAnswer: waits, Thread: task.Thread{Resolved: resolved, Comments: []task.Comment{{Author: last}}}}
	}
	person, bot, user := task.Account{Login: "reviewer"}, task.Account{Login: "linter", Bot: true}, task.Account{Login: "dev"}
	threads := []task.ThreadView{
		thread("asked", task.InlineThread, person, false, true), thread("linted", task.InlineThread, bot, false, false),
		thread("answered", task.InlineThread, user, false, false), thread("resolved", task.InlineThread, person, true, false),
		thread("question", task.PlainComment, person, false, true), thread("coverage", task.PlainComment, bot, false, false),
	}
	s := viewWithPull(func(*task.Task) {})
	for want, named := range map[string][]task.ShortID{"asked linted question ": nil, "answered resolved ": {"resolved", "answered", "resolved"}, "error": {"unknown"}} {
		chosen, err := s.ToAddress(threads, named)
		got := ""
		for _, thread := range chosen {
			got += string(thread.Short) + " "
		}
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("with %q named: got %q, want %q", named, got, want)
		}
	}
	if _, err := s.ToAddress(threads[2:4], nil); err == nil {
		t.Error("an agent would be paid with nothing to address")
	}
}

func TestADiagnosisOfAnEarlierRoundIsNotPassedOn(t *testing.T) {
	t.Parallel()
	run := func(name task.Agent, status task.RunStatus, head task.SHA, queued int64) task.Run {
		return task.Run{RunSummary: task.RunSummary{Name: name, Status: status, Head: head}, Queued: time.Unix(queued, 0), Report: "words"}
	}
	for name, test := range map[string]struct {
		fix  lifecycle.Fix
		runs []task.Run
		want int
	}{
		"of this round, before a push": {lifecycle.FixFeedback, []task.Run{run(task.PRFeedback, task.RunDone, "old", 100)}, 1},
		"of the last round":            {lifecycle.FixFeedback, []task.Run{run(task.PRFeedback, task.RunDone, "old", 50)}, 0},
		"with a newer one under way":   {lifecycle.FixFeedback, []task.Run{run(task.PRFeedback, task.RunDone, "new", 50), run(task.PRFeedback, task.RunRunning, "new", 100)}, 0},
		"of an earlier commit's log":   {lifecycle.FixCI, []task.Run{run(task.CIAnalyst, task.RunDone, "old", 100)}, 0},
		"of this commit's log":         {lifecycle.FixCI, []task.Run{run(task.CIAnalyst, task.RunDone, "new", 50)}, 1},
	} {
		if got := viewWithPull(func(*task.Task) {}).Reports(test.runs, test.fix); len(got) != test.want {
			t.Errorf("%s: got %d reports, want %d", name, len(got), test.want)
		}
	}
}
