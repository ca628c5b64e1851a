package githubtest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

func nodeID(id int64) string { return fmt.Sprintf("N_%d", id) }

func orNull(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return &at
}

func (s *Server) queries(host task.Host) object {
	return object{
		"viewer": showActor(User).With(object{"pullRequests": func(args arguments) any {
			return showPulls(args, lists.Filter(s.allPulls(), func(p *Pull) bool { return p.author == User && p.repo.name.Host == host }))
		}}),
		"repository": func(args arguments) any {
			name := task.Repo{Host: host, Owner: args.Text("owner"), Name: args.Text("name")}
			if repo := s.findRepo(name); repo != nil && !repo.gone {
				return repo.show()
			}
			return problemf("NOT_FOUND", "Could not resolve to a Repository with the name '%s'.", name)
		},
		"search": s.search(host),
		"node": func(args arguments) any {
			if found := s.node(args.Text("id")); found != nil {
				return found
			}
			return noNode(args.Text("id"))
		},
		"nodes": func(args arguments) any {
			ids, _ := args["ids"].([]any)
			found := make([]object, len(ids))
			for i, id := range ids {
				found[i] = s.node(fmt.Sprint(id))
			}
			return found
		},
	}
}

// node finds a thread, a review or a job.
func (s *Server) node(id string) object {
	for _, p := range s.allPulls() {
		if found := find(p.threads, func(t *thread) bool { return nodeID(t.id) == id }); found != nil {
			return found.show()
		}
		if found := find(p.reviews, func(r *review) bool { return nodeID(r.id) == id }); found != nil {
			return found.show()
		}
	}
	for _, repo := range s.repos {
		for _, checks := range repo.checks {
			if found := find(checks, func(c *checkRun) bool { return nodeID(c.id) == id }); found != nil {
				return repo.showCheck(found)
			}
		}
	}
	return nil
}

func noNode(id string) *problem {
	return problemf("NOT_FOUND", "Could not resolve to a node with the global id of '%s'.", id)
}

func (s *Server) allPulls() []*Pull {
	var pulls []*Pull
	for _, repo := range s.repos {
		if !repo.gone {
			pulls = append(pulls, repo.pulls...)
		}
	}
	slices.SortFunc(pulls, func(a, b *Pull) int { return cmp.Compare(a.id, b.id) })
	return pulls
}

func showActor(login task.Login) object {
	name, bot := strings.CutSuffix(string(login), "[bot]")
	switch {
	case login == "":
		return nil
	case bot:
		return object{"__typename": "Bot", "login": name}
	}
	return object{"__typename": "User", "login": name}
}

func showLabel(name string) object { return object{"name": name} }

func showPulls(args arguments, pulls []*Pull) object {
	return connection(args, lists.Filter(pulls, func(p *Pull) bool {
		return args.Allows("states", p.state) && cmp.Or(task.Branch(args.Text("headRefName")), p.branch) == p.branch &&
			cmp.Or(task.Branch(args.Text("baseRefName")), p.base) == p.base
	}), (*Pull).show)
}

func (r *Repo) show() object {
	numbered := func(what string, issues, pulls bool) resolver {
		return func(args arguments) any {
			if issue := r.issue(args.Number("number")); issues && issue != nil {
				return issue.show()
			}
			if pull := r.pull(args.Number("number")); pulls && pull != nil {
				return pull.show()
			}
			return problemf("NOT_FOUND", "Could not resolve to %s with the number of %d.", what, args.Number("number"))
		}
	}
	return r.showMergeOptions().With(object{
		"__typename": "Repository", "id": nodeID(r.id), "name": r.name.Name, "nameWithOwner": r.name.String(), "owner": showActor(task.Login(r.name.Owner)),
		"labels":             r.showLabels,
		"planFeatures":       object{"draftPullRequests": !r.noDrafts},
		"issue":              numbered("an Issue", true, false),
		"pullRequest":        numbered("a PullRequest", false, true),
		"issueOrPullRequest": numbered("an issue or pull request", true, true),
		"pullRequests":       func(args arguments) any { return showPulls(args, r.pulls) },
		"issues": func(args arguments) any {
			return connection(args, lists.Filter(r.issues, func(i *Issue) bool {
				return args.Allows("states", i.state) && cmp.Or(task.Login(args.Input("filterBy").Text("assignee")), i.assignee) == i.assignee
			}), (*Issue).show)
		},
		"defaultBranchRef": func(arguments) any { return r.showRef(r.trunk()) },
		"object":           func(args arguments) any { return r.showCommit(task.SHA(args.Text("oid"))) },
		"ref": func(args arguments) any {
			return r.showRef(task.Branch(strings.TrimPrefix(args.Text("qualifiedName"), "refs/heads/")))
		},
	})
}

