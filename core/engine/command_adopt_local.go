package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/storage"
	"pablo/core/task"
)

// pullOfBranch finds the open pull request that comes from a branch, or from the one that it tracks.
func (o *operation) pullOfBranch(ctx context.Context, s site, branch task.Branch) (adoption, error) {
	repo := s.remotes.Upstream.Repo
	routes, err := o.Git.Routes(ctx, s.clone, repo)
	if err != nil {
		return adoption{}, err
	}
	route := routes.Branches[branch]
	probes := []forge.Probe{{Repo: repo, Branch: branch}}
	if route.Upstream != "" && route.Upstream != branch {
		probes = append(probes, forge.Probe{Repo: repo, Branch: route.Upstream})
	}
	probed, err := o.Forge.Probe(ctx, repo.Host, probes)
	if err != nil {
		return adoption{}, err
	}
	for _, answer := range probed {
		if answer.Err != nil {
			return adoption{}, answer.Err
		}
		for _, pull := range answer.Value.Candidates {
			if pull.State != task.PullOpen {
				continue
			}
			if _, pushable := s.remoteOf(pull.HeadOwner); pushable && pull.Branch == branch {
				return adoption{site: s, ref: pull.Ref}, nil
			}
			if feeds, err := o.feeds(ctx, s, branch, route, pull); feeds || err != nil {
				return adoption{site: s, ref: pull.Ref, local: branch}, err
			}
		}
	}
	return adoption{site: s}, nil
}

// headRemote is the remote by which a local branch reaches the pull request's head, or has no name.
func headRemote(local task.Branch, route git.Route, pull task.PullSummary) task.Remote {
	switch {
	case route.Upstream == pull.Branch && strings.EqualFold(route.Remote.Repo.Owner, pull.HeadOwner):
		return route.Remote
	case local == pull.Branch && strings.EqualFold(route.Push.Repo.Owner, pull.HeadOwner):
		return route.Push
	}
	return task.Remote{}
}

// feeds reports whether a local branch is the pull request's. One that tracks a branch which others build on only began there.
func (o *operation) feeds(ctx context.Context, s site, local task.Branch, route git.Route, pull task.PullSummary) (bool, error) {
	remote := headRemote(local, route, pull)
	if remote.Name == "" || local == pull.Branch {
		return remote.Name != "", nil
	}
	use, err := o.Forge.BranchUse(ctx, remote.Repo, pull.Branch)
	return err == nil && !use.Default && !use.Protected && len(use.BaseOf) == 0 && pull.Branch != s.Base, err
}

// findLocal names the local branch of a pull request, and the remote that it is pushed to.
func (o *operation) findLocal(ctx context.Context, a *adoption, routes git.Routes) (err error) {
	if a.local == "" {
		if a.local, err = o.localOf(ctx, *a, routes); err != nil {
			return err
		}
	}
	if remote := headRemote(a.local, routes.Branches[a.local], a.pull.PullSummary); remote.Name != "" {
		a.site.remotes.Push = remote
	} else if a.fromOthersFork() { // its branch may well be called main
		a.local = task.Branch(fmt.Sprintf("pr-%d", a.ref.Number))
	}
	return nil
}

// localOf is the pull request's own name, unless no local branch has that and just one tracks it.
func (o *operation) localOf(ctx context.Context, a adoption, routes git.Routes) (task.Branch, error) {
	pull := a.pull.PullSummary
	tracking := slices.DeleteFunc(slices.Collect(maps.Keys(routes.Branches)), func(local task.Branch) bool {
		return headRemote(local, routes.Branches[local], pull).Name == ""
	})
	if len(tracking) != 1 || tracking[0] == pull.Branch {
		return pull.Branch, nil
	}
	tips, err := o.Git.Branches(ctx, a.site.clone)
	if err != nil {
		return "", err
	}
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	if err != nil || tips[pull.Branch] != "" || tips[tracking[0]] == "" || hasBranch(tasks, a.site.clone, tracking[0]) {
		return pull.Branch, err
	}
	if feeds, err := o.feeds(ctx, a.site, tracking[0], routes.Branches[tracking[0]], pull); !feeds {
		return pull.Branch, err
	}
	return tracking[0], nil
}
