// Package slash holds /pablo-commit-and-pr, the command with which a person has their agent hand work over.
package slash

import (
	"cmp"
	_ "embed"
	"path/filepath"

	"pablo/adapters/machine/owned"
	"pablo/core/agent"
	"pablo/core/task"
)

const (
	// Name is what a person types after the slash.
	Name = "pablo-commit-and-pr"
	// Marker is in every file, so that an installer can tell its own from the user's.
	Marker = owned.Marker
)

//go:embed command.md
var prompt string

const frontMatter = "---\n# " + Marker + "\n# To keep changes of your own, remove the line above.\n" +
	"description: Write the commit message and the pull request, and hand them to pablo\n"

// The command publishes work, so the model may not decide to use it. Once a person has, it need not ask again.
const claudeFrontMatter = `argument-hint: "[what to mention]"
disable-model-invocation: true
allowed-tools: Bash(pablo show *), Bash(pablo draft *)
`

// File is the command as one harness reads it.
type File struct {
	Harness task.Harness
	Path    string
	Content string
}

// In is the command for a harness that reads Markdown from dir/commands. more is front matter of its own.
func In(harness task.Harness, dir, more string) File {
	return File{Harness: harness, Path: filepath.Join(dir, "commands", Name+".md"), Content: frontMatter + more + "---\n\n" + prompt}
}

// ForOpenCode is the command in the user's OpenCode configuration.
func ForOpenCode(getenv func(string) string) File {
	config := getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(config) {
		config = filepath.Join(getenv("HOME"), ".config")
	}
	return In(agent.OpenCode, filepath.Join(config, "opencode"), "")
}

// ForClaude is the command in the user's Claude Code configuration.
func ForClaude(getenv func(string) string) File {
	return In(agent.Claude, cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(getenv("HOME"), ".claude")), claudeFrontMatter)
}
