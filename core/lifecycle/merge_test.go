package lifecycle_test

import (
	"slices"
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func (s *story) blocked(want ...lifecycle.BlockerKind) *story {
	s.t.Helper()
	box := s.view().MergeBox()
	same := slices.EqualFunc(box.Blockers, want, func(blocker lifecycle.Blocker, kind lifecycle.BlockerKind) bool { return blocker.Kind == kind })
	announced := slices.ContainsFunc(s.view().Flags(), func(flag task.Flag) bool { return flag.Kind == task.FlagReadyToMerge })
	return s.assert(same && (box.Ready() || !announced), "the blockers are %v, want %q; flagged as ready: %t", box.Blockers, want, announced)
}

func TestEachBlockerAndWhoseTurnItMakesIt(t *testing.T) {
	t.Parallel()
	kinds := func(kinds ...lifecycle.BlockerKind) []lifecycle.BlockerKind { return kinds }
	parent := func(merged bool) func(*story) {
		return func(s *story) {
			s.requires(task.BranchRules{}).task.Local.Parent = task.Parent{ID: 2, Branch: "main", Merged: merged}
		}
	}
	for name, test := range map[string]struct {
		happens func(*story)
		want    []lifecycle.BlockerKind
		yours   bool
	}{
		"nothing":    {func(*story) {}, nil, true},
		"auto-merge": {func(s *story) { s.pr.AutoMerge = true }, nil, false},
		"the queue":  {func(s *story) { s.pr.InMergeQueue, s.pr.MergeState = true, task.MergeBlocked }, nil, false},
		"a draft":    {func(s *story) { s.marksDraft() }, kinds("draft", "review"), true},
		"a conflict": {func(s *story) { s.mergeability(task.Conflicting).pr.MergeState = task.MergeBlocked }, kinds("conflict"), true},
		"behind":     {func(s *story) { s.pr.MergeState = task.MergeBehind }, kinds("behind"), true},
		"red CI":     {func(s *story) { s.ci(red).pr.MergeState = task.MergeBlocked }, kinds("ci"), true},
		"pending CI": {func(s *story) { s.ci(running) }, kinds("ci"), false},
		"red CI, which auto-merge cannot get past": {func(s *story) { s.ci(red).pr.AutoMerge = true }, kinds("ci"), true},
		"a dismissed approval":                     {func(s *story) { s.lastReview(func(r *task.Review) { r.State = task.ReviewDismissed }) }, kinds("review"), false},
		"changes requested":                        {func(s *story) { s.objects("bob") }, kinds("review", "threads"), true},
		"a question":                               {func(s *story) { s.remarks("bob") }, kinds("threads"), true},
		"one that is answered":                     {func(s *story) { s.remarks("bob").writes("dev", "Yes.") }, nil, true},
		"an open thread":                           {func(s *story) { s.inThread(1, "lint[bot]", "Too long.") }, nil, true},
		"one that must be resolved":                {func(s *story) { s.requires(task.BranchRules{Resolved: true}).inThread(1, "lint[bot]", "Too long.") }, kinds("threads"), true},
		"QA":                                       {func(s *story) { s.withTesters() }, kinds("qa"), false},
		"an unpushed commit":                       {func(s *story) { s.task.Local = task.Local{Unpushed: 1, Tip: "abc"} }, kinds("unpushed"), true},
		"one that is pushed since":                 {func(s *story) { s.task.Local = task.Local{Unpushed: 1, Tip: s.pr.Head} }, nil, true},
		"an open parent":                           {parent(false), kinds("parent"), false},
		"a merged parent's branch":                 {parent(true), kinds("parent"), true},
		"a label":                                  {func(s *story) { s.onPull(task.LabelAdded, "do-not-merge") }, kinds("hold"), false},
		"an unseen rule":                           {func(s *story) { s.pr.MergeState = task.MergeBlocked }, kinds("forge"), true},
		"a forge that has yet to say":              {func(s *story) { s.pr.MergeState = task.MergeUndecided }, kinds("forge"), false},
		"one that has said before": {func(s *story) {
			s.pr.MergeState = task.MergeAllowed
			s.poll().pr.MergeState = task.MergeUndecided
		}, nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t).inQA()
			test.happens(s)
			s.polls(task.NeedsTesting).blocked(test.want...).yourTurn(test.yours)
		})
	}
}

