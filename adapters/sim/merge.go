package sim

import (
	"context"
	"fmt"
	"slices"

	"pablo/core/forge/asuser"
	"pablo/core/task"
)

// SetMergeOptions replaces the repository's settings, which begin with every method, squash as the usual one, and auto-merge.
func (r *Repo) SetMergeOptions(options task.MergeOptions) {
	r.world.mu.Lock()
	defer r.world.mu.Unlock()
	r.merging = &options
}

func (r *Repo) mergeOptions() task.MergeOptions {
	if r.merging != nil {
		return *r.merging
	}
	return task.MergeOptions{Methods: []task.MergeMethod{task.Squash, task.MergeCommit, task.RebaseMerge}, Usual: task.Squash, Auto: true}
}

func (f simForge) MergeOptions(ctx context.Context, pull task.PullRequest) (options task.MergeOptions, _ error) {
	err := f.inRepo(ctx, "MergeOptions", pull.Ref.Repo, func(r *Repo) error {
		options = r.mergeOptions()
		return nil
	})
	return options, err
}

// Merge squashes, whatever the method. What is left to the forge waits until someone calls [Pull.Merge].
func (f simForge) Merge(ctx context.Context, pull task.PullRequest, merge task.Merge) (task.PullRequest, error) {
	return f.onPull(ctx, "Merge", pull.Ref, func(p *Pull) error {
		switch options, err := p.Repo.mergeOptions(), p.follow(); {
		case err != nil:
			return err
		case !p.isOpen() || p.facts.Draft || p.facts.Mergeability == task.Conflicting:
			return &asuser.RefusedError{Err: fmt.Errorf("%s cannot be merged", p.Ref)}
		case p.facts.Head != merge.Head:
			return &asuser.RefusedError{Err: fmt.Errorf("the head of %s has moved", p.Ref)}
		case options.Queue && !merge.Auto, !options.Queue && !slices.Contains(options.Methods, merge.Method):
			return &asuser.RefusedError{Err: fmt.Errorf("%s does not allow that method", p.Repo.Ref)}
		case merge.Auto:
			p.facts.InMergeQueue, p.facts.AutoMerge = options.Queue, !options.Queue
			p.touch()
			return nil
		}
		return p.merge(ctx, User)
	})
}

// Dequeue takes the pull request out of the merge queue.
func (p *Pull) Dequeue(by task.Login, reason string) error {
	return p.change(func() error {
		p.facts.InMergeQueue, p.facts.Ejection = false, &task.Ejection{At: p.updated, By: by, Reason: reason}
		return nil
	})
}