func (t *Ticket) show(kind string) object {
	return object{
		"__typename": kind, "id": nodeID(t.id), "number": t.number, "url": t.url(), "title": t.title, "body": t.body, "state": t.state,
		"author": showActor(t.author), "createdAt": t.created, "updatedAt": t.updated, "closedAt": orNull(t.ended),
		"repository": func(arguments) any { return t.repo.show() },
		"labels":     listed(t.labels, showLabel),
		"comments":   listed(lists.Filter(t.timeline, func(e event) bool { return e.kind == "IssueComment" }), event.show),
		"timelineItems": func(args arguments) any {
			since, _ := time.Parse(time.RFC3339, args.Text("since")) // zero if not given
			return connection(args, lists.Filter(t.timeline, func(e event) bool { return args.Allows("itemTypes", e.itemType()) && !e.at.Before(since) }), event.show)
		},
	}
}

// itemType turns LabeledEvent into LABELED_EVENT.
func (e event) itemType() string {
	var name strings.Builder
	for i, letter := range e.kind {
		if i > 0 && letter < 'a' {
			name.WriteByte('_')
		}
		name.WriteRune(letter)
	}
	return strings.ToUpper(name.String())
}

func (e event) show() object {
	if e.kind == "IssueComment" {
		return object{"__typename": e.kind, "id": fmt.Sprint("C_", e.at.UnixNano()), "createdAt": e.at, "author": showActor(e.by), "body": e.text}
	}
	return object{"__typename": e.kind, "createdAt": e.at, "actor": showActor(e.by), "reason": e.text, "label": showLabel(e.text), "requestedReviewer": showReviewer(e.text)}
}

func (i *Issue) show() object {
	return i.Ticket.show("Issue").With(object{"projectItems": listed(i.cards, (*Card).show), "parent": func(arguments) any {
		if i.parent == nil {
			return nil
		}
		return i.parent.show()
	}})
}

func (p *Pull) show() object {
	head := p.follow()
	pull := p.Ticket.show("PullRequest").With(object{
		"isDraft": p.draft, "headRefName": p.branch, "headRefOid": head, "baseRefName": p.base,
		"headRepositoryOwner": showActor(task.Login(p.from.name.Owner)), "isCrossRepository": p.from != p.repo, "viewerDidAuthor": p.author == User,
		"mergeable": "MERGEABLE", "mergeStateStatus": p.mergeState(), "reviewDecision": p.reviewDecision(), "isInMergeQueue": p.queued, "isMergeQueueEnabled": p.repo.mergeOptions().Queue, "autoMergeRequest": nil,
		"baseRepository": func(arguments) any { return p.repo.show() }, "baseRef": func(arguments) any { return p.repo.showRef(p.base) },
		"commits":                 listed([]task.SHA{cmp.Or(p.lastListed, head)}, func(sha task.SHA) object { return object{"commit": p.repo.showCommit(sha)} }),
		"reviews":                 listed(p.reviews, (*review).show),
		"reviewRequests":          listed(p.awaitedOwners(), func(task.Login) object { return object{"asCodeOwner": true} }),
		"viewerLatestReview":      p.showUsersLastReview,
		"reviewThreads":           listed(p.threads, (*thread).show),
		"closingIssuesReferences": func(args arguments) any { return connection(args, p.closes(), (*Issue).show) },
	})
	if p.conflicting {
		pull["mergeable"] = "CONFLICTING"
	}
	if p.autoMerge {
		pull["autoMergeRequest"] = object{"enabledAt": p.updated}
	}
	if p.from.gone {
		pull["headRepositoryOwner"] = nil
	}
	return pull
}

func (p *Pull) closes() []*Issue {
	var issues []*Issue
	for _, match := range regexp.MustCompile(`(?i)\b(?:closes|fixes|resolves) ([\w.-]+/[\w.-]+)?#(\d+)`).FindAllStringSubmatch(p.body, -1) {
		number, _ := strconv.Atoi(match[2]) // zero, which no issue has, if out of range
		repo := p.repo.s.findRepo(parseName(string(p.repo.name.Host) + "/" + cmp.Or(match[1], p.repo.name.String())))
		if repo != nil && repo.issue(number) != nil {
			issues = append(issues, repo.issue(number))
		}
	}
	return issues
}

func (r *review) show() object {
	shown := object{"__typename": "PullRequestReview", "id": nodeID(r.id), "state": r.state, "body": r.body, "author": showActor(r.by), "submittedAt": r.at,
		"authorCanPushToRepository": r.by != Outsider, "commit": object{"oid": r.commit}}
	if r.state == task.ReviewPending {
		shown["submittedAt"] = nil
	}
	return shown
}

func (t *thread) show() object {
	return object{
		"__typename": "PullRequestReviewThread", "id": nodeID(t.id), "path": t.path, "line": t.line, "originalLine": t.line,
		"isResolved": t.resolved, "isOutdated": false, "startLine": nil, "originalStartLine": nil, "diffSide": cmp.Or(t.side, "RIGHT"),
		"comments": listed(t.remarks, t.showRemark),
	}
}
