package lifecycle_test

import (
	"strings"
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func (s *story) acts(level lifecycle.Level) *story {
	s.rules.Autonomy.Act = level
	return s
}

func (s *story) deletes(level lifecycle.Level) *story {
	s.rules.Autonomy.Delete = level
	return s
}

func TestConsent(t *testing.T) {
	const ask, never = lifecycle.Ask, lifecycle.Never
	asking := func(s *story) *story {
		s.t.Helper()
		return s.drafted().acts(ask).ci(green).polls(task.ReadyToReview).did().flagged(task.FlagConsent)
	}
	told := func(s *story) bool {
		s.inReview().objects("ann").poll().did("mark-draft", "pr-feedback").noted("mark-draft, because ann requested changes")
		return strings.HasPrefix(s.task.Attention.Unread, "mark-draft")
	}
	stories{
		"do acts":                    func(s *story) { s.assert(!told(s.acts(lifecycle.Do)), "it told") },
		"tell leaves an unread line": func(s *story) { s.assert(told(s.acts(lifecycle.Tell)), "it did not tell") },
		"ask holds the effect, and asks once": func(s *story) {
			asking(s).saying("may pablo mark #31 ready for review?").poll().noted("asked before").allow().did("mark-ready").is(task.WaitingReview).flagged()
		},
		"a question cannot be dismissed": func(s *story) { asking(s).dismiss().flagged(task.FlagConsent) },
		"a question outlasts parking":    func(s *story) { asking(s).park().flagged().resume().flagged(task.FlagConsent) },
		"an answer needs a question": func(s *story) {
			s.drafted().refuses(func(step *lifecycle.Step) error { return step.Answer(true) }, "nothing on WEB-7 is waiting")
		},
		"after deny, then waits for the user": func(s *story) {
			asking(s).deny().polls(task.ReadyToReview).did().flagged().marksReady().polls(task.WaitingReview).did()
		},
		"never is recorded and flagged, and then waits for the user": func(s *story) {
			s.drafted().acts(never).ci(green).poll().polls(task.ReadyToReview).did().noted("says never").flagged(task.FlagHeld)
			s.ready().is(task.WaitingReview).did("mark-ready")
		},
		"until never is lifted": func(s *story) { s.drafted().acts(never).ci(green).poll().acts(lifecycle.Do).polls(task.WaitingReview) },
		"never skips an effect that nothing waits for": func(s *story) {
			s.inReview().acts(never).objects("ann").polls(task.RequestChanges).did("pr-feedback").flagged().noted("did not turn #31 into a draft")
		},
		"then waits for a denied re-run too": func(s *story) {
			s.state(task.Draft, "ci-red → retry").state("retry", "rerun-failed", "then waiting-review")
			s.drafted().acts(ask).ci(red).poll().deny().polls("retry").ci(running).polls(task.WaitingReview).did()
		},
		"and for a status": func(s *story) {
			s.state(task.Draft, "ci-green → tell").state("tell", "tracker-status:Review", "then waiting-review")
			s.drafted().acts(never).ci(green).polls("tell").status("review").polls(task.WaitingReview).did()
		},
		"an analyst needs none": func(s *story) {
			s.inReview().acts(ask).objects("ann").poll().did("pr-feedback").flagged(task.FlagConsent)
		},
		"what the user types needs none": func(s *story) {
			s.inReview().acts(never).deletes(never).move(task.Draft).close().did("mark-draft", "stop-runs", "teardown", "clean-up")
		},
		"what would change nothing is neither asked nor run": func(s *story) {
			s.state(task.CIRed, "tracker-status:Open", "ci-green → ready-to-review")
			s.inReview().acts(ask).ci(red).poll().flagged().ci(green).polls(task.WaitingReview).did()
		},
		"asking reviewers again is asked for by that name": func(s *story) {
			s.noDrafts = true
			s.inReview().objects("ann").poll().draft().forget().acts(ask).poll().saying("ask ann to review #31 again").allow().did("ask:ann")
		},
		"withdrawn by a transition": func(s *story) {
			asking(s).ci(red).polls(task.CIRed).flagged().noted("no longer asks whether to mark #31")
		},
		"withdrawn by a push, and asked again on green": func(s *story) {
			asking(s).pushes().ci(running).poll().flagged().noted("no longer asks").ci(green).poll().flagged(task.FlagConsent)
		},
		"withdrawn when the pull request is closed": func(s *story) { asking(s).becomes(task.PullClosed).poll().flagged(task.FlagPullClosed) },
		"withdrawn when the user does it": func(s *story) {
			s.inReview().objects("ann").poll().draft().forget().acts(ask).poll().flagged(task.FlagConsent)
			s.marksReady().polls(task.WaitingReview).flagged().did()
		},
		"withdrawn when the user re-runs the check": func(s *story) {
			s.state(task.CIRed, "rerun-failed").drafted().acts(ask).ci(red).poll().flagged(task.FlagConsent).ci(running).poll().flagged().did()
		},
		"deleting has its own level": func(s *story) {
			s.drafted().deletes(ask).becomes(task.PullMerged).poll().did("stop-runs", "teardown").flagged(task.FlagConsent).allow().did("clean-up")
		},
		"a denied deletion is over": func(s *story) {
			s.drafted().deletes(ask).becomes(task.PullMerged).poll().forget().deny().poll().did().flagged()
		},
		"nobody is asked where pablo made nothing": func(s *story) {
			s.task.MadeBranch, s.task.MadeWorktree = false, false
			s.drafted().deletes(ask).becomes(task.PullMerged).poll().flagged()
		},
	}.run(t)
}
