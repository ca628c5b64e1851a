package gitea

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"

	"pablo/adapters/forge/forgekit"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/lists"
	"pablo/core/task"
)

// Forge is the pull requests of Gitea and Forgejo. It is safe for concurrent use.
type Forge struct{ tea client }

var _ forge.Forge = (*Forge)(nil)

// NewForge starts no process: a missing tea shows at the first request.
func NewForge(options Options) *Forge { return &Forge{tea: newClient(options)} }

// Limits has no size for files, since a server has none unless its owner adds one.
func (f *Forge) Limits() forge.Limits { return forge.Limits{LogsAtOnce: 4} }

// RepoIDs follows renames and transfers, as the server redirects from a former name.
func (f *Forge) RepoIDs(ctx context.Context, _ task.Host, repos []task.Repo) ([]task.Result[string], error) {
	return forgekit.Each(ctx, repos, func(ctx context.Context, repo task.Repo) (string, error) {
		node, err := get[repoNode](ctx, f.tea, repo, "")
		return id(node.ID), forgekit.About(repo.String(), err)
	})
}

// Mine lists the user's open pull requests in the repositories, oldest first. A repository that is gone has none, unless all are gone.
func (f *Forge) Mine(ctx context.Context, host task.Host, repos []task.Repo) ([]task.PullSummary, error) {
	repos = lists.Distinct(repos)
	answers, err := forgekit.Each(ctx, repos, func(ctx context.Context, repo task.Repo) (own []task.PullSummary, _ error) {
		user, err := f.tea.user(ctx, host)
		if err != nil {
			return nil, err
		}
		nodes, err := all[pullNode](ctx, f.tea, repo, "/pulls?state=open&poster="+url.QueryEscape(string(user)))
		for _, node := range nodes {
			if node.User.is(user) {
				own = append(own, node.summary(repo, user))
			}
		}
		return own, forgekit.About(repo.String(), err)
	})
	if err != nil {
		return nil, err
	}
	var mine []task.PullSummary
	anyFound := slices.ContainsFunc(answers, func(list task.Result[[]task.PullSummary]) bool { return list.Err == nil })
	for _, list := range answers {
		if list.Err != nil && (!anyFound || !errors.Is(list.Err, fault.ErrNotFound)) {
			return nil, list.Err
		}
		mine = append(mine, list.Value...)
	}
	slices.SortFunc(mine, func(a, b task.PullSummary) int {
		return cmp.Or(a.Created.Compare(b.Created), a.Ref.Number-b.Ref.Number)
	})
	return mine, nil
}

func (c client) branch(ctx context.Context, repo task.Repo, branch task.Branch) (branchNode, error) {
	node, err := get[branchNode](ctx, c, repo, "/branches/"+escaped(branch))
	return node, forgekit.About(string(branch)+" of "+repo.String(), err)
}

// BranchUse says what a branch means to other people.
func (f *Forge) BranchUse(ctx context.Context, repo task.Repo, branch task.Branch) (task.BranchUse, error) {
	settings, err := get[repoNode](ctx, f.tea, repo, "")
	if err != nil {
		return task.BranchUse{}, forgekit.About(repo.String(), err)
	}
	node, err := f.tea.branch(ctx, repo, branch)
	if errors.Is(err, fault.ErrNotFound) {
		return task.BranchUse{}, nil
	}
	if err != nil {
		return task.BranchUse{}, err
	}
	user, err := f.tea.user(ctx, repo.Host)
	if err != nil {
		return task.BranchUse{}, err
	}
	use := task.BranchUse{Default: settings.DefaultBranch == branch, Protected: node.Protected}
	onto, err := all[pullNode](ctx, f.tea, repo, "/pulls?state=open&sort=oldest&base_branch="+url.QueryEscape(string(branch)))
	if errors.Is(err, fault.ErrNotFound) { // a fork often has pull requests switched off
		return use, nil
	}
	for _, pull := range onto {
		if pull.Base.Label == string(branch) && !pull.User.is(user) {
			use.BaseOf = append(use.BaseOf, task.PullRef{Repo: repo, Number: pull.Number})
		}
	}
	return use, forgekit.About(repo.String(), err)
}
