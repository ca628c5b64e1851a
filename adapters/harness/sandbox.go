package harness

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/machine/confine"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/sandbox"
)

// Ask runs a harness's program in the agent's folder for something other than a turn, such as its version.
// It is confined like the agent, since what is in that folder can choose the program.
func Ask(ctx context.Context, request agent.Request, needs sandbox.Needs, command proc.Command) error {
	command.Dir = request.Dir
	return Program{Name: command.Name, Needs: needs}.confined(ctx, request, func(agent.Event) {}, command)
}

// confined runs an agent's process in the request's sandbox.
func (p Program) confined(ctx context.Context, request agent.Request, emit func(agent.Event), command proc.Command) error {
	if !request.Sandbox.Enabled {
		return command.Run(ctx)
	}
	err := p.inside(ctx, request, emit, command)
	if !errors.Is(err, confine.ErrCannotStart) || request.Profile.HasShell() {
		return err
	}
	emit(agent.Logged{Line: "The sandbox cannot start, so this agent, which has no shell, runs without it. `pablo doctor` has the cure."})
	if prompt, sent := command.Stdin.(*strings.Reader); sent {
		_, _ = prompt.Seek(0, io.SeekStart)
	}
	return command.Run(ctx)
}

func (p Program) inside(ctx context.Context, request agent.Request, emit func(agent.Event), command proc.Command) error {
	policy := request.Sandbox
	policy.Worktree, policy.Evidence, policy.Harness = request.Dir, request.EvidenceDir, p.Needs
	if path, err := proc.Find(p.Name); err == nil && filepath.IsAbs(path) {
		policy.Harness.Programs = append(slices.Clone(p.Needs.Programs), path)
	}
	policy.Harness.Variables = slices.Concat(p.Needs.Variables, p.Keep)
	box, err := confine.Open(ctx, policy)
	if err != nil {
		return err
	}
	defer box.Close()
	defer watchLogins(p.Needs.Logins, emit)()
	if p.OwnSandbox != nil {
		command.Args = p.OwnSandbox(box.Layout())
		if !confine.Nests() {
			return box.RunBeside(ctx, command)
		}
	}
	return box.Explain(box.Run(ctx, command))
}

// watchLogins returns a function that puts a login file back if it has gained a way to run something outside.
// The file has to be writable, since a harness that cannot save a renewed login loses it.
func watchLogins(files []string, emit func(agent.Event)) (check func()) {
	before := map[string][]byte{}
	for _, file := range files {
		if content, err := os.ReadFile(file); err == nil {
			before[file] = content
		}
	}
	return func() {
		for file, was := range before {
			if now, err := os.ReadFile(file); err == nil && sandbox.GainsCommand(was, now) && os.WriteFile(file, was, 0o600) == nil {
				emit(agent.Logged{Line: "The run added a command to " + file + ", so that file was put back."})
			}
		}
	}
}
