package github

import (
	"pablo/adapters/catalog"
	"pablo/core/task"
	"pablo/core/tracker"
)

const program = "gh"

// Program is the CLI behind both the forge and the tracker.
func Program() catalog.Program {
	return catalog.Program{Name: program, Oldest: "2.0", Variables: []string{"GH_CONFIG_DIR"}}
}

// Describe is the tracker's entry in the catalog.
func Describe() catalog.Tracker {
	return catalog.Tracker{
		Name:   task.GitHubTracker,
		Tokens: []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"},
		Open:   func(unset []string) tracker.Tracker { return NewIssues(Options{Unset: unset}) },
	}
}
