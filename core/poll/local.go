package poll

import (
	"context"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/observe"
)

// compareLocal takes in what has become of each open task's local branches, once the forge's news is in.
func (p *Poller) compareLocal(ctx context.Context, observations []*observe.Observation) {
	view := p.checkouts.Comparer(nil)
	for _, seen := range observations {
		view.Add(seen.Task)
	}
	for _, seen := range observations {
		t := seen.Task
		if !t.Open() || t.IsReview() || p.request.Project != "" && t.Project != p.request.Project {
			continue
		}
		local, pushedBack, settled := t.Local, false, view.SettledAsides(ctx, *t)
		if t.HasOpenPR() {
			local, pushedBack = view.Local(ctx, *t), p.ledger.View(*t).KeepsOldHead() && view.HeadIsPushed(ctx, *t)
		}
		if local == t.Local && !pushedBack && len(settled) == 0 {
			continue
		}
		changed, err := p.ledger.Apply(t.ID, func(s *lifecycle.Step) {
			if s.Task().Revision != t.Revision {
				return
			}
			s.SeeLocal(local)
			s.ForgetAsides(settled)
			if pushedBack {
				s.SeePush(t.PR.Head, t.PR.Head)
			}
		})
		if err != nil {
			p.problem(fault.Brief(err))
			return
		}
		seen.Overtaken = seen.Overtaken || changed.Revision != t.Revision
		if !seen.Overtaken {
			seen.Task = &changed
		}
	}
}
