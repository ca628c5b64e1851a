package observe

import (
	"maps"
	"slices"

	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

// requestsQuery is the asking of one host for the requests for the user's review.
type requestsQuery struct {
	forge.RequestsProbe
	// projects has the first project of each of the repositories.
	projects []task.Project
	answered bool
	answer   []task.ReviewRequest
}

// requestQueries sorts the repositories of one project, or of all, by their hosts.
func requestQueries(known task.ReviewRequests, project task.Project) map[task.Host]*requestsQuery {
	queries := map[task.Host]*requestsQuery{}
	for _, name := range slices.Sorted(maps.Keys(known.Upstreams)) {
		repo := known.Upstreams[name].Repo
		if repo.Name == "" || project != "" && name != project {
			continue
		}
		if queries[repo.Host] == nil {
			queries[repo.Host] = &requestsQuery{RequestsProbe: forge.RequestsProbe{Known: known.Waiting}}
		}
		if q := queries[repo.Host]; !slices.ContainsFunc(q.Repos, repo.Is) {
			q.Repos, q.projects = append(q.Repos, repo), append(q.projects, name)
		}
	}
	return queries
}

// take keeps the forge's answer, and tells the tasks that it concerns.
func (q *requestsQuery) take(requests []task.ReviewRequest, group []*Observation) {
	for _, request := range requests {
		request.Project = q.projects[max(0, slices.IndexFunc(q.Repos, request.Pull.Ref.Repo.Is))]
		request.Pull.Title = text.MaskSecrets(request.Pull.Title)
		q.answer = append(q.answer, request)
		for _, seen := range group {
			if seen.Task.IsReview() && seen.Task.PR.Is(request.Pull) {
				seen.requested = request.Since
			}
		}
	}
	q.answered = true
}

// Requests are those for the user's review, in the repositories whose forge has answered so far.
func (s *Survey) Requests() (answered []task.Repo, requests []task.ReviewRequest) {
	for host, q := range s.requests {
		if _, pending := s.pending[task.ForgeSource(host)]; !pending && q.answered {
			answered, requests = append(answered, q.Repos...), append(requests, q.answer...)
		}
	}
	return answered, requests
}
