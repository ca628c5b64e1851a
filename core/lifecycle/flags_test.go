package lifecycle_test

import (
	"slices"
	"testing"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestWhoseTurnEachStateIs(t *testing.T) {
	t.Parallel()
	yours := []task.State{task.InProgress, task.CIRed, task.RequestChanges, task.TestingFailed}
	for _, state := range lifecycle.BuiltIn().Destinations() {
		newStory(t).withTesters().inReview().move(state).flagged().yourTurn(slices.Contains(yours, state))
	}
}

func TestFailures(t *testing.T) {
	stories{
		"an effect is tried at the next poll, then with back-off": func(s *story) {
			s.drafted().broken = task.MarkReady
			s.ci(green).poll().flagged(task.FlagEffectFailed).saying("could not mark #31 ready for review: the forge said no").poll().broken = ""
			s.poll().did().wait(time.Minute).poll().did("mark-ready").flagged().noted("could not mark")
		},
		"one effect does not hold up the next": func(s *story) {
			s.inReview().broken = task.MarkDraft
			s.objects("ann").poll().did("pr-feedback")
		},
		"a run's flag clears at the next transition": func(s *story) {
			s.started().ran(1, task.TaskAnalyst, task.RunFailed).flagged(task.FlagRunFailed).saying("`pablo logs 1`").draft().flagged()
		},
		"or at the next run that succeeds": func(s *story) {
			s.started().ran(1, task.TaskAnalyst, task.RunInterrupted).ran(2, task.CIAnalyst, task.RunRunning).flagged(task.FlagRunFailed)
			s.ran(2, task.CIAnalyst, task.RunDone).flagged()
		},
		"an analyst's success does not mend the setup": func(s *story) {
			s.started().ran(1, task.Setup, task.RunFailed).ran(2, task.TaskAnalyst, task.RunDone).flagged(task.FlagRunFailed)
			s.ran(3, task.Setup, task.RunDone).flagged()
		},
		"a stopped run is no failure": func(s *story) { s.started().ran(1, task.TaskAnalyst, task.RunStopped).flagged() },
	}.run(t)
}

func TestBackoff(t *testing.T) {
	t.Parallel()
	for failures, want := range map[int]time.Duration{1: 0, 2: time.Minute, 4: 4 * time.Minute, 9: 30 * time.Minute, 1 << 30: 30 * time.Minute} {
		if got := lifecycle.Backoff(failures); got != want {
			t.Errorf("after %d failures: got %s, want %s", failures, got, want)
		}
	}
	if now := newStory(t).now; lifecycle.Due(now.Add(time.Hour), now) || !lifecycle.Due(now.Add(day), now) {
		t.Error("an hour's wait must stand, and a day's is a clock that was set back")
	}
}

func TestStuckCI(t *testing.T) {
	stories{
		"pending for too long": func(s *story) {
			s.rules.CI.IgnoreChecks = []string{"gate"}
			s.drafted().poll().wait(2*time.Hour - time.Second).poll().flagged().wait(time.Second).polls(task.Draft).flagged(task.FlagCIStuck)
			s.saying("check `unit` pending for over 2h").saying(`ci.ignore_checks = ["gate", "unit"]`).pushes().ci(running).poll().flagged()
		},
		"cancelled, at once": func(s *story) {
			s.drafted().ci(check("e2e", task.CheckCancelled)).poll().flagged(task.FlagCIStuck).saying("check `e2e` cancelled").ci(running).poll().flagged()
		},
		"at once, if it began long before pablo saw it": func(s *story) {
			started := running
			started.Started = s.now.Add(-day)
			s.drafted().ci(started).poll().flagged(task.FlagCIStuck)
		},
		"once approved, as what blocks the merge": func(s *story) {
			s.withTesters().inQA().ci(running).poll().flagged().wait(day).poll().flagged(task.FlagMergeBlocked)
		},
		"a run that a maintainer must approve, at once and with no analyst": func(s *story) {
			s.drafted().ci(check("CI", task.CheckAwaitingApproval)).polls(task.Draft).flagged(task.FlagCIStuck).saying("maintainer must approve `CI`").did()
		},
		"not when turned off": func(s *story) {
			s.rules.CI.StuckAfter = 0
			s.drafted().poll().wait(day).poll().flagged()
		},
	}.run(t)
}

func TestTheNudgeForAReview(t *testing.T) {
	stories{
		"after a day": func(s *story) {
			s.inReview().wait(day - time.Minute).flagged().wait(time.Minute).flagged(task.FlagNoReview).saying("no review for over 24h").yourTurn(true)
		},
		"weekends do not count": func(s *story) {
			s.wait(4 * day).inReview().wait(3*day - time.Minute).flagged().wait(time.Minute).flagged(task.FlagNoReview)
		},
		"the weekend is the local one": func(s *story) {
			s.now = time.Date(2026, time.March, 7, 1, 0, 0, 0, time.FixedZone("east", 12*60*60)) // still Friday in UTC
			s.inReview().wait(3*day - 2*time.Hour).flagged().wait(time.Hour).flagged(task.FlagNoReview)
		},
		"a review starts the count again, and a bot's does not": func(s *story) {
			s.rules.Review.MinApprovals = 2
			s.inReview().wait(day).remarks("lint[bot]").poll().flagged(task.FlagNoReview).approves("ann").poll().flagged().wait(day).flagged(task.FlagNoReview)
		},
		"so does a new round with no drafts": func(s *story) {
			s.noDrafts = true
			s.inReview().wait(day).draft().ci(green).polls(task.WaitingReview).flagged()
		},
		"dismissed, it comes back after as long again": func(s *story) {
			s.inReview().wait(day).poll().alerted("no review for over 24h").dismiss().wait(day - time.Minute).poll().flagged()
			s.wait(time.Minute).poll().flagged(task.FlagNoReview).alerted("no review for over 24h")
		},
		"not when turned off": func(s *story) {
			s.rules.Review.NudgeAfter = 0
			s.inReview().wait(30 * day).flagged()
		},
	}.run(t)
}

func TestADismissedFlagReturnsWithNewEvidence(t *testing.T) {
	cancelled := check("e2e", task.CheckCancelled)
	returns := func(s *story, kind task.FlagKind, news func()) {
		s.t.Helper()
		s.poll().flagged(kind).dismiss().wait(time.Hour).poll().flagged().yourTurn(false)
		news()
		s.poll().flagged(kind).yourTurn(true)
	}
	stories{
		"a conflict": func(s *story) {
			returns(s.drafted().mergeability(task.Conflicting), task.FlagConflict, func() { s.pushes() })
		},
		"a conflict that went and came back": func(s *story) {
			returns(s.inReview().mergeability(task.Conflicting), task.FlagConflict, func() {
				s.mergeability(task.Mergeable).poll().mergeability(task.Conflicting)
			})
		},
		"a cancelled check": func(s *story) {
			returns(s.drafted().ci(cancelled), task.FlagCIStuck, func() { s.pr.Checks[0].ID++ })
		},
		"a hold": func(s *story) { returns(s.started().hold(), task.FlagHeld, func() { s.pushes() }) },
		"late feedback": func(s *story) {
			returns(s.withTesters().inQA().remarks("bob"), task.FlagLateFeedback, func() { s.remarks("bob") })
		},
		"ready to merge": func(s *story) {
			returns(s.inQA(), task.FlagReadyToMerge, func() { s.draft().poll().approves("ann") })
		},
		"a failed run": func(s *story) {
			returns(s.inReview().ran(1, task.CIAnalyst, task.RunFailed), task.FlagRunFailed, func() { s.ran(2, task.CIAnalyst, task.RunFailed) })
		},
		"a closed pull request": func(s *story) {
			returns(s.inReview().becomes(task.PullClosed), task.FlagPullClosed, func() { s.becomes(task.PullOpen).becomes(task.PullClosed) })
		},
	}.run(t)
}

func TestAlerts(t *testing.T) {
	const failed = "check `unit` failed on c000001"
	stories{
		"once when the task becomes your turn": func(s *story) { s.drafted().ci(red).poll().alerted(failed).poll().alerted() },
		"not again when a check flaps":         func(s *story) { s.drafted().ci(red).poll().ci(green).poll().ci(red).poll().alerted(failed) },
		"not again on resuming":                func(s *story) { s.drafted().ci(red).poll().park().poll().resume().poll().alerted(failed) },
		"not for the user's own command":       func(s *story) { s.inReview().move(task.RequestChanges).poll().alerted() },
		"not for someone else's turn":          func(s *story) { s.withTesters().drafted().ci(green).poll().approves("ann").poll().alerted() },
		"once for a flag that flaps": func(s *story) {
			s.inReview().mergeability(task.Conflicting).poll().mergeability(task.Mergeable).poll()
			s.mergeability(task.Conflicting).poll().alerted("conflicts with main")
		},
		"for a flag at the first poll after a handover": func(s *story) {
			s.started().poll().draft().mergeability(task.Conflicting).poll().alerted("conflicts with main")
		},
		"a flag on a task that is yours already is only unread": func(s *story) {
			s.drafted().ci(red).poll().mergeability(task.Conflicting).poll().alerted(failed)
			s.assert(s.task.Attention.Unread == "conflicts with main", "unread: %q", s.task.Attention.Unread)
		},
	}.run(t)
}
