// Package shell runs the commands in the user's configuration, and quotes pablo's own for the user's shell.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"pablo/adapters/machine/confine"
	"pablo/adapters/machine/proc"
	"pablo/core/fault"
	"pablo/core/machine"
	"pablo/core/sandbox"
	"pablo/core/text"
)

// Shell is the system's sh.
type Shell struct{}

var _ machine.Shell = Shell{}

// Run runs a script with no input and no terminal.
func (Shell) Run(ctx context.Context, script machine.Script) error {
	err := Attached(ctx, script, nil, nil)
	// The caller has the output, and masks it.
	if failure, ran := errors.AsType[*proc.Error](err); ran {
		exited := fmt.Errorf("it exited with status %d", failure.Code)
		if hidden, is := errors.AsType[*fault.HiddenError](err); is {
			return &fault.HiddenError{Err: exited, Hint: hidden.Hint}
		}
		return exited
	}
	return err
}

// Attached runs a script with an input, and with errors apart from its output. Either may be nil.
// If the script fails on a path that the sandbox keeps from it, a last line says so.
func Attached(ctx context.Context, script machine.Script, input io.Reader, errs io.Writer) error {
	together := errs == nil
	if together {
		errs = script.Output
	}
	command := proc.Command{
		Name: "sh", Args: []string{"-c", script.Text}, Dir: script.Dir, Env: script.Env, Tag: script.Tag,
		// Inside a git hook these would aim the script's git at another checkout.
		Unset: []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"},
		Stdin: input, Stdout: script.Output, Stderr: errs,
	}
	if !script.Sandbox.Enabled {
		return command.Run(ctx)
	}
	box, err := confine.Open(ctx, script.Sandbox)
	if err != nil {
		return err
	}
	defer box.Close()
	var said, saidAsErrors complaints
	command.Stdout, command.Stderr = said.watch(script.Output), saidAsErrors.watch(errs)
	if together { // one writer keeps the two in order
		command.Stderr = command.Stdout
	}
	err = box.Run(ctx, command)
	if _, ran := errors.AsType[*proc.Error](err); ran && errs != nil {
		if hint := box.Hint(said.String() + saidAsErrors.String()); hint != "" {
			fmt.Fprintln(errs, "pablo:", hint)
			return &fault.HiddenError{Err: err, Hint: hint}
		}
	}
	return err
}

// complaints are the last lines of an output that tell of a file, however much else has followed them.
type complaints struct {
	lines *text.Lines
	kept  *text.Tail
}

func (c *complaints) watch(output io.Writer) io.Writer {
	c.kept = text.NewTail(16 << 10)
	c.lines = text.NewLines(4<<10, func(line []byte) (err error) {
		if sandbox.Complains(string(line)) {
			_, err = c.kept.Write(line)
		}
		return err
	})
	return io.MultiWriter(c.lines, cmp.Or(output, io.Discard))
}

func (c *complaints) String() string {
	_ = c.lines.Close() // a tail takes all that it is given
	return c.kept.Lines() + "\n"
}

// CheckSandbox returns an error with the cure if no script can be confined.
func (Shell) CheckSandbox(ctx context.Context) error { return confine.Probe(ctx) }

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
