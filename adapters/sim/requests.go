package sim

import (
	"slices"

	"pablo/core/task"
)

// AskUser has the author ask for the user's review, anew if they have asked before.
func (p *Pull) AskUser() {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	p.askedUser = p.touch()
}

// awaitsUser reports whether the user has written no review since they were last asked for one.
func (p *Pull) awaitsUser() bool {
	return p.isOpen() && !p.askedUser.IsZero() && !slices.ContainsFunc(p.reviews, func(review task.WrittenReview) bool {
		return review.Author.Login == User && review.At.After(p.askedUser)
	})
}

// requests leaves out the repositories that are not there.
func (w *World) requests(repos []task.Repo) (requests []task.ReviewRequest, _ error) {
	for _, r := range w.repos {
		for _, p := range r.pulls {
			if !p.awaitsUser() || !slices.ContainsFunc(repos, r.Ref.Is) {
				continue
			}
			seen, err := p.observe()
			if err != nil {
				return nil, err
			}
			requests = append(requests, task.ReviewRequest{Pull: seen.PullSummary, Since: p.askedUser})
		}
	}
	return requests, nil
}

// Outdate marks the threads on a file as being about lines that have changed.
func (p *Pull) Outdate(path string) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	for i := range p.threads {
		p.threads[i].Outdated = p.threads[i].Outdated || p.threads[i].Path == path
	}
	p.touch()
}
