package gated

import (
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/text"
)

// report is the wrap-up: what came of the run, what each agent did, and the cost.
func (f *flow) report() string {
	parts := slices.DeleteFunc(slices.Clone(f.notes), func(note string) bool { return note == "" })
	var lines []string
	for _, p := range f.ownPhases() {
		if p.Kind == task.AgentPhase && p.Verdict == task.PhasePassed && !f.workflow.reports {
			said := strings.ReplaceAll(text.Cut(p.Summary, 2*longestSummary), "\n", "\n  ")
			lines = append(lines, fmt.Sprintf("- **%s**: %s", p.Name, said))
		}
	}
	if len(lines) > 0 {
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if n := turns(f.phases); n > 0 {
		cost := "Agents took " + english.Count(n, "turn")
		if used := total(f.phases); used.Tokens > 0 || used.Cost > 0 {
			cost += fmt.Sprintf(" and %d tokens, and cost $%.2f", used.Tokens, used.Cost)
		}
		parts = append(parts, cost+".")
	}
	return strings.Join(parts, "\n\n")
}

func total(phases []*task.Phase) (sum task.Usage) {
	for _, p := range phases {
		sum = sum.Plus(p.Usage)
	}
	return sum
}

func turns(phases []*task.Phase) (n int) {
	for _, p := range phases {
		if p.Kind == task.AgentPhase {
			n += len(p.Attempts)
		}
	}
	return n
}
