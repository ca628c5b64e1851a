package gated

import (
	"context"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
)

func sdlcWorkflow() Workflow {
	return Workflow{
		Name: task.SDLCWorkflow, About: "plan, build, review and document the request",
		Agents: []task.Agent{task.Scout, task.Planner, task.Builder, task.Reviewer, task.Documenter},
		needs:  []func(Start) error{hasGates},
		steps: []step{
			(*flow).setUp,
			(*flow).scout, (*flow).plan,
			(*flow).lintPlan, (*flow).build,
			(*flow).review, (*flow).verdict,
			(*flow).document,
			(*flow).land,
		},
		followUp: []step{(*flow).setUpAgain, (*flow).followUp, (*flow).reviewAgain, (*flow).land},
	}
}

// reviewAgain holds a follow-up's work to the reviews that the first run's had to pass.
func (f *flow) reviewAgain(ctx context.Context) error {
	if f.work.Head == f.work.Start {
		return nil
	}
	return f.runSteps(ctx, []step{(*flow).findBuiltPlan, (*flow).review, (*flow).verdict})
}

func (f *flow) document(ctx context.Context) error {
	_, err := f.runAgentAndHold(ctx, assignment{
		name: "document", agent: task.Documenter,
		material: func() ([]agent.Section, error) { return f.withChange(ctx) },
		checks:   []check{func(ctx context.Context, p *proposal) error { return f.checkDeclaredFiles(ctx, p, p.Docs) }},
		message:  func(p *proposal) string { return commitMessage("Document: "+text.FirstLine(f.request()), p.Summary) },
	})
	return err
}
