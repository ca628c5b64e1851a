// Package gitea reads and changes pull requests and issues on Gitea and Forgejo, only ever through `tea api`,
// so that the user's own logins apply and pablo holds no token.
package gitea

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/adapters/machine/proc"
	"pablo/core/fault"
	"pablo/core/task"
)

const (
	program = "tea"
	// A merge or a log takes as long as the repository is large.
	patience = 4
)

// Options say how to run tea.
type Options = forgekit.Options

var cli = forgekit.CLI{Name: program, Source: "https://gitea.com/gitea/tea", HowToLogIn: howToLogIn, Explain: exitFailure, Timeout: 15 * time.Second}

// client runs tea.
type client struct {
	Options
	logins *logins
}

func newClient(options Options) client {
	return client{Options: options, logins: &logins{}}
}

// fields are the strings and booleans of a request's JSON body.
type fields map[string]any

// request is one run of `tea api`. It has at most one of fields, form and nested.
type request struct {
	// method is empty for GET.
	method, path string
	fields       fields
	// form carries lists, which tea 0.12 cannot put in JSON. Gitea takes them as a form too.
	form url.Values
	// nested is sent as it is, by a tea that has --data.
	nested any
	// stream receives the body of a successful response, which is then not kept.
	stream io.Writer
}

// call returns a response with a 2xx status, or an error that names its cause and cure.
func (c client) call(ctx context.Context, host task.Host, req request) (*forgekit.Response, error) {
	as, err := c.loginFor(host)
	if err != nil {
		return nil, fault.Outage(forgekit.Unsent(err))
	}
	cmd := cli.Command(c.Options, "api", "--include", "--method", cmp.Or(req.method, "GET"))
	if as.Name != "" {
		cmd.Args = append(cmd.Args, "--login", as.Name)
	}
	if req.method != "" || req.stream != nil {
		cmd.Timeout *= patience
	}
	cleanUp, err := req.addTo(&cmd)
	defer cleanUp()
	if err != nil {
		return nil, forgekit.Unsent(fmt.Errorf("preparing a request to %s: %w", host, err))
	}
	// tea prints the head on stderr before the body on stdout, so one pipe makes a whole response of them.
	res := &forgekit.Response{Stream: req.stream}
	cmd.Stderr, cmd.Mask = res, func(all string) string {
		if res.Status == 0 {
			return all
		}
		return res.Notices
	}
	if err := cli.Run(ctx, host, req.path, cmd, res); err != nil {
		return nil, err
	}
	if res.Status/100 != 2 {
		return nil, statusFailure(host, as, res)
	}
	return res, nil
}

// addTo gives a command the request's path and body. Texts go by files: tea would split an argument at its commas.
func (req request) addTo(cmd *proc.Command) (cleanUp func(), err error) {
	cleanUp = func() {}
	switch {
	case req.nested != nil:
		var body []byte
		body, err = json.Marshal(req.nested)
		cmd.Args, cmd.Stdin = append(cmd.Args, "--data", "@-"), bytes.NewReader(body)
	case req.form != nil:
		cmd.Args, req.path = append(cmd.Args, "--header", "Content-Type:application/x-www-form-urlencoded"), req.path+"?"+req.form.Encode()
	case req.fields != nil:
		cmd.Dir, err = os.MkdirTemp("", "pablo-tea-")
		if err != nil {
			return cleanUp, err
		}
		cleanUp = func() { _ = os.RemoveAll(cmd.Dir) }
		for _, name := range slices.Sorted(maps.Keys(req.fields)) {
			value := fmt.Sprint(req.fields[name])
			if _, isBool := req.fields[name].(bool); !isBool {
				err = errors.Join(err, os.WriteFile(filepath.Join(cmd.Dir, name), []byte(value+"\n"), 0o600)) // tea drops one newline
				value = "@" + name
			}
			cmd.Args = append(cmd.Args, "--Field", name+"="+value)
		}
	}
	cmd.Args = append(cmd.Args, req.path)
	return cleanUp, err
}

// reply is a response's body, with what its head says.
type reply[T any] struct {
	value T
	// now is the server's clock.
	now time.Time
	// total is how many items a list has on all its pages.
	total int
}

func ask[T any](ctx context.Context, c client, host task.Host, req request) (r reply[T], _ error) {
	res, err := c.call(ctx, host, req)
	if err != nil {
		return r, err
	}
	if json.Unmarshal(res.Body.Bytes(), &r.value) != nil {
		return r, fault.Outage(cli.Garbled(host, res.Body.String()))
	}
	r.now, _ = time.Parse(time.RFC1123, res.Header["date"]) // without it, nothing counts as just changed
	_, _ = fmt.Sscan(res.Header["x-total-count"], &r.total) // only lists have it
	return r, nil
}

func get[T any](ctx context.Context, c client, repo task.Repo, path string) (T, error) {
	r, err := ask[T](ctx, c, repo.Host, request{path: under(repo, path)})
	return r.value, err
}

// under is the path of something in a repository.
func under(repo task.Repo, path string) string {
	return "repos/" + url.PathEscape(repo.Owner) + "/" + url.PathEscape(repo.Name) + path
}

// escaped makes the name of a branch or file part of a path.
func escaped[Name ~string](name Name) string {
	return strings.ReplaceAll(url.PathEscape(string(name)), "%2F", "/")
}

// change is a request whose path is under the repository. It first asks for that one's present name: the
// server redirects from a former one, and tea would follow with a GET, which changes nothing and succeeds.
func (c client) change(ctx context.Context, repo task.Repo, req request) (*forgekit.Response, error) {
	now, err := get[repoNode](ctx, c, repo, "")
	if err != nil {
		return nil, forgekit.Unsent(forgekit.About(repo.String(), err))
	}
	req.path = under(task.RepoAt(repo.Host, now.FullName), req.path)
	return c.call(ctx, repo.Host, req)
}
