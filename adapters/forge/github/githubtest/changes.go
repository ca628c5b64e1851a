package githubtest

import (
	"cmp"
	"strings"

	"pablo/core/task"
)

const unprocessable = "UNPROCESSABLE"

// changes are the GraphQL mutations.
func (s *Server) changes() object {
	return object{
		"createPullRequest":             func(args arguments) any { return s.createPull(args.Input("input")) },
		"markPullRequestReadyForReview": s.changePull(MarkedReady, func(p *Pull, _ arguments) *problem { return p.askDraft(false) }),
		"convertPullRequestToDraft":     s.changePull(MarkedDraft, func(p *Pull, _ arguments) *problem { return p.askDraft(true) }),
		"updatePullRequest": s.changePull(Described, func(p *Pull, input arguments) *problem {
			if base := task.Branch(input.Text("baseRefName")); base != "" {
				if p.state != open || p.repo.tip(base) == "" {
					return problemf(unprocessable, "The base cannot be changed to %s.", base)
				}
				p.base = base
			}
			p.title, p.updated = cmp.Or(input.Text("title"), p.title), s.tick()
			if body, given := input["body"].(string); given {
				p.body = body
			}
			return nil
		}),
		"mergePullRequest":           s.changePull(Merged, (*Pull).askMerge),
		"enablePullRequestAutoMerge": s.changePull(AutoMergeOn, (*Pull).askAutoMerge),
		"enqueuePullRequest":         s.changePull(Enqueued, (*Pull).askEnqueue),
		"addLabelsToLabelable":       s.addLabels,
		"closeIssue":                 s.changeIssue(ClosedIssue, closed),
		"reopenIssue":                s.changeIssue(ReopenedIssue, open),

		"updateProjectV2ItemFieldValue": s.moveCard,
	}
}

func (s *Server) repoByID(id string) *Repo {
	return find(s.repos, func(r *Repo) bool { return nodeID(r.id) == id && !r.gone })
}

func (s *Server) createPull(input arguments) any {
	repo := s.repoByID(input.Text("repositoryId"))
	if repo == nil {
		return noNode(input.Text("repositoryId"))
	}
	spec := NewPull{
		Branch: task.Branch(input.Text("headRefName")), Base: task.Branch(input.Text("baseRefName")),
		Title: input.Text("title"), Body: input.Text("body"), Draft: input["draft"] == true,
		From: cmp.Or(s.repoByID(input.Text("headRepositoryId")), repo),
	}
	if owner, branch, forked := strings.Cut(string(spec.Branch), ":"); forked {
		spec.Branch, spec.From = task.Branch(branch), s.findRepo(task.Repo{Host: repo.name.Host, Owner: owner, Name: repo.name.Name})
	}
	switch {
	case spec.From == nil || spec.From.tip(spec.Branch) == "":
		return problemf(unprocessable, "Head ref must be a branch")
	case repo.tip(spec.Base) == "":
		return problemf(unprocessable, "Base ref must be a branch")
	case spec.From.tip(spec.Branch) == repo.tip(spec.Base):
		return problemf(unprocessable, "No commits between %s and %s", spec.Base, spec.Branch)
	case find(repo.pulls, func(p *Pull) bool { return p.state == open && p.from == spec.From && p.branch == spec.Branch }) != nil:
		return problemf(unprocessable, "A pull request already exists for %s:%s.", spec.From.name.Owner, spec.Branch)
	case spec.Draft && repo.noDrafts:
		return problemf(unprocessable, "Draft pull requests are not supported in this repository.")
	}
	s.mutations = append(s.mutations, Created)
	return object{"pullRequest": repo.addPull(spec).show()}
}

func (s *Server) changePull(kind Mutation, change func(*Pull, arguments) *problem) resolver {
	return func(args arguments) any {
		input := args.Input("input")
		p := find(s.allPulls(), func(p *Pull) bool { return nodeID(p.id) == input.Text("pullRequestId") })
		if p == nil {
			return noNode(input.Text("pullRequestId"))
		}
		if refused := change(p, input); refused != nil {
			return refused
		}
		s.mutations = append(s.mutations, kind)
		return object{"pullRequest": p.show(), "mergeQueueEntry": object{"id": "entry"}}
	}
}

func (p *Pull) askDraft(draft bool) *problem {
	switch {
	case p.state != open:
		return problemf(unprocessable, "Pull request is closed.")
	case draft && p.repo.noDrafts:
		return problemf("FORBIDDEN", "%s does not have permission to convert the pull request to draft.", User)
	}
	p.setDraft(User, draft)
	return nil
}

func (s *Server) changeIssue(kind Mutation, state string) resolver {
	return func(args arguments) any {
		id := args.Input("input").Text("issueId")
		for _, repo := range s.repos {
			if issue := find(repo.issues, func(i *Issue) bool { return nodeID(i.id) == id }); issue != nil {
				issue.setState(User, state)
				s.mutations = append(s.mutations, kind)
				return object{"issue": issue.show()}
			}
		}
		return noNode(id)
	}
}
