// Package sandbox is the one policy for what agents and gates can reach. It turns a Policy, and what a back end
// has found on the machine, into rules for paths and an environment.
package sandbox

import "pablo/core/task"

// Settings are a project's [sandbox] table. Paths are absolute.
type Settings struct {
	Enabled     bool
	Read, Write []string
	// Env names variables that are passed on although they look like logins.
	Env []string
}

// Role says what a confined program is there for.
type Role int

// The roles.
const (
	// Analyst writes nothing in its worktree, and sees none of the secret files there.
	Analyst Role = iota
	// Writer changes its worktree, and what it commits there is kept.
	Writer
	// Gate changes its worktree, and what it does in git is dropped.
	Gate
)

// Policy is how one program is confined. The zero Policy confines nothing.
type Policy struct {
	Settings
	Role    Role
	Project task.Project
	// Worktree is the top of the checkout that the program works in.
	Worktree string
	// Evidence is the run's folder of evidence, if there is one.
	Evidence string
	// State is pablo's own folder, in which the caches are kept.
	State string
	// Hidden are the user's checkouts and pablo's folders, which may lie anywhere.
	Hidden []string
	// Private are files that an analyst sees no more than secret ones, from the top of the worktree.
	Private []string
	// Harness is zero for a gate.
	Harness Needs
}

// Needs is what a harness cannot run without. A path that does not exist is passed over.
type Needs struct {
	// Programs are files that it runs. The installation of each is readable.
	Programs []string
	// Settings are readable, with whatever their links lead to.
	Settings []string
	// Copies are files that mix settings with state. It gets a copy that is thrown away.
	Copies []string
	// Logins are files that it rewrites when it renews its login.
	Logins []string
	// Sessions are folders that it writes to. They are made if need be.
	Sessions []string
	// Apart maps folders that all projects share to those that it writes to in their place.
	Apart map[string]string
	// Homes are its own folders. Apart from the paths above, they begin empty and are thrown away.
	Homes []string
	// Caches are folders in the home that persist for the project, even for an analyst.
	Caches []string
	// Variables name its logins. A name that ends in * is a prefix.
	Variables []string
}

// OptOut is the last resort that every failure to start names.
const OptOut = "To run agents and gates unconfined instead, put `enabled = false` under [sandbox] in pablo.toml"
