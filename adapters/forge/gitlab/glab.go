// Package gitlab reads and changes merge requests and issues on GitLab, only ever through `glab api`, so that
// the user's own login, hosts and proxy apply and pablo holds no token. It reads through GraphQL, which can
// batch, and writes through REST wherever that has a way.
package gitlab

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/adapters/machine/proc"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	pageSize = 100
	// mostPages ends a listing whose pages never do.
	mostPages = 500
)

// Options say how to run glab.
type Options = forgekit.Options

var cli = forgekit.CLI{
	Name: program, Source: "https://gitlab.com/gitlab-org/cli", HowToLogIn: howToLogIn, Explain: exitFailure,
	Env:     []string{"GLAB_NO_PROMPT=1", "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false"},
	Unset:   []string{"DEBUG", "GLAB_DEBUG", "GLAB_DEBUG_HTTP", "GITLAB_REPO", "GIT_DIR"},
	Timeout: 35 * time.Second, // GitLab itself gives up on a query after thirty
}

// client runs glab, and remembers what it has learnt about servers.
type client struct {
	Options
	optional *forgekit.OptionalFields
	// moved has the present path of each task.Repo that was renamed.
	moved sync.Map
}

func newClient(options Options) *client { return &client{Options: options, optional: optionalFields()} }

// request is one run of `glab api`.
type request struct {
	method, path string
	// body is sent as JSON on stdin, which keeps outside text out of glab's arguments.
	body any
	// stream receives the body of a successful response, which is then not kept.
	stream io.Writer
}

// object is a JSON object.
type object = map[string]any

func (c *client) command(host task.Host, req request) (proc.Command, error) {
	const timeoutsPerLog = 4
	flags, env := c.aimAt(host)
	cmd := cli.Command(c.Options, append([]string{"api", req.path, "--method", req.method, "--include"}, flags...)...)
	cmd.Env, cmd.LogStderr = append(cmd.Env, env...), true
	if req.stream != nil {
		cmd.Timeout *= timeoutsPerLog
	}
	if req.body == nil {
		return cmd, nil
	}
	body, err := json.Marshal(req.body)
	cmd.Args, cmd.Stdin = append(cmd.Args, "--header", "Content-Type: application/json", "--input", "-"), bytes.NewReader(body)
	return cmd, err
}

// call returns a response with a 2xx status, or an error that names its cause and cure.
func (c *client) call(ctx context.Context, host task.Host, req request) (*forgekit.Response, error) {
	res, err := c.callOnce(ctx, host, req)
	// A login through the browser is renewed every two hours. Of several glabs that try at once, one succeeds
	// and stores the new one, and the others fail before they have sent anything.
	if errors.Is(err, errExpired) && forgekit.Pause(ctx, time.Second) == nil {
		return c.callOnce(ctx, host, req)
	}
	return res, err
}

func (c *client) callOnce(ctx context.Context, host task.Host, req request) (*forgekit.Response, error) {
	cmd, err := c.command(host, req)
	if err != nil {
		return nil, fmt.Errorf("encoding a request to %s: %w", host, err)
	}
	res := &forgekit.Response{Stream: req.stream}
	if err := cli.Run(ctx, host, req.path, cmd, res); err != nil {
		return nil, err
	}
	if res.Status >= http.StatusMultipleChoices {
		return nil, statusFailure(host, res)
	}
	return res, nil
}

// pathOf is a project's path as far as it is known. A remote keeps the old one after a rename.
func (c *client) pathOf(repo task.Repo) string {
	if path, moved := c.moved.Load(repo); moved {
		return path.(string)
	}
	return repo.String()
}

// follow reports whether a project is no longer at the path that was tried. Only a GET through REST is redirected.
func (c *client) follow(ctx context.Context, repo task.Repo, tried string) (bool, error) {
	if c.pathOf(repo) != tried {
		return true, nil
	}
	found, err := get[project](ctx, c, repo, "")
	if forgekit.StatusOf(err) == http.StatusNotFound {
		return false, nil
	}
	if err != nil || found.Path == "" || strings.EqualFold(found.Path, tried) {
		return false, err
	}
	c.moved.Store(repo, found.Path)
	return true, nil
}

// rest makes a request whose path is below a project's.
func (c *client) rest(ctx context.Context, repo task.Repo, req request) (*forgekit.Response, error) {
	tried, below := c.pathOf(repo), req.path
	req.path = "projects/" + segment(tried) + below
	res, err := c.call(ctx, repo.Host, req)
	if forgekit.StatusOf(err) != http.StatusMethodNotAllowed || !text.Says(err.Error(), "moved") {
		return res, err
	}
	if moved, _ := c.follow(ctx, repo, tried); !moved { // the first error says more
		return nil, err
	}
	req.path = "projects/" + segment(c.pathOf(repo)) + below
	return c.call(ctx, repo.Host, req)
}

// segment escapes colons too, as glab expands :branch and the like in a path.
func segment(name string) string { return strings.ReplaceAll(url.PathEscape(name), ":", "%3A") }

func mergeRequestPath(pull task.PullRef, below string) string {
	return "/merge_requests/" + strconv.Itoa(pull.Number) + below
}

func decode[R any](host task.Host, res *forgekit.Response) (reply R, _ error) {
	if json.Unmarshal(res.Body.Bytes(), &reply) != nil {
		return reply, garbled(host, res)
	}
	return reply, nil
}

func send[R any](ctx context.Context, c *client, repo task.Repo, method, path string, body any) (reply R, _ error) {
	res, err := c.rest(ctx, repo, request{method: method, path: path, body: body})
	if err != nil {
		return reply, err
	}
	return decode[R](repo.Host, res)
}

func get[R any](ctx context.Context, c *client, repo task.Repo, path string) (R, error) {
	return send[R](ctx, c, repo, "GET", path, nil)
}

// do makes a change whose answer is of no use.
func (c *client) do(ctx context.Context, repo task.Repo, method, path string, body any) error {
	res, err := c.rest(ctx, repo, request{method: method, path: path, body: body})
	if err == nil && res.Body.Len() > 0 && !json.Valid(res.Body.Bytes()) { // such as a proxy's page to sign in on
		return garbled(repo.Host, res)
	}
	return err
}

// list reads a REST list through every page.
func list[N any](ctx context.Context, c *client, repo task.Repo, path string) (all []N, _ error) {
	for number := 1; number <= mostPages; number++ {
		res, err := c.rest(ctx, repo, request{method: "GET", path: fmt.Sprintf("%s?per_page=%d&page=%d", path, pageSize, number)})
		if err != nil {
			return nil, err
		}
		some, err := decode[[]N](repo.Host, res)
		all = append(all, some...)
		if err != nil || res.Header["x-next-page"] == "" {
			return all, err
		}
	}
	return nil, endless(repo.Host)
}

// project is what REST says of one.
type project struct {
	ID           int64  `json:"id"`
	Path         string `json:"path_with_namespace"`
	MergeMethod  string `json:"merge_method"`
	SquashOption string `json:"squash_option"`
	MergeTrains  bool   `json:"merge_trains_enabled"`
	// MergedResults is needed for trains, whose own setting stays on without it.
	MergedResults bool `json:"merge_pipelines_enabled"`
	RemovesSource bool `json:"remove_source_branch_after_merge"`
}
