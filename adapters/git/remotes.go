package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
)

// candidate is a configured remote. A Repo is zero where the URL names none, as a local path does.
type candidate struct {
	name        string
	fetch, push task.Repo
}

// Remotes works out where pull requests go and where branches are pushed.
func (c *Client) Remotes(ctx context.Context, clone string, want task.Repo) (task.Remotes, error) {
	routes, err := c.routes(ctx, clone, want, `^(remote\.|core\.sshcommand$)`)
	return routes.Remotes, err
}

// Routes is Remotes, with the settings of single branches.
func (c *Client) Routes(ctx context.Context, clone string, want task.Repo) (git.Routes, error) {
	return c.routes(ctx, clone, want, `^(remote\.|core\.sshcommand$|branch\..*\.(pushremote|remote|merge)$)`)
}

func (c *Client) routes(ctx context.Context, clone string, want task.Repo, keys string) (git.Routes, error) {
	config, err := c.settings(ctx, clone, keys)
	if err != nil {
		return git.Routes{}, err
	}
	candidates, err := c.candidates(ctx, clone, config)
	if err != nil {
		return git.Routes{}, err
	}
	if len(candidates) == 0 {
		return git.Routes{}, fmt.Errorf("%s has no remote; add one with `git remote add origin URL`", clone)
	}
	base, repo := chooseUpstream(candidates, c.asNamed(want, candidates))
	if repo == (task.Repo{}) {
		return git.Routes{}, fmt.Errorf(`no remote of %s names a repository on a forge; set repo = "owner/name" for the project`, clone)
	}
	asPushed := func(r candidate) task.Remote {
		if r.push == (task.Repo{}) || r.push.Is(base.fetch) { // a renamed repository is no fork of itself
			return task.Remote{Name: r.name, Repo: repo}
		}
		return task.Remote{Name: r.name, Repo: r.push}
	}
	pushTo := choosePush(candidates, base, valueOf(config, "remote.pushdefault"))
	return git.Routes{
		Remotes:  task.Remotes{Upstream: task.Remote{Name: base.name, Repo: repo}, Push: asPushed(pushTo)},
		Branches: c.branchRoutes(ctx, config, candidates, asPushed),
	}, nil
}

// candidates lists the remotes, the likeliest upstream first.
func (c *Client) candidates(ctx context.Context, clone string, config []setting) ([]candidate, error) {
	// This gives the URLs as url.*.insteadOf has rewritten them.
	out, err := c.read(ctx, clone, "remote", "--verbose")
	if err != nil {
		return nil, err
	}
	var candidates []candidate
	var fetchURL string
	for line := range strings.SplitSeq(out, "\n") {
		name, rest, _ := strings.Cut(line, "\t")
		if url, _, ok := strings.Cut(rest, " (fetch)"); ok {
			repo := c.repoAt(ctx, config, url, valueOf(config, "remote."+name+".url"))
			candidates, fetchURL = append(candidates, candidate{name: name, fetch: repo, push: repo}), url
		} else if url, ok := strings.CutSuffix(rest, " (push)"); ok && fetchURL != "" {
			if last := &candidates[len(candidates)-1]; last.name == name && url != fetchURL {
				last.push = cmp.Or(c.repoAt(ctx, config, url, valueOf(config, "remote."+name+".pushurl")), last.fetch)
			}
			fetchURL = "" // further push URLs are mirrors
		}
	}
	rank := func(r candidate) int { return slices.Index([]string{"origin", "github", "upstream"}, r.name) }
	slices.SortStableFunc(candidates, func(a, b candidate) int { return rank(b) - rank(a) })
	return candidates, nil
}

func chooseUpstream(candidates []candidate, want task.Repo) (candidate, task.Repo) {
	fallback := likeliestUpstream(candidates)
	if want.Name == "" {
		return fallback, fallback.fetch
	}
	for _, r := range candidates {
		if r.fetch.Is(task.Repo{Host: cmp.Or(want.Host, r.fetch.Host), Owner: want.Owner, Name: want.Name}) {
			return r, r.fetch
		}
	}
	want.Host = cmp.Or(want.Host, fallback.fetch.Host, github)
	return fallback, want
}

// likeliestUpstream prefers a host with a plain owner/name, since a longer path may be a folder on any server.
func likeliestUpstream(candidates []candidate) candidate {
	onForge := func(r candidate) bool { return r.fetch.Host != "" }
	if i := slices.IndexFunc(candidates, func(r candidate) bool { return onForge(r) && !strings.Contains(r.fetch.Owner, "/") }); i >= 0 {
		host := candidates[i].fetch.Host
		onForge = func(r candidate) bool { return r.fetch.Host == host }
	}
	return candidates[max(0, slices.IndexFunc(candidates, onForge))]
}

func choosePush(candidates []candidate, upstream candidate, pushDefault string) candidate {
	chosen := upstream
	for _, r := range candidates {
		if r.name == pushDefault {
			return r
		}
		// No pull request can come from an origin on another host.
		if r.name == "origin" && r.push.Host == upstream.fetch.Host {
			chosen = r
		}
	}
	return chosen
}
