package lifecycle_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

const settle = 90 * time.Second

func (s *story) verdict(want task.Verdict) *story {
	s.t.Helper()
	return s.assert(s.task.CI.Verdict == want, "CI is %s, want %s", s.task.CI.Verdict, want)
}

func TestWhatEachCheckStateMeans(t *testing.T) {
	t.Parallel()
	for want, states := range map[task.Verdict][]task.CheckState{
		task.Red:     {"FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "ACTION_REQUIRED"},
		task.Pending: {"QUEUED", "IN_PROGRESS", "WAITING", "PENDING", "EXPECTED", "CANCELLED", "STALE", "NOT_INVENTED_YET", ""},
		task.Green:   {"SUCCESS", "NEUTRAL", "SKIPPED"},
	} {
		for _, state := range states {
			t.Run(string(state), func(t *testing.T) { newStory(t).drafted().ci(green, check("lint", state)).poll().verdict(want) })
		}
	}
}

func TestWhichChecksCount(t *testing.T) {
	t.Parallel()
	type c = task.Check
	const pass, fail = task.CheckSuccess, task.CheckFailure
	early := time.Date(2026, time.March, 2, 8, 0, 0, 0, time.UTC)
	late := early.Add(time.Minute)
	for name, test := range map[string]struct {
		checks []c
		want   task.Verdict
	}{
		"none":                         {nil, task.Green},
		"red beats pending":            {[]c{running, check("lint", fail)}, task.Red},
		"the highest id, listed last":  {[]c{{ID: 1, State: fail}, {ID: 2, State: pass}}, task.Green},
		"the highest id, listed first": {[]c{{ID: 2, State: fail, Started: early}, {ID: 1, State: pass, Started: late}}, task.Red},
		"a re-run that has no start":   {[]c{{ID: 1, State: fail, Started: late}, {ID: 2, State: task.CheckQueued}}, task.Pending},
		"a status goes by its time":    {[]c{{State: pass, Started: late}, {State: fail, Started: early}}, task.Green},
		"a re-run of a job":            {[]c{{ID: 1, WorkflowRun: 1, State: fail, Started: early, Ended: late}, {ID: 2, WorkflowRun: 1, State: pass, Started: late}}, task.Green},
		"two jobs side by side":        {[]c{{ID: 1, WorkflowRun: 1, State: fail, Started: early, Ended: late}, {ID: 2, WorkflowRun: 1, State: pass, Started: early.Add(time.Second)}}, task.Red},
		"a superseded run":             {[]c{{ID: 1, WorkflowRun: 1, Name: "all passed", State: fail}, {ID: 2, WorkflowRun: 2, State: pass}}, task.Green},
		"by one with no job yet":       {[]c{{ID: 1, WorkflowRun: 1, Name: "unit", State: pass}, {WorkflowRun: 2, State: task.CheckQueued}}, task.Pending},
		"two workflows of one name":    {[]c{{ID: 1, WorkflowRun: 1, WorkflowID: 7, State: fail}, {ID: 2, WorkflowRun: 2, WorkflowID: 8, State: pass}}, task.Red},
		"another event":                {[]c{{ID: 1, Event: "push", State: fail}, {ID: 2, State: pass}}, task.Red},
		"another workflow":             {[]c{{ID: 1, Workflow: "Nightly", State: fail}, {ID: 2, State: pass}}, task.Red},
		"another app":                  {[]c{{ID: 1, App: "buildbot", State: fail}, {ID: 2, State: pass}}, task.Red},
		"a status is no run's re-run":  {[]c{{State: fail}, {ID: 2, State: pass}}, task.Red},
		"ignored by name":              {[]c{green, check("Deploy-GATE", fail)}, task.Green},
		"ignored by workflow":          {[]c{green, {ID: 2, Name: "ship", Workflow: "Manual gate", State: task.CheckQueued}}, task.Green},
		"ignored by context":           {[]c{{Name: "ci/other: gate", State: "PENDING"}}, task.Green},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t)
			s.rules.CI.IgnoreChecks = []string{"Gate", ""}
			s.drafted().ci(test.checks...).poll().verdict(test.want)
		})
	}
}