func TestThereIsNoMergeBoxWithoutAnOpenPullRequest(t *testing.T) {
	t.Parallel()
	for _, s := range []*story{newStory(t).started(), newStory(t).drafted().becomes(task.PullClosed).poll()} {
		s.assert(s.view().MergeBox() == nil, "it has one")
	}
}

func TestLabelsThatHoldAMerge(t *testing.T) {
	t.Parallel()
	for label, holds := range map[string]bool{
		"do-not-merge": true, "DO NOT MERGE": true, "do_not_merge": true, "DoNotMerge": true, "Don’t merge": true, "dont-merge": true, "DNM": true,
		"🚫 do not merge yet": true, ":no_entry: do not merge": true, "do-not-merge/hold": true, "status: on hold": true, "[WIP]": true, "blocked": true,
		"merge": false, "threshold": false, "holdings": false, "unblocked": false, "swipe": false, "ready to merge": false, "🚫": false,
		"status-do-not-merge": true, "PR - do not merge": true, "S-blocked": true, "not ready to merge": true, "blocked by backend": true, "DoNotMergeYet": true, "not ready, do not merge": true,
		"no merge": true, "do not merge: conflicts": true, "no merge conflicts": false, "not blocked": false, "no longer blocked": false, "not-on-hold": false,
	} {
		s := newStory(t).inQA().onPull(task.LabelAdded, label).poll()
		s.assert(s.view().MergeBox().Ready() != holds, "want %q to hold: %t", label, holds)
	}
	s := newStory(t).inQA()
	s.rules.Merge.HoldLabels = []string{"Frozen"}
	s.onPull(task.LabelAdded, "wip").poll().blocked().onPull(task.LabelAdded, "frozen").poll().blocked(lifecycle.BlockedByHold)
}

func TestReadyToMergeIsAnnouncedEachTimeThatItIsNews(t *testing.T) {
	const ready = "ready to merge"
	stories{
		"after a push": func(s *story) { s.inQA().pushes().ci(running).poll().ci(green).poll().alerted(ready) },
		"after a push, though it was dismissed": func(s *story) {
			s.inQA().dismiss().poll().flagged().pushes().ci(green).poll().alerted(ready)
		},
		"each time that a hold is lifted": func(s *story) {
			s.inQA()
			for range 2 {
				s.onPull(task.LabelAdded, "hold").poll().pr.Labels = nil
				s.poll().poll().alerted(ready)
			}
		},
		"when auto-merge is switched off": func(s *story) {
			s.inQA().pr.AutoMerge = true
			s.poll().pr.AutoMerge = false
			s.poll().alerted(ready)
		},
		"not for a check that runs again": func(s *story) { s.inQA().ci(running).poll().ci(green).poll().alerted() },
		"once for a check that keeps failing and passing": func(s *story) {
			s.inQA()
			for range 3 {
				s.ci(red).poll().ci(running).poll().ci(green).poll()
			}
			s.alerted(ready)
		},
		"not for a forge that works its verdict out again": func(s *story) {
			s.inQA().mergeability(task.MergeUnknown).pr.MergeState = task.MergeUndecided
			s.poll().yourTurn(false).mergeability(task.Mergeable).pr.MergeState = task.MergeAllowed
			s.poll().yourTurn(true).alerted()
		},
	}.run(t)
}

func TestABlockerIsFlaggedInATeamsOwnStateAfterTheApproval(t *testing.T) {
	t.Parallel()
	s := newStory(t).state(task.WaitingReview, "approved → staging").state("staging")
	s.inReview().approves("ann").polls("staging").flagged().ci(red).polls("staging").flagged(task.FlagMergeBlocked)
}

func TestResolvingTheLastThreadOutdatesTheForgesVerdict(t *testing.T) {
	t.Parallel()
	s := newStory(t).inQA().requires(task.BranchRules{Resolved: true}).inThread(1, "lint[bot]", "Too long.")
	s.pr.MergeState = task.MergeBlocked
	s.poll().blocked(lifecycle.BlockedByThreads).resolves(1).change(func(step *lifecycle.Step) { step.SeeDiscussion(s.fetched()) })
	s.blocked(lifecycle.BlockedByForge).flagged().pr.MergeState = task.MergeAllowed
	s.poll().blocked().flagged(task.FlagReadyToMerge)
}
