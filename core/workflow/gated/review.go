package gated

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pablo/core/agent"
	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/envelope"
	"pablo/core/workflow/plan"
)

func reviewWorkflow() Workflow {
	return Workflow{
		Name: task.ReviewWorkflow, About: "hold the branch against its plan, and review its code",
		Agents: []task.Agent{task.Reviewer}, needs: []func(Start) error{hasReview},
		steps:    []step{(*flow).setUp, (*flow).findBuiltPlan, (*flow).review, (*flow).verdict},
		followUp: []step{(*flow).setUp, (*flow).followUp},
	}
}

// findBuiltPlan finds the plan that the branch was built from. It is not linted, since its steps are done.
func (f *flow) findBuiltPlan(ctx context.Context) (err error) {
	f.spec, err = f.findPlan(ctx, false)
	return err
}

func (f *flow) review(ctx context.Context) error {
	var last string
	for _, kind := range []struct {
		name, order string
		Review
	}{
		{"review compliance", "This is the review of **compliance**.", f.settings.Compliance},
		{"review code", "This is the **code review**.", f.settings.Code},
	} {
		if !kind.Enabled {
			continue
		}
		result, err := f.runAgentPhase(ctx, assignment{
			name: kind.name, agent: task.Reviewer, worker: plan.Worker{Model: kind.Model},
			material: func() ([]agent.Section, error) {
				return f.withChange(ctx, agent.Section{Heading: "Your review", Remark: kind.order})
			},
		})
		if err != nil {
			return err
		}
		f.reviews, last = append(f.reviews, result.Envelope), kind.name
	}
	if last == "" {
		return nil
	}
	return f.holdAfter(last, "review", string(task.Reviewer))
}

// withChange adds the plan and the diff to a session's material.
func (f *flow) withChange(ctx context.Context, sections ...agent.Section) ([]agent.Section, error) {
	diff, err := f.diffSection(ctx)
	if err != nil {
		return nil, err
	}
	return f.withPlan(ctx, append(sections, diff)...)
}

func (f *flow) diffSection(ctx context.Context) (agent.Section, error) {
	diff, err := f.host.Diff(ctx, f.work.Head)
	section := agent.Section{Heading: "The change, against the base branch", Remark: "Nothing has been changed."}
	if diff.Excerpt != "" {
		section.Remark, section.Quotes = "", []agent.Quote{{Label: "The full diff is in this file", Text: diff.Path}, {Label: "From the diff", Text: diff.Excerpt}}
	}
	return section, err
}

// verdict ends the run red if any review rejects the change.
func (f *flow) verdict(ctx context.Context) error {
	summary, err := f.summaryPhase(ctx, "verdict", func(*task.Phase) (string, error) {
		var grave, findings []string
		for _, review := range f.reviews {
			for _, finding := range review.Findings {
				findings = lists.Union(findings, "- "+text.Line(finding.String()))
				if review.Verdict == envelope.Reject {
					grave = lists.Union(grave, finding.Name)
				}
			}
		}
		list := strings.Join(findings, "\n")
		switch {
		case len(grave) > 0:
			return "", errors.New("the review rejects the change: " + strings.Join(grave, ", ") + "\n\n" + list)
		case len(f.reviews) == 0:
			return "Both reviews are turned off.", nil
		case len(findings) > 0:
			return fmt.Sprintf("The review approves, with %s:\n\n%s", english.Count(len(findings), "remark"), list), nil
		}
		return "The review approves.", nil
	})
	f.notef("%s", summary)
	return err
}
