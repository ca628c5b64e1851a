package command_test

import (
	"fmt"
	"strings"
	"testing"

	"pablo/adapters/harness/command"
	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/expect"
)

var subject = harnesstest.Subject{
	New:     func(*testing.T) agent.Harness { return command.New() },
	Install: func(_ *testing.T, path string) agent.Profile { return agent.Profile{Command: []string{path}} },
	Answer:  `printf '%s' "$answer"`,
}

func TestContract(t *testing.T) { harnesstest.Contract(t, subject) }

func TestAllOfStdoutIsTheReport(t *testing.T) {
	request := subject.Request(t, `printf '## Cause\n\n'; head -n 1; echo "$PABLO_MODEL"; echo aside >&2`)
	request.Profile.Model = "small"
	if got, want := subject.Succeed(t, request).Report(), "## Cause\n\nFind the cause.\nsmall\nIt is the kettle."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachConversationHasItsOwnSession(t *testing.T) {
	request := subject.Request(t, `answer=$PABLO_SESSION`)
	first, second := subject.Succeed(t, request), subject.Succeed(t, request)
	if first.Report() != string(first.Session()) || first.Session() == second.Session() {
		t.Errorf("told %q, emitted %q, then %q", first.Report(), first.Session(), second.Session())
	}
}

func TestReopenRunsTheCommandWithItsSession(t *testing.T) {
	t.Setenv("PABLO_AGENT", "")
	request := subject.Request(t, `answer="$PABLO_SESSION,$PABLO_AGENT,$1"`)
	request.Profile.Command = append(request.Profile.Command, "two words")
	words := command.New().Reopen(request.Profile, request.Dir, "earlier")
	out, err := proc.Command{Name: words[0], Args: words[1:]}.Output(t.Context())
	if err != nil || strings.TrimSpace(string(out)) != "earlier,,two words" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestARelativeCommandIsTheWorktrees(t *testing.T) {
	request := harnesstest.NewRequest(t, agent.Profile{Command: []string{"./tools/agent"}})
	harnesstest.Write(t, request.Dir, map[string]string{"tools/agent": "#!/bin/sh\necho from the worktree\n"})
	if err := command.New().Installed(request.Profile); err != nil {
		t.Error(err)
	}
	expect.Contains(t, subject.Succeed(t, request).Report(), "from the worktree")
}

func TestNoCommandNamesTheSetting(t *testing.T) {
	request := harnesstest.NewRequest(t, agent.Profile{})
	expect.Contains(t, fmt.Sprint(command.New().Installed(request.Profile)), "agents.command")
	expect.Contains(t, fmt.Sprint(harnesstest.Run(t.Context(), command.New(), request).Err), "agents.command")
}
