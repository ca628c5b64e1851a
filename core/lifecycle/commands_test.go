package lifecycle_test

import (
	"testing"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestAdoptPlacesByTheFirstThatHolds(t *testing.T) {
	t.Parallel()
	for want, arrange := range map[task.State]func(*story){
		task.InProgress:     func(s *story) { s.ci(red).objects("ann").marksDraft() },
		task.RequestChanges: func(s *story) { s.ci(red).objects("ann").approves("bob") },
		task.NeedsTesting:   func(s *story) { s.ci(red).approves("ann") },
		task.CIRed:          func(s *story) { s.ci(red) },
		task.WaitingReview:  func(s *story) { s.ci(running).objects("ann").marksDraft().marksReady() },
	} {
		t.Run(string(want), func(t *testing.T) {
			s := newStory(t).opens(false)
			arrange(s)
			s.adopt().poll().poll().assert(s.path() == string(want), "want only %s", want).did().alerted()
		})
	}
}

func TestAfterAdoption(t *testing.T) {
	stories{
		"something new has its effects": func(s *story) {
			s.opens(false).adopt().because(task.ByUser, "adopted #31: it waits for a review").objects("ann").poll().did("mark-draft", "pr-feedback")
		},
		"the failure that it came with launches nothing": func(s *story) {
			s.opens(false).ci(red).adopt().ci(green).poll().ci(red).polls(task.CIRed).did()
		},
		"an earlier QA failure flags but does not move": func(s *story) {
			s.withTesters().opens(false).approves("ann").labels("qa-failed").adopt().polls(task.NeedsTesting).flagged(task.FlagQAFailed).withQA(false)
			s.comments("QA: KO").polls(task.TestingFailed)
		},
		"a pass clears it": func(s *story) {
			s.withTesters().opens(false).approves("ann").comments("QA: KO").adopt().labels("qa-passed").poll().flagged(task.FlagReadyToMerge)
		},
		"the team's table is followed to where a task rests, with no effect": func(s *story) {
			s.state(task.WaitingReview, "approved → tell").state("tell", "notify", "then staging")
			s.state("staging", "tracker-status:Staging", "qa-baseline", "qa-failed → testing-failed")
			s.opens(false).approves("ann").labels("qa-failed").adopt().polls("staging").did().flagged(task.FlagQAFailed)
		},
		"a branch with no pull request": func(s *story) {
			s.command((*lifecycle.Step).AdoptBranch).polls(task.InProgress).did()
		},
	}.run(t)
}

func TestPeopleOutrankPablo(t *testing.T) {
	stories{
		"a held draft stays on green, flagged, until ready": func(s *story) {
			s.started().hold().ci(running).poll().flagged().ci(green).polls(task.Draft).flagged(task.FlagHeld).did()
			s.ready().is(task.WaitingReview).did("mark-ready").flagged()
		},
		"or until the next handover": func(s *story) {
			s.started().hold().ci(green).poll().handOver(s.pr.Head, false).polls(task.WaitingReview)
		},
		"a hold watches CI, and outlasts red": func(s *story) {
			s.started().hold().ci(red).polls(task.CIRed).forget().ci(green).polls(task.ReadyToReview).did().flagged(task.FlagHeld)
		},
		"a hold with no drafts works the same": func(s *story) {
			s.noDrafts = true
			s.started().hold().ci(green).polls(task.Draft).flagged(task.FlagHeld)
			s.ci(red).poll().ci(green).polls(task.ReadyToReview).flagged(task.FlagHeld).ready().is(task.WaitingReview).flagged()
		},
		"a draft by hand is held": func(s *story) {
			s.inReview().marksDraft().poll().flagged(task.FlagHeld).noted("turned into a draft by hand")
			s.ci(red).poll().forget().ci(green).poll().did().flagged(task.FlagHeld)
		},
		"also when it was ready only between two polls": func(s *story) {
			s.drafted().marksReady().marksDraft().ci(green).polls(task.Draft).did()
		},
		"also in QA, whatever CI says": func(s *story) { s.inQA().marksDraft().ci(red).poll().flagged(task.FlagHeld).withQA(false) },
		"ready by hand is placed, with no effects": func(s *story) {
			s.drafted().marksReady().ci(red).polls(task.CIRed).did()
			s.because(task.ByPoller, "#31 was made ready for review by hand: check `unit` failed on c000001")
		},
		"ready by hand ends a hold": func(s *story) {
			s.started().hold().marksReady().polls(task.WaitingReview).flagged().ci(red).poll().ci(green).polls(task.WaitingReview)
		},
		"ready by hand is not undone by a late effect": func(s *story) {
			s.inReview().broken = task.MarkDraft
			s.objects("ann").poll().forget().broken = ""
			s.marksDraft().marksReady().polls(task.WaitingReview).did()
		},
		"ready by hand takes the baseline of the team's own QA state": func(s *story) {
			s.state(task.WaitingReview, "approved → staging").state("staging", "qa-baseline", "qa-failed → testing-failed")
			s.drafted().marksReady().approves("ann").labels("qa-failed").poll().went("staging testing-failed")
		},
		"one opened ready by hand is placed": func(s *story) { s.started().opens(false).approves("ann").polls(task.NeedsTesting).did() },
		"one opened as a draft is not":       func(s *story) { s.started().opens(true).ci(green).polls(task.InProgress) },
		"pablo's own change, cut off by a crash, is no person's": func(s *story) {
			s.inReview().broken = task.MarkDraft
			s.objects("ann").poll().broken = ""
			s.marksDraft().poll().assert(!s.task.Held, "held").flagged()
		},
	}.run(t)
}

func TestParking(t *testing.T) {
	stories{
		"stops the checks, and resuming repeats nothing": func(s *story) {
			s.drafted().ci(red).poll().forget().park().ci(green).polls(task.Waiting).resume().is(task.CIRed).did().polls(task.WaitingReview)
		},
		"twice is once":      func(s *story) { s.drafted().park().move(task.Waiting).resume().went("draft waiting draft") },
		"is never your turn": func(s *story) { s.drafted().park().mergeability(task.Conflicting).poll().yourTurn(false).alerted() },
		"is ended by a move": func(s *story) { s.drafted().park().move(task.CIRed).refuses((*lifecycle.Step).Resume, "not parked") },
		"loses no QA signal": func(s *story) {
			s.inQA().park().labels("qa-failed").polls(task.Waiting).resume().polls(task.TestingFailed)
		},
		"puts off a person's move": func(s *story) {
			s.drafted().park().marksReady().polls(task.Waiting).resume().polls(task.WaitingReview).did()
		},
		"puts off an unfinished effect": func(s *story) {
			s.drafted().broken = task.MarkReady
			s.ci(green).poll().broken = ""
			s.park().poll().did().resume().is(task.WaitingReview).did("mark-ready")
		},
		"does not repeat one that was under way": func(s *story) {
			s.drafted().broken = task.LaunchAgent
			effect := s.move(task.CIRed).task.Effects[0]
			s.park().change(func(step *lifecycle.Step) { step.Succeed(effect, "", task.Cause{}) }).resume().flagged()
		},
	}.run(t)
}

func TestAMergeClosesFromAnyState(t *testing.T) {
	t.Parallel()
	for _, state := range lifecycle.BuiltIn().Destinations() {
		s := newStory(t).state(task.Closed, "tracker-status:Done").drafted().move(state).forget()
		s.becomes(task.PullMerged).polls(task.Closed).did("stop-runs", "tracker-status:Done", "teardown", "clean-up").yourTurn(false).poll().did()
	}
}

func TestClosing(t *testing.T) {
	stories{
		"by hand leaves out the effects of a merge": func(s *story) {
			s.state(task.Closed, "tracker-status:Done").drafted().close().did("stop-runs", "teardown", "clean-up")
			s.assert(s.view().Finished(), "not finished")
		},
		"nothing is removed before the agents have stopped and the teardown has run": func(s *story) {
			s.drafted().broken = task.StopRuns
			s.close().did().broken = task.Teardown
			s.poll().did("stop-runs").flagged(task.FlagEffectFailed).broken = ""
			s.poll().did("teardown", "clean-up")
		},
		"again does not wait for a back-off": func(s *story) {
			s.drafted().broken = task.CleanUp
			s.close().poll().forget().broken = ""
			s.poll().did().close().did("clean-up").went("draft closed")
		},
		"work that was kept is flagged until dismissed": func(s *story) {
			s.drafted().close().task.Ending.Kept = "the worktree: it has changes"
			s.flagged(task.FlagWorkKept).yourTurn(true).assert(!s.view().Finished(), "finished")
			s.dismiss().assert(s.view().Finished(), "not finished")
		},
		"a dismissal leaves no agent running": func(s *story) {
			s.drafted().broken = task.StopRuns
			s.close().flagged(task.FlagEffectFailed).dismiss().broken = ""
			s.wait(time.Minute).poll().did("stop-runs", "teardown", "clean-up")
		},
		"a merged task is watched for two weeks": func(s *story) {
			s.drafted().becomes(task.PullMerged).poll().wait(14*day-time.Second).assert(s.view().Polled(), "not watched")
			s.poll().assert(s.view().Polled(), "not watched").wait(time.Second).poll().assert(s.view().Finished(), "not finished")
		},
		"and once more after a sleep, until the tracker has answered": func(s *story) {
			s.drafted().becomes(task.PullMerged).poll().wait(10 * day).labels("qa-failed").wait(10 * day).trackerDown = true
			s.poll().assert(s.view().Polled(), "not watched").trackerDown = false
			s.poll().flagged(task.FlagQAFailed).assert(!s.view().Polled(), "still watched")
		},
		"but not for ever": func(s *story) {
			s.drafted().becomes(task.PullMerged).poll().wait(60*day).assert(s.view().Finished(), "not finished")
		},
		"a closed task takes no command": func(s *story) {
			s.drafted().close().refuses((*lifecycle.Step).Park, "is closed").refuses((*lifecycle.Step).Resume, "is closed")
			s.refuses((*lifecycle.Step).Ready, "is closed").refuses(func(step *lifecycle.Step) error { return step.Move(task.Draft) }, "is closed")
		},
		"a pull request closed unmerged stops the checks until it is reopened": func(s *story) {
			s.drafted().becomes(task.PullClosed).ci(green).polls(task.Draft).flagged(task.FlagPullClosed).did().refuses((*lifecycle.Step).Ready, "reopen it")
			s.becomes(task.PullOpen).polls(task.WaitingReview).flagged()
		},
		"or replaced": func(s *story) {
			s.inReview().objects("ann").poll().becomes(task.PullClosed).poll().forget().draft().flagged().ci(green).poll().did("mark-ready")
		},
		"ready needs a pull request": func(s *story) { s.started().refuses((*lifecycle.Step).Ready, "`pablo draft` opens one") },
	}.run(t)
}
