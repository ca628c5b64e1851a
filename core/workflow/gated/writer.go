package gated

import (
	"context"

	"pablo/core/task"
)

// Writer is the workflow of an agent of the user's own that has `writes`. Its answer is a report,
// not an envelope. What passes the gates, if there are any, lands as one commit.
func Writer(name task.Agent) Workflow {
	return Workflow{Name: name, Agents: []task.Agent{name}, reports: true, steps: []step{(*flow).setUp, (*flow).write, (*flow).land}}
}

func (f *flow) write(ctx context.Context) error {
	result, err := f.runAgentPhase(ctx, assignment{name: "write", agent: f.Run.Name, plain: true, checks: []check{ifChanged(f.gatesPass)}})
	f.notef("%s", result.Summary)
	return err
}
