// Package desk reaches what surrounds the user's terminal: clipboard, tmux, shell, editor and browser.
package desk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
)

const toolTimeout = 5 * time.Second

// Desk is the user's surroundings, as the environment describes them.
type Desk struct {
	getenv func(string) string
	system string
	// terminal is the device that OSC 52 is written to.
	terminal string
	// openerWait is how long a browser's opener is watched. One that lasts longer has become the browser, and is left to run.
	openerWait time.Duration
}

// New reads the environment through getenv each time it is asked something.
func New(getenv func(string) string) *Desk {
	return &Desk{getenv: getenv, system: runtime.GOOS, terminal: "/dev/tty", openerWait: time.Second}
}

// Attach runs a program on the given streams, usually the user's terminal, and waits for it.
func (*Desk) Attach(dir string, words []string, stdin io.Reader, stdout, stderr io.Writer) error {
	return proc.Command{Name: words[0], Args: words[1:], Dir: dir, Stdin: stdin, Stdout: stdout, Stderr: stderr}.Attach()
}

// Run runs a program with no terminal, and waits for it.
func (*Desk) Run(ctx context.Context, dir string, words []string, output io.Writer) error {
	err := proc.Command{Name: words[0], Args: words[1:], Dir: dir, Stdout: output, Stderr: output}.Run(ctx)
	if failure, ran := errors.AsType[*proc.Error](err); ran { // the caller has the output
		return fmt.Errorf("it exited with status %d", failure.Code)
	}
	return err
}

// Shell is the words that start the user's shell.
func (d *Desk) Shell() []string { return []string{cmp.Or(d.getenv("SHELL"), "sh")} }

// Editor is the words that start the user's editor. Paths to open go after them.
func (d *Desk) Editor() []string {
	return asWords(cmp.Or(strings.TrimSpace(d.getenv("VISUAL")), strings.TrimSpace(d.getenv("EDITOR")), "vi"))
}

// asWords reads a variable that holds a program's path, or else a piece of shell, as git does.
func asWords(command string) []string {
	if _, err := proc.Find(command); err == nil || !strings.ContainsAny(command, " \t\"'\\$~=") {
		return []string{command}
	}
	return []string{"sh", "-c", command + ` "$@"`, "sh"}
}

// withoutOutput runs a program with its output closed, since one that stays behind would hold pablo's pipes open.
func withoutOutput(words ...string) proc.Command {
	return proc.Command{Name: "sh", Args: append([]string{"-c", `exec "$@" >/dev/null 2>&1`, "sh"}, words...)}
}

func (d *Desk) inTmux() bool { return d.getenv("TMUX") != "" }

func (d *Desk) overSSH() bool { return d.getenv("SSH_CONNECTION") != "" || d.getenv("SSH_TTY") != "" }

func (d *Desk) onMac() bool { return d.system == "darwin" }
