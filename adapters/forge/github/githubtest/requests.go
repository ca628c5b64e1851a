package githubtest

import (
	"slices"
	"strings"

	"pablo/core/lists"
	"pablo/core/task"
)

// Team is the one that the user is in. Any other name with a slash is a team without them.
const Team task.Login = "acme/core"

const requestEvent = "ReviewRequestedEvent"

// Ask has the author ask a person or a team for a review.
func (p *Pull) Ask(reviewer task.Login) {
	defer p.repo.s.lock()()
	p.record(requestEvent, p.author, string(reviewer))
}

// awaitsUser reports whether the user or their team has been asked for a review since the user's last.
func (p *Pull) awaitsUser() bool {
	last := p.usersLastReview()
	return slices.ContainsFunc(p.timeline, func(e event) bool {
		return e.kind == requestEvent && (e.text == string(User) || e.text == string(Team)) && (last == nil || e.at.After(last.at))
	})
}

func (p *Pull) usersLastReview() (last *review) {
	for _, r := range p.reviews {
		if r.by == User && r.state != task.ReviewPending {
			last = r
		}
	}
	return last
}

func (p *Pull) showUsersLastReview(arguments) any {
	if last := p.usersLastReview(); last != nil {
		return last.show()
	}
	return nil
}

func showReviewer(name string) object {
	if strings.Contains(name, "/") {
		return object{"__typename": "Team"}
	}
	return showActor(task.Login(name))
}

// search finds only the open pull requests that wait for the user's review. As on GitHub, it knows no repository
// by a former name. It has the advanced syntax, in which every qualifier must hold.
func (s *Server) search(host task.Host) resolver {
	return func(args arguments) any {
		terms := strings.Fields(args.Text("query"))
		if !slices.Contains(terms, "review-requested:@me") {
			return problemf(unprocessable, "The fake cannot search for %q.", args.Text("query"))
		}
		return connection(args, lists.Filter(s.allPulls(), func(p *Pull) bool {
			elsewhere := slices.ContainsFunc(terms, func(term string) bool {
				return strings.HasPrefix(term, "repo:") && term != "repo:"+p.repo.name.String()
			})
			return p.state == open && p.repo.name.Host == host && !elsewhere && p.awaitsUser()
		}), (*Pull).show)
	}
}
