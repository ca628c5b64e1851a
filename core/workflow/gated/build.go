package gated

import (
	"context"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/plan"
	"pablo/core/workflow/scope"
)

func buildWorkflow() Workflow {
	return Workflow{
		Name: task.BuildWorkflow, About: "build each step of the plan, or the request, until the gates pass",
		Agents: []task.Agent{task.Builder}, needs: []func(Start) error{hasGates},
		steps: []step{(*flow).setUp, (*flow).lintPlan, (*flow).build, (*flow).land},
	}
}

// build makes a commit for each step of the plan, or one for a bare request.
func (f *flow) build(ctx context.Context) error {
	steps := f.steps
	if len(steps) == 0 {
		steps = []plan.Step{{Title: text.FirstLine(f.request())}}
	}
	for i, step := range steps {
		if err := f.buildStep(ctx, numbered(i, len(steps)), step); err != nil {
			return err
		}
	}
	return nil
}

func (f *flow) buildStep(ctx context.Context, number string, step plan.Step) error {
	briefing, err := f.brief(ctx, "brief"+number, slices.Concat(step.Files(), f.frozen))
	if err != nil {
		return err
	}
	var differences []string
	_, err = f.runAgentAndHold(ctx, assignment{
		name: "build" + number, title: text.Cut(step.Title, longestSummary), agent: task.Builder,
		worker: plan.Worker{Model: step.Model, Effort: step.Effort},
		scope:  scope.Scope{Protect: f.settings.Protect, Named: step.Files(), Frozen: f.frozen},
		material: func() ([]agent.Section, error) {
			reports, err := f.reportSections(lifecycle.FixFresh)
			if err != nil {
				return nil, err
			}
			return f.withPlan(ctx, slices.Concat(stepSection(step), reports, []agent.Section{briefSection(briefing)})...)
		},
		checks: []check{
			func(_ context.Context, p *proposal) (err error) { differences, err = reconcile(step, p); return err },
			f.gatesPass,
		},
		message: func(p *proposal) string { return commitMessage(step.Title, p.Summary, strings.Join(differences, "\n")) },
	})
	return err
}

func briefSection(briefing string) agent.Section {
	return agent.Section{Heading: "The brief", Quotes: []agent.Quote{{Label: "Computed from the code", Text: briefing}}}
}

func stepSection(step plan.Step) []agent.Section {
	if len(step.Files()) == 0 {
		return nil
	}
	return []agent.Section{{Heading: "Your step", Remark: "Carry out this step of the plan, and no other.", Quotes: []agent.Quote{
		{Label: "Title", Text: step.Title}, {Label: "Create", Text: strings.Join(step.Create, "\n")},
		{Label: "Modify", Text: strings.Join(step.Modify, "\n")}, {Label: "Delete", Text: strings.Join(step.Delete, "\n")},
	}}}
}

// reconcile lists each difference from the step in the phase's summary, and objects to those with no reason.
func reconcile(step plan.Step, p *proposal) (differences []string, _ error) {
	if len(step.Files()) == 0 {
		return nil, nil
	}
	var unexplained []string
	for _, difference := range step.Reconcile(p.changes, p.Deviations) {
		differences = append(differences, "- "+difference.String())
		if difference.Reason == "" {
			unexplained = append(unexplained, difference.String())
		}
	}
	if len(unexplained) > 0 {
		return nil, newObjection("The work differs from the plan", "For each of these, either follow the step, or give the reason under the file's path in `deviations`.", strings.Join(unexplained, "\n"))
	}
	p.phase.Summary = strings.TrimSpace(p.Summary + "\n" + strings.Join(differences, "\n"))
	return differences, nil
}
