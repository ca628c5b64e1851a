package gitea

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// write makes a change that is answered with the pull request.
func (f *Forge) write(ctx context.Context, repo task.Repo, req request) (node pullNode, _ error) {
	res, err := f.tea.change(ctx, repo, req)
	if err == nil && (json.Unmarshal(res.Body.Bytes(), &node) != nil || node.Number == 0) {
		err = cli.Garbled(repo.Host, res.Body.String())
	}
	return node, err
}

func (f *Forge) edit(ctx context.Context, ref task.PullRef, changed fields) (pullNode, error) {
	node, err := f.write(ctx, ref.Repo, request{method: "PATCH", path: pullPath(ref.Number), fields: changed})
	return node, forgekit.About(numbered(ref.Repo, ref.Number), err)
}

// Create opens a draft, which here is a pull request with a mark before its title. On a server that knows another mark, it is ready.
func (f *Forge) Create(ctx context.Context, pull forge.NewPull) (task.PullRequest, error) {
	repo, head, title := pull.Remotes.Upstream.Repo, string(pull.Branch), withoutMark(pull.Title)
	if fork := pull.Remotes.Push.Repo; !fork.Is(repo) {
		head = fork.Owner + ":" + head
	}
	node, err := f.write(ctx, repo, request{method: "POST", path: "/pulls", fields: fields{"head": head, "base": pull.Base, "title": draftMark + title, "body": pull.Body}})
	if err != nil {
		return task.PullRequest{}, forgekit.About(fmt.Sprintf("opening a pull request from %s onto %s of %s", head, pull.Base, repo), err)
	}
	ref := task.PullRef{Repo: repo, Number: node.Number}
	if !node.Draft {
		if _, err := f.edit(ctx, ref, fields{"title": title}); err != nil {
			return task.PullRequest{}, err
		}
	}
	return f.fetchOne(ctx, ref)
}

// SetDraft changes the title as it is now. A draft loses its auto-merge, which the server would carry out once it is ready again.
func (f *Forge) SetDraft(ctx context.Context, pull task.PullRequest, draft bool) (task.PullRequest, error) {
	ref := pull.Ref
	now, err := f.settled(ctx, ref)
	if err != nil {
		return pull, forgekit.About(numbered(ref.Repo, ref.Number), err)
	}
	if now.Draft != draft {
		if err := f.retitle(ctx, ref, now.Title, draft); err != nil {
			return pull, err
		}
	}
	after, err := f.fetchOne(ctx, ref)
	if err != nil || !draft || !after.AutoMerge {
		return after, err
	}
	_, err = f.tea.change(ctx, ref.Repo, request{method: "DELETE", path: pullPath(ref.Number) + "/merge"})
	if err != nil && !errors.Is(err, fault.ErrNotFound) && forgekit.StatusOf(err) != http.StatusForbidden { // it may be a maintainer's
		return pull, err
	}
	return f.fetchOne(ctx, ref)
}

func (f *Forge) retitle(ctx context.Context, ref task.PullRef, was string, draft bool) error {
	title := cmp.Or(withoutMark(was), "Untitled")
	if draft {
		title = draftMark + title
	}
	node, err := f.edit(ctx, ref, fields{"title": title})
	switch {
	case err != nil || node.Draft == draft:
		return err
	case !draft:
		return fmt.Errorf("%s takes the title of %s for a draft's, by a mark of its own; take that out at %s", ref.Repo.Host, ref, text.Line(node.URL))
	}
	_, err = f.edit(ctx, ref, fields{"title": was})
	return cmp.Or(err, forge.ErrNoDrafts)
}

// Describe leaves a draft a draft.
func (f *Forge) Describe(ctx context.Context, pull task.PullRequest, title, body string) error {
	changed := fields{}
	if body != "" {
		changed["body"] = body
	}
	if title != "" {
		now, err := get[pullNode](ctx, f.tea, pull.Ref.Repo, pullPath(pull.Ref.Number))
		if err != nil {
			return forgekit.About(numbered(pull.Ref.Repo, pull.Ref.Number), err)
		}
		if now.Draft {
			title = draftMark + withoutMark(title)
		}
		changed["title"] = title
	}
	if len(changed) == 0 {
		return nil
	}
	_, err := f.edit(ctx, pull.Ref, changed)
	return err
}

// Retarget changes the base of an open pull request.
func (f *Forge) Retarget(ctx context.Context, pull task.PullRequest, base task.Branch) error {
	_, err := f.edit(ctx, pull.Ref, fields{"base": base})
	return err
}

