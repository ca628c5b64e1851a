package config

import (
	"slices"

	"pablo/core/settings"
	"pablo/core/task"
)

// scope is the top level or one project while it is being read.
// Its agents and rows stay apart from the Project until finish, along with where they were written.
type scope struct {
	settings.Project
	at         node
	everyAgent profile
	profiles   map[task.Agent]*profile
	rows       []*row
	overlays   []overlay
	autoFix    bool
}

func newScope(from settings.Project) *scope {
	s := &scope{Project: from, everyAgent: profile{Profile: from.Agents.Default}, profiles: map[task.Agent]*profile{}}
	for name, p := range from.Agents.Profiles {
		s.profiles[name] = &profile{Profile: p}
	}
	return s
}

// clone may share lists with the original, since a key replaces a list and never changes it.
func (s *scope) clone() *scope {
	c := &scope{Project: s.Project, everyAgent: s.everyAgent, overlays: s.overlays, autoFix: s.autoFix, profiles: map[task.Agent]*profile{}}
	for name, p := range s.profiles {
		c.profiles[name] = new(*p)
	}
	for _, r := range s.rows {
		c.rows = append(c.rows, &row{Row: r.Row, ownChecks: r.ownChecks, tables: slices.Clone(r.tables)})
	}
	return c
}

func (s *scope) finish() (settings.Project, error) {
	if err := s.finishAgents(); err != nil {
		return settings.Project{}, err
	}
	if err := s.finishTable(); err != nil {
		return settings.Project{}, err
	}
	if err := s.refuseJoinedGlobs(); err != nil {
		return settings.Project{}, err
	}
	err := s.finishWorkflows()
	return s.Project, err
}
