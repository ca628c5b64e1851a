package engine

import (
	"slices"

	"pablo/core/storage"
	"pablo/core/task"
)

// rehearse reports what a poll would make of the news, and records nothing.
func (p *poller) rehearse(sightings []*sighting) error {
	active, err := storage.Read(p.Store, storage.Reader.ActiveRuns)
	for _, seen := range sightings {
		if !seen.due {
			continue
		}
		s := p.step(*seen.task)
		seen.apply(s, &seen.pass)
		p.report(s)
		effects := p.step(s.Task)
		effects.Rehearse(func(effect task.Effect) bool { return p.idle(s.Task, effect, active) })
		p.report(effects)
	}
	return err
}

// idle reports whether an effect would find nothing to do on this machine.
func (p *poller) idle(t task.Task, effect task.Effect, active []task.Run) bool {
	switch effect.Verb {
	case task.LaunchAgent:
		_, _, err := p.harnessFor(p.project(t), task.Agent(effect.Arg))
		return err != nil
	case task.Notify:
		return !p.settings.Notify.Enabled
	case task.StopRuns:
		return !slices.ContainsFunc(active, func(run task.Run) bool { return run.Task == t.ID })
	case task.Teardown:
		return !p.needsTeardown(t)
	case task.DropScratch:
		return len(t.Scratches) == 0
	default:
		return false
	}
}
