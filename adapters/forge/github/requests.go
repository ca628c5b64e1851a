package github

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pablo/core/forge"
	"pablo/core/task"
)

// askRequests finds the pull requests that wait for the user's review. Only a search knows the user's teams, and
// it costs one connection. The time of a request costs one for each pull request, so it is read only after a change.
//
// No search names two repositories: the older syntax takes that for either and the advanced one for both, and which a
// host speaks changes with time. So one search covers the host, unless the user's requests there fill over a page.
func (f *Forge) askRequests(in *inquiry, host task.Host, probe forge.RequestsProbe, probed *forge.Probed) {
	const waiting = "is:pr is:open archived:false review-requested:@me sort:created-asc"
	type repoName struct {
		ID            string
		NameWithOwner string
	}
	var found []ownNode
	searched := map[string]bool{}
	searchIn := func(name string) {
		if key := strings.ToLower(name); !searched[key] {
			searched[key] = true
			paging(in, opRequested, variables{"query": waiting + " repo:" + name}, pageItself[ownNode], func(node ownNode) error {
				if !slices.ContainsFunc(found, func(seen ownNode) bool { return seen.ID == node.ID }) {
					found = append(found, node)
				}
				return nil
			}).start()
		}
	}
	// A repository that is out of reach must not hide the others' requests.
	in.tolerates = func(p problem) bool { return p.Type == "NOT_FOUND" || p.Type == "FORBIDDEN" }
	_, crowded := f.crowded.Load(host)
	byID := map[string]task.Repo{}
	var presentNames []string
	for _, repo := range probe.Repos {
		ask(in, opRepoName, repoVars(repo), func(reply *repoName) error {
			if reply != nil {
				byID[reply.ID], presentNames = cmp.Or(byID[reply.ID], repo), append(presentNames, reply.NameWithOwner)
			}
			return nil
		})
		if crowded {
			searchIn(repo.String())
		}
	}
	if !crowded {
		ask(in, opRequested, variables{"query": waiting}, func(first page[ownNode]) error {
			found, crowded = first.Nodes, first.PageInfo.HasNextPage
			return nil
		})
	}
	in.then(func() {
		if crowded {
			f.crowded.Store(host, true)
			for _, name := range presentNames { // a search does not follow a rename
				searchIn(name)
			}
		}
	})
	in.then(func() {
		for _, node := range found {
			repo, wanted := byID[node.Repository.ID]
			// The index lags behind a merge, though the node does not.
			if pull, err := node.summary(repo); wanted && err == nil && pull.Theirs && pull.State == task.PullOpen {
				probed.Requests = append(probed.Requests, task.ReviewRequest{Pull: pull})
			}
		}
		dateRequests(in, probe.Known, probed.Requests)
	})
}

func pageItself[N any](reply page[N]) (page[N], error) { return reply, nil }

func dateRequests(in *inquiry, known, requests []task.ReviewRequest) {
	var undated []*task.ReviewRequest
	for i := range requests {
		request := &requests[i]
		same := slices.IndexFunc(known, func(k task.ReviewRequest) bool {
			return k.Pull.Is(request.Pull) && k.Pull.Updated.Equal(request.Pull.Updated)
		})
		if same >= 0 {
			request.Since = known[same].Since
		} else {
			request.Since, undated = request.Pull.Created, append(undated, request)
		}
	}
	if len(undated) == 0 {
		return
	}
	var user actor
	histories := make([]item[*requestHistory], len(undated))
	ask(in, opViewer, nil, store(&user))
	for i, request := range undated {
		ask(in, opRequestHistory, numberVars(request.Pull.Ref.Repo, request.Pull.Ref.Number), store(&histories[i]))
	}
	in.then(func() {
		for i, history := range histories {
			if history.Item != nil {
				undated[i].Since = cmp.Or(history.Item.lastRequest(user.Login), undated[i].Since)
			}
		}
	})
}

// requestHistory is who was asked to review a pull request, and when.
type requestHistory struct {
	ViewerLatestReview *struct {
		SubmittedAt time.Time `gh:"optional"`
	}
	Asked list[struct {
		CreatedAt time.Time
		// RequestedReviewer is null for a team that the login may not read.
		RequestedReviewer *struct {
			Kind  string `json:"__typename"`
			Login string `gh:"optional"`
		}
	}]
}

// lastRequest is the last request to the user by name, unless they have reviewed since. Then it is the last to a team.
func (h requestHistory) lastRequest(user string) time.Time {
	var byName, toTeam time.Time
	for _, event := range h.Asked.Nodes {
		switch who := event.RequestedReviewer; {
		case who == nil || who.Kind == "Team":
			toTeam = event.CreatedAt
		case strings.EqualFold(who.Login, user):
			byName = event.CreatedAt
		}
	}
	answered := h.ViewerLatestReview != nil && h.ViewerLatestReview.SubmittedAt.After(byName)
	if byName.IsZero() || answered && toTeam.After(byName) {
		return toTeam
	}
	return byName
}
