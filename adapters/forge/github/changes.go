package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/text"
)

// Create opens a draft pull request, or a ready one where the repository has no drafts.
func (f *Forge) Create(ctx context.Context, pull forge.NewPull) (task.PullRequest, error) {
	upstream := pull.Remotes.Upstream.Repo
	fork := cmp.Or(pull.Remotes.Push.Repo, upstream)
	id, err := f.repoID(ctx, upstream)
	if err != nil {
		return task.PullRequest{}, err
	}
	vars := variables{"repo": id, "head": pull.Branch, "base": pull.Base, "title": pull.Title, "body": pull.Body}
	switch {
	case !strings.EqualFold(fork.Owner, upstream.Owner):
		vars["head"] = fork.Owner + ":" + string(pull.Branch)
	case !fork.Is(upstream):
		// A fork within the same organisation cannot be told by its owner.
		vars["headRepo"], err = f.repoID(ctx, fork)
		if err != nil {
			return task.PullRequest{}, err
		}
	}
	subject := "opening a pull request in " + upstream.String()
	created, err := f.change(ctx, upstream, subject, opCreate, vars.with("draft", true))
	if errors.Is(err, forge.ErrNoDrafts) {
		return f.change(ctx, upstream, subject, opCreate, vars.with("draft", false))
	}
	return created, err
}

func (f *Forge) repoID(ctx context.Context, repo task.Repo) (string, error) {
	reply, err := lookUpOne[identified](ctx, f.gh, repo.Host, repo.String(), opRepo, repoVars(repo))
	return reply.ID, err
}

// change sends a mutation that answers with the pull request as it is afterwards.
func (f *Forge) change(ctx context.Context, repo task.Repo, subject string, op operation, vars variables) (task.PullRequest, error) {
	var pull task.PullRequest
	in := &inquiry{subject: subject}
	f.gh.askPull(in, op, vars, repo, &pull)
	if err := f.gh.one(ctx, repo.Host, in); err != nil {
		return task.PullRequest{}, err
	}
	return pull, nil
}

// SetDraft returns the pull request as it is afterwards, or forge.ErrNoDrafts.
func (f *Forge) SetDraft(ctx context.Context, pull task.PullRequest, draft bool) (task.PullRequest, error) {
	repo, op := pull.Ref.Repo, opMarkReady
	if draft {
		op = opMarkDraft
	}
	subject := numbered(repo, pull.Ref.Number)
	after, err := f.change(ctx, repo, subject, op, variables{"id": pull.NodeID})
	switch {
	case draft && causeOf(err) == forbidden && f.lacksDrafts(ctx, repo):
		return task.PullRequest{}, fmt.Errorf("%s: %w", subject, forge.ErrNoDrafts)
	case err == nil && after.Draft != draft && after.State == task.PullOpen:
		return task.PullRequest{}, fmt.Errorf("%s: GitHub took the change but does not show it yet; try again later", subject)
	}
	return after, err
}

// lacksDrafts tells a plan without drafts from a lack of permission, which GitHub words alike.
func (f *Forge) lacksDrafts(ctx context.Context, repo task.Repo) bool {
	type plan struct {
		PlanFeatures struct{ DraftPullRequests bool }
	}
	reply, err := lookUpOne[plan](ctx, f.gh, repo.Host, repo.String(), opHasDrafts, repoVars(repo))
	return err == nil && !reply.PlanFeatures.DraftPullRequests
}

// Describe replaces the title and the body, leaving alone whichever is empty.
func (f *Forge) Describe(ctx context.Context, pull task.PullRequest, title, body string) error {
	if title == "" && body == "" {
		return nil
	}
	vars := variables{"id": pull.NodeID}
	if title != "" {
		vars["title"] = title
	}
	if body != "" {
		vars["body"] = body
	}
	_, err := lookUpOne[item[identified]](ctx, f.gh, pull.Ref.Repo.Host, numbered(pull.Ref.Repo, pull.Ref.Number), opDescribe, vars)
	return err
}

// Retarget changes the base of an open pull request.
func (f *Forge) Retarget(ctx context.Context, pull task.PullRequest, base task.Branch) error {
	vars := variables{"id": pull.NodeID, "base": base}
	_, err := lookUpOne[item[identified]](ctx, f.gh, pull.Ref.Repo.Host, numbered(pull.Ref.Repo, pull.Ref.Number), opRetarget, vars)
	if err != nil && text.Says(err.Error(), "part of a stack") {
		return forge.ErrStacked
	}
	return err
}

// RequestReviews asks those of the reviewers who can be asked. Anyone may review a public pull
// request, but GitHub takes a request only for a collaborator.
func (f *Forge) RequestReviews(ctx context.Context, pull task.PullRef, reviewers []task.Login) error {
	reviewers = slices.DeleteFunc(slices.Clone(reviewers), func(login task.Login) bool { return login == "" })
	if len(reviewers) == 0 {
		return nil
	}
	asked := map[string][]task.Login{}
	for _, reviewer := range reviewers {
		if _, slug, team := strings.Cut(string(reviewer), "/"); team {
			asked["team_reviewers"] = append(asked["team_reviewers"], task.Login(slug))
		} else {
			asked["reviewers"] = append(asked["reviewers"], reviewer)
		}
	}
	err := f.gh.post(ctx, pull.Repo, fmt.Sprintf("pulls/%d/requested_reviewers", pull.Number), asked)
	switch {
	case err == nil:
		return nil
	case causeOf(err) != rejected || !text.Says(err.Error(), "collaborator"):
		return fmt.Errorf("asking for reviews of %s: %w", numbered(pull.Repo, pull.Number), err)
	case len(reviewers) == 1:
		return &forge.NotAskedError{Reviewers: reviewers}
	}
	// One outsider fails the request for all.
	var outsiders []task.Login
	for _, reviewer := range reviewers {
		err := f.RequestReviews(ctx, pull, []task.Login{reviewer})
		if _, outsider := errors.AsType[*forge.NotAskedError](err); outsider {
			outsiders = append(outsiders, reviewer)
		} else if err != nil {
			return err
		}
	}
	if len(outsiders) > 0 {
		return &forge.NotAskedError{Reviewers: outsiders}
	}
	return nil
}
