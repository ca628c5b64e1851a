package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// alertsKept limits the record of past alerts. Forgetting an old one can at worst repeat it.
const alertsKept = 200

func (s TaskView) dismissed(flag task.Flag) bool {
	return slices.ContainsFunc(s.task.Attention.Dismissed, func(d task.Dismissal) bool {
		return d.Evidence == flag.Evidence && (flag.Kind != task.FlagNoReview || !s.overdue(d.At))
	})
}

// Dismiss hides the present flags and returns them. A question stays, since hiding it would leave the task stuck in silence.
func (s *Step) Dismiss() []task.Flag {
	t := &s.task
	flags := lists.Filter(s.Flags(), func(flag task.Flag) bool { return !flag.Asks() })
	for _, flag := range flags {
		s.Notef("you dismissed: %s", flag.Text)
		if flag.Kind == task.FlagUnanswered {
			continue // those are settled together, below
		}
		t.Attention.Dismissed = lists.Filter(t.Attention.Dismissed, func(d task.Dismissal) bool { return d.Evidence != flag.Evidence })
		t.Attention.Dismissed = append(t.Attention.Dismissed, task.Dismissal{Kind: flag.Kind, Evidence: flag.Evidence, At: s.Now})
		t.Attention.Alerted = lists.Filter(t.Attention.Alerted, func(e task.Evidence) bool { return e != flag.Evidence })
	}
	if slices.ContainsFunc(flags, aboutRemarks) {
		s.dismissRemarks()
	}
	// The user takes over what was left, but not before the agents are stopped: nothing else would end them.
	if !t.Open() && len(flags) > 0 && len(s.Asked()) == 0 && !s.pending(task.StopRuns) {
		t.Effects = nil
	}
	t.Attention.YourTurn = s.YourTurn()
	return flags
}

func aboutRemarks(flag task.Flag) bool {
	return flag.Kind == task.FlagUnanswered || flag.Kind == task.FlagLateFeedback
}

// dismissRemarks settles all that needs an answer, and names what had no flag to be named by.
func (s *Step) dismissRemarks() {
	remarks := s.Unanswered()
	if unflagged := lists.Filter(remarks, s.toldByState); len(unflagged) > 0 {
		s.Notef("you dismissed from the review: %s", quoteRemarks(unflagged))
	}
	if len(remarks) > 0 {
		s.task.Attention.DismissedUpTo = remarks[len(remarks)-1].At
	}
}

// forgetResolvedConflict ends the dismissal of a conflict that is gone, so that one on the same commit is flagged again.
func (s *Step) forgetResolvedConflict() {
	if len(s.conflictFlags()) == 0 {
		attention := &s.task.Attention
		attention.Dismissed = slices.DeleteFunc(slices.Clone(attention.Dismissed), func(d task.Dismissal) bool { return d.Kind == task.FlagConflict })
	}
}

// forgetReadyToMerge lets "ready to merge" be announced again, even if it was dismissed.
func (s *Step) forgetReadyToMerge() {
	attention := &s.task.Attention
	attention.Alerted = lists.Filter(attention.Alerted, func(e task.Evidence) bool { return !aboutReadyToMerge(e) })
	attention.Dismissed = lists.Filter(attention.Dismissed, func(d task.Dismissal) bool { return !aboutReadyToMerge(d.Evidence) })
}

func aboutReadyToMerge(evidence task.Evidence) bool {
	return strings.HasPrefix(string(evidence), string(task.FlagReadyToMerge)+":")
}

// noLongerReadyToMerge reports whether something has stopped a task that the user was told is ready. Checks and the forge's
// own verdict can flap on one commit, so they count only when they raise a flag that has not been raised before.
func (s TaskView) noLongerReadyToMerge() bool {
	attention := s.task.Attention
	told := slices.ContainsFunc(attention.Alerted, aboutReadyToMerge) ||
		slices.ContainsFunc(attention.Dismissed, func(d task.Dismissal) bool { return aboutReadyToMerge(d.Evidence) })
	if !told || !s.task.Open() || !s.task.HasOpenPR() {
		return false
	}
	box, flapping := s.MergeBox(), []BlockerKind{BlockedByCI, BlockedByConflict, BlockedByBehind, BlockedByForge}
	return box.Automatic != "" ||
		slices.ContainsFunc(box.Blockers, func(blocker Blocker) bool { return !slices.Contains(flapping, blocker.Kind) }) ||
		!box.Ready() && slices.ContainsFunc(s.Flags(), func(flag task.Flag) bool { return !slices.Contains(attention.Alerted, flag.Evidence) })
}

// markAnnounced keeps old comments and blockers from raising alerts when pablo first sees them, which is after
// an upgrade or a take-over. A comment newer than upTo still raises one.
func (s *Step) markAnnounced(upTo time.Time) {
	if slices.ContainsFunc(s.Unanswered(), func(remark task.Remark) bool { return remark.At.After(upTo) }) {
		return
	}
	for _, flag := range s.Flags() {
		if flag.Kind == task.FlagUnanswered || flag.Kind == task.FlagMergeBlocked {
			s.task.Attention.Alerted = lists.Union(s.task.Attention.Alerted, flag.Evidence)
		}
	}
}

// Announce returns what to tell the user if the task has become their turn, and never the same news twice.
func (s *Step) Announce() (news string) {
	if s.AwaitsCause() {
		return ""
	}
	s.forgetResolvedConflict()
	if s.noLongerReadyToMerge() {
		s.forgetReadyToMerge()
	}
	attention := &s.task.Attention
	was := attention.YourTurn
	attention.YourTurn = s.YourTurn()
	if !attention.YourTurn {
		return ""
	}
	fresh := func(evidence ...task.Evidence) bool {
		known := len(attention.Alerted)
		attention.Alerted = lists.Union(attention.Alerted, evidence...)
		return len(attention.Alerted) > known
	}
	for _, flag := range slices.Backward(s.Flags()) {
		if fresh(flag.Evidence) {
			attention.Unread = flag.Text
			if !was {
				news = flag.Text
			}
		}
	}
	if cause := s.task.Cause; s.StateIsYourTurn() && cause.By == task.ByPoller {
		evidence := cause.Evidence
		if len(evidence) == 0 {
			evidence = []task.Evidence{task.Evidence(fmt.Sprintf("%s:%s", s.task.State, cause.Why))}
		}
		if fresh(evidence...) {
			news = s.News()
		}
	}
	attention.Alerted = attention.Alerted[max(0, len(attention.Alerted)-alertsKept-len(s.task.Cause.Evidence)):]
	return news
}

// MarkRead notes that the user has seen the news given. Newer news stays unread.
func (s *Step) MarkRead(news string) {
	if s.task.Attention.Unread == news {
		s.task.Attention.Unread = ""
	}
}

func (s *Step) markLastNoteUnread() { s.task.Attention.Unread = s.Notes[len(s.Notes)-1].Text }

// TellOfWorkflow marks the task unread for a workflow that a state has launched, if the user wants to hear of writes.
func (s *Step) TellOfWorkflow(name task.Agent) {
	if s.Rules.Autonomy.Write == Tell {
		s.task.Attention.Unread = "launched " + string(name)
	}
}
