//go:build realtools && linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/adapters/forge/github/githubtest"
)

// TestRealSandboxStories opens only the scripted agents' own files. Whatever runs outside can make $WORK/reached.
func TestRealSandboxStories(t *testing.T) {
	tools, gh := toolbox(t), githubtest.StandIn(t)
	bwrap, err := exec.LookPath("bwrap")
	if err == nil {
		err = os.Symlink(bwrap, filepath.Join(tools, "bwrap"))
	}
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Dir: filepath.Join("testdata", "confined"), Cmds: vocabulary(), Setup: func(env *testscript.Env) error {
		if err := newWorld(env, tools, gh); err != nil {
			return err
		}
		w := env.Values[worldKey{}].(*world)
		delete(w.settings, "sandbox.enabled")
		w.settings["sandbox.read"], w.settings["sandbox.write"] = `["../agents"]`, `["../calls"]`
		if err := os.Mkdir(w.at("calls"), 0o700); err != nil {
			return err
		}
		return w.saveSettings()
	}})
}
