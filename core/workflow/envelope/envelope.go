// Package envelope reads and checks the JSON object with which an agent ends a phase.
package envelope

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/scope"
)

// MaxSize is the longest envelope, in bytes. The end of a long answer is kept at least that far back.
const MaxSize = 24 << 10

// Status says whether the agent could do its work.
type Status string

// Blocked holds the run for a person.
const (
	OK      Status = "ok"
	Blocked Status = "blocked"
)

// Verdict is a reviewer's.
type Verdict string

// The verdicts.
const (
	Approve Verdict = "approve"
	Reject  Verdict = "reject"
)

// Envelope is all that crosses from one phase to the next. Each agent fills in its own fields.
type Envelope struct {
	Status  Status `json:"status"`
	Summary string `json:"summary"`

	Files   []string `json:"files,omitzero"`
	Spec    string   `json:"spec,omitzero"`
	Tests   []string `json:"tests,omitzero"`
	Changed []string `json:"changed,omitzero"`
	// Deviations maps a path to the reason that it differs from the plan.
	Deviations map[string]string `json:"deviations,omitempty"`
	Verdict    Verdict           `json:"verdict,omitzero"`
	Findings   []Finding         `json:"findings,omitempty"`
	Docs       []string          `json:"docs,omitzero"`
	Replies    []Reply           `json:"replies,omitempty"`
}

// Reply is what a builder proposes that the user say in a thread.
type Reply struct {
	Thread  task.ShortID `json:"thread"`
	Text    string       `json:"text"`
	Resolve bool         `json:"resolve"`
}

// Finding is one thing that a reviewer objects to.
type Finding struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Detail string `json:"detail"`
}

func (f Finding) String() string {
	if f.File == "" {
		return f.Name + ": " + f.Detail
	}
	return fmt.Sprintf("%s (%s): %s", f.Name, f.File, f.Detail)
}

// String is the envelope as JSON, which Parse reads back.
func (e Envelope) String() string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e) // it holds only text
	return strings.TrimSpace(encoded.String())
}

// Parse finds the envelope in an agent's answer and checks it. The error is written for the agent to act on.
func Parse(agent task.Agent, answer string) (Envelope, error) {
	object, err := lastObject(answer)
	if err != nil {
		return Envelope{}, err
	}
	if len(object) > MaxSize {
		return Envelope{}, fmt.Errorf("the JSON object has %d bytes, and may have %d: shorten it", len(object), MaxSize)
	}
	var e Envelope
	if err := json.Unmarshal([]byte(object), &e); err != nil {
		if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
			return Envelope{}, fmt.Errorf("%q cannot be a JSON %s", text.Line(mismatch.Field), mismatch.Value)
		}
		return Envelope{}, err
	}
	if err := errors.Join(e.tidy(), e.check(agent)); err != nil {
		return Envelope{}, err
	}
	return e, nil
}

// tidy cleans the text, which JSON's escapes could have hidden from an earlier cleaning, and spells paths as git does.
func (e *Envelope) tidy() error {
	var mistakes []error
	path := func(written string) string {
		clean, err := scope.CleanPath(written)
		mistakes = append(mistakes, err)
		return clean
	}
	e.Summary = strings.TrimSpace(text.Clean(e.Summary))
	if e.Spec != "" {
		e.Spec = path(e.Spec)
	}
	for _, list := range [][]string{e.Files, e.Tests, e.Changed, e.Docs} {
		for i := range list {
			list[i] = path(list[i])
		}
	}
	written := e.Deviations
	e.Deviations = nil
	for _, file := range slices.Sorted(maps.Keys(written)) {
		if e.Deviations == nil {
			e.Deviations = map[string]string{}
		}
		e.Deviations[path(file)] = strings.TrimSpace(text.Line(written[file]))
	}
	for i, f := range e.Findings {
		e.Findings[i] = Finding{text.Line(f.Name), text.Line(f.File), strings.TrimSpace(text.Clean(f.Detail))}
	}
	if len(e.Findings) == 0 {
		e.Findings = nil
	}
	for i, r := range e.Replies {
		e.Replies[i] = Reply{task.ShortID(strings.TrimSpace(text.Line(string(r.Thread)))), strings.TrimSpace(text.Clean(r.Text)), r.Resolve}
	}
	if len(e.Replies) == 0 {
		e.Replies = nil
	}
	return errors.Join(mistakes...)
}

func (e *Envelope) check(agent task.Agent) error {
	switch {
	case e.Status != OK && e.Status != Blocked:
		return errors.New(`"status" must be "ok" or "blocked"`)
	case e.Summary == "":
		return errors.New(`"summary" is missing or empty`)
	case e.Status == Blocked:
		return nil
	}
	switch agent {
	case task.Scout:
		return need(e.Files != nil, `"files" is missing: list the files that the request concerns`)
	case task.Planner:
		return need(e.Spec != "", `"spec" is missing: give the path of the plan that you wrote`)
	case task.Tester:
		return need(len(e.Tests) > 0, `"tests" is missing or empty: list the test files that you wrote`)
	case task.Builder, task.Fixer:
		return need(e.Changed != nil || e.Replies != nil, `"changed" is missing: list the files that you changed`)
	case task.Documenter:
		return need(e.Docs != nil, `"docs" is missing: list the documents that you wrote`)
	case task.Reviewer:
		unexplained := func(f Finding) bool { return f.Name == "" || f.Detail == "" }
		return errors.Join(
			need(e.Verdict == Approve || e.Verdict == Reject, `"verdict" must be "approve" or "reject"`),
			need(e.Verdict != Reject || len(e.Findings) > 0, `a rejection needs at least one entry in "findings"`),
			need(!slices.ContainsFunc(e.Findings, unexplained), `each of the "findings" needs a "name" and a "detail"`))
	default:
		return nil
	}
}

func need(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

// Sample is a valid envelope of the agent's, to show it the shape.
func Sample(agent task.Agent) Envelope {
	e := Envelope{Status: OK, Summary: "One or two sentences that lead with the result."}
	switch agent {
	case task.Scout:
		e.Summary, e.Files = "Your report, as Markdown.", []string{"path/to/file"}
	case task.Planner:
		e.Spec = "specs/NAME.md"
	case task.Tester:
		e.Tests = []string{"path/to/test"}
	case task.Builder:
		e.Changed, e.Deviations = []string{"path/to/file"}, map[string]string{"path/to/file": "Only for a file that differs from the step: why."}
	case task.Fixer:
		e.Summary, e.Changed = "The cause, and the change that removes it.", []string{"path/to/file"}
	case task.Reviewer:
		e.Verdict, e.Findings = Reject, []Finding{{"short-name", "path/to/file", "What goes wrong, when, and the cure."}}
	case task.Documenter:
		e.Docs = []string{"docs/page.md"}
	default:
	}
	return e
}
