//go:build linux

package harness_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"pablo/adapters/harness"
	"pablo/adapters/machine/confine"
	"pablo/core/agent"
	"pablo/core/sandbox"
	"pablo/core/task"
	"pablo/core/text"
)

func TestOnlyAnAgentWithNoShellRunsWhereTheSandboxRefuses(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "bwrap"), []byte("#!/bin/sh\necho refused >&2; exit 1"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	for name, want := range map[task.Harness]string{agent.Pi: "the prompt\n", agent.Codex: ""} {
		var said string
		program := harness.Program{Name: "cat", Stdin: "the prompt\n", Stdout: func(func(agent.Event)) io.WriteCloser {
			return text.NewLines(harness.MaxLine, func(line []byte) error { said += string(line); return nil })
		}}
		request := agent.Request{Dir: t.TempDir(), Profile: agent.Profile{Harness: name}, Sandbox: sandbox.Policy{Settings: sandbox.Settings{Enabled: true}, State: home}}
		err := program.Run(t.Context(), request, func(agent.Event) {})
		if said != want || errors.Is(err, confine.ErrCannotStart) != (want == "") {
			t.Errorf("%s said %q, and ended with %v", name, said, err)
		}
	}
}
