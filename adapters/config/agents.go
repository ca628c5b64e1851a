package config

import (
	"maps"
	"os"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

type profile struct {
	agent.Profile
	harnessAt node
	// addedAt is set for an agent that is not built in.
	addedAt *node
}

func (l *loader) openAgent(s *scope, n node) (schema, error) {
	name := task.Agent(n.Name())
	if s.profiles[name] == nil {
		if name == task.Setup {
			return nil, n.Errorf("setup is what runs of the setup command are called: choose another name")
		}
		if err := lifecycle.ValidateName(n.Name()); err != nil {
			return nil, n.Errorf("%v%s", err, orMeant(n.Name(), s.agentNames()))
		}
		s.profiles[name] = &profile{Profile: s.everyAgent.Profile, harnessAt: s.everyAgent.harnessAt, addedAt: &n}
	}
	return l.agentKeys(name, s.profiles[name]), nil
}

func (s *scope) agentNames() []task.Agent { return slices.Sorted(maps.Keys(s.profiles)) }

func (s *scope) finishAgents() error {
	s.Agents.Default = s.everyAgent.Profile
	s.Agents.Profiles = map[task.Agent]agent.Profile{}
	for _, name := range s.agentNames() {
		p := s.profiles[name]
		if p.addedAt != nil && p.Instructions == "" {
			return p.addedAt.Errorf(`a new agent needs a prompt: add prompt = "FILE"%s`, orMeant(string(name), s.agentNames()))
		}
		if p.Harness == agent.Command && len(p.Command) == 0 {
			return p.harnessAt.Errorf(`the harness "command" has nothing to run for %s: add command = ["PROGRAM", "ARGUMENT"]`, name)
		}
		s.Agents.Profiles[name] = p.Profile
	}
	return nil
}

func (l *loader) prompt(n node) (string, error) {
	path, err := l.path(n)
	if err != nil {
		return "", err
	}
	content, err := l.sources.text(path)
	switch {
	case err != nil:
		return "", n.Errorf("the prompt is the file %s, but %v", path, err)
	case strings.TrimSpace(content) == "":
		return "", n.Errorf("the prompt file %s is empty: write the agent's instructions in it", path)
	}
	return content, nil
}

func writesOf(name task.Agent) parser[[]string] {
	return func(n node) ([]string, error) {
		globs, err := list(rootGlob)(n)
		if len(globs) > 0 && slices.Contains(task.Analysts(), name) {
			return nil, n.Errorf("%s runs in the worktree that you work in, so it is always read-only: remove this", name)
		}
		return globs, err
	}
}

// command makes a program's relative path absolute, or the branch that is checked out would choose what runs.
func (l *loader) command(n node) ([]string, error) {
	words, err := list(verbatim)(n)
	if err != nil || len(words) == 0 {
		return nil, err
	}
	if lone, ok := n.Value.(string); ok && strings.ContainsAny(lone, " \t\n") && !l.namesAFile(n) {
		if strings.ContainsAny(lone, "\"'\\|&;<>$`*\n") {
			return nil, n.Errorf(`no shell reads this: write a list of the program and its arguments, such as ["sh", "-c", "…"]`)
		}
		words = strings.Fields(lone)
	}
	if len(words) == 0 || strings.TrimSpace(words[0]) == "" {
		return nil, n.Errorf("the command names no program: fill it in or remove it")
	}
	for i, w := range words {
		if strings.HasPrefix(w, "~/") || i == 0 && strings.Contains(w, "/") {
			words[i], err = l.absolute(n, w)
			if err != nil {
				return nil, err
			}
		}
	}
	return words, nil
}

func (l *loader) namesAFile(n node) bool {
	path, err := l.path(n)
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil
}
