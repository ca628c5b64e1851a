package gitlab

import (
	"strings"

	"pablo/adapters/catalog"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

// Tracker is the tracker's name in the configuration.
const Tracker = task.Tracker(task.GitLab)

const program = "glab"

// tokens are the variables from which glab takes a login, and those that other tools for GitLab do.
func tokens() []string {
	return []string{"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN", "OAUTH2_REFRESH_TOKEN", "JOB_TOKEN", "CI_JOB_TOKEN", "GITLAB_PRIVATE_TOKEN", "GITLAB_PERSONAL_ACCESS_TOKEN", "GL_TOKEN"}
}

// DescribeForge is the forge's entry in the catalog.
func DescribeForge() catalog.Forge {
	return catalog.Forge{
		Name: task.GitLab, PublicHost: publicHost, Tokens: tokens(),
		Program: catalog.Program{Name: program, Variables: []string{"GLAB_CONFIG_DIR", "GITLAB_HOST", "GITLAB_API_HOST", "GITLAB_SUBFOLDER", "GITLAB_SSH_HOST", "API_PROTOCOL"}},
		Sites:   func() []forge.Site { return each(new(client).sites(), func(s site) forge.Site { return s.Site }) },
		Likely:  func(host task.Host) bool { return strings.Contains(machine(string(host)), "gitlab") },
		Open:    func(unset []string) forge.Forge { return NewForge(Options{Unset: unset}) },
	}
}

// DescribeTracker is the tracker's entry in the catalog. Its CLI is the forge's.
func DescribeTracker() catalog.Tracker {
	return catalog.Tracker{
		Name: Tracker, Tokens: tokens(),
		Open: func(unset []string) tracker.Tracker { return NewIssues(Options{Unset: unset}) },
	}
}
