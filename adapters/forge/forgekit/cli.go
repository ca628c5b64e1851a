package forgekit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/fault"
	"pablo/core/task"
)

// GraphQLPath is what gh and glab take for their forge's GraphQL endpoint.
const GraphQLPath = "graphql"

// ErrSilent is wrapped by the error for a request that met its deadline.
var ErrSilent = errors.New("did not answer")

// Options say how to run a forge's CLI. The zero value runs the one on PATH, as the user.
type Options struct {
	// Program is the CLI's name or path.
	Program string
	// Env holds NAME=value pairs to add to its environment.
	Env []string
	// Unset names variables that it is not to inherit.
	Unset []string
	// Timeout is the deadline of one request. A change or a log may take several times as long.
	Timeout time.Duration
}

// Getenv is a variable as the CLI gets it.
func (o Options) Getenv(name string) string {
	return proc.Command{Env: o.Env, Unset: o.Unset}.Getenv(name)
}

// AwaitWrites waits as long as a forge may go on with a request whose sender has gone.
func (o Options) AwaitWrites(ctx context.Context, longest time.Duration) error {
	return Pause(ctx, cmp.Or(min(o.Timeout, longest), longest))
}

// CLI is a program whose command `api` makes one request to a forge.
type CLI struct {
	Name string
	// Source is where to get it.
	Source string
	// Env and Unset keep it from prompting, decorating its output, or making requests of its own.
	Env, Unset []string
	Timeout    time.Duration
	// HowToLogIn goes after "run".
	HowToLogIn func(task.Host) string
	// Explain is for a run that failed with no whole response to show for it.
	Explain func(task.Host, *proc.Error) error
}

// Command runs away from any checkout, from which the CLI would take settings and a host.
func (c CLI) Command(o Options, args ...string) proc.Command {
	return proc.Command{
		Name: cmp.Or(o.Program, c.Name), Args: args, Dir: "/", Timeout: cmp.Or(o.Timeout, c.Timeout),
		Unset: append(append([]string{"CLICOLOR_FORCE"}, c.Unset...), o.Unset...),
		Env:   append(append([]string{"NO_COLOR=1"}, c.Env...), o.Env...),
	}
}

// Runner stands in for starting a CLI, which is too slow for fuzzing.
type Runner func(context.Context, proc.Command) error

type runnerKey struct{}

// WithRunner has every request that is made with the context go to run.
func WithRunner(ctx context.Context, run Runner) context.Context {
	return context.WithValue(ctx, runnerKey{}, run)
}

// Run has a command print the response to a request for a path into res. Whatever its status, a response is no error.
func (c CLI) Run(ctx context.Context, host task.Host, path string, cmd proc.Command, res *Response) error {
	cmd.Stdout = res
	run, replaced := ctx.Value(runnerKey{}).(Runner)
	if !replaced {
		run = func(ctx context.Context, cmd proc.Command) error { return cmd.Run(ctx) }
	}
	err := run(ctx, cmd)
	exit, exited := errors.AsType[*proc.Error](err)
	switch {
	case errors.Is(err, proc.ErrNotInstalled):
		return c.NotInstalled(host)
	case res.Refused != nil:
		return res.Refused
	case err != nil && !exited:
		return err
	case exited && exit.Timeout > 0:
		return fault.Outage(fmt.Errorf("%s %w within %s; check the network", host, ErrSilent, exit.Timeout))
	case res.Status >= http.StatusMultipleChoices:
		return nil
	case exited && res.Status != 0 && path == GraphQLPath && json.Valid(res.Body.Bytes()):
		return nil // it fails on any GraphQL error, although most of the answer may be there
	case exited:
		return c.Explain(host, exit)
	case res.Status == 0:
		return fault.Outage(c.Garbled(host, res.Body.String()))
	}
	return nil
}

// NotInstalled names the cure for a CLI that is not on PATH.
func (c CLI) NotInstalled(host task.Host) error {
	return fault.Outage(Unsent(fmt.Errorf("%s is %w; install it from %s, then run %s", c.Name, proc.ErrNotInstalled, c.Source, c.HowToLogIn(host))))
}

// Garbled is for output that the forge cannot have sent.
func (c CLI) Garbled(host task.Host, output string) error {
	return fmt.Errorf("%s printed %q, which is no answer from %s; check that `%[1]s api user` works and that no proxy is in the way", c.Name, Quote(output), host)
}

// Pause waits, unless the context ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
