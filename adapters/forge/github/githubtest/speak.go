package githubtest

import (
	"cmp"
	"fmt"

	"pablo/core/task"
)

// What the user can say.
const (
	Commented Mutation = "comment"
	Replied   Mutation = "reply"
	Resolved  Mutation = "resolve"
	Reviewed  Mutation = "review"
)

// speech is the mutations that write on a pull request.
func (s *Server) speech() object {
	return object{
		"addComment":                      s.onPull("subjectId", Commented, (*Pull).addComment),
		"addPullRequestReview":            s.onPull("pullRequestId", Reviewed, (*Pull).addReview),
		"addPullRequestReviewThreadReply": s.onThread("pullRequestReviewThreadId", Replied, (*Pull).addReply),
		"resolveReviewThread": s.onThread("threadId", Resolved, func(_ *Pull, t *thread, _ arguments) any {
			t.resolved = true
			return object{"thread": t.show()}
		}),
	}
}

func (s *Server) counted(kind Mutation, answer any) any {
	if _, refused := answer.(*problem); !refused {
		s.mutations = append(s.mutations, kind)
	}
	return answer
}

func (s *Server) onPull(field string, kind Mutation, change func(*Pull, arguments) any) resolver {
	return func(args arguments) any {
		input := args.Input("input")
		if p := find(s.allPulls(), func(p *Pull) bool { return nodeID(p.id) == input.Text(field) }); p != nil {
			return s.counted(kind, change(p, input))
		}
		return noNode(input.Text(field))
	}
}

func (s *Server) onThread(field string, kind Mutation, change func(*Pull, *thread, arguments) any) resolver {
	return func(args arguments) any {
		input := args.Input("input")
		for _, p := range s.allPulls() {
			if t := find(p.threads, func(t *thread) bool { return nodeID(t.id) == input.Text(field) }); t != nil {
				return s.counted(kind, change(p, t, input))
			}
		}
		return noNode(input.Text(field))
	}
}

func (p *Pull) addComment(input arguments) any {
	p.record("IssueComment", User, input.Text("body"))
	return object{"commentEdge": object{"node": p.timeline[len(p.timeline)-1].show()}}
}

func (p *Pull) pendingReview() *review {
	return find(p.reviews, func(r *review) bool { return r.by == User && r.state == task.ReviewPending })
}

func (p *Pull) newReview(by task.Login, state task.ReviewState, body string) *review {
	head := p.follow()
	p.updated = p.repo.s.tick()
	added := &review{id: p.repo.s.newID(), by: by, state: state, body: body, at: p.updated, commit: head}
	p.reviews = append(p.reviews, added)
	return added
}

// addReply puts the reply in the user's pending review if they have one, and else in a review of its own.
func (p *Pull) addReply(t *thread, input arguments) any {
	with := p.pendingReview()
	if with == nil {
		with = p.newReview(User, task.ReviewCommented, "")
	}
	t.remarks = append(t.remarks, remark{id: p.repo.s.newID(), body: input.Text("body"), with: with})
	return object{"comment": t.showRemark(t.remarks[len(t.remarks)-1])}
}

func (p *Pull) addReview(input arguments) any {
	state := map[string]task.ReviewState{"APPROVE": task.ReviewApproved, "REQUEST_CHANGES": task.ReviewChangesRequested, "COMMENT": task.ReviewCommented}[input.Text("event")]
	switch {
	case p.pendingReview() != nil:
		return problemf(unprocessable, "User can only have one pending review per pull request")
	case p.author == User && state != task.ReviewCommented:
		return problemf(unprocessable, "Can not approve or request changes on your own pull request")
	}
	added := p.newReview(User, state, input.Text("body"))
	added.commit = cmp.Or(task.SHA(input.Text("commitOID")), added.commit)
	lines, _ := input["threads"].([]any)
	for _, line := range lines {
		comment := arguments{"line": line}.Input("line")
		t := p.newThread(comment.Text("path"), comment.Number("line"))
		t.side = comment.Text("side")
		t.remarks = []remark{{id: p.repo.s.newID(), body: comment.Text("body"), with: added}}
	}
	return object{"pullRequestReview": added.show()}
}

// newThread makes up its hunk, which is as for a new file whose lines are "line 1", "line 2" and so on.
func (p *Pull) newThread(path string, line int) *thread {
	const most = 20
	t := &thread{id: p.repo.s.newID(), path: path, line: line, hunk: fmt.Sprintf("@@ -0,0 +1,%d @@", line)}
	for n := max(1, line-most); n <= line; n++ {
		t.hunk += fmt.Sprint("\n+line ", n)
	}
	p.threads = append(p.threads, t)
	return t
}

func (t *thread) showRemark(r remark) object {
	state := "SUBMITTED"
	if r.with.state == task.ReviewPending {
		state = "PENDING"
	}
	return object{
		"__typename": "PullRequestReviewComment", "id": nodeID(r.id), "body": r.body, "diffHunk": t.hunk, "state": state,
		"createdAt": r.with.at, "author": showActor(r.with.by), "pullRequestReview": r.with.show(),
	}
}

// Said is what the user has written for all to see, oldest first in each place: "file:line text", or "text" on the pull request.
func (p *Pull) Said() (said []string) {
	defer p.repo.s.lock()()
	for _, t := range p.threads {
		for _, r := range t.remarks {
			if r.with.by == User && r.with.state != task.ReviewPending {
				said = append(said, fmt.Sprintf("%s:%d %s", t.path, t.line, r.body))
			}
		}
	}
	for _, e := range p.timeline {
		if e.kind == "IssueComment" && e.by == User {
			said = append(said, e.text)
		}
	}
	return said
}
