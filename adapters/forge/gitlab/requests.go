package gitlab

import (
	"context"
	"slices"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/task"
)

// The states of a reviewer.
const (
	unreviewed       = "UNREVIEWED"
	reviewStarted    = "REVIEW_STARTED"
	requestedChanges = "REQUESTED_CHANGES"
	// unapproved is one whose approval was taken back. GitLab counts their review as requested again.
	unapproved = "UNAPPROVED"
)

type reviewer struct {
	account
	MergeRequestInteraction struct{ ReviewState string }
}

// awaited reports whether the reviewer has yet to answer the last request. They stay a reviewer afterwards.
func (r reviewer) awaited() bool {
	state := r.MergeRequestInteraction.ReviewState
	return state == unreviewed || state == reviewStarted
}

func reviewerIn(reviewers []reviewer, login task.Login) (reviewer, bool) {
	if i := slices.IndexFunc(reviewers, func(r reviewer) bool { return r.is(login) }); i >= 0 {
		return reviewers[i], true
	}
	return reviewer{}, false
}

// requestQuestions ask what the user is a reviewer of anywhere, and for the ids of the projects that matter.
type requestQuestions struct {
	waiting *question
	ids     []*question
}

func askRequests(probe forge.RequestsProbe) requestQuestions {
	const first, fieldsCost = 50, 4 + reviewerCost
	return requestQuestions{ids: each(probe.Repos, askID), waiting: &question{
		field: `currentUser{page:reviewRequestedMergeRequests(state:opened,first:$first,after:$after){` + more + ` nodes{id iid updatedAt targetProjectId ` + reviewerFields + `}}}`,
		vars:  object{"first": first}, cost: listCost(fieldsCost, first),
	}}
}

// readRequests reads more only of the merge requests that have changed.
func (f *Forge) readRequests(ctx context.Context, host task.Host, asked requestQuestions, known []task.ReviewRequest) (requests []task.ReviewRequest, _ error) {
	type listed struct {
		numbered
		TargetProjectID int64
		Reviewers       page[reviewer]
	}
	user := asked.waiting.user
	byID, _ := projectsIn(asked.ids) // one that is out of reach must not hide the others' requests
	nodes, err := readAll[listed](ctx, f.client, host, asked.waiting)
	if err != nil {
		return nil, forgekit.About("the requests for your review", err)
	}
	var changed []place
	for _, node := range nodes {
		repo, wanted := byID[node.TargetProjectID]
		self, _ := reviewerIn(node.Reviewers.Nodes, user)
		same := slices.IndexFunc(known, func(k task.ReviewRequest) bool {
			return k.Pull.NodeID == string(node.ID) && k.Pull.Ref.Repo == repo && k.Pull.Updated.Equal(node.UpdatedAt)
		})
		switch {
		case !wanted || !self.awaited() && self.MergeRequestInteraction.ReviewState != unapproved:
		case same >= 0:
			requests = append(requests, task.ReviewRequest{Pull: known[same].Pull, Since: known[same].Since})
		default:
			changed = append(changed, place{repo, node.number()})
		}
	}
	dated, err := f.dateRequests(ctx, host, user, changed)
	return append(requests, dated...), err
}

func (f *Forge) dateRequests(ctx context.Context, host task.Host, user task.Login, places []place) (requests []task.ReviewRequest, _ error) {
	const notesCost, atOnce = 10, 20
	type history struct {
		summaryNode
		Notes page[note]
	}
	answers := lookUp(places, "mergeRequests", summaryFields+` notes(last:100){nodes{system body createdAt}}`, summaryCost+notesCost, atOnce)
	if err := f.ask(ctx, host, answers.questions...); err != nil {
		return nil, err
	}
	for _, at := range places {
		node, err := found[history](answers, at)
		if err != nil {
			return nil, forgekit.About(nameOf(pullRef(at.repo, at.number)), err)
		}
		request := task.ReviewRequest{Pull: node.summary(at.repo, user), Since: node.CreatedAt}
		for _, n := range node.Notes.Nodes {
			if n.asks(user) && n.CreatedAt.After(request.Since) {
				request.Since = n.CreatedAt
			}
		}
		if request.Pull.Theirs {
			requests = append(requests, request)
		}
	}
	return requests, nil
}

// asks reports whether a note tells of a request for somebody's review, or of a push that has reset their approval.
func (n note) asks(who task.Login) bool {
	asked, _ := n.reviewersChanged()
	return mentions(asked, who) || strings.HasPrefix(n.event(), "reset approvals from ") && mentions(n.event(), who)
}

// reviewersChanged has the parts of a system note that name who was asked for a review, and who no longer is.
func (n note) reviewersChanged() (asked, removed string) {
	asked, removed, _ = strings.Cut(n.event(), "removed review request for ")
	if !strings.HasPrefix(asked, "requested review from ") {
		asked = ""
	}
	return asked, removed
}

func mentions(people string, login task.Login) bool {
	return slices.ContainsFunc(strings.Fields(people), func(word string) bool {
		return strings.EqualFold(strings.TrimSuffix(word, ","), "@"+string(login))
	})
}
