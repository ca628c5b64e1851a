package github

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/task"
)

// Forge is GitHub's pull requests. It is safe for concurrent use.
type Forge struct {
	gh client
	// crowded has the hosts on which more requests for review wait for the user than a page holds.
	crowded sync.Map
}

var _ forge.Forge = (*Forge)(nil)

// NewForge starts no process: a missing gh shows at the first request.
func NewForge(options Options) *Forge { return &Forge{gh: newClient(options)} }

// Limits are those of github.com, which an Enterprise Server has too unless its owner has changed them.
func (f *Forge) Limits() forge.Limits { return forge.Limits{FileSize: 100 << 20, LogsAtOnce: 4} }

// RepoIDs follows renames and transfers, as GitHub does for any repository that is asked for by name.
func (f *Forge) RepoIDs(ctx context.Context, host task.Host, repos []task.Repo) ([]task.Result[string], error) {
	return batch(ctx, f.gh, host, lightChunk, repos, func(repo task.Repo, id *string) *inquiry {
		in := &inquiry{subject: repo.String()}
		ask(in, opRepo, repoVars(repo), func(reply identified) error {
			*id = reply.ID
			return nil
		})
		return in
	})
}

// Probe cheaply says which pull requests have changed, and finds those of branches.
func (f *Forge) Probe(ctx context.Context, host task.Host, probes []forge.Probe) ([]task.Result[forge.Probed], error) {
	chunk := lightChunk
	for _, probe := range probes {
		if probe.Requests != nil { // its questions must not push a task's into another request
			chunk += 2 * len(probe.Requests.Repos)
		}
	}
	return batch(ctx, f.gh, host, chunk, probes, func(probe forge.Probe, probed *forge.Probed) *inquiry {
		in := &inquiry{subject: probe.Repo.String()}
		if probe.Number != 0 {
			in.subject = numbered(probe.Repo, probe.Number)
			askProbe(in, probe, probed)
		}
		if probe.Branch != "" {
			askCandidates(in, probe, probed)
		}
		if probe.Requests != nil {
			in.subject = "searching " + string(host)
			f.askRequests(in, host, *probe.Requests, probed)
		}
		return in
	})
}

func askCandidates(in *inquiry, probe forge.Probe, probed *forge.Probed) {
	ask(in, opCandidates, repoVars(probe.Repo).with("branch", probe.Branch), func(reply struct{ PullRequests list[summaryNode] }) error {
		for _, node := range reply.PullRequests.Nodes {
			candidate, err := node.summary(probe.Repo)
			if err != nil {
				return err
			}
			probed.Candidates = append(probed.Candidates, candidate)
		}
		return nil
	})
}

// Fetch reads pull requests in full, through every page.
func (f *Forge) Fetch(ctx context.Context, host task.Host, pulls []task.PullRef) ([]task.Result[task.PullRequest], error) {
	return f.Refetch(ctx, host, pulls, nil)
}

// Mine lists the user's open pull requests in the repositories, oldest first. It reads the user's
// own list, since the search index lags. A repository that is gone has none, unless all are gone.
func (f *Forge) Mine(ctx context.Context, host task.Host, repos []task.Repo) ([]task.PullSummary, error) {
	if len(repos) == 0 {
		return nil, nil
	}
	var own ownPulls
	listing := own.inquire()
	// Repositories are matched by id, which a rename does not change.
	byID := map[string]task.Repo{}
	lookups := make([]*inquiry, len(repos))
	for i, repo := range repos {
		lookups[i] = &inquiry{subject: repo.String()}
		ask(lookups[i], opRepo, repoVars(repo), func(reply identified) error {
			byID[reply.ID] = cmp.Or(byID[reply.ID], repo)
			return nil
		})
	}
	if err := cmp.Or(f.gh.settle(ctx, host, lightChunk, append(lookups, listing)...), listing.err); err != nil {
		return nil, err
	}
	for _, lookup := range lookups {
		if lookup.err != nil && (len(byID) == 0 || !errors.Is(lookup.err, fault.ErrNotFound)) {
			return nil, lookup.err
		}
	}
	var mine []task.PullSummary
	for _, node := range slices.Backward(own.nodes) {
		if repo, wanted := byID[node.Repository.ID]; wanted {
			summary, err := node.summary(repo)
			if err != nil {
				return nil, err
			}
			mine = append(mine, summary)
		}
	}
	return mine, nil
}

// ownPulls are the user's open pull requests anywhere on a host, newest first, but for those in organisations
// that gh is not authorised for.
type ownPulls struct{ nodes []ownNode }

type ownNode struct {
	summaryNode
	Repository identified
}

func (o *ownPulls) inquire() *inquiry {
	in := &inquiry{subject: "your pull requests"}
	paging(in, opMine, variables{}, topPage[ownNode], func(node ownNode) error {
		if !slices.ContainsFunc(o.nodes, func(seen ownNode) bool { return seen.URL == node.URL }) {
			o.nodes = append(o.nodes, node)
		}
		return nil
	}).start()
	return in
}
