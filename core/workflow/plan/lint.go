package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"pablo/core/workflow/scope"
)

// Efforts are the reasoning efforts that a bound can name, least first.
func Efforts() []string { return []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"} }

// Bound says what may work on some files.
type Bound struct {
	Files []string
	// Models may be patterns. With none, any will do.
	Models []string
	// Least and Most are the ends of the range of efforts. An empty one is open.
	Least, Most string
}

// Worker is a model at an effort. What is empty is left to the harness.
type Worker struct{ Model, Effort string }

// Rules are what a plan is held to.
type Rules struct {
	// Exists reports whether a file is there before the first step.
	Exists func(path string) bool
	// Folder, if set, reports whether a folder is there. A step names files.
	Folder func(path string) bool
	Bounds []Bound
	// Builder works on the steps that name no other.
	Builder Worker
}

// Lint refuses the steps that cannot be done as written, naming each step and file.
func (p Plan) Lint(rules Rules) error {
	var mistakes []error
	planned := map[string]bool{}
	exists := func(file string) bool {
		if is, known := planned[file]; known {
			return is
		}
		return rules.Exists(file)
	}
	for i, step := range p.Steps {
		refuse := func(format, file string) { mistakes = append(mistakes, step.blame(i, fmt.Sprintf(format, file))) }
		for _, file := range step.Files() {
			creates, deletes := slices.Contains(step.Create, file), slices.Contains(step.Delete, file)
			verb := "modifies"
			if deletes {
				verb = "deletes"
			}
			switch _, named := planned[file]; {
			case !creates && !named && rules.Folder != nil && rules.Folder(file):
				refuse(verb+" %s, which is a folder; name its files", file)
			case creates && exists(file):
				refuse("creates %s, which exists by then; list it under modify", file)
			case !creates && !exists(file) && named:
				refuse(verb+" %s, which an earlier step deletes", file)
			case !creates && !exists(file):
				refuse(verb+" %s, which neither exists nor is created earlier", file)
			}
			planned[file] = !deletes
		}
		for _, excess := range step.excesses(rules) {
			refuse("%s; keep within the bounds, or give the step a reason", excess)
		}
	}
	return errors.Join(mistakes...)
}

// Worker is what works on the step: its own choice, else the builder's, else the first that its bounds allow.
func (s Step) Worker(rules Rules) Worker {
	w := Worker{Model: cmp.Or(s.Model, rules.Builder.Model), Effort: cmp.Or(s.Effort, rules.Builder.Effort)}
	for _, bound := range rules.Bounds {
		if s.under(bound) == "" {
			continue
		}
		if i := slices.IndexFunc(bound.Models, func(m string) bool { return !strings.ContainsAny(m, "*?[") }); i >= 0 {
			w.Model = cmp.Or(w.Model, bound.Models[i])
		}
		w.Effort = cmp.Or(w.Effort, bound.Least)
	}
	return w
}

// under is the first of the step's files that the bound covers.
func (s Step) under(bound Bound) string {
	for _, file := range s.Files() {
		if scope.Covers(bound.Files, file) {
			return file
		}
	}
	return ""
}

func (s Step) excesses(rules Rules) []string {
	if s.Reason != "" {
		return nil
	}
	var found []string
	w := s.Worker(rules)
	for _, bound := range rules.Bounds {
		file := s.under(bound)
		if file == "" {
			continue
		}
		if !bound.allowsModel(w.Model) {
			found = append(found, fmt.Sprintf("%s is bound to %s, not %s", file, strings.Join(bound.Models, " or "), cmp.Or(w.Model, "the harness's own model")))
		}
		if !bound.allowsEffort(w.Effort) {
			found = append(found, fmt.Sprintf("%s is bound to an effort %s, not %s", file, bound.span(), w.Effort))
		}
	}
	return found
}

func (b Bound) allowsModel(model string) bool {
	return len(b.Models) == 0 || slices.ContainsFunc(b.Models, func(pattern string) bool {
		matches, _ := path.Match(pattern, model)
		return matches || pattern == model
	})
}

func (b Bound) allowsEffort(effort string) bool {
	if effort == "" || b.Least == "" && b.Most == "" {
		return true
	}
	rank := func(name string) int { return slices.Index(Efforts(), name) }
	return rank(effort) >= max(0, rank(b.Least)) && (b.Most == "" || rank(effort) <= rank(b.Most))
}

func (b Bound) span() string {
	efforts := Efforts()
	return fmt.Sprintf("from %s to %s", cmp.Or(b.Least, efforts[0]), cmp.Or(b.Most, efforts[len(efforts)-1]))
}

// String is the bound as a planner is told of it.
func (b Bound) String() string {
	return fmt.Sprintf("%s: %s, at an effort %s", strings.Join(b.Files, ", "), cmp.Or(strings.Join(b.Models, " or "), "any model"), b.span())
}
