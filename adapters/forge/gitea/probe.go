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
	return forgekit.Each(ctx, probes, func(ctx context.Context, probe forge.Probe) (probed forge.Probed, err error) {
		if probe.Requests != nil {
			probed.Requests, err = f.requests(ctx, host, *probe.Requests)
		}
		if err != nil || probe.Number == 0 && probe.Branch == "" {
			return probed, err
		}
		listed, err := lists[probe.Repo](ctx)
		if err == nil && probe.Branch != "" {
			probed.Candidates, err = f.candidates(ctx, probe, listed)
		}
		if err != nil || probe.Number == 0 {
			return probed, about(probe.Repo.String(), err)
		}
		probed.Fingerprint, err = f.fingerprint(ctx, probe, listed)
		return probed, about(numbered(probe.Repo, probe.Number), err)
	})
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

func (f *Forge) candidates(ctx context.Context, probe forge.Probe, listed []pullNode) (found []task.PullSummary, _ error) {
	for _, node := range listed {
		if node.Head.Label == string(probe.Branch) {
			user, err := f.tea.user(ctx, probe.Repo.Host)
			if err != nil {
				return nil, err
			}
			found = append(found, node.summary(probe.Repo, user))
		}
	}
	slices.SortFunc(found, func(a, b task.PullSummary) int { return b.Ref.Number - a.Ref.Number })
	return found, nil
}

func (f *Forge) fingerprint(ctx context.Context, probe forge.Probe, listed []pullNode) (_ task.Fingerprint, err error) {
	var node pullNode
	if i := indexOf(listed, probe.Number); i >= 0 {
		node = listed[i]
	} else {
		node, err = get[pullNode](ctx, f.tea, probe.Repo, pullPath(probe.Number))
	}
	var statuses []statusNode
	if err == nil && node.open() && probe.Known != nil && probe.Known.Head == node.Head.SHA {
		statuses, err = f.tea.statuses(ctx, probe.Repo, node.Head.SHA)
	}
	return node.fingerprint(statuses), err
}

func pullPath(number int) string { return fmt.Sprintf("/pulls/%d", number) }

// requests searches the whole host, and reads only those that have changed.
func (f *Forge) requests(ctx context.Context, host task.Host, probe forge.RequestsProbe) (waiting []task.ReviewRequest, _ error) {
	found, err := pages(ctx, f.tea, host, "repos/issues/search?type=pulls&state=open&review_requested=true", func(nodes []issueNode) []issueNode { return nodes })
	if err != nil || len(found) == 0 {
		return nil, err
	}
	nameOf := f.namer(host, probe.Repos)
	results, err := forgekit.Each(ctx, found, func(ctx context.Context, node issueNode) (task.ReviewRequest, error) {
		for _, known := range probe.Known {
			if known.Pull.URL == node.URL && known.Pull.Updated.Equal(node.Updated) && slices.Contains(probe.Repos, known.Pull.Ref.Repo) {
				return task.ReviewRequest{Pull: known.Pull, Since: known.Since}, nil
			}
		}
		repo, err := nameOf(ctx, node.Repository)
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

// namer finds which of the repositories a search has named. It may know one by a newer name, so ids decide where names do not.
func (f *Forge) namer(host task.Host, repos []task.Repo) func(context.Context, repoNode) (task.Repo, error) {
	return func(ctx context.Context, found repoNode) (task.Repo, error) {
		if i := slices.IndexFunc(repos, task.RepoAt(host, found.FullName).Is); i >= 0 {
			return repos[i], nil
		}
		for _, repo := range repos {
			node, err := remembered[repoNode](ctx, f.tea, host, under(repo, ""))
			if node.ID == found.ID || forgekit.IsOutage(err) {
				return repo, err
			}
		}
		return task.Repo{}, fault.ErrNotFound
	}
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
