package harness

import (
	"fmt"
	"slices"

	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/lists"
)

// CLI is an agent's program that reports each step as it goes. A harness embeds it.
type CLI struct {
	Program string
	// Package is what npm installs it from.
	Package string
}

// Find returns the program's path, or an error with the cure.
func (c CLI) Find() (string, error) {
	path, err := proc.Find(c.Program)
	if err != nil {
		return "", fmt.Errorf("%w: install it (npm install -g %s), or choose another agents.harness", err, c.Package)
	}
	return path, nil
}

// Installed looks for the program on PATH.
func (c CLI) Installed(agent.Profile) error {
	_, err := c.Find()
	return err
}

// Streams is true.
func (CLI) Streams() bool { return true }

// Flag is a flag with its value, or nothing if there is no value.
func Flag[T ~string](flag string, value T) []string {
	if value == "" {
		return nil
	}
	return []string{flag, string(value)}
}

// ToolNames are the tools that pablo gives to agents, by a harness's own names.
type ToolNames struct{ Reading, Writing []string }

// For gives the tools that suit the profile. Its own list can only take some away.
func (b ToolNames) For(profile agent.Profile) []string {
	tools := slices.Clone(b.Reading)
	if !profile.ReadOnly() {
		tools = append(tools, b.Writing...)
	}
	return slices.DeleteFunc(tools, func(tool string) bool {
		return len(profile.Tools) > 0 && !lists.ContainsFold(profile.Tools, tool)
	})
}
