package gated

import (
	"context"
	"strings"

	"pablo/core/task"
)

func scoutWorkflow() Workflow {
	return Workflow{
		Name: "scout", About: "find where things live, and which files the request concerns",
		Agents: []task.Agent{task.Scout}, reports: true,
		steps:    []step{(*flow).setUp, (*flow).scout, (*flow).tellFindings},
		followUp: []step{(*flow).setUp, (*flow).followUp},
	}
}

func (f *flow) scout(ctx context.Context) error {
	result, err := f.runAgentAndHold(ctx, assignment{name: "scout", agent: task.Scout})
	f.scouted = result.Envelope
	return err
}

func (f *flow) tellFindings(context.Context) error {
	f.notef("%s", f.scouted.Summary)
	if len(f.scouted.Files) > 0 {
		f.notef("The request concerns:\n\n- %s", strings.Join(f.scouted.Files, "\n- "))
	}
	return nil
}
