package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pablo/core/task"
)

// NewPull is a pull request that is opened by hand. Only Branch is needed, and it must exist.
type NewPull struct {
	Branch task.Branch
	// Base is the default branch, By the User and Title the branch's name, unless given.
	Base        task.Branch
	By          task.Login
	Title, Body string
	Draft       bool
	// From is the fork that holds Branch.
	From *Repo
}

// Pull is a pull request on the fake.
type Pull struct {
	Ticket
	from                                   *Repo
	branch, base                           task.Branch
	head, lastListed                       task.SHA
	draft, conflicting, lagging, autoMerge bool
	queued                                 bool
	method                                 task.MergeMethod
	reviews                                []*review
	threads                                []*thread
	requested                              []task.Login
}

// Inline is a comment on a line of the diff. Those on the same line form a thread.
type Inline struct {
	Path string
	Line int
	Body string
}

type review struct {
	id     int64
	by     task.Login
	state  task.ReviewState
	body   string
	at     time.Time
	commit task.SHA
}

type thread struct {
	id       int64
	path     string
	line     int
	side     string
	hunk     string
	resolved bool
	remarks  []remark
}

type remark struct {
	id   int64
	body string
	with *review
}

// AddPull opens a pull request, without counting as one of the user's Mutations.
func (r *Repo) AddPull(pull NewPull) *Pull {
	defer r.s.lock()()
	return r.addPull(pull)
}

func (r *Repo) addPull(spec NewPull) *Pull {
	if spec.Base == "" {
		spec.Base = r.trunk()
	}
	p := &Pull{
		Ticket: r.newTicket("pull", cmp.Or(spec.By, User), cmp.Or(spec.Title, string(spec.Branch)), spec.Body),
		from:   cmp.Or(spec.From, r), branch: spec.Branch, base: spec.Base, draft: spec.Draft,
	}
	r.pulls = append(r.pulls, p)
	p.track()
	if p.head == "" {
		r.s.must(fmt.Errorf("%s has no branch %s", p.from.name, p.branch))
	}
	return p
}

// Pull finds a pull request, or returns nil.
func (r *Repo) Pull(number int) *Pull {
	defer r.s.lock()()
	return r.pull(number)
}

func (r *Repo) pull(number int) *Pull {
	return find(r.pulls, func(p *Pull) bool { return p.number == number })
}

// Pulls are all of them, oldest first.
func (r *Repo) Pulls() []*Pull {
	defer r.s.lock()()
	return slices.Clone(r.pulls)
}

func (p *Pull) gitRef() string { return fmt.Sprintf("refs/pull/%d/head", p.number) }

// track makes the head, and git's ref for it, follow the branch.
func (p *Pull) track() {
	if p.from == p.repo {
		p.repo.git("symbolic-ref", p.gitRef(), "refs/heads/"+string(p.branch))
	}
	p.follow()
}

// follow notices a push. Git's ref for a fork's pull request moves only then.
func (p *Pull) follow() task.SHA {
	if p.state != open || p.lagging {
		return p.head
	}
	if tip := p.from.tip(p.branch); tip != "" && tip != p.head {
		if p.head != "" {
			p.updated = p.repo.s.tick()
		}
		p.head = tip
		if p.from != p.repo {
			p.repo.git("fetch", p.from.bare, fmt.Sprintf("+refs/heads/%s:%s", p.branch, p.gitRef()))
		}
	}
	return p.head
}

func (p *Pull) pin() { p.repo.git("update-ref", "--no-deref", p.gitRef(), string(p.follow())) }

// Ref names the pull request.
func (p *Pull) Ref() task.PullRef { return task.PullRef{Repo: p.repo.Name(), Number: p.number} }

// Branch is the name of its head.
func (p *Pull) Branch() task.Branch { return p.branch }

// Base is the branch that it merges into.
func (p *Pull) Base() task.Branch { return p.base }

// Head is the commit that the API reports.
func (p *Pull) Head() task.SHA {
	defer p.repo.s.lock()()
	return p.follow()
}

// IsDraft reports whether it is a draft.
func (p *Pull) IsDraft() bool {
	defer p.repo.s.lock()()
	return p.draft
}

// Requested are the reviewers that the user has asked, in order.
func (p *Pull) Requested() []task.Login {
	defer p.repo.s.lock()()
	return slices.Clone(p.requested)
}

// SetChecks replaces the checks on the head. As on GitHub, that does not count as an update.
func (p *Pull) SetChecks(checks ...Check) {
	defer p.repo.s.lock()()
	p.repo.setChecks(p.follow(), checks)
}

