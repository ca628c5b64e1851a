package board_test

import (
	"math"
	"testing"
	"time"

	"pablo/core/board"
	"pablo/core/task"
)

func TestStatusIsTheThingMostWorthKnowing(t *testing.T) {
	t.Parallel()
	ran := func(name task.Agent, status task.RunStatus, head task.SHA) edit {
		return func(s *sample) { s.Task.LastRun = &task.RunSummary{Name: name, Status: status, Head: head} }
	}
	approved := func(s *sample) { reviewed(task.ReviewApproved)(s); s.Rules.Review.MinApprovals = 1 }
	unpushed := func(s *sample) { s.Task.Local.Unpushed = 1 }
	autoMerge := func(s *sample) { s.Task.PR.AutoMerge = true }
	held := func(s *sample) { s.Task.Held = true }
	for _, test := range []struct {
		card board.Card
		text string
		tone board.Tone
	}{
		{card(1, task.InProgress), "", board.Quiet},
		{card(1, task.CIRed, conflicting, ran(task.CIAnalyst, task.RunRunning, "abc")), "ci-analyst", board.Busy},
		{card(1, task.CIRed, conflicting, ran(task.CIAnalyst, task.RunQueued, "abc")), "conflicts", board.Bad},
		{card(1, task.CIRed, ran(task.CIAnalyst, task.RunQueued, "abc")), "ci-analyst queued", board.Quiet},
		{card(1, task.CIRed, ran(task.CIAnalyst, task.RunDone, "abc")), "diagnosis ready", board.Good},
		{card(1, task.CIRed, ran(task.CIAnalyst, task.RunDone, "old")), "diagnosis outdated", board.Warning},
		{card(1, task.CIRed, ran(task.TaskAnalyst, task.RunDone, "")), "", board.Quiet},
		{card(1, task.CIRed, ran("fix", task.RunHeld, "old"), func(s *sample) { s.Task.LastRun.Hold.Kind = task.HoldCI }), "fix waits for CI", board.Quiet},
		{card(1, task.Waiting, parked), "parked from ci-red", board.Quiet},
		{card(1, task.Draft), "waiting for CI", board.Quiet},
		{card(1, task.Draft, held), "held as a draft", board.Quiet},
		{card(1, task.WaitingReview), "no review yet", board.Quiet},
		{card(1, task.WaitingReview, reviewed(task.ReviewApproved)), "1 of 2 approvals", board.Quiet},
		{card(1, task.NeedsTesting), "with QA", board.Quiet},
		{card(1, task.NeedsTesting, passed), "needs approval", board.Quiet},
		{card(1, task.NeedsTesting, passed, approved), "ready to merge", board.Good},
		{card(1, task.NeedsTesting, passed, approved, unpushed), "not pushed", board.Warning},
		{card(1, task.NeedsTesting, passed, approved, autoMerge), "auto-merge is on", board.Quiet},
		{card(1, task.Closed, merged), "merged", board.Good},
	} {
		if got := test.card.Status(); got.Text != test.text || got.Tone != test.tone {
			t.Errorf("%s: got %+v, want %q in tone %d", test.card.State, got, test.text, test.tone)
		}
	}
}

func TestEachFlagHasWordsOfItsOwn(t *testing.T) {
	t.Parallel()
	said := map[string]bool{}
	for _, kind := range []task.FlagKind{
		task.FlagEffectFailed, task.FlagRunFailed, task.FlagConflict, task.FlagConsent, task.FlagHeld, task.FlagWorkKept, task.FlagPullClosed,
		task.FlagCIStuck, task.FlagNoReview, task.FlagReadyToMerge, task.FlagLateFeedback, task.FlagQAFailed, task.FlagUnknownState, task.FlagWorkAside,
	} {
		got := board.Card{Flags: []task.Flag{{Kind: kind}}}.Status()
		if got.Text == string(kind) || said[got.Text] || got.Tone < board.Good {
			t.Errorf("%s: got %+v", kind, got)
		}
		said[got.Text] = true
	}
}

func TestCIRemark(t *testing.T) {
	t.Parallel()
	const pass, fail, queued = task.CheckSuccess, task.CheckFailure, task.CheckQueued
	for _, test := range []struct {
		verdict task.Verdict
		states  []task.CheckState
		text    string
		tone    board.Tone
	}{
		{task.Unknown, []task.CheckState{fail}, "", board.Quiet},
		{task.Red, []task.CheckState{pass, fail}, "b", board.Bad},
		{task.Red, []task.CheckState{fail, fail, fail}, "a +2", board.Bad},
		{task.Pending, []task.CheckState{pass, queued}, "1/2", board.Busy},
		{task.Pending, nil, "waiting", board.Busy},
		{task.Green, []task.CheckState{pass, pass}, "2/2", board.Good},
		{task.Green, nil, "no checks", board.Good},
	} {
		got := card(1, task.Draft, func(s *sample) {
			s.Task.CI.Verdict = test.verdict
			for i, state := range test.states {
				s.Task.PR.Checks = append(s.Task.PR.Checks, task.Check{Name: "abc"[i : i+1], State: state})
			}
		}).CIRemark()
		if got.Text != test.text || got.Tone != test.tone {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestAge(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	for d, want := range map[time.Duration]string{
		-time.Hour: "0s", 59 * time.Second: "59s", time.Minute: "1m", time.Hour: "1h", 47 * time.Hour: "47h",
		2 * day: "2d", 364 * day: "364d", 365 * day: "1y", math.MaxInt64: "292y",
	} {
		if got := board.Age(d); got != want {
			t.Errorf("%s: got %s, want %s", d, got, want)
		}
	}
}

func TestAClosedTaskWaitsForNoChecks(t *testing.T) {
	t.Parallel()
	if got := card(1, task.Closed, merged, func(s *sample) { s.Task.CI.Verdict = task.Pending }).CIRemark(); got.Text != "" {
		t.Errorf("got %+v", got)
	}
}
