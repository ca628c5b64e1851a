package plan

import (
	"cmp"
	"slices"

	"pablo/core/text"
	"pablo/core/workflow/scope"
)

// Difference is one way in which the work departs from its step.
type Difference struct {
	Path, What string
	// Reason is the agent's, and empty if it gave none.
	Reason string
}

func (d Difference) String() string {
	if d.Reason == "" {
		return text.Line(d.Path + " was " + d.What)
	}
	return text.Line(d.Path + " was " + d.What + ": " + d.Reason)
}

// Reconcile lists how the changes differ from the step, each with the reason given for its path.
func (s Step) Reconcile(changes []scope.Change, reasons map[string]string) []Difference {
	var found []Difference
	for _, change := range changes {
		if what := s.departure(change); what != "" {
			found = append(found, Difference{change.Path, what, cmp.Or(reasons[change.Path], reasons[change.From])})
		}
	}
	touched := scope.Paths(changes)
	for _, file := range s.Files() {
		if !slices.Contains(touched, file) {
			found = append(found, Difference{file, "planned but not touched", reasons[file]})
		}
	}
	return found
}

func (s Step) departure(c scope.Change) string {
	toDelete := slices.Contains(s.Delete, c.Path)
	switch {
	case c.Kind == scope.Renamed && slices.Contains(s.Delete, c.From) && slices.Contains(s.Create, c.Path):
		return ""
	case c.Kind == scope.Renamed:
		return "renamed from " + c.From + ", which was not planned"
	case c.Kind == scope.Deleted && !toDelete:
		return "deleted, which was not planned"
	case c.Kind != scope.Deleted && toDelete:
		return "to be deleted, but is still there"
	case !slices.Contains(s.Files(), c.Path):
		return string(c.Kind) + " but not planned"
	}
	return ""
}
