package demo

import (
	"context"
	"slices"

	"pablo/adapters/sim"
	"pablo/core/task"
)

const runner task.Login = "CI"

func (p *project) jobs(state task.CheckState) []sim.Job {
	jobs := make([]sim.Job, len(p.Checks))
	for i, name := range p.Checks {
		jobs[i] = sim.Job{Name: name, State: state}
	}
	return jobs
}

// checksAction runs CI on every head, whoever has pushed it and whatever state the task is in.
func (s situation) checksAction() *action {
	head, checks := s.facts.Head, s.facts.Checks
	unfinished := slices.IndexFunc(checks, func(check task.Check) bool { return check.State.Verdict() == task.Pending })
	switch {
	case s.pull == nil || s.facts.Mergeability == task.Conflicting:
		return nil
	case len(checks) == 0:
		return newAction(startChecks, head, func(context.Context) error {
			if planned := s.setback().Failure; planned != nil && head != s.writtenOn {
				s.failing, s.failure, s.struck = head, planned, true
			}
			s.pull.Repo.SetChecks(head, s.project.jobs(task.CheckInProgress)...)
			return nil
		})
	case unfinished >= 0:
		return newAction(finishCheck, checks[unfinished].ID, func(context.Context) error {
			s.conclude(checks[unfinished])
			return nil
		})
	}
	return nil
}

func (s situation) conclude(check task.Check) {
	if s.facts.Head != s.failing || check.Name != s.failure.Check {
		s.pull.Repo.Conclude(check, task.CheckSuccess, "ok\n")
		return
	}
	s.pull.Repo.Conclude(check, task.CheckFailure, s.failure.Log)
	s.say(runner, "fails `%s`", check.Name)
	if s.failure.Flaky {
		s.failing = ""
	}
}
