package lifecycle_test

import (
	"slices"
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestTheBuiltInTable(t *testing.T) {
	stories{
		"a whole life": func(s *story) {
			s.drafted().ci(red).polls(task.CIRed).because(task.ByPoller, "check `unit` failed on c000001").did("ci-analyst")
			s.pushes().ci(green).polls(task.WaitingReview).did("mark-ready")
			s.objects("ann").polls(task.RequestChanges).because(task.ByPoller, "ann requested changes").did("mark-draft", "pr-feedback")
			s.draft().ci(green).polls(task.WaitingReview).did("mark-ready", "ask:ann")
			s.approves("ann").polls(task.NeedsTesting).because(task.ByPoller, "ann approved").did()
			s.labels("qa-failed").polls(task.TestingFailed).did("mark-draft", "task-feedback")
			s.becomes(task.PullMerged).polls(task.Closed).because(task.ByPoller, "#31 was merged into main")
			s.went("in-progress draft ci-red ready-to-review waiting-review request-changes draft ready-to-review waiting-review needs-testing testing-failed closed")
		},
		"the analyst runs only the first time": func(s *story) {
			s.command(func(step *lifecycle.Step) { step.Enter(task.InProgress, lifecycle.Command("started")) }).did("task-analyst")
			s.draft().move(task.InProgress).did()
		},
		"only a command leads out of the states that wait for the user": func(s *story) {
			s.inReview()
			for _, state := range []task.State{task.InProgress, task.RequestChanges, task.TestingFailed} {
				s.move(state).pushes().ci(red).polls(state).ci(green).approves("ann").labels("qa-failed").polls(state)
			}
		},
		"a push and pending CI are not events": func(s *story) {
			s.inReview().pushes().ci(running).polls(task.WaitingReview).ci(green).polls(task.WaitingReview).did()
		},
		"red CI in needs-testing is not an event": func(s *story) { s.inQA().ci(red).polls(task.NeedsTesting).did() },
		"a new red commit only outdates the diagnosis": func(s *story) {
			s.drafted().ci(red).poll().forget().ran(1, task.CIAnalyst, task.RunDone).assert(!s.view().Outdated(), "outdated too soon")
			s.pushes().ci(red).poll().went("draft ci-red").did().assert(s.view().Outdated(), "not outdated")
		},
		"red comes before feedback, which is not lost": func(s *story) {
			s.inReview().objects("ann").ci(red).polls(task.CIRed)
			s.pushes().ci(green).poll().went("ci-red ready-to-review waiting-review request-changes")
		},
		"waiting-review comes only once the pull request is ready": func(s *story) {
			s.drafted().broken = task.MarkReady
			s.ci(green).polls(task.ReadyToReview).broken = ""
			s.polls(task.WaitingReview).because(task.ByPoller, "#31 is ready for review").did("mark-ready")
		},
		"ready-to-review has the checks of waiting-review, and leaving it cancels its effect": func(s *story) {
			s.drafted().broken = task.MarkReady
			s.ci(green).polls(task.ReadyToReview).broken = ""
			s.ci(red).polls(task.CIRed).did("ci-analyst").flagged()
		},
		"marking ready waits if CI is no longer green": func(s *story) {
			s.drafted().broken = task.MarkReady
			s.ci(green).poll().broken = ""
			s.pushes().ci(running).polls(task.ReadyToReview).did().flagged().ci(green).polls(task.WaitingReview)
		},
		"a move runs the entry effects, each time": func(s *story) {
			s.inReview().move(task.RequestChanges).because(task.ByUser, "moved by hand").did("mark-draft", "pr-feedback")
			s.move(task.RequestChanges).did("pr-feedback")
		},
		"a move to draft only turns the pull request back": func(s *story) { s.inReview().move(task.Draft).did("mark-draft") },
		"a move leads from any state to any other": func(s *story) {
			s.drafted().broken = task.MarkReady
			for _, from := range s.rules.Table.Destinations() {
				for _, to := range s.rules.Table.Destinations() {
					s.move(from).move(to).is(to)
				}
			}
			s.assert(!slices.Contains(s.rules.Table.Destinations(), task.Closed), "closed is a destination")
		},
		"a second handover of the same commit changes nothing": func(s *story) {
			s.drafted().handOver(s.pr.Head, false).went("in-progress draft").did()
		},
	}.run(t)
}

func TestEvidenceMovesATaskOnce(t *testing.T) {
	stories{
		"an approval": func(s *story) {
			s.inQA().move(task.WaitingReview).polls(task.WaitingReview).approves("bob").polls(task.NeedsTesting)
		},
		"feedback, which still blocks approval in its round": func(s *story) {
			s.noDrafts = true
			s.inReview().objects("ann").polls(task.RequestChanges).move(task.WaitingReview).polls(task.WaitingReview)
			s.approves("bob").polls(task.WaitingReview).approves("ann").polls(task.NeedsTesting)
		},
		"a QA signal": func(s *story) {
			s.state(task.TestingFailed, "then needs-testing").state(task.NeedsTesting, "qa-failed → testing-failed")
			s.inQA().labels("qa-failed").poll().poll().poll().went("waiting-review needs-testing testing-failed needs-testing")
		},
		"a check that flaps launches one analyst for a commit": func(s *story) {
			s.inReview().ci(red).poll().did("ci-analyst").ci(green).poll().ci(red).polls(task.CIRed).did()
			s.ci(green).poll().ci(red, check("lint", task.CheckFailure)).poll().did("ci-analyst")
			s.ci(green).poll().pushes().ci(red).poll().did("ci-analyst")
		},
	}.run(t)
}

func TestATeamsOwnTable(t *testing.T) {
	stories{
		"no QA step": func(s *story) {
			s.state(task.WaitingReview, "approved → mergeable").state("mergeable", "your turn", "tracker-status:Ready to merge")
			s.inReview().approves("ann").polls("mergeable").did("tracker-status:Ready to merge").yourTurn(true).alerted("ann approved")
		},
		"a label moves the task once for each time it is added": func(s *story) {
			s.state(task.InProgress, "label:blocked → blocked").state("blocked")
			s.started().labels("Blocked").polls("blocked").because(task.ByPoller, "label `Blocked` was added to WEB-7")
			s.move(task.InProgress).polls(task.InProgress).unlabels("Blocked").labels("blocked").polls("blocked")
		},
		"a label on the pull request": func(s *story) {
			s.state(task.WaitingReview, "label:lgtm → needs-testing").inReview()
			s.assert(s.view().InReviewQueue(), "not in the review queue").onPull(task.LabelAdded, "lgtm").polls(task.NeedsTesting)
		},
		"a label that is gone again": func(s *story) {
			s.state(task.InProgress, "label:blocked → ci-red").started().labels("blocked").unlabels("blocked").polls(task.InProgress)
		},
		"a spent label whose event has scrolled out of view": func(s *story) {
			s.state(task.InProgress, "label:blocked → ci-red").started().labels("blocked").poll().move(task.InProgress).issue.Signals = nil
			s.polls(task.InProgress)
		},
		"a status moves the task once for each time it is entered": func(s *story) {
			s.state(task.InProgress, "status:on hold → blocked").state("blocked")
			s.started().status("On Hold").polls("blocked").move(task.InProgress).polls(task.InProgress)
			s.status("Open").status("On Hold").polls("blocked")
		},
		"a tracker that is down moves nothing": func(s *story) {
			s.state(task.InProgress, "status:Open → ci-red", "label:blocked → ci-red").started().move(task.TestingFailed)
			s.labels("blocked").poll().move(task.InProgress).trackerDown = true
			s.polls(task.InProgress)
		},
		"a conflict": func(s *story) {
			s.state(task.WaitingReview, "conflicting → behind").state("behind")
			s.inReview().mergeability(task.Conflicting).polls("behind").because(task.ByPoller, "c000001 conflicts with main")
		},
		"the old head's conflict does not follow a push": func(s *story) {
			s.state(task.Draft, "conflicting → behind").state("behind").drafted().mergeability(task.Conflicting).polls("behind")
			s.rules.CI.Settle = settle
			s.draft().mergeability(task.MergeUnknown).polls(task.Draft).mergeability(task.Mergeable).wait(settle).polls(task.Draft)
		},
		"then waits for every effect, and passes the evidence on": func(s *story) {
			s.state(task.Draft, "ci-red → retry").state("retry", "rerun-failed", "notify", "then ci-red").drafted().broken = task.Notify
			s.ci(red).polls("retry").did("rerun-failed").broken = ""
			s.polls(task.CIRed).did("notify", "ci-analyst").because(task.ByPoller, "retry is done (check `unit` failed on c000001)")
		},
		"a re-run is judged at the next poll": func(s *story) {
			s.state(task.Draft, "ci-red → retry").state("retry", "rerun-failed", "ci-red → ci-red")
			s.drafted().ci(red).polls("retry").did("rerun-failed").ci(running).polls("retry").ci(red).polls(task.CIRed)
		},
		"one poll never enters a state twice": func(s *story) {
			s.state(task.Draft, "ci-red → ping").state("ping", "ci-red → pong").state("pong", "then ping")
			s.drafted().ci(red).poll().went("draft ping pong").poll().went("draft ping pong ping pong")
		},
		"a task in a state that was removed stays, flagged, and can be moved": func(s *story) {
			s.state("blocked").drafted().move("blocked").rules.Table = lifecycle.BuiltIn()
			s.ci(green).polls("blocked").flagged(task.FlagUnknownState).yourTurn(true).move(task.Draft).flagged()
		},
	}.run(t)
}
