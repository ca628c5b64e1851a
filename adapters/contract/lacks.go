package contract

import (
	"errors"
	"testing"

	"pablo/core/forge"
)

// Lacks is what a forge does not have. The world of one that lacks anything has a method Lacks that says so.
type Lacks struct {
	// ReposWithoutDrafts is lacking where every repository has drafts.
	ReposWithoutDrafts bool
	// AutoMergeSetting is lacking where auto-merge cannot be switched off.
	AutoMergeSetting bool
	// VerdictsOnOldCommits are lacking where a verdict is always on the head.
	VerdictsOnOldCommits bool
	MergeQueue           bool
	// Reruns and Resolving must then fail with a *forge.CannotError.
	Reruns, Resolving bool
	// Parents are issues above issues.
	Parents bool
}

func lacksOf(world any) Lacks {
	if declares, does := world.(interface{ Lacks() Lacks }); does {
		return declares.Lacks()
	}
	return Lacks{}
}

func cannot(t *testing.T, what string, err error) {
	t.Helper()
	if _, declared := errors.AsType[*forge.CannotError](err); !declared {
		t.Fatalf("%s gave %v, and should say that the forge cannot", what, err)
	}
}
