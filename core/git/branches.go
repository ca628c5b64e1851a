package git

import (
	"time"

	"pablo/core/task"
)

// Routes says where a clone's branches go: to Remotes, unless a branch's own settings say otherwise.
type Routes struct {
	task.Remotes
	Branches map[task.Branch]Route
}

// Route is a branch's settings. What is not set is zero.
type Route struct {
	// Push is its pushRemote, or else pushDefault. It has no name if that is a URL which no remote has.
	Push task.Remote
	// Upstream is the branch that it tracks on Remote.
	Remote   task.Remote
	Upstream task.Branch
}

// RemoteBranches is what a remote has now.
type RemoteBranches struct {
	Default task.Branch
	Tips    map[task.Branch]task.SHA
}

// Push is one update of a remote branch. On success the local branch tracks it.
type Push struct {
	// Dir is where the hooks run.
	Dir    string
	Remote task.Remote
	// Local is the branch whose tip is Commit, and Branch its name on the remote.
	Local, Branch task.Branch
	Commit        task.SHA
	// Lease, if set, allows replacing exactly that commit. Otherwise only a fast-forward is allowed.
	Lease task.SHA
}

// Commit is one commit's message.
type Commit struct {
	SHA           task.SHA
	Subject, Body string
}

// Replaced is a commit that a push would drop.
type Replaced struct {
	SHA     task.SHA
	Subject string
	Author  Person
	// Versions are the commit itself, and then what else rebases and amends have made of it.
	Versions []Version
	// Mine is set once it is known to be the user's own to drop.
	Mine bool
}

// Version is one of the commits that have stood for the same piece of work.
type Version struct {
	Committer Person
	Committed time.Time
	// Patch is the same in versions that change the same lines.
	Patch string
	// MadeHere is set if `git commit` made it in this clone, and no amend, rebase or fetch.
	MadeHere bool
}
