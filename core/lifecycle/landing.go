package lifecycle

import (
	"cmp"
	"slices"

	"pablo/core/task"
)

// SetLanding records a move of the branch that is under way, or with nil, that none is.
func (s *Step) SetLanding(landing *task.Landing) { s.task.Landing = landing }

// SetForkPoint records what the branch rests on.
func (s *Step) SetForkPoint(point task.ForkPoint) { s.task.ForkPoint = point }

// SetResolution records a conflict that the resolver has been given.
func (s *Step) SetResolution(resolution task.Resolution) {
	s.task.Sync.Resolution = &resolution
	if resolution.Run != 0 {
		s.noteLaunch(task.Resolver, resolution.Conflict)
	}
}

// ResolverHad reports whether the resolver was ever given a conflict. One that it resolved comes back with an undo or a reset.
func (s TaskView) ResolverHad(conflict task.Evidence) bool {
	return slices.Contains(s.task.Launched[task.Resolver], conflict)
}

// SetRefusal records a rebase that the schedule need not make again.
func (s *Step) SetRefusal(refusal task.Refusal) { s.task.Sync.Refused = &refusal }

// GiveUpResolution records that the conflict is a person's to decide, and whether the rebase waits for them.
func (s *Step) GiveUpResolution(leftStopped bool) {
	if tried := s.task.Sync.Resolution; tried != nil {
		tried.Unresolvable, tried.LeftStopped = true, leftStopped
	}
}

// Landed records a finished landing, and what it did.
func (s *Step) Landed(landing task.Landing, did string) {
	t, autonomy := &s.task, s.Rules.Autonomy
	if landing.Kind == task.LandRebase || landing.Kind == task.LandUndo {
		t.Sync.Last = &task.Rewrite{From: landing.From, To: landing.To, Pushed: landing.Pushed, ForkPoint: t.ForkPoint, Undone: landing.Kind == task.LandUndo}
		t.ForkPoint = landing.ForkPoint
		if !t.HasOpenPR() {
			t.Base = cmp.Or(landing.ForkPoint.Base, t.Base)
		}
	}
	s.Didf(landing.Cause, "%s", did)
	if landing.Pushed {
		s.markDeed(task.DeedPush)
	}
	if landing.Cause.By == task.ByPoller && (autonomy.Write == Tell || landing.Pushed && autonomy.Act == Tell) {
		s.markLastNoteUnread()
	}
	switch landing.Kind {
	case task.LandRebase:
		t.Sync.Resolution, t.Sync.Refused = nil, nil
		s.SeeSync(task.SyncReport{Standing: task.UpToDate, Base: landing.ForkPoint.Base, Tip: landing.To, Local: landing.To, Action: task.SyncRebased, Pushed: landing.Pushed})
	case task.LandUndo:
		t.Sync.Report, t.Sync.Due = nil, true
	case task.LandForward:
		t.Local.Uncounted = !landing.Pushed && t.HasOpenPR()
		s.RecheckConflict()
	case task.LandCatchUp:
	}
	for i, scratch := range t.Scratches {
		if scratch.At == landing.From && landing.Kind != task.LandUndo {
			t.Scratches[i].At = landing.To
		}
	}
	t.Landing = nil
	t.Revision++
	s.Withdraw(task.TopicPush)
}

// Retargeted records that pablo has changed the base of a pull request.
func (s *Step) Retargeted(ref task.PullRef, from, to task.Branch, cause task.Cause) {
	if pull := s.task.PR; pull != nil && pull.Ref.Is(ref) {
		pull.Base, s.task.Base = to, to
	}
	s.task.Revision++
	s.Didf(cause, "changed the base of %s from %s to %s", ref, from, to)
	s.markDeed(task.DeedChange)
	if cause.By == task.ByPoller && s.Rules.Autonomy.Act == Tell {
		s.markLastNoteUnread()
	}
}
