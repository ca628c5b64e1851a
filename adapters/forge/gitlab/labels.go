package gitlab

import (
	"context"
	"slices"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

var _ forge.Labeler = (*Forge)(nil)

// labelsOf lists a project's labels and its groups'. REST names a label by its text, which is thus its id.
func (c *client) labelsOf(ctx context.Context, repo task.Repo) (labels []forge.Label, _ error) {
	type label struct {
		Name     string
		Archived bool
	}
	all, err := list[label](ctx, c, repo, "/labels")
	for _, l := range all {
		if !l.Archived {
			labels = append(labels, forge.Label{ID: l.Name, Name: text.Line(l.Name)})
		}
	}
	return labels, err
}

// DraftOptions says what a merge request of the user's in a project can be given.
func (f *Forge) DraftOptions(ctx context.Context, repo task.Repo) (forge.DraftOptions, error) {
	type reviewed struct {
		ApprovedBy page[account]
		Reviewers  page[reviewer]
	}
	options := forge.DraftOptions{OwnerFiles: []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}}
	user, err := f.Login(ctx, repo.Host)
	if err != nil {
		return options, err
	}
	fields := `page:mergeRequests(authorUsername:$user,first:20){nodes{approvedBy{nodes{username bot}} reviewers{nodes{username bot mergeRequestInteraction{reviewState}}}}}`
	recent, err := askAll[reviewed](ctx, f.client, inProject(repo, fields, object{"user": user}, 0))
	if err != nil {
		return options, forgekit.About(repo.String(), err)
	}
	options.User = task.Login(user)
	for _, pull := range recent {
		people := pull.ApprovedBy.Nodes
		for _, r := range pull.Reviewers.Nodes {
			if !r.awaited() && !slices.Contains(people, r.account) {
				people = append(people, r.account)
			}
		}
		for _, person := range people {
			if who := person.account(); !who.Bot && who.Login != "" && who.Login != options.User {
				options.Reviewers = append(options.Reviewers, who.Login)
			}
		}
	}
	options.Labels, err = f.labelsOf(ctx, repo)
	return options, forgekit.About(repo.String(), err)
}

// AddLabels keeps those that the merge request has. No label has a comma in its name.
func (f *Forge) AddLabels(ctx context.Context, pull task.PullRequest, labels []forge.Label) error {
	if len(labels) == 0 {
		return nil
	}
	return f.update(ctx, pull.Ref, object{"add_labels": strings.Join(each(labels, func(l forge.Label) string { return l.ID }), ",")})
}
