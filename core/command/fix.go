package command

import (
	"cmp"
	"context"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
)

// FixRequest sets an agent to one of a task's Fixes.
type FixRequest struct {
	Fix lifecycle.Fix
	// Threads are as in a task.Flow.
	Threads []task.ShortID
	// Instruction is what the user adds.
	Instruction string
}

// Fix launches the workflow that fits. For a conflict it syncs, and has that result.
func (c *Commands) Fix(ctx context.Context, t task.Task, request FixRequest) ([]rebase.Result, task.Task, error) {
	if err := c.ledger.View(t).MustHaveFix(request.Fix); err != nil {
		return nil, t, err
	}
	if len(request.Instruction) > runs.LongestMessage {
		return nil, t, fault.Usagef("the instruction has %d bytes, and the most is %d; put long text in a file in the repository, and name that", len(request.Instruction), runs.LongestMessage)
	}
	// Its dialog has said so if there are no gates.
	name, flow := task.BuildWorkflow, task.Flow{Instruction: request.Instruction, Ungated: true}
	switch request.Fix {
	case lifecycle.FixConflict:
		// An instruction is the decision that a resolver which gave up has asked for.
		results, err := c.Sync(ctx, SyncRequest{Task: t.ID, Apply: true, Retry: request.Instruction != "", Instruction: c.checkouts.Masker(t).Mask(request.Instruction)})
		return results, t, err
	case lifecycle.FixFeedback:
		name, flow.Threads = task.AddressWorkflow, request.Threads
	case lifecycle.FixCI:
		name = task.FixWorkflow
	case lifecycle.FixQA, lifecycle.FixFresh:
	}
	_, t, err := c.LaunchWorkflow(ctx, t, name, flow)
	return nil, t, err
}

// LaunchWorkflow runs a workflow for a task. It refuses a mistake in the threads to address, which would otherwise fail a run.
func (c *Commands) LaunchWorkflow(ctx context.Context, t task.Task, name task.Agent, flow task.Flow) (task.Run, task.Task, error) {
	s := c.ledger.View(t)
	if name == task.BuildWorkflow && flow.Request == "" && s.FailedQA() { // the task itself is built already
		flow.Request = "Put right what the tester found"
	}
	if name == task.AddressWorkflow && t.HasOpenPR() && cmp.Or(s.MustBeOpen(), s.MustBeMine()) == nil {
		if err := c.checkThreads(ctx, t, flow.Threads); err != nil {
			return task.Run{}, t, err
		}
	}
	return c.queue.LaunchWorkflow(t, name, flow)
}

// checkThreads asks the forge only where the last poll would refuse.
func (c *Commands) checkThreads(ctx context.Context, t task.Task, named []task.ShortID) error {
	check := func(talk task.Discussion) error {
		s := c.ledger.View(t)
		_, err := s.ToAddress(s.Threads(talk, nil), named)
		return err
	}
	if stored, err := c.ledger.Discussion(t.ID); err != nil || stored != nil && check(*stored) == nil {
		return err
	}
	pull, err := c.observer.FetchPull(ctx, t.Project, t.PR.Ref)
	if err != nil {
		return err
	}
	return check(pull.Written())
}
