package poll

import (
	"pablo/core/observe"
	"pablo/core/task"
)

// dryRun reports what a poll would make of the news, and records nothing.
func (p *Poller) dryRun(observations []*observe.Observation) error {
	active, err := p.ledger.ActiveRuns()
	for _, seen := range observations {
		if !seen.Due {
			continue
		}
		s := p.ledger.Step(*seen.Task)
		seen.Apply(s, &seen.Pass)
		p.ledger.Report(s)
		effects := p.ledger.Step(s.Task())
		effects.DryRun(func(effect task.Effect) bool { return p.effects.HasNothingToDo(s.Task(), effect, active) })
		p.ledger.Report(effects)
	}
	return err
}
