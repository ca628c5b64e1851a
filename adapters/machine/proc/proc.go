// Package proc starts every process that pablo starts: with a deadline, away from the terminal,
// ended as a whole tree, and with its stderr in the error.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// MaxOutput is the most that Output holds in memory.
	MaxOutput = 64 << 20
	// pipeGrace is how long a process that has ended may leave its pipes open in a child.
	pipeGrace  = time.Second
	stderrKept = 8 << 10
)

// ErrNotInstalled is wrapped by the error for a program that cannot be found.
var ErrNotInstalled = errors.New("not installed, or not on PATH")

// Command is a program to run. It never passes through a shell.
type Command struct {
	// Name is looked up on pablo's own PATH, whatever Env says.
	Name string
	Args []string
	Dir  string
	// Unset names inherited variables to drop. A name that ends in * is a prefix.
	Unset []string
	// Env holds NAME=value pairs, added after Unset is applied.
	Env []string
	// Stdin is closed once it is read. With none, the process reads nothing.
	Stdin io.Reader
	// Stdout and Stderr are written from two goroutines, unless they are the same writer.
	Stdout, Stderr io.Writer
	// Timeout of zero leaves the deadline to the context.
	Timeout time.Duration
	// Terminal lets the process prompt on the user's terminal. Otherwise it has none.
	Terminal bool
	// Interrupt makes a cancel begin as Ctrl-C would, for a program that then has last words.
	Interrupt bool
	// Wrapper marks a program such as bubblewrap, whose grandchild does the work. It passes no signal on, and
	// takes all with it when it ends, so a cancel goes past it.
	Wrapper bool
	// Tag marks the process and all that it starts, so that even those that detach are ended on a cancel.
	// To end what outlives a process that finished by itself, call KillTagged.
	Tag string
	// LogStderr lets the debug log quote stderr after a failure. It is not for a program that runs the
	// user's code or reads their .env files, whose secrets cannot be told by their shape.
	LogStderr bool
	// Mask, if set, is applied to the stderr of a failure before the error or the debug log has it.
	Mask func(stderr string) string
}

// Error is a process that ran and did not succeed.
type Error struct {
	Name string
	// Code is -1 for a process that a signal ended.
	Code int
	// Stderr is the end of what it wrote there, unmasked unless the command has a Mask.
	Stderr string
	// Timeout is set if the command's own deadline ended it.
	Timeout time.Duration
}

func (e *Error) Error() string {
	what := fmt.Sprintf("%s exited with status %d", e.Name, e.Code)
	switch {
	case e.Timeout > 0:
		what = fmt.Sprintf("%s did not finish within %s", e.Name, e.Timeout)
	case e.Code < 0:
		what = e.Name + " was killed"
	}
	if e.Stderr == "" {
		return what
	}
	return what + ": " + e.Stderr
}

// Find returns a program's path.
func Find(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is %w", name, ErrNotInstalled)
	}
	return path, nil
}

// Run waits for the command. It returns an *Error for a failure or a timeout, and the
// context's cause if that ended it.
func (c Command) Run(ctx context.Context) error {
	return c.observed(ctx, "ok", func() error { return c.run(ctx) })
}

func (c Command) run(ctx context.Context) error {
	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	cmd := c.prepare(limited)
	stderr := &tail{limit: stderrKept}
	cmd.Stdout, cmd.Stderr = c.Stdout, stderr
	if c.Stderr != nil {
		cmd.Stderr = io.MultiWriter(stderr, c.Stderr)
	}
	cmd.WaitDelay = pipeGrace
	cmd.Cancel = func() error {
		if c.Interrupt {
			interrupt(cmd.Process, c.Wrapper)
		}
		return killTree(cmd.Process.Pid, c.Tag, c.Wrapper)
	}

	err := runToEnd(cmd, c.Stderr != nil && reflect.ValueOf(c.Stderr).Comparable() && c.Stdout == c.Stderr)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	failure := &Error{Name: c.Name, Code: -1, Stderr: strings.TrimSpace(string(stderr.kept))}
	if c.Mask != nil {
		failure.Stderr = c.Mask(failure.Stderr)
	}
	if limited.Err() != nil {
		failure.Timeout = c.Timeout
		return failure
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failure.Code = exit.ExitCode()
		return failure
	}
	return c.startError(err)
}

// Output runs the command and returns its stdout, also when it fails.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	var out cappedBuffer
	c.Stdout = &out
	err := c.Run(ctx)
	if out.overflowed {
		return nil, fmt.Errorf("%s printed more than %d MiB", c.Name, MaxOutput>>20)
	}
	return out.kept.Bytes(), err
}

// Detach starts the command in a session of its own, with no input or output, and does not wait.
func (c Command) Detach() error {
	c.Terminal, c.Stdin = false, nil
	cmd := c.prepare(context.Background())
	if err := c.observed(context.Background(), "started", func() error { return c.startError(cmd.Start()) }); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // a long-lived parent must not collect zombies
	return nil
}

// Attach hands the given streams, usually the user's terminal, to the command and waits for it.
func (c Command) Attach() error { return c.observed(context.Background(), "ok", c.attach) }

func (c Command) attach() error {
	c.Terminal = true
	cmd := c.prepare(context.Background())
	cmd.Stdout, cmd.Stderr = c.Stdout, c.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{Name: c.Name, Code: exit.ExitCode()}
	}
	return c.startError(err)
}

func (c Command) prepare(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Name, c.Args...)
	cmd.Dir, cmd.Stdin = c.Dir, c.Stdin
	// Environ also corrects PWD, which some programs believe over their real folder.
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), c.unsets), c.Env...)
	if c.Tag != "" {
		cmd.Env = append(cmd.Env, TagVariable+"="+c.Tag)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !c.Terminal}
	return cmd
}

// Getenv is a variable as the command would get it.
func (c Command) Getenv(name string) string {
	for _, pair := range slices.Backward(c.Env) {
		if value, is := strings.CutPrefix(pair, name+"="); is {
			return value
		}
	}
	if c.unsets(name) {
		return ""
	}
	return os.Getenv(name)
}

func (c Command) unsets(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	return slices.ContainsFunc(c.Unset, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return name == pattern || wild && strings.HasPrefix(name, prefix)
	})
}

func (c Command) startError(err error) error {
	if err == nil {
		return nil
	}
	if _, statErr := os.Stat(c.Dir); c.Dir != "" && statErr != nil {
		return fmt.Errorf("cannot run %s in a folder that is not there: %w", c.Name, statErr)
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s is %w", c.Name, ErrNotInstalled)
	}
	return fmt.Errorf("running %s: %w", c.Name, err)
}

// tail keeps the end of what is written to it.
type tail struct {
	limit int
	kept  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p[max(0, len(p)-t.limit):]...)
	if extra := len(t.kept) - t.limit; extra > 0 {
		t.kept = t.kept[:copy(t.kept, t.kept[extra:])]
	}
	return len(p), nil
}

type cappedBuffer struct {
	kept       bytes.Buffer
	overflowed bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.kept.Len()+len(p) > MaxOutput {
		b.overflowed = true
		return 0, io.ErrShortWrite
	}
	return b.kept.Write(p)
}
