package sim

import (
	"context"
	"fmt"
	"hash/crc64"
	"slices"
	"strconv"
	"time"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

// Pull is a pull request on the forge.
type Pull struct {
	Ref  task.PullRef
	Repo *Repo
	Conversation

	facts     task.PullRequest
	body      string
	reviews   []task.WrittenReview
	threads   []task.Thread
	requested []task.Login
	// askedUser is when the user was last asked for a review.
	askedUser time.Time
}

// NewPull is a pull request to open.
type NewPull struct {
	Branch, Base task.Branch
	By           task.Login
	Title, Body  string
	Draft        bool
}

// Remark is a review's comment on one line.
type Remark struct {
	Path string
	Line int
	Body string
	// StartLine, OnBase and Code are as in a task.Thread, and may be left out.
	StartLine int
	OnBase    bool
	Code      string
}

// Open opens a pull request for a branch that has none open.
func (r *Repo) Open(pull NewPull) (*Pull, error) {
	r.world.mu.Lock()
	defer r.world.mu.Unlock()
	return r.open(pull)
}

func (r *Repo) open(pull NewPull) (*Pull, error) {
	for _, branch := range []task.Branch{pull.Branch, pull.Base} {
		if r.Tip(branch) == "" {
			return nil, r.noBranch(branch)
		}
	}
	if slices.ContainsFunc(r.pulls, func(p *Pull) bool { return p.isOpen() && p.facts.Branch == pull.Branch }) {
		return nil, fmt.Errorf("%s already has an open pull request", pull.Branch)
	}
	r.lastNumber++
	style := r.world.Style
	p := &Pull{Ref: task.PullRef{Repo: r.Ref, Number: r.lastNumber, Sigil: style.Sigil}, Repo: r, Conversation: Conversation{world: r.world}, body: text.Clean(pull.Body)}
	p.facts = task.PullRequest{
		PullSummary: task.PullSummary{
			Ref: p.Ref, NodeID: r.Ref.String() + p.Ref.String(), URL: fmt.Sprintf("%s/%s/%d", r.url(), style.Pulls, p.Ref.Number), Title: text.Line(pull.Title),
			State: task.PullOpen, Draft: pull.Draft && !r.noDrafts,
			Author: task.Account{Login: pull.By}, Theirs: pull.By != User, Branch: pull.Branch, HeadOwner: r.Ref.Owner, Created: p.touch(),
		},
		HeadRef: fmt.Sprintf("refs/%s/%d/head", style.Pulls, p.Ref.Number), Base: pull.Base, Mergeability: task.Mergeable,
	}
	r.pulls = append(r.pulls, p)
	return p, p.follow()
}

func (r *Repo) noBranch(branch task.Branch) error {
	return fmt.Errorf("branch %s was %w in %s", branch, fault.ErrNotFound, r.Ref)
}

// Pull finds a pull request, or returns fault.ErrNotFound.
func (w *World) Pull(ref task.PullRef) (*Pull, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pull(ref)
}

func (w *World) pull(ref task.PullRef) (*Pull, error) {
	r, err := w.repo(ref.Repo)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(r.pulls, func(p *Pull) bool { return p.Ref.Number == ref.Number }); i >= 0 {
		return r.pulls[i], nil
	}
	return nil, fmt.Errorf("pull request %s was %w in %s", ref, fault.ErrNotFound, r.Ref)
}

func (p *Pull) isOpen() bool { return p.facts.State == task.PullOpen }

// follow catches up with a push.
func (p *Pull) follow() error {
	tip := p.Repo.Tip(p.facts.Branch)
	if !p.isOpen() || tip == "" || tip == p.facts.Head {
		return nil
	}
	if err := p.Repo.publishHead(p.facts.HeadRef, tip); err != nil {
		return err
	}
	if p.facts.Mergeability == task.Conflicting && p.Repo.contains(tip, p.Repo.Tip(p.facts.Base)) {
		p.facts.Mergeability = task.Mergeable
	}
	p.facts.Head = tip
	p.touch()
	return nil
}

// Observe is the pull request as it is now, whatever fault is injected.
func (p *Pull) Observe() (task.PullRequest, error) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	return p.observe()
}

