package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/task"
)

const draftMark = "Draft: "

// Create opens a draft. It gives it the project's defaults for squashing and deleting the branch, as GitLab's own form does.
func (f *Forge) Create(ctx context.Context, pull forge.NewPull) (task.PullRequest, error) {
	upstream := pull.Remotes.Upstream.Repo
	subject := "opening a merge request in " + upstream.String()
	target, err := get[project](ctx, f.client, upstream, "")
	if err != nil {
		return task.PullRequest{}, forgekit.About(subject, err)
	}
	created, err := send[struct{ IID int }](ctx, f.client, cmp.Or(pull.Remotes.Push.Repo, upstream), "POST", "/merge_requests", object{
		"target_project_id": target.ID, "source_branch": pull.Branch, "target_branch": pull.Base,
		"title": asDraft(pull.Title), "description": asText(pull.Body),
		"remove_source_branch": target.RemovesSource, "squash": target.SquashOption == "always" || target.SquashOption == "default_on",
	})
	if err != nil {
		return task.PullRequest{}, forgekit.About(subject, err)
	}
	// GitLab works a new merge request's commits out in the background.
	const firstPause, longestPause = 250 * time.Millisecond, 8 * time.Second
	for pause := firstPause; ; pause *= 2 {
		opened, err := f.fetch(ctx, pullRef(upstream, created.IID))
		if !errors.Is(err, errPreparing) || pause > longestPause || forgekit.Pause(ctx, pause) != nil {
			return opened, err
		}
	}
}

func asDraft(title string) string { return draftMark + draftPrefix().ReplaceAllString(title, "") }

func iidOf(pull task.PullRef) object { return object{"iid": strconv.Itoa(pull.Number)} }

// mode is what a change has to know afresh.
type mode struct{ Draft, AutoMergeEnabled bool }

func (f *Forge) modeOf(ctx context.Context, pull task.PullRef) (mode, error) {
	return askItem[mode](ctx, f.client, inMergeRequest(pull, "draft autoMergeEnabled"))
}

// SetDraft also cancels auto-merge for a draft, or GitLab would merge the new work as soon as it is marked ready.
func (f *Forge) SetDraft(ctx context.Context, pull task.PullRequest, draft bool) (task.PullRequest, error) {
	now, err := f.modeOf(ctx, pull.Ref)
	if err == nil && draft && now.AutoMergeEnabled {
		err = f.do(ctx, pull.Ref.Repo, "POST", mergeRequestPath(pull.Ref, "/cancel_merge_when_pipeline_succeeds"), nil)
		if forgekit.StatusOf(err) == http.StatusUnauthorized {
			err = forgekit.Rejectf(http.StatusForbidden, "auto-merge is on, and you may not cancel it; ask whoever set it")
		}
	}
	if err == nil && now.Draft != draft {
		vars := iidOf(pull.Ref)
		vars["draft"] = draft
		err = f.mutate(ctx, pull.Ref.Repo, `mergeRequestSetDraft(input:{`+onMergeRequest+`,draft:$draft})`, vars)
	}
	if err != nil {
		return task.PullRequest{}, forgekit.About(nameOf(pull.Ref), err)
	}
	after, err := f.fetch(ctx, pull.Ref)
	if err == nil && after.Draft != draft && after.State == task.PullOpen {
		return task.PullRequest{}, fmt.Errorf("%s: GitLab took the change but does not show it yet; try again later", nameOf(pull.Ref))
	}
	return after, err
}

func (f *Forge) update(ctx context.Context, pull task.PullRef, fields object) error {
	return forgekit.About(nameOf(pull), f.do(ctx, pull.Repo, "PUT", mergeRequestPath(pull, ""), fields))
}

// Describe replaces the title and the description, leaving alone whichever is empty. A draft stays one, though its title is what makes it so.
func (f *Forge) Describe(ctx context.Context, pull task.PullRequest, title, body string) error {
	fields := object{}
	if title != "" {
		now, err := f.modeOf(ctx, pull.Ref)
		if err != nil {
			return forgekit.About(nameOf(pull.Ref), err)
		}
		fields["title"] = title
		if now.Draft {
			fields["title"] = asDraft(title)
		}
	}
	if body != "" {
		fields["description"] = asText(body)
	}
	if len(fields) == 0 {
		return nil
	}
	return f.update(ctx, pull.Ref, fields)
}

// Retarget changes the target branch of an open merge request.
func (f *Forge) Retarget(ctx context.Context, pull task.PullRequest, base task.Branch) error {
	return f.update(ctx, pull.Ref, object{"target_branch": base})
}

func (f *Forge) reviewersOf(ctx context.Context, pull task.PullRef) ([]reviewer, error) {
	found, err := askItem[struct{ Reviewers page[reviewer] }](ctx, f.client, inMergeRequest(pull, `reviewers{nodes{gid:id username mergeRequestInteraction{reviewState}}}`))
	return found.Reviewers.Nodes, err
}

// addReviewers keeps those that there are. GitLab silently leaves out whoever cannot be one, and without a licence all but the first.
func (f *Forge) addReviewers(ctx context.Context, pull task.PullRef, logins []task.Login) error {
	vars := iidOf(pull)
	vars["names"] = logins
	return f.mutate(ctx, pull.Repo, `mergeRequestSetReviewers(input:{`+onMergeRequest+`,reviewerUsernames:$names,operationMode:APPEND})`, vars)
}

// RequestReviews adds reviewers, and asks again those who have answered.
func (f *Forge) RequestReviews(ctx context.Context, pull task.PullRef, logins []task.Login) error {
	logins = slices.DeleteFunc(slices.Clone(logins), func(login task.Login) bool { return login == "" })
	if len(logins) == 0 {
		return nil
	}
	return forgekit.About("asking for reviews of "+nameOf(pull), f.requestReviews(ctx, pull, logins))
}

func (f *Forge) requestReviews(ctx context.Context, pull task.PullRef, logins []task.Login) error {
	reviewers, err := f.reviewersOf(ctx, pull)
	absent := func() []task.Login {
		return slices.DeleteFunc(slices.Clone(logins), func(login task.Login) bool { _, is := reviewerIn(reviewers, login); return is })
	}
	if err == nil && len(absent()) > 0 {
		if err := f.addReviewers(ctx, pull, absent()); err != nil {
			return err
		}
		reviewers, err = f.reviewersOf(ctx, pull)
	}
	for _, login := range logins {
		if r, is := reviewerIn(reviewers, login); err == nil && is && !r.awaited() {
			vars := iidOf(pull)
			vars["reviewer"] = r.ID
			err = f.mutate(ctx, pull.Repo, `mergeRequestReviewerRereview(input:{`+onMergeRequest+`,userId:$reviewer})`, vars)
		}
	}
	if err == nil && len(absent()) > 0 {
		return &forge.NotAskedError{Reviewers: absent()}
	}
	return err
}
