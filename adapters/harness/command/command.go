// Package command runs any program as an agent: the prompt on stdin, the report on stdout.
package command

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/catalog"
	"pablo/adapters/harness"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
)

var errNoCommand = errors.New(`harness = "command" has nothing to run: set agents.command`)

// Harness runs a profile's Command. Only the sandbox keeps that command from writing.
type Harness struct{}

var _ agent.Harness = Harness{}

// Describe is the harness's entry in the catalog.
func Describe() catalog.Harness {
	return catalog.Harness{
		Name: agent.Command,
		Open: func(string) agent.Harness { return New() },
	}
}

// New returns the command harness.
func New() Harness { return Harness{} }

// Installed looks for the command's program.
func (Harness) Installed(profile agent.Profile) error {
	if len(profile.Command) == 0 {
		return errNoCommand
	}
	program := profile.Command[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return nil // it is in each task's worktree, or not
	}
	if _, err := proc.Find(program); err != nil {
		return fmt.Errorf("%w: install it, or correct agents.command", err)
	}
	return nil
}

// Streams is false: a command may print nothing until it is done.
func (Harness) Streams() bool { return false }

// Run takes an exit status of zero for an answer, even an empty one.
func (Harness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	profile := request.Profile
	if len(profile.Command) == 0 {
		return errNoCommand
	}
	if request.Session == "" {
		request.Session = task.Session(strings.ToLower(rand.Text()))
	}
	emit(agent.SessionStarted{Session: request.Session})
	return harness.Program{
		Name:   profile.Command[0],
		Args:   profile.Command[1:],
		Env:    []string{"PABLO_MODEL=" + profile.Model, "PABLO_EFFORT=" + profile.Effort},
		Stdin:  request.Prompt.String() + "\n",
		Stdout: asOneMessage,
		Needs:  needs(profile),
	}.Run(ctx, request, emit)
}

func asOneMessage(emit func(agent.Event)) io.WriteCloser {
	begun := false
	return text.NewLines(harness.MaxLine, func(line []byte) error {
		emit(agent.Said{Text: string(line), Continues: begun})
		begun = true
		return nil
	})
}

// Reopen runs the command on the person's terminal, as the person: it has the session, but is not marked as an agent.
func (Harness) Reopen(profile agent.Profile, _ string, session task.Session) []string {
	if session == "" {
		return slices.Clone(profile.Command)
	}
	return slices.Concat([]string{"env", harness.SessionVariable + "=" + string(session)}, profile.Command)
}