func (p *Pull) observe() (task.PullRequest, error) {
	if err := p.follow(); err != nil {
		return task.PullRequest{}, err
	}
	seen := p.facts
	seen.Updated, seen.Activity, seen.Checks = p.updated, p.activity(), p.Repo.checksOn(seen.Head)
	seen.User, seen.Discussion = User, new(p.discussion())
	seen.OpenThreads = seen.Discussion.OpenThreads()
	for _, review := range p.reviews {
		seen.Reviews = append(seen.Reviews, review.Review)
	}
	sum := crc64.Checksum(fmt.Append(nil, seen.Updated.UnixNano(), seen.Checks), crc64.MakeTable(crc64.ISO))
	seen.Fingerprint, seen.Fetched = task.Fingerprint(strconv.FormatUint(sum, 36)), p.world.clock()
	return seen, nil
}

func (p *Pull) discussion() task.Discussion {
	return task.Discussion{Body: p.body, Reviews: slices.Clone(p.reviews), Threads: slices.Clone(p.threads), Comments: slices.Clone(p.comments)}
}

// SetDraft turns the pull request into a draft, or marks it ready.
func (p *Pull) SetDraft(draft bool) error {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	return p.setDraft(draft)
}

func (p *Pull) setDraft(draft bool) error {
	switch {
	case !p.isOpen():
		return fmt.Errorf("%s is %s", p.Ref, p.facts.State)
	case draft && p.Repo.noDrafts:
		return forge.ErrNoDrafts
	case draft == p.facts.Draft:
	case draft:
		p.facts.Draft, p.facts.DraftAt, p.facts.AutoMerge = true, p.touch(), false
	default:
		p.facts.Draft, p.facts.ReadyAt = false, p.touch()
	}
	return nil
}

// Review adds a review.
func (p *Pull) Review(by task.Login, state task.ReviewState, body string, remarks ...Remark) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	p.review(by, state, body, remarks...)
}

func (p *Pull) review(by task.Login, state task.ReviewState, body string, remarks ...Remark) {
	review := task.Review{ID: task.ReviewID(fmt.Sprint("review-", p.world.nextID())), Author: account(by), State: state, At: p.touch()}
	p.reviews = append(p.reviews, task.WrittenReview{Review: review, Body: text.Clean(body), Commit: p.facts.Head})
	for _, remark := range remarks {
		comment := p.world.newComment(by, review.At, remark.Body)
		comment.Review = review.ID
		p.threads = append(p.threads, task.Thread{
			ID: task.ThreadID(fmt.Sprint("thread-", p.world.nextID())), Path: text.Line(remark.Path), Line: remark.Line,
			StartLine: remark.StartLine, OnBase: remark.OnBase, Code: text.Clean(remark.Code),
			Comments: []task.Comment{comment},
		})
	}
}

// Requested are the reviewers that the user has asked, in order.
func (p *Pull) Requested() []task.Login {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	return slices.Clone(p.requested)
}

// Conflict declares a conflict, which lasts until a head is pushed that holds the base's tip.
func (p *Pull) Conflict() error {
	return p.change(func() error {
		p.facts.Mergeability = task.Conflicting
		return nil
	})
}

// Merge squashes the pull request onto its base. A file that both have changed ends up as the head has it.
func (p *Pull) Merge(ctx context.Context, by task.Login) error {
	return p.change(func() error { return p.merge(ctx, by) })
}

func (p *Pull) merge(ctx context.Context, by task.Login) error {
	err := p.Repo.squash(ctx, p.facts.Head, Commit{Branch: p.facts.Base, By: by, Message: fmt.Sprintf("%s (%s)", p.facts.Title, p.Ref)})
	if err == nil {
		p.facts.State, p.facts.Ended, p.facts.AutoMerge, p.facts.InMergeQueue = task.PullMerged, p.touch(), false, false
	}
	return err
}

// Close closes the pull request without a merge.
func (p *Pull) Close() error {
	return p.change(func() error {
		p.facts.State, p.facts.Ended = task.PullClosed, p.touch()
		return nil
	})
}

// change edits an open pull request at its latest head.
func (p *Pull) change(edit func() error) error {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	if !p.isOpen() {
		return fmt.Errorf("%s is %s", p.Ref, p.facts.State)
	}
	if err := p.follow(); err != nil {
		return err
	}
	p.touch()
	return edit()
}
