package gated

import (
	"pablo/core/agent"
	"pablo/core/lifecycle"
)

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
