// Package trackerkit holds what the adapters of issue trackers share: running a CLI, keys such as
// SHOP-12, the shape of a batched poll, and signals made from differences.
package trackerkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/fault"
	"pablo/core/text"
)

const (
	// A poll waits for all its sources, so a tracker that hangs must be given up on soon.
	defaultTimeout = 10 * time.Second
	// Neither CLI passes on the header that says how long a rate limit lasts.
	limitWait    = 5 * time.Minute
	longestQuote = 240
)

// Options say how to run a tracker's CLI. The zero value runs the one on PATH, as the user.
type Options struct {
	// Program is the CLI's name or path.
	Program string
	// Env holds NAME=value pairs to add to its environment.
	Env []string
	// Unset names variables that it is not to inherit.
	Unset []string
	// Timeout is the deadline of one process.
	Timeout time.Duration
}

// CLI is a tracker's command-line program, with the words that errors about it need.
type CLI struct {
	Options
	// Service is the tracker's name, and Name the program's.
	Service, Name string
	// Download is where to get the program, and LogIn the command that logs it in.
	Download, LogIn string
}

// Reply is what a process that ran to its end has printed.
type Reply struct {
	Stdout []byte
	Stderr string
	Failed bool
}

// Run runs the CLI in a folder, or with none in the current one. Its error is for a process that gave no Reply.
func (c CLI) Run(ctx context.Context, folder string, args ...string) (Reply, error) {
	stdout, err := proc.Command{
		Name: cmp.Or(c.Program, c.Name), Args: args, Dir: folder, Timeout: cmp.Or(c.Timeout, defaultTimeout),
		Unset: append([]string{"CLICOLOR_FORCE", "FORCE_COLOR", "LINEAR_DEBUG"}, c.Unset...), Env: append([]string{"NO_COLOR=1"}, c.Env...),
	}.Output(ctx)
	exit, exited := errors.AsType[*proc.Error](err)
	switch {
	case errors.Is(err, proc.ErrNotInstalled):
		return Reply{}, outagef("%w; install it from %s, then run `%s`", err, c.Download, c.LogIn)
	case !exited:
		return Reply{Stdout: stdout}, err
	case exit.Timeout > 0:
		return Reply{}, outagef("%s did not answer within %s; check the network", c.Service, exit.Timeout)
	}
	return Reply{Stdout: stdout, Stderr: cmp.Or(exit.Stderr, exit.Error()), Failed: true}, nil
}

// Patient is the CLI with time to walk through many pages.
func (c CLI) Patient() CLI {
	const pages = 3
	c.Timeout = pages * cmp.Or(c.Timeout, defaultTimeout)
	return c
}

// Explain makes an error that names the cure out of what the CLI said when it failed.
func (c CLI) Explain(said string) error {
	switch quoted := Quote(said); {
	case text.Says(said, "rate limit", "ratelimited", "too many requests"):
		return fault.Outage(&fault.RateLimitError{Source: c.Service, Until: time.Now().Add(limitWait)})
	case text.Says(said, "unauthorized", "authenticat", "no api key", "not found in credentials"):
		return outagef("%s is not logged in to %s; run `%s`", c.Name, c.Service, c.LogIn)
	case text.Says(said, "unknown flag", "unknown option", "unknown command"):
		return outagef("%s is too old, or another program of that name (%s); get the current one from %s", c.Name, quoted, c.Download)
	case text.Says(said, "dial tcp", "no such host", "connection re", "error sending request", "fetch failed", "timeout", "unreachable"):
		return outagef("cannot reach %s (%s); check the network", c.Service, quoted)
	case text.Says(said, "bad gateway", "service unavailable", "internal server error"):
		return outagef("%s is having trouble (%s); try again later", c.Service, quoted)
	default:
		return fmt.Errorf("%s said %q; if that lasts, check the network and run `%s`", c.Name, quoted, c.LogIn)
	}
}

// Garbled is the error for output that is not what the CLI is known to print.
func (c CLI) Garbled(output []byte) error {
	return fmt.Errorf("%s printed %q, which is no whole answer from %s; check that no proxy is in the way, and update %s", c.Name, Quote(string(output)), c.Service, c.Name)
}

func outagef(format string, args ...any) error { return fault.Outage(fmt.Errorf(format, args...)) }

// Quote makes a tracker's or a CLI's words fit for an error.
func Quote(said string) string {
	said = strings.TrimPrefix(strings.TrimPrefix(text.Line(text.MaskSecrets(said)), "✗ "), "Error: ")
	return strings.TrimSuffix(text.Cut(said, longestQuote), ".")
}
