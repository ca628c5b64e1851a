package github

import (
	"context"
	"slices"

	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

var _ forge.Labeler = (*Forge)(nil)

type pastReviewsNode struct {
	Login        task.Login
	PullRequests list[struct {
		Repository identified
		Reviews    list[struct{ Author *actor }] `gh:"optional"`
	}]
}

func (n pastReviewsNode) reviewersIn(repoID string) (all []task.Login) {
	for _, pull := range n.PullRequests.Nodes {
		var own []task.Login
		for _, review := range pull.Reviews.Nodes {
			who := review.Author.account()
			if pull.Repository.ID == repoID && !who.Bot && who.Login != "" && who.Login != n.Login && !slices.Contains(own, who.Login) {
				own = append(own, who.Login)
			}
		}
		all = append(all, own...)
	}
	return all
}

// DraftOptions takes its reviewers from the user's last hundred pull requests.
func (f *Forge) DraftOptions(ctx context.Context, repo task.Repo) (forge.DraftOptions, error) {
	options := forge.DraftOptions{OwnerFiles: []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}}
	var id identified
	var past pastReviewsNode
	in := &inquiry{subject: repo.String()}
	ask(in, opRepo, repoVars(repo), store(&id))
	ask(in, opPastReviews, nil, store(&past))
	paging(in, opLabels, repoVars(repo), topPage, func(label forge.Label) error {
		options.Labels = append(options.Labels, forge.Label{ID: label.ID, Name: text.Line(label.Name)})
		return nil
	}).start()
	if err := f.gh.one(ctx, repo.Host, in); err != nil {
		return forge.DraftOptions{}, err
	}
	options.User, options.Reviewers = past.Login, past.reviewersIn(id.ID)
	return options, nil
}

// AddLabels goes by ids, since the REST API would make a new label of a mistyped name.
func (f *Forge) AddLabels(ctx context.Context, pull task.PullRequest, labels []forge.Label) error {
	ids := make([]string, len(labels))
	for i, label := range labels {
		ids[i] = label.ID
	}
	_, err := lookUpOne[item[identified]](ctx, f.gh, pull.Ref.Repo.Host, numbered(pull.Ref.Repo, pull.Ref.Number), opAddLabels, variables{"id": pull.NodeID, "labels": ids})
	return err
}
