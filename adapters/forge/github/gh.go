// Package github reads and changes pull requests and issues on GitHub, only ever through `gh api`,
// so that the user's own login, hosts and proxy apply and pablo holds no token.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/adapters/machine/proc"
	"pablo/core/task"
)

const (
	publicHost task.Host = "github.com"
	// GitHub itself gives up on a query after ten seconds.
	defaultTimeout = 15 * time.Second
)

// Options say how to run gh. The zero value runs the one on PATH, as the user.
type Options struct {
	// Program is gh's name or path.
	Program string
	// Env holds NAME=value pairs to add to gh's environment.
	Env []string
	// Unset names variables that it is not to inherit.
	Unset []string
	// Timeout is the deadline of one request. A log may take several times as long.
	Timeout time.Duration
	// Now is the local clock.
	Now func() time.Time
}

// client runs gh.
type client Options

func newClient(options Options) client {
	options.Program = cmp.Or(options.Program, program)
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	if options.Now == nil {
		options.Now = time.Now
	}
	return client(options)
}

// request is one run of `gh api`.
type request struct {
	host         task.Host
	method, path string
	// body is sent as JSON on stdin, which keeps outside text out of gh's arguments.
	body  any
	flags []string
	// stream receives the body of a successful response, which is then not kept.
	stream  io.Writer
	timeout time.Duration
}

// call returns a response with a 2xx status, or an error that names its cause and cure.
func (c client) call(ctx context.Context, req request) (*forgekit.Response, error) {
	res := &forgekit.Response{Stream: req.stream}
	cmd := proc.Command{
		Name:  c.Program,
		Args:  append([]string{"api", req.path, "--hostname", string(req.host), "--method", req.method, "--include"}, req.flags...),
		Unset: append([]string{"GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GH_REPO"}, c.Unset...),
		Env: append([]string{
			"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_SPINNER_DISABLED=1", "GH_TELEMETRY=false", "NO_COLOR=1", "GH_PAGER=cat",
		}, c.Env...),
		Stdout:    res,
		LogStderr: true,
		Timeout:   cmp.Or(req.timeout, c.Timeout),
	}
	if req.body != nil {
		body, err := json.Marshal(req.body)
		if err != nil {
			return nil, fmt.Errorf("encoding a request to %s: %w", req.host, err)
		}
		cmd.Args, cmd.Stdin = append(cmd.Args, "--input", "-"), bytes.NewReader(body)
	}
	err := cmd.Run(ctx)
	exit, exited := errors.AsType[*proc.Error](err)
	switch {
	case errors.Is(err, proc.ErrNotInstalled):
		return nil, fmt.Errorf("%w; install it from https://cli.github.com, then run `%s`%s", err, loginCommand(req.host), orAnother(req.host))
	case res.Refused != nil:
		return nil, res.Refused
	case err != nil && !exited:
		return nil, err
	case exited && exit.Timeout > 0:
		return nil, failf(silent, "%s did not answer within %s; check the network", req.host, exit.Timeout)
	case res.Status >= http.StatusMultipleChoices:
		return res, c.statusFailure(req.host, res)
	case exited && res.Status != 0 && req.path == graphQLPath && json.Valid(res.Body.Bytes()):
		return res, nil // gh fails on any GraphQL error, although most of the answer may be there
	case exited:
		return nil, exitFailure(req.host, exit)
	case res.Status == 0:
		return nil, garbled(req.host, res.Body.String())
	}
	return res, nil
}

// post changes something in a repository through the REST API.
func (c client) post(ctx context.Context, repo task.Repo, path string, body any) error {
	req := request{host: repo.Host, method: "POST", path: restPath(repo, path), body: body}
	res, err := c.call(ctx, req)
	if res == nil || res.Status != http.StatusTemporaryRedirect {
		return err
	}
	// The repository was renamed, and gh cannot send its stdin twice.
	if _, moved, ok := strings.Cut(res.Header["location"], "/repositories/"); ok {
		req.path = "repositories/" + moved
		_, err = c.call(ctx, req)
	}
	return err
}

func restPath(repo task.Repo, path string) string {
	return "repos/" + url.PathEscape(repo.Owner) + "/" + url.PathEscape(repo.Name) + "/" + path
}
