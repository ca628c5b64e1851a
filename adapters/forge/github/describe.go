package github

import (
	"pablo/adapters/catalog"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

const program = "gh"

var tokens = []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}

// DescribeForge is the forge's entry in the catalog.
func DescribeForge() catalog.Forge {
	return catalog.Forge{
		Name: task.GitHub, PublicHost: publicHost, Tokens: tokens,
		Program: catalog.Program{Name: program, Oldest: "2.0", Variables: []string{"GH_CONFIG_DIR"}},
		Open:    func(unset []string) forge.Forge { return NewForge(Options{Unset: unset}) },
	}
}

// DescribeTracker is the tracker's entry in the catalog. Its CLI is the forge's.
func DescribeTracker() catalog.Tracker {
	return catalog.Tracker{
		Name: task.GitHubTracker, Tokens: tokens,
		Open: func(unset []string) tracker.Tracker { return NewIssues(Options{Unset: unset}) },
	}
}