func TestGreenWaitsForTheHeadToSettle(t *testing.T) {
	settling := func(s *story) *story {
		s.rules.CI.Settle = settle
		return s.drafted()
	}
	stories{
		"from when it was first seen": func(s *story) {
			settling(s).ci().poll().wait(settle - time.Second).polls(task.Draft).verdict(task.Pending).wait(time.Second).polls(task.WaitingReview)
		},
		"however old its checks seem": func(s *story) {
			started := green
			started.Started = s.now.Add(-day)
			settling(s).ci(started).polls(task.Draft).wait(settle).polls(task.WaitingReview)
		},
		"but not an adopted one that the forge's own dates show to be old": func(s *story) {
			s.rules.CI.Settle = settle
			old := green
			old.Started, old.Ended = s.now.Add(-time.Hour), s.now.Add(settle-time.Hour)
			s.opens(false).ci(old).adopt().verdict(task.Green)
		},
		"so the first checks to pass are not taken for all": func(s *story) {
			started := green
			started.Started = s.now
			settling(s).ci(started).wait(9 * time.Second).polls(task.Draft).verdict(task.Pending)
		},
		"a start in the future delays nothing": func(s *story) {
			started := green
			started.Started = s.now.Add(time.Hour)
			settling(s).ci(started).wait(settle).polls(task.WaitingReview)
		},
		"anew after a push": func(s *story) {
			settling(s).wait(time.Hour).pushes().ci(green).polls(task.Draft).wait(settle).polls(task.WaitingReview)
		},
		"no longer for a clock that was set back": func(s *story) {
			settling(s).ci(green).wait(-day).polls(task.Draft).wait(settle).polls(task.WaitingReview)
		},
		"red never waits": func(s *story) { settling(s).ci(red).polls(task.CIRed) },
	}.run(t)
}

func TestSortingLeavesTheChecksAloneAndUsuallyCopiesNone(t *testing.T) {
	var checks []task.Check
	for i, state := range []task.CheckState{"SUCCESS", "SUCCESS", "FAILURE", "SUCCESS", "QUEUED", "FAILURE", "SUCCESS"} {
		checks = append(checks, check(string(rune('a'+i)), state))
	}
	before, rules := slices.Clone(checks), lifecycle.CIRules{}
	sorted := rules.Sort(checks)
	want := lifecycle.Checks{
		Passed: []task.Check{before[0], before[1], before[3], before[6]}, Failed: []task.Check{before[2], before[5]}, Unfinished: before[4:5],
	}
	if diff := cmp.Diff(want, sorted) + cmp.Diff(before, checks); diff != "" {
		t.Error(diff)
	}
	if copies := testing.AllocsPerRun(10, func() { rules.Sort(checks[:3]) }); copies > 0 {
		t.Errorf("%v allocations", copies)
	}
}

func TestConflictsAndALaggingForge(t *testing.T) {
	stories{
		"a conflict is never green": func(s *story) {
			s.drafted().ci(green).mergeability(task.Conflicting).polls(task.Draft).verdict(task.Pending).flagged(task.FlagConflict)
			s.mergeability(task.MergeUnknown).polls(task.Draft).flagged(task.FlagConflict).saying("conflicts with main")
			s.mergeability(task.Mergeable).polls(task.WaitingReview).flagged()
		},
		"a conflict can be red": func(s *story) { s.drafted().ci(red).mergeability(task.Conflicting).polls(task.CIRed) },
		"the head from before a handover gives no verdict": func(s *story) {
			old := s.drafted().pr.Head
			pushed := s.draft().pr.Head
			s.pr.Head = old
			s.ci(red).polls(task.Draft).ci(green).polls(task.Draft).wait(3 * time.Hour).poll().flagged(task.FlagCIStuck).saying("still shows c000001")
			s.pr.Head = pushed
			s.polls(task.WaitingReview)
		},
		"nor does one from two handovers ago": func(s *story) {
			old := s.drafted().pr.Head
			s.draft().pr.Head = old
			s.draft().pr.Head = old
			s.ci(green).polls(task.Draft)
		},
		"unless it is handed over again": func(s *story) {
			old := s.drafted().pr.Head
			s.draft().pr.Head = old
			s.handOver(old, false).ci(green).polls(task.WaitingReview)
		},
		"a stale reply does not bring the old head back": func(s *story) {
			stale := *s.drafted().ci(green).pr
			s.draft().ci(running).poll().pr = &stale
			s.polls(task.Draft).verdict(task.Pending)
		},
		"a stale reply is not a person's doing": func(s *story) {
			stale := *s.drafted().pr
			s.ci(green).polls(task.WaitingReview).pr = &stale
			s.poll().flagged().assert(!s.task.Held, "held")
		},
	}.run(t)
}

