package gated

import (
	"cmp"
	"fmt"
	"strings"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/envelope"
	"pablo/core/workflow/scope"
)

// request is what the workflow is to deliver.
func (f *flow) request() string {
	return cmp.Or(f.asked.Request, f.workflow.goal, f.Task.Request, f.Task.Title)
}

func (f *flow) requestSection() agent.Section {
	return agent.Section{
		Heading: "The request", Remark: "This is what the developer wants done. Where the task has an issue, that gives the details.",
		Quotes: []agent.Quote{{Label: "Request", Text: f.request()}, {Label: "The developer adds this instruction", Text: f.asked.Instruction}},
	}
}

func goOnSection() agent.Section {
	return agent.Section{Heading: "Go on", Remark: "You answered `blocked`. The developer has read why, and lets you go on. " +
		"Look again at what stood in your way, since they may have removed it. If it was a question, take the most reasonable answer and say which."}
}

func scopeSection(s scope.Scope) agent.Section {
	section := agent.Section{Heading: "What you may change", Remark: "Nothing. A changed file ends the run."}
	if len(s.Writes) > 0 {
		section.Remark = "One change outside these limits ends the run, and all your work is thrown away."
		section.Quotes = []agent.Quote{
			{Label: "Only files that match", Text: strings.Join(s.Writes, "  ")},
			{Label: "None that match these, unless your step names it", Text: strings.Join(s.Protect.Always, "  ")},
			{Label: "No existing file that matches these, unless your step names it; new ones are welcome", Text: strings.Join(s.Protect.Existing, "  ")},
			{Label: "Never the acceptance tests", Text: strings.Join(s.Frozen, "\n")},
		}
	}
	return section
}

func (f *flow) answerSection(name task.Agent) agent.Section {
	sample := envelope.Sample(name)
	if f.workflow.replies {
		sample.Deviations, sample.Replies = nil, []envelope.Reply{{Thread: "its id", Text: "What you changed, or why not.", Resolve: true}}
	}
	return agent.Section{Heading: "Your answer", Remark: "End your last message with one JSON object of this shape, with nothing after it. " +
		"It is all that is passed on, and paths in it start from the root of the checkout.\n\n" + text.Fenced("json", sample.String()) +
		"\n\nIf only a person can clear your way, give the `status` \"blocked\" instead, and say in `summary` what you need from them."}
}

// commitMessage has a subject that fits a log, and loses none of it.
func commitMessage(subject string, paragraphs ...string) string {
	const longest = 72
	subject = strings.TrimSuffix(text.FirstLine(subject), ".")
	message := text.Cut(subject, longest)
	if message != subject && !strings.Contains(strings.Join(paragraphs, "\n"), subject) {
		message += "\n\n" + subject
	}
	for _, paragraph := range paragraphs {
		if paragraph != "" && strings.TrimSuffix(paragraph, ".") != message {
			message += "\n\n" + paragraph
		}
	}
	return message
}

// numbered ends the name of one of several like phases.
func numbered(i, of int) string {
	if of == 1 {
		return ""
	}
	return fmt.Sprintf(" %d", i+1)
}

// reportSections give what the analysts have found, which has been paid for.
func (f *flow) reportSections(fix lifecycle.Fix) (sections []agent.Section, _ error) {
	runs, err := f.host.Runs()
	if err != nil {
		return nil, err
	}
	s, err := f.View(f.Task.ID)
	if err != nil {
		return nil, err
	}
	if fix == lifecycle.FixFresh && s.FailedQA() {
		fix = lifecycle.FixQA
	}
	for _, run := range s.Reports(runs, fix) {
		sections = append(sections, agent.Section{
			Heading: "The report of " + string(run.Name), Remark: "Another agent wrote this earlier. Start from it, and check it against the code.",
			Quotes: []agent.Quote{{Label: "Report", Text: run.Report}},
		})
	}
	return sections, nil
}
