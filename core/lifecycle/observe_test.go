package lifecycle_test

import (
	"testing"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestWhichPullRequestIsTheTasks(t *testing.T) {
	t.Parallel()
	const anotherTasks = 9
	subject := newStory(t).started().view()
	pull := func(number int, owner string, state task.PullState, sinceStart time.Duration) task.PullSummary {
		return task.PullSummary{Ref: task.PullRef{Number: number}, HeadOwner: owner, State: state, Created: subject.Task().Created.Add(sinceStart)}
	}
	for name, test := range map[string]struct {
		candidates []task.PullSummary
		want       int
	}{
		"an open one, however old":  {[]task.PullSummary{pull(2, "acme", task.PullClosed, day), pull(1, "ACME", task.PullOpen, -day)}, 1},
		"one merged between polls":  {[]task.PullSummary{pull(2, "acme", task.PullMerged, day)}, 2},
		"not an old merged one":     {[]task.PullSummary{pull(2, "acme", task.PullMerged, -day), pull(1, "acme", task.PullClosed, -day)}, 0},
		"not one from another fork": {[]task.PullSummary{pull(2, "stranger", task.PullOpen, day), pull(1, "", task.PullOpen, day)}, 0},
		"not another task's":        {[]task.PullSummary{pull(anotherTasks, "acme", task.PullOpen, day)}, 0},
	} {
		got, found := subject.OwnCandidate(test.candidates, func(ref task.PullRef) bool { return ref.Number == anotherTasks })
		if got.Ref.Number != test.want || found != (test.want != 0) {
			t.Errorf("%s: got %v, %t", name, got.Ref, found)
		}
	}
}

func TestWhenAPullRequestIsFetchedAgain(t *testing.T) {
	current := func(s *story, want bool) *story {
		s.t.Helper()
		return s.assert(s.view().UpToDate(s.pr.Fingerprint) == want, "want current to be %t", want)
	}
	stories{
		"when its fingerprint changes": func(s *story) {
			current(s.inReview(), true).pr.Fingerprint = "other"
			current(s, false)
		},
		"every few minutes":              func(s *story) { current(s.inReview().wait(5*time.Minute), false) },
		"when the clock was set back":    func(s *story) { current(s.inReview().wait(-time.Hour), false) },
		"when other comments now matter": func(s *story) { current(s.inReview().withTesters(), false) },
		"not for its age once merged":    func(s *story) { current(s.inReview().becomes(task.PullMerged).poll().wait(day), true) },
	}.run(t)
}

func TestSignalsAreAskedForFromBeforeAnAdoptedPullRequest(t *testing.T) {
	t.Parallel()
	s := newStory(t).opens(false).wait(day)
	s.task.Created = s.now
	s.adopt().assert(s.view().SignalsSince().Before(s.pr.Created), "since %s", s.view().SignalsSince())
}

func TestAReplyFromBeforeWhatIsKnownChangesNothing(t *testing.T) {
	shows := func(s *story, old *task.PullRequest) *story {
		fresh := s.pr
		s.pr = old
		s.poll().pr = fresh
		return s
	}
	stories{
		"when a command gets it": func(s *story) {
			old := stored(s, *s.drafted().pr)
			s.ci(green).polls(task.WaitingReview).forget().command(func(step *lifecycle.Step) {
				step.HandOver(lifecycle.Handover{PR: old, Pushed: old.Head})
			}).assert(s.pr.Draft, "the pull request was left ready")
		},
		"when the pull request has been a draft before": func(s *story) {
			old := stored(s, s.drafted().pr)
			s.ci(green).polls(task.WaitingReview).objects("ann").polls(task.RequestChanges)
			shows(s, old).poll().assert(!s.task.Held, "pablo took its own draft for a person's")
		},
		"when it lacks a review": func(s *story) {
			old := stored(s, s.inReview().pr)
			shows(s.approves("ann").poll(), old).assert(len(s.task.PR.Reviews) == 1, "the review is forgotten")
		},
		"when it shows the one that was replaced": func(s *story) {
			old := stored(s, s.drafted().ci(red).pr)
			s.becomes(task.PullClosed).poll().draft().becomes(task.PullClosed).poll()
			shows(s, old).is(task.Draft).assert(s.task.PR.Ref == s.pr.Ref, "it went back to %s", s.task.PR.Ref)
		},
		"nor does it make way for an older one": func(s *story) {
			old := stored(s, s.inReview().pr)
			shows(s.onPull(task.LabelAdded, "small").poll(), old).assert(s.task.PR.Updated.Equal(s.pr.Updated), "the date went back")
		},
	}.run(t)
}

func TestWhatAPersonDidBeforeClosingAPullRequestCountsOnceItIsReopened(t *testing.T) {
	stories{
		"a draft is held": func(s *story) {
			s.drafted().marksReady().marksDraft().becomes(task.PullClosed).poll().becomes(task.PullOpen).ci(green).polls(task.Draft).did()
		},
		"a ready one is placed": func(s *story) {
			s.drafted().marksReady().becomes(task.PullClosed).polls(task.Draft).becomes(task.PullOpen).polls(task.WaitingReview)
		},
	}.run(t)
}

func TestAReadyPullRequestThatReplacesAHeldOneIsNotHeld(t *testing.T) {
	t.Parallel()
	s := newStory(t).started().hold().becomes(task.PullClosed).poll()
	s.opens(false).ci(red).polls(task.CIRed).ci(green).polls(task.WaitingReview).flagged()
}

func TestADraftThatReplacesAReadyPullRequestIsNotSaidToBeReady(t *testing.T) {
	t.Parallel()
	s := newStory(t).inReview().change(func(step *lifecycle.Step) {
		step.Enter(task.ReadyToReview, lifecycle.Command("moved by hand"))
		step.Succeed(step.Task().Effects[0], "", step.Task().Cause)
	})
	s.opens(true).polls(task.WaitingReview).flagged(task.FlagHeld)
	s.assert(s.task.Cause.Why == "ready-to-review is done (moved by hand)", "the reason is %q", s.task.Cause.Why)
}

func TestWhatACrashLeftUnsaidIsSaidThoughTheTaskMovesOn(t *testing.T) {
	t.Parallel()
	s := newStory(t).drafted().ci(green).change(func(step *lifecycle.Step) {
		step.Enter(task.ReadyToReview, task.Cause{By: task.ByPoller, Why: "it is green"})
		step.Attempt(step.Task().Effects[0])
	})
	s.marksReady().objects("ann").polls(task.RequestChanges).noted("finished marking #31 ready for review, because it is green")
}
