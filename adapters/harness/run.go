// Package harness is what all harnesses share: an agent's environment, its process tree, and reading its output.
// Each folder below turns a request into one Program, and that program's output into events.
package harness

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/sandbox"
	"pablo/core/text"
)

// MaxLine is the longest line of plain output that is handed on in one piece.
const MaxLine = 64 << 10

// Program is one start of an agent's CLI.
type Program struct {
	Name string
	Args []string
	// Env holds NAME=value pairs of the harness's own.
	Env []string
	// Keep names logins that are otherwise withheld, for a model provider that needs one.
	Keep []string
	// Needs is what the sandbox has to leave it.
	Needs sandbox.Needs
	// OwnSandbox is set for a program that confines its own commands. It gives the Args that keep it to pablo's layout.
	OwnSandbox func(sandbox.Layout) []string
	// Interrupt is for a program that tells what it has spent on Ctrl-C, and not when it is terminated.
	Interrupt bool
	// Stdin is the prompt, which is never an argument.
	Stdin string
	// Input replaces Stdin for a program that is told more as it works.
	Input *os.File
	// Stdout makes the reader of the program's output, which is closed when the program has ended.
	Stdout func(emit func(agent.Event)) io.WriteCloser
}

// Run runs the program as the request's agent, logs its stderr, and returns once its whole process tree has ended.
// It calls emit from one goroutine at a time.
func (p Program) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	noLogin, err := os.MkdirTemp("", "pablo-no-login-")
	if err != nil {
		return fmt.Errorf("preparing the agent's environment: %w", err)
	}
	defer os.RemoveAll(noLogin)

	emit = oneAtATime(emit)
	stdout := p.Stdout(emit)
	stderr := text.NewLines(MaxLine, func(line []byte) error {
		emit(agent.Logged{Line: strings.TrimRight(string(line), "\r\n")})
		return nil
	})
	stdin := io.Reader(strings.NewReader(p.Stdin))
	if p.Input != nil {
		stdin = p.Input
	}
	tag := cmp.Or(request.Tag, rand.Text())
	err = p.confined(ctx, request, emit, proc.Command{
		Name: p.Name, Args: p.Args, Dir: request.Dir, Tag: tag, Interrupt: p.Interrupt,
		Unset: withheld(p.Keep),
		Env:   slices.Concat(request.Env, p.Env, environment(request, noLogin)),
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
	})
	return cmp.Or(err, errors.Join(proc.KillTagged(tag), stdout.Close(), stderr.Close()))
}

func oneAtATime(emit func(agent.Event)) func(agent.Event) {
	var turn sync.Mutex
	return func(event agent.Event) {
		turn.Lock()
		defer turn.Unlock()
		emit(event)
	}
}
