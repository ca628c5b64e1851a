package gated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/brief"
	"pablo/core/workflow/failure"
)

// runGates runs every gate, and then restores the files, so that what a gate writes is never committed.
func (f *flow) runGates(ctx context.Context, p *task.Phase, attempt *task.Attempt, files workflow.Tree) error {
	if len(f.Gates) == 0 {
		return nil
	}
	for _, command := range f.Gates {
		f.Logf("running the gate %s", text.Line(command))
		began := f.host.Now()
		output, err := f.script(ctx, command)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		result := task.GateResult{Command: command, Passed: err == nil, Took: f.host.Now().Sub(began)}
		if err != nil {
			result.Output = strings.TrimSpace(output + "\n" + f.Brief(err))
		}
		result.Hidden = hiddenFrom(err)
		attempt.Gates = append(attempt.Gates, result)
		f.trace(p, Event{Kind: GateRan, Attempt: len(p.Attempts), Gate: &result})
	}
	f.gates = attempt.Gates
	return f.Git.Restore(ctx, f.work.Path, files)
}

// observeGates runs the gates in a code phase.
func (f *flow) observeGates(ctx context.Context, p *task.Phase) error {
	return f.attempt(p, func(attempt *task.Attempt) error { return f.runGates(ctx, p, attempt, f.files) })
}

// gatesPass is the check that sends a red gate back with its output.
func (f *flow) gatesPass(ctx context.Context, p *proposal) error {
	if err := f.runGates(ctx, p.phase, p.attempt, p.files); err != nil {
		return err
	}
	red := redGates(f.gates)
	if len(red) == 0 {
		return nil
	}
	if err := f.mustBeMendable(ctx, p); err != nil {
		return err
	}
	section, err := f.failureSection("A gate is red", "pablo ran the project's gates on your work. Find the cause and mend it. Do not weaken a gate.", red)
	if err != nil {
		return err
	}
	return &objection{why: describe(red), section: section, signature: failure.Exact(red...)}
}

// mustBeMendable stops the run if a gate fails on a hidden path without the agent's work too. Otherwise the complaint
// is a passing remark, or the agent's own doing. Frozen tests fail without that work in any case.
func (f *flow) mustBeMendable(ctx context.Context, p *proposal) error {
	i := slices.IndexFunc(f.gates, func(gate task.GateResult) bool { return gate.Hidden != "" })
	if i < 0 || len(f.frozen) > 0 {
		return nil
	}
	gate := f.gates[i]
	f.Logf("running the gate %s without the agent's work", text.Line(gate.Command))
	failed := f.Git.Restore(ctx, f.work.Path, f.files)
	if failed == nil {
		_, failed = f.script(ctx, gate.Command)
	}
	if err := f.Git.Restore(context.WithoutCancel(ctx), f.work.Path, p.files); err != nil || hiddenFrom(failed) != gate.Hidden {
		return cmp.Or(err, context.Cause(ctx))
	}
	return f.unmendable(gate)
}

// unmendable ends a run, unless the user has taken it up again in spite of that.
func (f *flow) unmendable(gate task.GateResult) error {
	if f.asked.Released.Kind == task.HoldEnded {
		return nil
	}
	return fmt.Errorf("%s; no agent can mend that, so the run stops at the gate `%s`\n\n%s", gate.Hidden, text.Line(gate.Command), text.Fenced("", gate.Output))
}

func hiddenFrom(err error) string {
	if hidden, is := errors.AsType[*fault.HiddenError](err); is {
		return hidden.Hint
	}
	return ""
}

func redGates(gates []task.GateResult) (red []failure.Failure) {
	for _, gate := range gates {
		if !gate.Passed {
			red = append(red, failure.Gate(gate))
		}
	}
	return red
}

func names(failures []failure.Failure) string {
	return english.Some(lists.Map(failures, func(f failure.Failure) string { return text.Line(f.Name) }))
}

// describe leads with one line that can stand alone, and goes on with the output.
func describe(failures []failure.Failure) string {
	parts := []string{fmt.Sprintf("%s (%s)", failures[0].Headline(), names(failures))}
	for _, f := range failures {
		if f.Output != "" {
			parts = append(parts, text.Fenced("", f.Output))
		}
	}
	return strings.Join(parts, "\n\n")
}

// failureSection tells an agent of failures, and of how the same ones were solved before.
func (f *flow) failureSection(heading, remark string, failures []failure.Failure) (agent.Section, error) {
	section := agent.Section{Heading: heading, Remark: remark}
	for _, failed := range failures {
		section.Quotes = append(section.Quotes, agent.Quote{Label: "Failing", Text: failed.Name + "\n" + failed.Output},
			agent.Quote{Label: "The full log is in this file", Text: failed.Log})
	}
	lessons, err := f.host.Lessons()
	for _, lesson := range failure.Recall(lessons, failures) {
		section.Quotes = append(section.Quotes, agent.Quote{Label: "A lesson from when this failure was solved before", Text: brief.Lesson(lesson)})
	}
	return section, err
}

// script runs one of the project's commands for no longer than the agent whose work it judges may take.
func (f *flow) script(ctx context.Context, command string) (string, error) {
	doer := f.workflow.Agents[0]
	if slices.Contains(f.workflow.Agents, task.Builder) {
		doer = task.Builder
	}
	if limit := f.profiles[doer].Limits.Timeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("error: it was stopped at the timeout of %s", limit))
		defer cancel()
	}
	return f.Script(ctx, f.work.Scratch, command)
}
