package sim

import (
	"context"
	"slices"

	"pablo/core/forge"
	"pablo/core/task"
)

// AddLabels gives the repository labels to choose from.
func (r *Repo) AddLabels(names ...string) {
	r.world.mu.Lock()
	defer r.world.mu.Unlock()
	for _, name := range names {
		r.labels = append(r.labels, forge.Label{ID: name, Name: name})
	}
}

func (f simForge) DraftOptions(ctx context.Context, repo task.Repo) (forge.DraftOptions, error) {
	options := forge.DraftOptions{User: User, OwnerFiles: []string{"CODEOWNERS"}}
	err := f.inRepo(ctx, "DraftOptions", repo, func(r *Repo) error {
		options.Labels = slices.Clone(r.labels)
		for _, p := range r.pulls {
			var own []task.Login
			for _, review := range p.reviews {
				if who := review.Author; !p.facts.Theirs && !who.Bot && who.Login != User && !slices.Contains(own, who.Login) {
					own = append(own, who.Login)
				}
			}
			options.Reviewers = append(options.Reviewers, own...)
		}
		return nil
	})
	return options, err
}

func (f simForge) AddLabels(ctx context.Context, pull task.PullRequest, labels []forge.Label) error {
	_, err := f.onPull(ctx, "AddLabels", pull.Ref, func(p *Pull) error {
		for _, label := range labels {
			if !slices.Contains(p.labels, label.Name) {
				p.labels = append(p.labels, label.Name)
				p.signal(task.LabelAdded, User, label.Name)
			}
		}
		return nil
	})
	return err
}