// PassRunningJobs ends the head's unfinished checks, which keep their ids.
func (p *Pull) PassRunningJobs() {
	defer p.repo.s.lock()()
	for _, check := range p.repo.checks[p.follow()] {
		if !check.finished() {
			check.State = task.CheckSuccess
		}
	}
}

// Review adds a review.
func (p *Pull) Review(by task.Login, state task.ReviewState, body string, inline ...Inline) {
	s := p.repo.s
	defer s.lock()()
	added := p.newReview(by, state, body)
	for _, comment := range inline {
		on := find(p.threads, func(t *thread) bool { return t.path == comment.Path && t.line == comment.Line })
		if on == nil {
			on = p.newThread(comment.Path, comment.Line)
		}
		on.remarks = append(on.remarks, remark{id: s.newID(), body: comment.Body, with: added})
	}
}

// Resolve resolves every thread. As on GitHub, that does not count as an update.
func (p *Pull) Resolve() {
	defer p.repo.s.lock()()
	for _, t := range p.threads {
		t.resolved = true
	}
}

// EnableAutoMerge switches auto-merge on. The fake never merges by itself.
func (p *Pull) EnableAutoMerge() {
	defer p.repo.s.lock()()
	p.autoMerge = true
}

// ListLast makes a commit the last that it lists, whatever its head is.
func (p *Pull) ListLast(commit task.SHA) {
	defer p.repo.s.lock()()
	p.lastListed = commit
}

// SetDraft turns it into a draft, or marks it ready.
func (p *Pull) SetDraft(by task.Login, draft bool) {
	defer p.repo.s.lock()()
	p.setDraft(by, draft)
}

func (p *Pull) setDraft(by task.Login, draft bool) {
	switch {
	case p.draft == draft:
	case draft:
		p.record("ConvertToDraftEvent", by, "")
	default:
		p.record("ReadyForReviewEvent", by, "")
	}
	p.draft, p.autoMerge = draft, p.autoMerge && !draft
}

// SetConflicting says whether it conflicts with its base. The fake does not work that out itself.
func (p *Pull) SetConflicting(conflicting bool) {
	defer p.repo.s.lock()()
	p.conflicting = conflicting
}

// SetLagging holds the head still, whatever is pushed, or lets it catch up.
func (p *Pull) SetLagging(lagging bool) {
	defer p.repo.s.lock()()
	p.pin()
	p.lagging = lagging
	if !lagging {
		p.track()
	}
}

// Merge squashes it onto its base, and deletes its branch unless that is in a fork.
func (p *Pull) Merge(by task.Login) {
	defer p.repo.s.lock()()
	p.merge(by)
}

func (p *Pull) merge(by task.Login) {
	p.pin()
	p.queued, p.autoMerge = false, false
	p.setState(by, merged)
	base := string(p.repo.tip(p.base))
	p.repo.commitTo(p.base, p.repo.git("merge-tree", "--write-tree", base, string(p.head)), fmt.Sprintf("Squash #%d", p.number), "-p", base)
	if p.from == p.repo {
		p.repo.git("update-ref", "-d", "refs/heads/"+string(p.branch))
	}
}

// Close closes it without a merge.
func (p *Pull) Close(by task.Login) {
	defer p.repo.s.lock()()
	p.pin()
	p.setState(by, closed)
}

// Reopen opens it again.
func (p *Pull) Reopen(by task.Login) {
	defer p.repo.s.lock()()
	p.setState(by, open)
	p.track()
}

// DismissReviews dismisses every approval and request for changes.
func (p *Pull) DismissReviews() {
	defer p.repo.s.lock()()
	for _, r := range p.reviews {
		if r.state == task.ReviewApproved || r.state == task.ReviewChangesRequested {
			r.state = task.ReviewDismissed
		}
	}
}

// DeleteThread removes the thread on a line.
func (p *Pull) DeleteThread(path string, line int) {
	defer p.repo.s.lock()()
	p.threads = slices.DeleteFunc(p.threads, func(t *thread) bool { return t.path == path && t.line == line })
}

// DeleteReply removes the last comment of the thread on a line.
func (p *Pull) DeleteReply(path string, line int) {
	defer p.repo.s.lock()()
	t := p.threads[slices.IndexFunc(p.threads, func(t *thread) bool { return t.path == path && t.line == line })]
	t.remarks = t.remarks[:len(t.remarks)-1]
}
