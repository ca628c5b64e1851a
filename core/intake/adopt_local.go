package intake

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/lookup"
	"pablo/core/task"
)

// pullOfBranch finds the open pull request that comes from a branch, or from the one that it tracks.
func (in *Intake) pullOfBranch(ctx context.Context, s lookup.Repository, branch task.Branch) (adoption, error) {
	repo := s.Remotes.Upstream.Repo
	routes, err := in.git.Routes(ctx, s.Clone, repo)
	if err != nil {
		return adoption{}, err
	}
	route := routes.Branches[branch]
	probes := []forge.Probe{{Repo: repo, Branch: branch}}
	if route.Upstream != "" && route.Upstream != branch {
		probes = append(probes, forge.Probe{Repo: repo, Branch: route.Upstream})
	}
	probed, err := in.forge(s.Name, repo.Host).Probe(ctx, repo.Host, probes)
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
			if _, pushable := lookup.RemoteOf(s.Remotes, pull.HeadOwner); pushable && pull.Branch == branch {
				return adoption{repository: s, ref: pull.Ref}, nil
			}
			if feeds, err := in.isHeadOf(ctx, s, branch, route, pull); feeds || err != nil {
				return adoption{repository: s, ref: pull.Ref, local: branch}, err
			}
		}
	}
	return adoption{repository: s}, nil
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

// isHeadOf reports whether a local branch is the pull request's. One that tracks a branch which others build on only began there.
func (in *Intake) isHeadOf(ctx context.Context, s lookup.Repository, local task.Branch, route git.Route, pull task.PullSummary) (bool, error) {
	remote := headRemote(local, route, pull)
	if remote.Name == "" || local == pull.Branch {
		return remote.Name != "", nil
	}
	use, err := in.forge(s.Name, remote.Repo.Host).BranchUse(ctx, remote.Repo, pull.Branch)
	return err == nil && !use.Default && !use.Protected && len(use.BaseOf) == 0 && pull.Branch != s.Base, err
}

// findLocal names the local branch of a pull request, and the remote that it is pushed to.
func (in *Intake) findLocal(ctx context.Context, a *adoption, routes git.Routes) (err error) {
	if a.local == "" {
		a.local, err = in.localOf(ctx, *a, routes)
		if err != nil {
			return err
		}
	}
	if remote := headRemote(a.local, routes.Branches[a.local], a.pull.PullSummary); remote.Name != "" {
		a.repository.Remotes.Push = remote
	} else if a.fromOthersFork() { // its branch may well be called main
		a.local = task.Branch(fmt.Sprintf("pr-%d", a.ref.Number))
	}
	return nil
}

// localOf is the pull request's own name, unless no local branch has that and just one tracks it.
func (in *Intake) localOf(ctx context.Context, a adoption, routes git.Routes) (task.Branch, error) {
	pull := a.pull.PullSummary
	tracking := slices.DeleteFunc(slices.Collect(maps.Keys(routes.Branches)), func(local task.Branch) bool {
		return headRemote(local, routes.Branches[local], pull).Name == ""
	})
	if len(tracking) != 1 || tracking[0] == pull.Branch {
		return pull.Branch, nil
	}
	tips, err := in.git.Branches(ctx, a.repository.Clone)
	if err != nil {
		return "", err
	}
	tasks, err := in.ledger.Tasks()
	if err != nil || tips[pull.Branch] != "" || tips[tracking[0]] == "" || lookup.HasBranch(tasks, a.repository.Clone, tracking[0]) {
		return pull.Branch, err
	}
	if feeds, err := in.isHeadOf(ctx, a.repository, tracking[0], routes.Branches[tracking[0]], pull); !feeds {
		return pull.Branch, err
	}
	return tracking[0], nil
}
