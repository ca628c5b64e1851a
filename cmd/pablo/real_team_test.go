//go:build realtools

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/adapters/harness/harnesstest"
	"pablo/core/expect"
)

func TestRealGhAndOpenCodeTakeATaskThroughATeamsRules(t *testing.T) {
	for name, tool := range harnesstest.OpenCodes {
		t.Run(name, func(t *testing.T) {
			model := tool.Offline(t, harnesstest.Reply{Text: "The model has looked."})
			t.Cleanup(func() {
				expect.Contains(t, strings.Join(model.Requests(), "\n"), "asks for it on every page", "the price is stale", "Make this a setting.")
			})
			gh := filepath.Join(os.Getenv("PABLO_TOOLS"), "conda", "bin", "gh")
			testscript.Run(t, testscript.Params{
				Files: []string{filepath.Join("testdata", "stories", "team.txtar")},
				Cmds:  vocabulary(),
				Setup: func(env *testscript.Env) error {
					// What keeps OpenCode offline and leads it to the model comes first, so that the story's own home wins.
					env.Vars = slices.Concat(os.Environ(), env.Vars, []string{
						"XDG_CONFIG_HOME=" + filepath.Join(os.Getenv("HOME"), ".config"),
						"GIT_CONFIG_GLOBAL=" + filepath.Join(env.WorkDir, "home", ".gitconfig"),
					})
					if err := newWorld(env, os.Getenv("PATH"), gh); err != nil {
						return err
					}
					w := env.Values[worldKey{}].(*world)
					delete(w.settings, "agents.harness")
					delete(w.settings, "agents.command")
					return w.saveSettings()
				},
			})
		})
	}
}
