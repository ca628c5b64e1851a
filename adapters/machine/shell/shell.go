// Package shell runs the commands in the user's configuration, and quotes pablo's own for the user's shell.
package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pablo/adapters/machine/proc"
	"pablo/core/machine"
)

// Shell is the system's sh.
type Shell struct{}

var _ machine.Shell = Shell{}

// Run runs a script with no input and no terminal.
func (Shell) Run(ctx context.Context, script machine.Script) error {
	err := proc.Command{
		Name: "sh", Args: []string{"-c", script.Text}, Dir: script.Dir, Env: script.Env, Tag: script.Tag,
		// Inside a git hook these would aim the script's git at another checkout.
		Unset:  []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"},
		Stdout: script.Output, Stderr: script.Output,
	}.Run(ctx)
	// The caller has the output, and masks it.
	if failure, ran := errors.AsType[*proc.Error](err); ran {
		return fmt.Errorf("it exited with status %d", failure.Code)
	}
	return err
}

// Line is `cd DIR && WORDS…`.
func (Shell) Line(dir string, words []string) string {
	return "cd " + Quote(dir) + " && " + Quote(words...)
}

// Quote joins words so that sh, bash, zsh, fish and csh all read them back the same.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		assignment := i == 0 && strings.Contains(word, "=")
		if word == "" || word[0] == '=' || assignment || strings.ContainsFunc(word, special) {
			// Within single quotes fish still reads a backslash, and csh an exclamation mark.
			quoted[i] = "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`, `!`, `'\!'`).Replace(word) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func special(r rune) bool {
	plain := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("_-./:=+,@", r)
	return !plain
}
