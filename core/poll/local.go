package poll

import (
	"context"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/observe"
)

// compareLocal brings each open pull request's Local up to date, once the forge's news is in.
func (p *Poller) compareLocal(ctx context.Context, observations []*observe.Observation) {
	view := p.checkouts.Comparer(nil)
	for _, seen := range observations {
		view.Add(seen.Task)
	}
	for _, seen := range observations {
		t := seen.Task
		if !t.Open() || !t.HasOpenPR() || t.IsReview() || p.request.Project != "" && t.Project != p.request.Project {
			continue
		}
		local := view.Local(ctx, *t)
		pushedBack := p.ledger.View(*t).KeepsOldHead() && view.HeadIsPushed(ctx, *t)
		if local == t.Local && !pushedBack {
			continue
		}
		changed, err := p.ledger.Apply(t.ID, func(s *lifecycle.Step) {
			if s.Task().Revision != t.Revision {
				return
			}
			s.SeeLocal(local)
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
