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

// PushedTo reports whether a local branch has been pushed to the remote's branch under the name that it has now.
func (c *Client) PushedTo(ctx context.Context, clone string, local task.Branch, remote task.Remote, branch task.Branch) (bool, error) {
	_, pushed, err := c.pastTips(ctx, clone, []string{trackingRef(remote, branch)})
	if err != nil || pushed == nil {
		return false, err
	}
	moves, err := c.branchLog(ctx, clone, local)
	for _, m := range moves {
		// What was pushed before this was another branch's, or had another name.
		if strings.HasPrefix(m.why, createdFrom) || strings.Contains(m.why, "renamed "+heads+string(branch)+" to ") {
			break
		}
		if slices.Contains(pushed, m.to) {
			return true, nil
		}
	}
	return false, err
}

const createdFrom = "branch: Created from "

// BegunHere reports whether a branch was made in this clone, and is no checkout of a remote's branch of its name.
func (c *Client) BegunHere(ctx context.Context, clone string, branch task.Branch) (bool, error) {
	moves, err := c.branchLog(ctx, clone, branch)
	if len(moves) == 0 {
		return false, err
	}
	from, created := strings.CutPrefix(moves[len(moves)-1].why, createdFrom)
	return created && !strings.HasSuffix(from, "/"+string(branch)), err
}

// reflogEntry is one change of a branch.
type reflogEntry struct {
	to  task.SHA
	why string
}

// branchLog is a branch's reflog, newest first.
func (c *Client) branchLog(ctx context.Context, clone string, branch task.Branch) ([]reflogEntry, error) {
	out, err := c.run(ctx, call{dir: clone, config: plainLog, args: []string{"log", "--walk-reflogs", "--no-color", "--format=%H %gs", heads + string(branch), "--"}})
	var entries []reflogEntry
	for line := range strings.SplitSeq(out, "\n") {
		if commit, why, found := strings.Cut(line, " "); found {
			entries = append(entries, reflogEntry{task.SHA(commit), why})
		}
	}
	return entries, err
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
