package poll

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"pablo/core/lookup"
	"pablo/core/observe"
	"pablo/core/task"
)

// rereadRemotes is how long a change to a clone's remotes can go unseen in the search for requests.
const rereadRemotes = 10 * time.Minute

// findUpstreams says where each project's requests for review are to be looked for. A quiet poll starts no git for it.
func (p *Poller) findUpstreams(ctx context.Context, known map[task.Project]task.Upstream) map[task.Project]task.Upstream {
	upstreams, now := map[task.Project]task.Upstream{}, p.ledger.Now()
	for _, project := range p.ledger.Settings.Projects {
		upstream, source := known[project.Name], fmt.Sprint(project.Path, " ", project.Repo.Host, "/", project.Repo)
		if upstream.Source != source || now.Sub(upstream.Read).Abs() >= rereadRemotes || p.request.Now && upstream.Repo.Name == "" {
			repo, _ := p.checkouts.Upstream(ctx, project) // a clone that is gone must not stop the poll, and doctor tells of it
			upstream = task.Upstream{Repo: repo, Source: source, Read: now, Answered: upstream.Answered && upstream.Repo == repo}
		}
		upstreams[project.Name] = upstream
	}
	return upstreams
}

// updateRequests stores what the forges have answered, and returns the requests that are news. A project's first are not.
func (p *Poller) updateRequests(stored *task.ReviewRequests, survey *observe.Survey) (news []task.ReviewRequest) {
	answered, requests := survey.Requests()
	for _, request := range requests {
		known := slices.ContainsFunc(stored.Waiting, func(old task.ReviewRequest) bool { return old.Pull.Is(request.Pull) })
		if !known && p.upstreams[request.Project].Answered {
			news = append(news, request)
		}
	}
	for _, old := range stored.Waiting {
		if repo := old.Pull.Ref.Repo; p.upstreams[old.Project].Repo.Is(repo) && !slices.ContainsFunc(answered, repo.Is) {
			requests = append(requests, old)
		}
	}
	slices.SortFunc(requests, func(a, b task.ReviewRequest) int {
		return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Pull.URL, b.Pull.URL))
	})
	stored.Waiting, stored.Upstreams = requests, maps.Clone(p.upstreams)
	for name, upstream := range stored.Upstreams {
		upstream.Answered = upstream.Answered || slices.ContainsFunc(answered, upstream.Repo.Is)
		stored.Upstreams[name] = upstream
	}
	return news
}

// announceRequests comes after they are stored, so that a crash can lose an alert but never repeat one.
// A request that has a task is that task's news.
func (p *Poller) announceRequests(ctx context.Context, requests []task.ReviewRequest) error {
	if len(requests) == 0 {
		return nil
	}
	tasks, err := p.ledger.Tasks()
	for _, request := range lookup.WithoutTask(requests, tasks) {
		pull := request.Pull
		p.ledger.Notef("%s asks for your review of %s%s: %s", pull.Author, request.Project, pull.Ref, pull.Title)
		if !p.ledger.Settings.Notify.Enabled {
			continue
		}
		alert, err := p.effects.AlertOfRequest(ctx, request)
		p.alerted(alert, pull.Ref.String(), err)
	}
	return err
}
