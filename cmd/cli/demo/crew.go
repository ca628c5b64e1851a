package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/task"
)

// unfinishedLine is what the demo's gate refuses. The builder leaves it in at its first attempt.
const unfinishedLine = "// FIXME: finish this\n"

// envelope is the end of a workflow agent's answer.
type envelope struct {
	Status   string    `json:"status"`
	Summary  string    `json:"summary"`
	Files    []string  `json:"files,omitzero"`
	Spec     string    `json:"spec,omitzero"`
	Changed  []string  `json:"changed,omitzero"`
	Verdict  string    `json:"verdict,omitzero"`
	Findings []finding `json:"findings,omitzero"`
	Docs     []string  `json:"docs,omitzero"`
	Replies  []reply   `json:"replies,omitzero"`
}

type reply struct {
	Thread  task.ShortID `json:"thread"`
	Text    string       `json:"text"`
	Resolve bool         `json:"resolve"`
}

type finding struct{}

// delegate has a workflow write the first round, in the developer's place.
func (s situation) delegate(ctx context.Context) error {
	s.say(sim.User, "runs `pablo run %s`", s.Workflow)
	_, outcome, err := s.engine.LaunchWorkflow(ctx, s.card.ID, s.Workflow, task.Flow{})
	s.relay(outcome.Events)
	if err == nil {
		s.written = 1
	}
	return err
}

// phase plays one agent of a workflow, which really writes the plot's first round in its scratch worktree.
func (p *plot) phase(request agent.Request, id task.ID) (sim.Script, error) {
	work := p.Rounds[0].change
	files := (&plot{Rounds: p.Rounds[:1]}).files()
	answer := envelope{Status: "ok"}
	var edits []edit
	switch request.Name {
	case task.Scout:
		answer.Summary, answer.Files = "The README says what this project is, and nothing does this yet.", []string{"README.md"}
	case task.Planner:
		if p.Question != "" && request.Session == "" {
			answer = envelope{Status: "blocked", Summary: p.Question}
			break
		}
		answer.Summary, answer.Spec = "One step is enough.", fmt.Sprintf("specs/task-%d.md", id)
		edits = []edit{{File: answer.Spec, New: planFor(work.Message, files, request.Dir)}}
	case task.Builder:
		answer.Summary, answer.Changed = work.Message+".", files
		edits = []edit{{File: files[0], Old: unfinishedLine}}
		if request.Session == "" {
			edits = append(slices.Clone(work.Edits), edit{File: files[0], New: unfinishedLine})
		}
		if _, place, onLine := strings.Cut(request.Prompt.Material, "This is about `"); onLine && request.Session == "" {
			file, _, _ := strings.Cut(place, ":")
			answer.Summary, answer.Changed = "Note the request. A simulated agent can do no more about it.", []string{file}
			edits = []edit{{File: file, New: "// A real agent would have changed the line as you asked.\n"}}
		}
		if told := lastTold(request); told != "" && request.Session != "" {
			answer.Summary, answer.Changed = "Note what was asked. A simulated agent can do no more about it.", files[:1]
			edits = append(edits, edit{File: files[0], New: "// " + told + "\n"})
		}
	case task.Reviewer:
		answer.Summary, answer.Verdict, answer.Findings = "It does what was asked, and no more.", "approve", []finding{}
	case task.Documenter:
		answer.Summary, answer.Docs = "Added a page.", []string{fmt.Sprintf("docs/task-%d.md", id)}
		edits = []edit{{File: answer.Docs[0], New: fmt.Sprintf("# %s\n\n%s\n", p.Title, p.Issue)}}
	default:
		answer = envelope{Status: "blocked", Summary: "This simulated agent has no part in the demo; try scout, plan, build, review or sdlc."}
	}
	return play(request.Dir, []agent.ToolUsed{{Tool: "read", Input: "README.md"}, {Tool: "grep", Input: p.Title}}, edits, answer)
}

// play makes the edits, and gives the turn that tells of them.
func play(dir string, reading []agent.ToolUsed, edits []edit, answer envelope) (script sim.Script, err error) {
	script.Calls = reading
	for i, e := range edits {
		err = errors.Join(err, e.applyIn(dir))
		script.Calls = append(script.Calls, agent.ToolUsed{Tool: "edit", Input: fmt.Sprint(e.File, " ", i+1), Wrote: true})
	}
	encoded, encodeErr := json.Marshal(answer)
	script.Report = answer.Summary + "\n\n" + string(encoded)
	return script, errors.Join(err, encodeErr)
}

func planFor(title string, files []string, dir string) string {
	var create, modify []string
	for _, file := range files {
		if _, err := os.Stat(filepath.Join(dir, file)); err == nil {
			modify = append(modify, fmt.Sprintf("%q", file))
		} else {
			create = append(create, fmt.Sprintf("%q", file))
		}
	}
	return fmt.Sprintf("+++\n[[step]]\ntitle = %q\ncreate = [%s]\nmodify = [%s]\n+++\n# %s\n", title, strings.Join(create, ", "), strings.Join(modify, ", "), title)
}
