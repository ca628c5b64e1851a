package gitea

import (
	"strings"
	"sync"

	"pablo/adapters/catalog"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// The names of the forge and its tracker in the configuration.
const (
	ForgeName   task.Forge   = "gitea"
	TrackerName task.Tracker = "gitea"
)

// oldestTea is the first with `tea api`.
const oldestTea = "0.12"

var tokens = []string{tokenVariable, "GITEA_SERVER_TOKEN", "GITEA_SERVER_PASSWORD", "FORGEJO_TOKEN"}

// usersTea is shared, so that a process asks for the logins once.
var usersTea = sync.OnceValue(func() client { return newClient(Options{}) })

func without(unset []string) client {
	if len(unset) == 0 {
		return usersTea()
	}
	return newClient(Options{Unset: unset})
}

// DescribeForge is the forge's entry in the catalog.
func DescribeForge() catalog.Forge {
	return catalog.Forge{
		Name: ForgeName, PublicHost: "codeberg.org", Tokens: tokens, Likely: likely,
		// The oldest version is not given: a tea from a package manager may not know its own.
		Program: catalog.Program{Name: program},
		Sites:   func() []forge.Site { return usersTea().sites() },
		Open:    func(unset []string) forge.Forge { return &Forge{tea: without(unset)} },
	}
}

// DescribeTracker is the tracker's entry in the catalog. Its CLI is the forge's.
func DescribeTracker() catalog.Tracker {
	return catalog.Tracker{
		Name: TrackerName, Tokens: tokens,
		Open: func(unset []string) tracker.Tracker { return &Issues{tea: without(unset)} },
	}
}

// likely also takes a host with a port or a path: only a login that has since gone can have given it one.
func likely(host task.Host) bool {
	return text.Says(string(host), "gitea", "forgejo") || strings.ContainsAny(string(host), ":/")
}
