package config

import (
	"maps"
	"regexp"
	"slices"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/plan"
	guard "pablo/core/workflow/scope"
)

// overlay is one [rosters.ROSTER.AGENT] table. It is applied last, to the agent as the project has it.
type overlay struct {
	roster task.Roster
	at     node
	keys   func(*profile) schema
}

func (l *loader) openRoster(s *scope, n node) (schema, error) {
	roster := task.Roster(n.Name())
	if roster == gated.DefaultRoster {
		return nil, n.Errorf("the default roster is [agents]: write this there, or choose another name")
	}
	if err := lifecycle.ValidateName(n.Name()); err != nil {
		return nil, n.Errorf("%v", err)
	}
	s.overlays = append(slices.Clip(s.overlays), overlay{roster: roster})
	return schema{{name: anyName, open: func(n node) (schema, error) {
		keys := func(p *profile) schema { return l.agentKeys(task.Agent(n.Name()), p) }
		s.overlays = append(slices.Clip(s.overlays), overlay{roster, n, keys})
		return keys(&profile{}), nil
	}}}, nil
}

// finishWorkflows needs the agents and the table to be finished.
func (s *scope) finishWorkflows() error {
	s.Workflows.Rosters = nil
	for _, o := range s.overlays {
		if s.Workflows.Rosters == nil {
			s.Workflows.Rosters = map[task.Roster]map[task.Agent]agent.Profile{}
		}
		if s.Workflows.Rosters[o.roster] == nil {
			s.Workflows.Rosters[o.roster] = maps.Clone(s.Agents.Profiles)
		}
		if o.keys != nil {
			if err := o.apply(s.Workflows.Rosters[o.roster]); err != nil {
				return err
			}
		}
	}
	fix := task.Action{Verb: task.LaunchWorkflow, Arg: string(task.FixWorkflow)}
	if row, _ := s.Rules.Table.Row(task.CIRed); s.autoFix && !slices.Contains(row.OnEnter, fix) {
		row.OnEnter = append(slices.Clip(row.OnEnter), fix)
		s.Rules.Table = s.Rules.Table.With(row)
	}
	return nil
}

func (o overlay) apply(profiles map[task.Agent]agent.Profile) error {
	name := task.Agent(o.at.Name())
	base, known := profiles[name]
	if !known {
		return o.at.Errorf("there is no agent %q%s", name, orMeant(string(name), slices.Sorted(maps.Keys(profiles))))
	}
	p := &profile{Profile: base}
	if err := o.keys(p).apply(o.at); err != nil {
		return err
	}
	if p.Harness == agent.Command && len(p.Command) == 0 {
		return o.at.Errorf(`the harness "command" has nothing to run: add command = ["PROGRAM", "ARGUMENT"]`)
	}
	profiles[name] = p.Profile
	return nil
}

// action reads an entry of on_enter.
func action(n node) (task.Action, error) {
	read, err := spelled(lifecycle.ParseAction)(n)
	if err == nil && read.Verb == task.LaunchWorkflow && !slices.Contains(gated.Names(), task.Agent(read.Arg)) {
		return read, stateTableError(n, &lifecycle.UnknownNameError{Kind: "workflow", Name: read.Arg, Known: asStrings(gated.Names())})
	}
	return read, err
}

func protection(n node) (guard.Protection, error) {
	globs, err := list(glob)(n)
	return guard.Protection{Always: globs}, err
}

func bound(n node) (b plan.Bound, _ error) {
	const sample = `{ files = ["auth/**"], models = ["provider/large"], effort = ["medium", "high"] }`
	if !n.IsTable() {
		return b, n.Mismatch("a bound such as " + sample)
	}
	var efforts [2]string
	keys := schema{into("files", &b.Files, list(glob)), into("models", &b.Models, list(phrase)), into("effort", &efforts, effortRange)}
	if err := keys.apply(n); err != nil {
		return b, err
	}
	b.Least, b.Most = efforts[0], efforts[1]
	if len(b.Files) == 0 || len(b.Models) == 0 && efforts == [2]string{} {
		return b, n.Errorf("a bound needs files, and models or effort, as in %s", sample)
	}
	return b, nil
}

// effortRange takes a list of efforts, one alone, "low..high", or a table with min and max.
func effortRange(n node) (ends [2]string, _ error) {
	effort := oneOf(plan.Efforts()...)
	if n.IsTable() {
		if err := (schema{into("min", &ends[0], effort), into("max", &ends[1], effort)}).apply(n); err != nil {
			return ends, err
		}
	} else {
		if written, isText := n.Value.(string); isText {
			var words []any
			for _, word := range regexp.MustCompile(`\s*(\.\.|-)\s*`).Split(written, -1) {
				words = append(words, word)
			}
			n.Value = words
		}
		named, err := list(effort)(n)
		if err != nil || len(named) == 0 {
			return ends, err
		}
		ends = [2]string{named[0], named[len(named)-1]}
	}
	if ends[1] != "" && slices.Index(plan.Efforts(), ends[0]) > slices.Index(plan.Efforts(), ends[1]) {
		return ends, n.Errorf("%s is more than %s: write the least effort first", ends[0], ends[1])
	}
	return ends, nil
}
