package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
)

// branchRoutes reads the settings of single branches. asPushed gives a remote as a place to push to.
func (c *Client) branchRoutes(ctx context.Context, config []setting, candidates []candidate, asPushed func(candidate) task.Remote) map[task.Branch]git.Route {
	// Where git takes a remote's name, it also takes a URL.
	remote := func(value string) task.Remote {
		if i := slices.IndexFunc(candidates, func(r candidate) bool { return r.name == value }); i >= 0 {
			return asPushed(candidates[i])
		}
		repo := c.repoAt(ctx, config, value, value)
		if i := slices.IndexFunc(candidates, func(r candidate) bool { return repo.Name != "" && r.push.Is(repo) }); i >= 0 {
			return asPushed(candidates[i])
		}
		return task.Remote{Repo: repo}
	}
	routes := map[task.Branch]git.Route{}
	for _, s := range config {
		section := s.key[:strings.LastIndex(s.key, ".")]
		name, isBranch := strings.CutPrefix(section, "branch.")
		if _, done := routes[task.Branch(name)]; done || !isBranch {
			continue
		}
		pushRemote := valueOf(config, section+".pushremote")
		route := git.Route{Push: remote(cmp.Or(pushRemote, valueOf(config, "remote.pushdefault")))}
		if pushRemote != "" && route.Push == (task.Remote{}) { // people name no remote on purpose, so that a push fails
			route.Push = asPushed(candidate{name: pushRemote})
		}
		upstream, tracks := strings.CutPrefix(valueOf(config, section+".merge"), heads)
		// A backup on a disk is no place for a pull request's head.
		if on := remote(valueOf(config, section+".remote")); tracks && onForge(candidates, on.Name) {
			route.Remote, route.Upstream = on, task.Branch(upstream)
		}
		routes[task.Branch(name)] = route
	}
	return routes
}

// onForge also holds for an only remote, whatever its URL.
func onForge(candidates []candidate, name string) bool {
	return slices.ContainsFunc(candidates, func(r candidate) bool { return r.name == name && (r.push.Name != "" || len(candidates) == 1) })
}

// CheckedOut is the branch of a linked worktree, or empty. It starts no process but with reftable, so every poll may ask.
func (c *Client) CheckedOut(worktree string) task.Branch {
	linked, is := linkedCheckout(worktree)
	if !is {
		return ""
	}
	name, onBranch := strings.CutPrefix(linked.note("HEAD"), "ref: "+heads)
	if name == ".invalid" { // which is all that the file says with reftable
		ref, _ := c.inGitDir(context.Background(), linked.gitDir, "symbolic-ref", "--quiet", "HEAD") // a detached HEAD has none
		name, onBranch = strings.CutPrefix(ref, heads)
	}
	if !onBranch {
		return ""
	}
	return task.Branch(name)
}

// PushesToUpstream reports whether push.default has git push a branch to its upstream, whatever that is called.
func (c *Client) PushesToUpstream(ctx context.Context, clone string) (bool, error) {
	mode, err := c.read(ctx, clone, "config", "--default=simple", "push.default")
	return mode == "upstream" || mode == "tracking", err
}
