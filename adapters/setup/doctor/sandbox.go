package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"

	"pablo/adapters/machine/confine"
	"pablo/adapters/machine/shell"
	"pablo/core/agent"
	"pablo/core/lists"
	"pablo/core/machine"
	"pablo/core/sandbox"
	"pablo/core/settings"
	"pablo/core/task"
)

// sandbox only notes one that cannot start until the configuration has something that needs it.
func (v examination) sandbox(ctx context.Context) (findings []Finding) {
	const name = "sandbox"
	confined := lists.Filter(v.inUse, func(p settings.Project) bool { return p.Sandbox.Enabled })
	if len(confined) == 0 {
		return []Finding{finding(Note, name, "it is switched off, so agents that write and gates run as you, with your files and keys")}
	}
	if err := trySandbox(ctx); err != nil {
		if !slices.ContainsFunc(confined, needsSandbox) {
			return []Finding{finding(Note, name, "analysts run, but nothing that writes will, since %s", err)}
		}
		return verdict(name, err, "")
	}
	for _, project := range confined {
		for _, path := range slices.Concat(project.Sandbox.Read, project.Sandbox.Write) {
			if !v.Ports.Files.Exists(path) {
				findings = append(findings, finding(Note, name, "%s is not there, so it is not opened; make it, or correct sandbox.read or sandbox.write", path))
			}
		}
	}
	return append(verdict(name, nil, "a command ran inside it"), lists.Distinct(findings)...)
}

func needsSandbox(project settings.Project) bool {
	return len(project.Gates) > 0 || slices.ContainsFunc(task.Analysts(), func(name task.Agent) bool {
		profile := project.Agents.Profiles[name]
		return profile.Harness != agent.NoHarness && profile.HasShell()
	})
}

// trySandbox runs git as a gate would, with caches that are thrown away.
func trySandbox(ctx context.Context) error {
	if err := confine.Probe(ctx); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "pablo-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	output := machine.NewTail()
	policy := sandbox.Policy{Settings: sandbox.Settings{Enabled: true}, Role: sandbox.Gate, Worktree: dir, State: dir}
	if err := (shell.Shell{}).Run(ctx, machine.Script{Text: "git --version", Dir: dir, Sandbox: policy, Output: output}); err != nil {
		return fmt.Errorf("git does not run in the sandbox: %w. %s", output.Explain(err), sandbox.OptOut)
	}
	return nil
}
