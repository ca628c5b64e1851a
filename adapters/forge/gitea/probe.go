package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pablo/adapters/forge/forgekit"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/task"
)

// Probe makes one call for each repository's list and one for the requests for review. Then it makes one for
// each open pull request, since nothing tells of a new status but the commit's own list of them.
func (f *Forge) Probe(ctx context.Context, host task.Host, probes []forge.Probe) ([]task.Result[forge.Probed], error) {
	byRepo := map[task.Repo][]forge.Probe{}
	for _, probe := range probes {
		byRepo[probe.Repo] = append(byRepo[probe.Repo], probe)
	}
	lists := map[task.Repo]func(context.Context) ([]pullNode, error){}
	for repo, own := range byRepo {
		lists[repo] = once(func(ctx context.Context) ([]pullNode, error) { return f.listFor(ctx, repo, own) })
	}
	// ids are those of the repositories, where the pull requests have told them in passing.
	ids := &sync.Map{}
	results, err := forgekit.Each(ctx, probes, func(ctx context.Context, probe forge.Probe) (probed forge.Probed, _ error) {
		if probe.Number == 0 && probe.Branch == "" {
			return probed, nil
		}
		listed, err := lists[probe.Repo](ctx)
		if err == nil && probe.Number != 0 && indexOf(listed, probe.Number) < 0 {
			var node pullNode
			node, err = get[pullNode](ctx, f.tea, probe.Repo, pullPath(probe.Number))
			if err != nil {
				return probed, forgekit.About(numbered(probe.Repo, probe.Number), err)
			}
			listed = append(slices.Clip(listed), node)
		}
		if err == nil && len(listed) > 0 {
			ids.Store(probe.Repo, listed[0].Base.Repo.ID)
			probed, err = f.probe(ctx, probe, listed)
		}
		return probed, forgekit.About(probe.Repo.String(), err)
	})
	for i := range results {
		if asked := probes[i].Requests; asked != nil && results[i].Err == nil {
			results[i].Value.Requests, results[i].Err = f.requests(ctx, host, *asked, ids)
		}
		if fault.IsOutage(results[i].Err) {
			return nil, results[i].Err
		}
	}
	return results, err
}

// once lets the items of a batch share an answer.
func once[T any](read func(context.Context) (T, error)) func(context.Context) (T, error) {
	var first sync.Once
	var value T
	var err error
	return func(ctx context.Context) (T, error) {
		first.Do(func() { value, err = read(ctx) })
		return value, err
	}
}

// listFor lists the pull requests that were changed last, and all open ones if the probes are better off with them.
// The server cannot look for a head's name.
func (f *Forge) listFor(ctx context.Context, repo task.Repo, probes []forge.Probe) ([]pullNode, error) {
	byBranch := slices.ContainsFunc(probes, func(probe forge.Probe) bool { return probe.Branch != "" })
	if !byBranch && len(probes) == 1 {
		return nil, nil
	}
	recent, err := ask[[]pullNode](ctx, f.tea, repo.Host, page(under(repo, "/pulls?state=all&sort=recentupdate"), 1))
	listed := recent.value
	if err != nil || len(listed) >= recent.total || len(listed) == 0 {
		return listed, err
	}
	open, listedOpen, unlisted := listed[0].Base.Repo.OpenPulls, 0, 0
	for _, node := range listed {
		if node.open() {
			listedOpen++
		}
	}
	for _, probe := range probes {
		if probe.Number != 0 && indexOf(listed, probe.Number) < 0 {
			unlisted++
		}
	}
	if listedOpen >= open || !byBranch && unlisted*len(listed) <= open {
		return listed, nil
	}
	rest, err := all[pullNode](ctx, f.tea, repo, "/pulls?state=open")
	return append(listed, slices.DeleteFunc(rest, func(node pullNode) bool { return indexOf(listed, node.Number) >= 0 })...), err
}

func indexOf(nodes []pullNode, number int) int {
	return slices.IndexFunc(nodes, func(node pullNode) bool { return node.Number == number })
}