// RequestReviews asks one by one, since the server stops at the first whom it cannot ask.
func (f *Forge) RequestReviews(ctx context.Context, pull task.PullRef, reviewers []task.Login) error {
	var notAsked []task.Login
	for _, reviewer := range reviewers {
		form := url.Values{"reviewers": {string(reviewer)}}
		if _, team, isTeam := strings.Cut(string(reviewer), "/"); isTeam {
			form = url.Values{"team_reviewers": {team}}
		}
		_, err := f.tea.change(ctx, pull.Repo, request{method: "POST", path: pullPath(pull.Number) + "/requested_reviewers", form: form})
		if status := forgekit.StatusOf(err); status == http.StatusNotFound || status == http.StatusUnprocessableEntity {
			notAsked = append(notAsked, reviewer)
		} else if err != nil {
			return forgekit.About(numbered(pull.Repo, pull.Number), err)
		}
	}
	if len(notAsked) > 0 {
		return &forge.NotAskedError{Reviewers: notAsked}
	}
	return nil
}

var _ forge.Labeler = (*Forge)(nil)

// DraftOptions has the labels of the repository and of its organisation, and the reviewers of the user's last pull requests.
func (f *Forge) DraftOptions(ctx context.Context, repo task.Repo) (forge.DraftOptions, error) {
	options := forge.DraftOptions{OwnerFiles: []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"}, OwnerRegexps: true}
	labels, err := all[labelNode](ctx, f.tea, repo, "/labels")
	if err != nil {
		return options, forgekit.About(repo.String(), err)
	}
	shared, err := pages(ctx, f.tea, repo.Host, "orgs/"+url.PathEscape(repo.Owner)+"/labels", func(nodes []labelNode) []labelNode { return nodes })
	if err != nil && !outOfReach(err) { // a person has none
		return options, err
	}
	for _, label := range append(labels, shared...) {
		options.Labels = append(options.Labels, forge.Label{ID: id(label.ID), Name: text.Line(label.Name)})
	}
	options.User, err = f.tea.user(ctx, repo.Host)
	if err != nil {
		return options, err
	}
	options.Reviewers, err = f.recentReviewers(ctx, repo, options.User)
	return options, err
}

func (f *Forge) recentReviewers(ctx context.Context, repo task.Repo, user task.Login) (reviewers []task.Login, _ error) {
	const recent = 10
	pulls, err := get[[]pullNode](ctx, f.tea, repo, fmt.Sprintf("/pulls?state=all&limit=%d&poster=%s", recent, url.QueryEscape(string(user))))
	if err != nil {
		return nil, err
	}
	pulls = slices.DeleteFunc(pulls, func(pull pullNode) bool { return !pull.User.is(user) })
	answers, err := forgekit.Each(ctx, pulls, func(ctx context.Context, pull pullNode) ([]reviewNode, error) {
		return all[reviewNode](ctx, f.tea, repo, pullPath(pull.Number)+"/reviews")
	})
	for _, list := range answers {
		var own []task.Login
		for _, review := range list.Value {
			if by := review.User.account(); by.Login != "" && !by.Bot && !review.User.is(user) && (review.isVerdict() || review.State == commented) {
				own = append(own, by.Login)
			}
		}
		reviewers, err = append(reviewers, lists.Distinct(own)...), cmp.Or(err, list.Err)
	}
	return reviewers, err
}

// AddLabels sends those that it has now along, since the request that only adds takes no form.
func (f *Forge) AddLabels(ctx context.Context, pull task.PullRequest, labels []forge.Label) error {
	ref := pull.Ref
	now, err := get[pullNode](ctx, f.tea, ref.Repo, pullPath(ref.Number))
	if err != nil || len(labels) == 0 {
		return forgekit.About(numbered(ref.Repo, ref.Number), err)
	}
	var ids []string
	for _, label := range now.Labels {
		ids = append(ids, id(label.ID))
	}
	for _, label := range labels {
		ids = append(ids, label.ID)
	}
	after, err := f.write(ctx, ref.Repo, request{method: "PATCH", path: pullPath(ref.Number), form: url.Values{"labels": lists.Distinct(ids)}})
	for _, label := range labels {
		if err == nil && !slices.ContainsFunc(after.Labels, func(has labelNode) bool { return id(has.ID) == label.ID }) {
			err = fmt.Errorf("the label %s was not set, which takes the right to write in the repository", label.Name)
		}
	}
	return forgekit.About(numbered(ref.Repo, ref.Number), err)
}
