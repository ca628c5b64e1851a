// Package github reads and changes pull requests and issues on GitHub, only ever through `gh api`,
// so that the user's own login, hosts and proxy apply and pablo holds no token.
package github

import (
	"bytes"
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

const publicHost task.Host = "github.com"

// Options say how to run gh.
type Options = forgekit.Options

var cli = forgekit.CLI{
	Name: program, Source: "https://cli.github.com", HowToLogIn: howToLogIn, Explain: exitFailure,
	Env:     []string{"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_SPINNER_DISABLED=1", "GH_TELEMETRY=false", "GH_PAGER=cat"},
	Unset:   []string{"GH_FORCE_TTY", "GH_DEBUG", "DEBUG", "GH_REPO"},
	Timeout: 15 * time.Second, // GitHub itself gives up on a query after ten
}

// client runs gh.
type client struct {
	Options
	optional *forgekit.OptionalFields
}

func newClient(options Options) client { return client{options, newerFields()} }

// request is one run of `gh api`.
type request struct {
	host         task.Host
	method, path string
	// body is sent as JSON on stdin, which keeps outside text out of gh's arguments.
	body  any
	flags []string
	// stream receives the body of a successful response, which is then not kept.
	stream io.Writer
}

// call returns a response with a 2xx status, or an error that names its cause and cure.
func (c client) call(ctx context.Context, req request) (*forgekit.Response, error) {
	const timeoutsPerLog = 8
	cmd := cli.Command(c.Options, append([]string{"api", req.path, "--hostname", string(req.host), "--method", req.method, "--include"}, req.flags...)...)
	cmd.LogStderr = true
	if req.stream != nil {
		cmd.Timeout *= timeoutsPerLog
	}
	if req.body != nil {
		body, err := json.Marshal(req.body)
		if err != nil {
			return nil, fmt.Errorf("encoding a request to %s: %w", req.host, err)
		}
		cmd.Args, cmd.Stdin = append(cmd.Args, "--input", "-"), bytes.NewReader(body)
	}
	res := &forgekit.Response{Stream: req.stream}
	err := cli.Run(ctx, req.host, req.path, cmd, res)
	switch {
	case errors.Is(err, proc.ErrNotInstalled):
		return nil, unlessUnclaimed(req.host, err)
	case err != nil:
		return nil, err
	case res.Status >= http.StatusMultipleChoices:
		return res, statusFailure(req.host, res)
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