func (f *Forge) probe(ctx context.Context, probe forge.Probe, listed []pullNode) (probed forge.Probed, err error) {
	for _, node := range listed {
		if probe.Branch != "" && node.Head.Label == string(probe.Branch) {
			user, err := f.tea.user(ctx, probe.Repo.Host)
			if err != nil {
				return probed, err
			}
			probed.Candidates = append(probed.Candidates, node.summary(probe.Repo, user))
		}
	}
	slices.SortFunc(probed.Candidates, func(a, b task.PullSummary) int { return b.Ref.Number - a.Ref.Number })
	if probe.Number == 0 {
		return probed, nil
	}
	i := indexOf(listed, probe.Number)
	if i < 0 {
		return probed, cli.Garbled(probe.Repo.Host, "another pull request")
	}
	var statuses []statusNode
	if node := listed[i]; node.open() && probe.Known != nil && probe.Known.Head == node.Head.SHA {
		statuses, err = f.tea.statuses(ctx, probe.Repo, node.Head.SHA)
	}
	probed.Fingerprint = listed[i].fingerprint(statuses)
	return probed, err
}

func pullPath(number int) string { return fmt.Sprintf("/pulls/%d", number) }

// requests searches the whole host, and reads only those that have changed.
func (f *Forge) requests(ctx context.Context, host task.Host, probe forge.RequestsProbe, ids *sync.Map) (waiting []task.ReviewRequest, _ error) {
	found, err := pages(ctx, f.tea, host, "repos/issues/search?type=pulls&state=open&review_requested=true", func(nodes []issueNode) []issueNode { return nodes })
	if err != nil || len(found) == 0 {
		return nil, err
	}
	results, err := forgekit.Each(ctx, found, func(ctx context.Context, node issueNode) (task.ReviewRequest, error) {
		for _, known := range probe.Known {
			if known.Pull.URL == node.URL && known.Pull.Updated.Equal(node.Updated) && slices.Contains(probe.Repos, known.Pull.Ref.Repo) {
				return task.ReviewRequest{Pull: known.Pull, Since: known.Since}, nil
			}
		}
		repo, err := f.among(ctx, host, probe.Repos, node.Repository, ids)
		if err != nil {
			return task.ReviewRequest{}, err
		}
		return f.request(ctx, task.PullRef{Repo: repo, Number: node.Number})
	})
	for _, result := range results {
		if result.Err == nil {
			waiting = append(waiting, result.Value)
		} else if !errors.Is(result.Err, fault.ErrNotFound) {
			err = cmp.Or(err, result.Err)
		}
	}
	return waiting, err
}

// among finds which of the repositories a search has named. It may know one by a newer name, so ids decide where names do not.
func (f *Forge) among(ctx context.Context, host task.Host, repos []task.Repo, found repoNode, ids *sync.Map) (task.Repo, error) {
	if i := slices.IndexFunc(repos, task.RepoAt(host, found.FullName).Is); i >= 0 {
		return repos[i], nil
	}
	for _, repo := range repos {
		own, told := ids.Load(repo)
		if !told {
			node, err := remembered[repoNode](ctx, f.tea, host, under(repo, ""))
			if fault.IsOutage(err) {
				return repo, err
			}
			own = node.ID
		}
		if own == found.ID {
			return repo, nil
		}
	}
	return task.Repo{}, fault.ErrNotFound
}

func (f *Forge) request(ctx context.Context, ref task.PullRef) (task.ReviewRequest, error) {
	h, err := f.history(ctx, ref)
	if err != nil {
		return task.ReviewRequest{}, err
	}
	request := task.ReviewRequest{Pull: h.pull.summary(ref.Repo, h.user), Since: h.pull.Created.UTC()}
	personal := false
	for _, e := range h.events {
		if e.Type == "review_request" && !e.Withdrawn && (e.Asked.is(h.user) || e.AskedTeam != nil && !personal) {
			request.Since, personal = e.At.UTC(), e.AskedTeam == nil
		}
	}
	return request, nil
}
