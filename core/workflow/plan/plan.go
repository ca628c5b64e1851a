// Package plan reads a plan, checks it before any agent is paid, and compares it with what was done.
package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pablo/core/text"
	"pablo/core/workflow/scope"
)

// The limits of a plan.
const (
	MaxSize  = 256 << 10
	MaxSteps = 50
	// MaxFileSize is as much of a file as shows that it is too long, even in UTF-16.
	MaxFileSize = 2*MaxSize + 4
)

const fence = "+++"

// Plan is Markdown with steps in its TOML front matter.
type Plan struct {
	Steps []Step
}

// Step is one commit's worth of work.
type Step struct {
	Title                  string
	Create, Modify, Delete []string
	// Model and Effort replace the builder's own.
	Model, Effort string
	// Reason lets the step leave its bounds.
	Reason string
}

// Files lists every path that the step names.
func (s Step) Files() []string { return slices.Concat(s.Create, s.Modify, s.Delete) }

// Decode gives the text of a plan's file, in the encoding that its byte-order mark names.
func Decode(file string) string {
	document, _, _ := transform.String(unicode.BOMOverride(transform.Nop), file) // what is malformed is replaced
	return document
}

// Is reports whether a document is meant as a plan, however badly it is written.
func Is(document string) bool {
	return text.FirstLine(document) == fence && strings.Contains(document, "[[step]]")
}

// Parse reads a plan. Its error names the line or the step.
func Parse(document string) (Plan, error) {
	if len(document) > MaxSize {
		return Plan{}, fmt.Errorf("a plan may have %d KiB: split the work", MaxSize>>10)
	}
	front, err := frontMatter(document)
	if err != nil {
		return Plan{}, err
	}
	var matter struct {
		Steps []map[string]toml.Primitive `toml:"step"`
	}
	meta, err := toml.Decode(front, &matter)
	if syntax, is := errors.AsType[toml.ParseError](err); is {
		return Plan{}, fmt.Errorf("line %d is not valid TOML: %s", syntax.Position.Line, text.Line(syntax.Message))
	}
	switch {
	case err != nil, len(matter.Steps) == 0:
		return Plan{}, errors.New("the front matter has no steps: begin each with a [[step]] line")
	case len(matter.Steps) > MaxSteps:
		return Plan{}, fmt.Errorf("there are %d steps, and a plan may have %d: split the work", len(matter.Steps), MaxSteps)
	}
	p := Plan{Steps: make([]Step, len(matter.Steps))}
	var mistakes []error
	for i, table := range matter.Steps {
		for _, mistake := range p.Steps[i].read(meta, table) {
			mistakes = append(mistakes, p.Steps[i].blame(i, mistake))
		}
	}
	if len(mistakes) > 0 {
		return Plan{}, errors.Join(mistakes...)
	}
	return p, nil
}

// frontMatter keeps the front matter on its own line numbers.
func frontMatter(document string) (string, error) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(document, "\ufeff")), "\n")
	isFence := func(line string) bool { return strings.TrimSpace(line) == fence }
	open := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	switch {
	case open < 0:
		return "", errors.New("the plan is empty")
	case !isFence(lines[open]):
		return "", errors.New("there is no front matter: begin with a +++ line, the [[step]] tables, and another +++ line")
	}
	lines[open] = ""
	end := slices.IndexFunc(lines, isFence)
	if end < 0 {
		return "", errors.New("the front matter never ends: close it with a +++ line")
	}
	return strings.Join(lines[:end], "\n") + "\n", nil
}

func (s *Step) read(meta toml.MetaData, table map[string]toml.Primitive) (mistakes []string) {
	words := map[string]*string{"title": &s.Title, "model": &s.Model, "effort": &s.Effort, "reason": &s.Reason}
	lists := map[string]*[]string{"create": &s.Create, "modify": &s.Modify, "delete": &s.Delete}
	for key, value := range table {
		var lone string
		isText := meta.PrimitiveDecode(value, &lone) == nil
		switch word, list := words[key], lists[key]; {
		case word != nil && isText:
			*word = strings.TrimSpace(text.Line(lone))
		case word != nil:
			mistakes = append(mistakes, key+" must be text in quotes")
		case list != nil && isText:
			*list = []string{lone}
		case list == nil:
			mistakes = append(mistakes, fmt.Sprintf("%q is not one of title, create, modify, delete, model, effort and reason", text.Cut(key, 60)))
		case meta.PrimitiveDecode(value, list) != nil:
			*list, mistakes = nil, append(mistakes, key+" must be a list of paths in quotes")
		}
	}
	slices.Sort(mistakes)
	if len(mistakes) > 0 {
		return mistakes
	}
	return s.tidy()
}

func (s *Step) tidy() (mistakes []string) {
	seen := map[string]bool{}
	for _, list := range [][]string{s.Create, s.Modify, s.Delete} {
		for i, written := range list {
			path, err := scope.CleanPath(written)
			if err != nil {
				mistakes = append(mistakes, err.Error())
			} else if seen[path] {
				mistakes = append(mistakes, "names "+path+" twice")
			}
			list[i], seen[path] = path, true
		}
	}
	if s.Title == "" {
		mistakes = append(mistakes, "has no title")
	}
	if len(seen) == 0 {
		mistakes = append(mistakes, "names no file: give it create, modify or delete")
	}
	return mistakes
}

func (s Step) blame(index int, mistake string) error {
	if s.Title == "" {
		return fmt.Errorf("step %d: %s", index+1, mistake)
	}
	return fmt.Errorf("step %d (%s): %s", index+1, text.Cut(s.Title, 80), mistake)
}

// Whole is one step that does what all of them do.
func (p Plan) Whole(title string) Step {
	whole := Step{Title: title}
	const before, after = 0, 1
	exists := map[string]*[2]bool{}
	var order []string
	for _, step := range p.Steps {
		for _, file := range step.Files() {
			if exists[file] == nil {
				exists[file], order = &[2]bool{before: !slices.Contains(step.Create, file)}, append(order, file)
			}
			exists[file][after] = !slices.Contains(step.Delete, file)
		}
		if step.Model != "" || step.Effort != "" || step.Reason != "" {
			whole.Model, whole.Effort, whole.Reason = step.Model, step.Effort, step.Reason
		}
	}
	for _, file := range order {
		switch was, is := exists[file][before], exists[file][after]; {
		case was && is:
			whole.Modify = append(whole.Modify, file)
		case was:
			whole.Delete = append(whole.Delete, file)
		case is:
			whole.Create = append(whole.Create, file)
		}
	}
	return whole
}