func TestTheReasonNamesTheChecks(t *testing.T) {
	t.Parallel()
	failing := func(names ...string) (checks []task.Check) {
		for _, name := range names {
			checks = append(checks, check(name, task.CheckFailure))
		}
		return checks
	}
	for why, checks := range map[string][]task.Check{
		"there are no checks to wait for on c000001":        nil,
		"check `unit` passed on c000001 (1 ignored)":        {green, check("gate", task.CheckFailure)},
		"all 2 checks passed on c000001":                    {green, check("lint", task.CheckSkipped)},
		"checks `a` and `b` failed on c000001":              failing("a", "b"),
		"checks `a`, `b`, `c` and 2 more failed on c000001": failing("a", "b", "c", "d", "e"),
	} {
		s := newStory(t).state(task.ReadyToReview)
		s.rules.CI.IgnoreChecks = []string{"gate"}
		s.drafted().ci(checks...).poll().because(task.ByPoller, why)
	}
}

func TestTheBaseFailsAlikeOnlyIfEveryFailureIsThereToo(t *testing.T) {
	t.Parallel()
	lint := check("lint", task.CheckFailure)
	onPush := red
	onPush.Event = "push"
	s := newStory(t).drafted().poll()
	s.assert(!s.view().AlsoFailsIn([]task.Check{red}), "alike with nothing failing")
	s.ci(red, lint).poll().assert(!s.view().AlsoFailsIn([]task.Check{onPush}), "alike with one of two")
	s.assert(s.view().AlsoFailsIn([]task.Check{onPush, lint}), "not alike with both")
}

func TestARequiredCheckThatHasNotReported(t *testing.T) {
	rules := task.BranchRules{Checks: []string{"unit", "deploy"}}
	stories{
		"holds green back until it does": func(s *story) {
			s.drafted().requires(rules).ci(green).polls(task.Draft).ci(green, check("deploy", task.CheckSkipped)).polls(task.WaitingReview)
		},
		"for ten minutes at most, though it goes on blocking the merge": func(s *story) {
			s.drafted().requires(rules).ci(green).wait(10*time.Minute - 2*time.Second).polls(task.Draft).wait(2 * time.Second).polls(task.WaitingReview)
			s.noted("the required check `deploy` did not report").approves("ann").polls(task.NeedsTesting).blocked(lifecycle.BlockedByCI).flagged(task.FlagMergeBlocked)
		},
		"ignored, it blocks only the merge": func(s *story) {
			s.rules.CI.IgnoreChecks = []string{"deploy"}
			s.drafted().requires(rules).ci(green).polls(task.WaitingReview).approves("ann").poll().blocked(lifecycle.BlockedByCI)
			s.ci(green, check("deploy", task.CheckFailure)).poll().blocked(lifecycle.BlockedByCI).saying("check `deploy` failed")
		},
	}.run(t)
}

func TestChecksThatMayNotBeRead(t *testing.T) {
	hidden := func(s *story) *story {
		s.pr.Hidden = []task.Part{task.PartChecks}
		return s
	}
	stories{
		"are never green": func(s *story) {
			hidden(s.drafted().ci(green)).polls(task.Draft).verdict(task.Unknown).saying("may not read its checks")
			s.ready().is(task.WaitingReview).poll().flagged().approves("ann").polls(task.NeedsTesting).blocked(lifecycle.BlockedByCI)
		},
		"but one that is seen to fail is red": func(s *story) { hidden(s.drafted().ci(red)).polls(task.CIRed) },
	}.run(t)
}

func TestAReRunWaitsForItsWorkflowRunToEnd(t *testing.T) {
	lint, unit := task.Check{ID: 1, Name: "lint", WorkflowRun: 9, State: task.CheckFailure}, task.Check{ID: 2, Name: "unit", WorkflowRun: 9}
	with := func(state task.CheckState) task.Check {
		unit := unit
		unit.State = state
		return unit
	}
	asked := func(s *story) *story {
		return s.ci(lint, with(task.CheckInProgress)).command(func(step *lifecycle.Step) { step.RerunLater([]task.Check{lint}) }).poll().did()
	}
	stories{
		"and is then done once": func(s *story) {
			asked(s.drafted()).is(task.Draft).ci(lint, with(task.CheckSuccess)).poll().did("rerun-waiting").poll().did("ci-analyst")
		},
		"though the task moves meanwhile": func(s *story) {
			asked(s.drafted()).ci(lint, with(task.CheckFailure)).polls(task.CIRed).did("ci-analyst", "rerun-waiting")
		},
		"not once somebody else has re-run it": func(s *story) {
			again := lint
			again.ID = 3
			asked(s.drafted()).ci(lint, again, with(task.CheckSuccess)).polls(task.CIRed).did("ci-analyst")
		},
		"nor on another commit": func(s *story) { asked(s.drafted()).pushes().ci(running).poll().did() },
	}.run(t)
}
