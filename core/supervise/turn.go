package supervise

import (
	"context"
	"fmt"
	"io"

	"pablo/core/agent"
	"pablo/core/ledger"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/envelope"
)

// running is a run under way.
type running struct {
	*Supervisor
	task task.Task
	run  task.Run
	log  io.Writer
	mask *text.Masker
}

func (s *running) runAnalyst(ctx context.Context) error {
	project, followsUp := s.ledger.Project(s.task), s.run.Follows.First != 0
	harness, profile, err := s.queue.HarnessFor(project, s.run.Name)
	if err != nil {
		return err
	}
	if followsUp {
		profile.Writes = nil
	}
	request := agent.Request{Name: s.run.Name, Profile: profile, Dir: s.task.Worktree, Env: s.checkouts.Env(s.task), Tag: s.run.Tag, Session: s.run.Follows.Session}
	switch {
	case s.task.Untrusted: // a session manager would load the checkout's configuration
		request = s.distrust(request)
	case !followsUp: // a session manager can only begin sessions
		harness = s.queue.Hosted(harness, project, s.run)
	}
	_, err = s.takeTurn(ctx, harness, request, s.log, "", func() agent.Prompt {
		if followsUp {
			return agent.FollowUp(s.run.Name, profile, nil, s.mask)
		}
		return agent.Compose(s.run.Name, profile, s.pointToFolder(ctx, s.task, s.gatherer(s.task).For(ctx, s.run)), s.mask)
	})
	return err
}

// takeTurn calls a harness, and keeps the run's record and the day's cost up with it. answered is as in a workflow.Turn.
func (s *running) takeTurn(ctx context.Context, harness agent.Harness, request agent.Request, log io.Writer, answered string, prompt func() agent.Prompt) (_ agent.Progress, err error) {
	request.Title = fmt.Sprintf("%s: %s %s", request.Name, s.task.Label(), s.task.Title)
	request.Sandbox = s.checkouts.Sandbox(s.task, request.Profile.Role(), request.Dir)
	request.Sandbox.Private = s.run.Withheld
	// An analyst that goes on has no evidence but that of its first run.
	evidenceOf := s.run.ID
	if s.run.Follows.ReadOnly {
		evidenceOf = s.run.Follows.First
	}
	request.EvidenceDir, err = s.runFiles.EvidenceDir(evidenceOf)
	if err != nil {
		return agent.Progress{}, err
	}
	record := func(progress agent.Progress, added task.Usage) (spent agent.Spent, err error) {
		unpriced := added.Tokens
		if request.Profile.TellsCost() {
			unpriced = 0
		}
		_, err = s.ledger.ChangeRun(s.run, func(tx *ledger.Tx, run *task.Run) error {
			run.Harness, run.Model, run.Dir = request.Profile.Harness, request.Profile.Model, request.Dir
			run.Session, run.Usage = progress.Session, run.Usage.Plus(added)
			run.Unpriced += unpriced
			if run.Status == task.RunRunning {
				run.Report, run.Doing = progress.Report, progress.Doing
			}
			if n := len(run.Phases); n > 0 { // a phase that is cut off must know its session
				run.Phases[n-1].Session = progress.Session
			}
			return tx.EditShared(func(shared *task.Shared) {
				if added.Cost > 0 || unpriced > 0 {
					shared.Spend = shared.Spend.Plus(s.task.Project, added.Cost, unpriced, s.ledger.Now())
				}
				spent = agent.Spent{Today: shared.Spend.On(s.ledger.Now()), Unpriced: run.Unpriced}
			})
		})
		return spent, err
	}
	agents := s.ledger.Project(s.task).Agents
	return agent.Turn{
		Harness: harness, Request: request, Prompt: prompt, Mask: s.mask, Log: log, DayBudget: agents.DayBudget, DayTokens: agents.DayTokens, Record: record,
		Inbox: &inbox{running: s, to: request.Name, answered: answered}, MaskReport: envelope.Mask,
	}.Take(ctx)
}
