//go:build realtools

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/adapters/forge/github/githubtest"
)

// Each story begins with an earlier release, which .ci/tools builds into $RELEASES, and ends with $TODAY's pablo.
func TestRealUpgradesGoOnWhereTheReleaseStopped(t *testing.T) {
	tools, gh := toolbox(t), githubtest.StandIn(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "upgrades"), Cmds: vocabulary(),
		Setup: func(env *testscript.Env) error {
			env.Setenv("RELEASES", filepath.Join(os.Getenv("PABLO_TOOLS"), "releases"))
			env.Setenv("TODAY", filepath.Join(tools, "pablo"))
			return newWorld(env, tools, gh)
		},
	})
}
