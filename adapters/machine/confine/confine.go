// Package confine runs a program as a sandbox.Policy says: in bubblewrap on Linux, and sandbox-exec on macOS.
package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/core/sandbox"
)

// backEnd is one system's way to enforce a layout.
type backEnd interface {
	// program is what starts a confined process.
	program() string
	// mounts reports whether it can show one path at another.
	mounts() bool
	wrap(*Box, proc.Command) (proc.Command, error)
	// trial is the arguments with which the program proves that it works.
	trial() []string
	cure(failure error) string
}

func system() backEnd {
	if runtime.GOOS == "darwin" {
		return seatbelt{}
	}
	return bubblewrap{}
}

// Nests reports whether a program can start a sandbox of its own inside this one.
func Nests() bool { return system().mounts() }

// ErrCannotStart is wrapped by the error of a sandbox in which nothing has run, or will.
var ErrCannotStart = errors.New("the sandbox cannot start")

// working holds the paths of the programs that have passed Probe in this process.
var working sync.Map

// Probe starts the sandbox with nothing in it. Its error has the cure.
func Probe(ctx context.Context) error {
	backEnd := system()
	path, err := proc.Find(backEnd.program())
	if _, known := working.Load(path); known {
		return nil
	}
	if err == nil {
		err = scoped(func() error {
			return proc.Command{Name: backEnd.program(), Args: backEnd.trial(), Dir: "/", Timeout: time.Minute}.Run(ctx)
		})
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return cannotStart(backEnd, err)
	}
	working.Store(path, true)
	return nil
}

// cannotStart does not wrap the failure, which would pass for the exit status of the program inside.
func cannotStart(backEnd backEnd, failure error) error {
	return fmt.Errorf("%w: %s. %s. %s", ErrCannotStart, failure.Error(), backEnd.cure(failure), sandbox.OptOut)
}

// Box is a sandbox that is ready for one program.
type Box struct {
	policy  sandbox.Policy
	backEnd backEnd
	// private holds all that is made for the program, and goes with it.
	private    string
	repository sandbox.Repository
	layout     sandbox.Layout
	// links maps the symbolic links on the way to the rules' paths to their targets.
	links map[string]string
	// plain are the paths that are known to be no links.
	plain map[string]bool
}

// Open prepares a sandbox. Whether that can start is left for Run to find out, which spares a Probe where it can.
func Open(ctx context.Context, policy sandbox.Policy) (_ *Box, err error) {
	b := &Box{policy: policy, backEnd: system(), links: map[string]string{}, plain: map[string]bool{}}
	if _, err := proc.Find(b.backEnd.program()); err != nil {
		return nil, cannotStart(b.backEnd, err)
	}
	b.private, err = os.MkdirTemp("", "pablo-")
	if err == nil {
		b.private = b.resolve(b.private)
		err = b.prepare(ctx)
		if err != nil {
			b.Close()
		}
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), errors.New("preparing the sandbox: "+err.Error()))
	}
	return b, nil
}

func (b *Box) prepare(ctx context.Context) (err error) {
	machine := sandbox.Machine{Getenv: os.Getenv, Temporary: b.temporary(), StandIns: map[string]string{}}
	if err := os.Mkdir(machine.Temporary, 0o700); err != nil {
		return err
	}
	var searching sync.WaitGroup
	searching.Go(func() { machine.Tools = tools(b.policy.Harness) })
	if b.policy.Role == sandbox.Analyst {
		searching.Go(func() { machine.Secrets = secretFiles(b.policy.Worktree, b.policy.Private) })
	}
	err = errors.Join(b.prepareGit(ctx, machine.StandIns), b.copySettings(machine.StandIns))
	searching.Wait()
	if err != nil {
		return err
	}
	if err := b.overlook(ctx, machine.Secrets); err != nil {
		return err
	}
	machine.Repository = b.repository
	// What is opened is compared with the repository's real path.
	policy := b.policy
	policy.Write = slices.Clone(policy.Write)
	for i, path := range policy.Write {
		policy.Write[i] = b.resolve(path)
	}
	files.New(policy.State).UseCaches(policy.Project)
	return b.arrange(policy.Rules(machine))
}

func (b *Box) temporary() string { return filepath.Join(b.private, "tmp") }

// Layout is what the program can reach, for one that has to enforce that itself.
func (b *Box) Layout() sandbox.Layout { return b.layout }

// Run runs a command inside, and then keeps what a writer has committed.
func (b *Box) Run(ctx context.Context, command proc.Command) error {
	wrapped, err := b.backEnd.wrap(b, b.withoutLogins(command))
	if err != nil {
		return err
	}
	err = scoped(func() error { return wrapped.Run(ctx) })
	if failure, ran := errors.AsType[*proc.Error](err); ran {
		failure.Name = command.Name
		if broken := Probe(ctx); errors.Is(broken, ErrCannotStart) {
			return broken
		}
	}
	if kept := b.keepCommits(context.WithoutCancel(ctx)); kept != nil {
		return errors.Join(err, fmt.Errorf("keeping what the agent did in git: %w", kept))
	}
	return err
}

// RunBeside runs a program that enforces the Layout itself, with the environment that it would have inside.
func (b *Box) RunBeside(ctx context.Context, command proc.Command) error {
	if err := Probe(ctx); err != nil { // the program would find out only once its model has been paid
		return err
	}
	return b.withoutLogins(command).Run(ctx)
}

func (b *Box) withoutLogins(command proc.Command) proc.Command {
	withheld := b.policy.Withheld(os.Environ())
	command.Unset = slices.Concat(command.Unset, withheld)
	for _, name := range withheld {
		if strings.HasPrefix(name, "GIT_CONFIG_VALUE_") { // git refuses to run if one is missing
			command.Env = append([]string{name + "="}, command.Env...)
		}
	}
	return command
}

// Close removes what was made for the program.
func (b *Box) Close() { _ = files.RemoveTree(b.private) }
