package demo

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/board"
	"pablo/core/task"
)

// script has an agent read the plot's files and give the plot's report, if there is anything to report on.
func (d *Demo) script(ctx context.Context, request agent.Request) (sim.Script, error) {
	detail, err := d.engine.Detail(ctx, taskOf(request))
	if err != nil {
		return sim.Script{}, err
	}
	script := sim.Script{
		Calls:  []agent.ToolUsed{{Tool: "read", Input: "README.md"}},
		Report: fmt.Sprintf("There is nothing for `%s` to look into on this task, as far as a **simulated** agent can tell.", request.Name),
	}
	p := d.progressOf(detail.Task)
	if p == nil {
		return script, nil
	}
	if fixed, played, err := d.fix(ctx, p.plot, request, detail.Task); played {
		return fixed, err
	}
	if slices.Contains(agent.PhaseAgents(), request.Name) {
		return p.phase(request, detail.ID)
	}
	if told := lastTold(request); told != "" && request.Session != "" {
		return p.answer(told), nil
	}
	if request.Name == task.CommitWriter {
		return sim.Script{Report: p.Rounds[0].Message}, nil
	}
	for _, file := range p.files() {
		if _, exists := p.project.Files[file]; exists || detail.PR != nil {
			script.Calls = append(script.Calls, agent.ToolUsed{Tool: "read", Input: file})
		}
	}
	if report, written := p.Reports[request.Name]; written && hasCause(request.Name, detail.Card) {
		script.Report = report
	}
	if request.Name == task.ReviewGuide && detail.Reviewing.Since() != "" {
		script.Report = p.Reports[task.ReviewGuide+"-again"]
	}
	return script, nil
}

func taskOf(request agent.Request) task.ID {
	for _, pair := range request.Env {
		if value, found := strings.CutPrefix(pair, "PABLO_TASK="); found {
			id, _ := strconv.Atoi(value) // the engine has written it
			return task.ID(id)
		}
	}
	return 0
}

// hasCause keeps an agent that the user launches early from telling what has yet to happen.
func hasCause(name task.Agent, card board.Card) bool {
	switch name {
	case task.CIAnalyst:
		return len(card.Checks.Failed) > 0
	case task.PRFeedback:
		return card.PR != nil && slices.ContainsFunc(card.PR.Reviews, func(r task.Review) bool { return r.State == task.ReviewChangesRequested })
	case task.TaskFeedback:
		return card.Issue != nil && slices.Contains(card.Issue.Labels, failedLabel)
	default:
		return true
	}
}
