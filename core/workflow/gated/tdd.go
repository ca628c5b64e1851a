package gated

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/plan"
)

func tddWorkflow() Workflow {
	return Workflow{
		Name: "tdd", About: "write acceptance tests that fail, then build until they pass",
		Agents: []task.Agent{task.Tester, task.Builder}, needs: []func(Start) error{hasGates},
		steps: []step{(*flow).setUp, (*flow).lintPlan, (*flow).gatesPassFirst, (*flow).test, (*flow).build, (*flow).land},
	}
}

// gatesPassFirst checks the gates before any test is written, so that a later red gate is caused by the new tests.
func (f *flow) gatesPassFirst(ctx context.Context) error {
	_, err := f.summaryPhase(ctx, "gates", func(p *task.Phase) (string, error) {
		if err := f.observeGates(ctx, p); err != nil {
			return "", err
		}
		if red := redGates(f.gates); len(red) > 0 {
			return "", fmt.Errorf("the gates must pass before tests are added; `pablo run fix` may mend them: %s", describe(red))
		}
		return "the gates pass", nil
	})
	return err
}

// test has the acceptance tests written, and freezes them. No gate can pass before the whole plan is built, so it becomes one step.
func (f *flow) test(ctx context.Context) error {
	title := text.FirstLine(f.request())
	result, err := f.runAgentAndHold(ctx, assignment{
		name: "test", agent: task.Tester,
		material: func() ([]agent.Section, error) {
			return f.withPlan(ctx, agent.Section{Heading: "The gates", Remark: "These pass now. With your tests, one must fail.",
				Quotes: []agent.Quote{{Label: "Commands", Text: strings.Join(f.Gates, "\n")}}})
		},
		checks:  []check{func(ctx context.Context, p *proposal) error { return f.checkDeclaredFiles(ctx, p, p.Tests) }, f.gatesFail},
		message: func(p *proposal) string { return commitMessage("Test: "+title, p.Summary) },
	})
	f.frozen = slices.Compact(slices.Sorted(slices.Values(slices.Concat(result.Tests, result.Touched))))
	if len(f.steps) > 0 {
		whole := plan.Plan{Steps: f.steps}.Whole(title)
		for _, files := range []*[]string{&whole.Create, &whole.Modify, &whole.Delete} {
			*files = slices.DeleteFunc(*files, func(path string) bool { return slices.Contains(f.frozen, path) })
		}
		f.steps = []plan.Step{whole}
	}
	return err
}

func (f *flow) gatesFail(ctx context.Context, p *proposal) error {
	if err := f.runGates(ctx, p.phase, p.attempt, p.files); err != nil || len(redGates(f.gates)) > 0 {
		return err
	}
	return newObjection("The acceptance tests prove nothing",
		"The behaviour has not been built, so a test of it must fail. Make sure that the gates run your tests, and that those assert what is missing.",
		"every gate passes with them, before anything is built")
}
