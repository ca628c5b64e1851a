package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge/asuser"
	"pablo/core/task"
)

var _ asuser.Merger = (*Forge)(nil)

// MergeOptions goes by the project's settings: it has one method, and may allow or require squashing besides.
// A fast-forward is what pablo calls a rebase. The usual method is the one that the merge request is set to.
func (f *Forge) MergeOptions(ctx context.Context, pull task.PullRequest) (task.MergeOptions, error) {
	type choice struct {
		SquashOnMerge   bool
		UserPermissions struct{ CanMerge bool }
	}
	set, err := askItem[choice](ctx, f.client, inMergeRequest(pull.Ref, "squashOnMerge userPermissions{canMerge}"))
	if err != nil {
		return task.MergeOptions{}, forgekit.About(nameOf(pull.Ref), err)
	}
	home, err := get[project](ctx, f.client, pull.Ref.Repo, "")
	options := task.MergeOptions{Usual: task.MergeCommit, Auto: true, Queue: home.MergeTrains && home.MergedResults, Forbidden: !set.UserPermissions.CanMerge}
	if home.MergeMethod == "ff" {
		options.Usual = task.RebaseMerge
	}
	if home.SquashOption != "never" {
		options.Methods = append(options.Methods, task.Squash)
	}
	if home.SquashOption != "always" {
		options.Methods = append(options.Methods, options.Usual)
	}
	if set.SquashOnMerge {
		options.Usual = task.Squash
	}
	return options, forgekit.About(pull.Ref.Repo.String(), err)
}

// Merge merges, sets auto-merge, or adds to the merge train.
func (f *Forge) Merge(ctx context.Context, pull task.PullRequest, merge task.Merge) (task.PullRequest, error) {
	if err := f.setMethod(ctx, pull, merge.Method); err != nil {
		return task.PullRequest{}, &asuser.RefusedError{Err: err}
	}
	// A server before 17.11 knows auto-merge only by its old name, and would merge at once.
	req := request{method: "PUT", path: mergeRequestPath(pull.Ref, "/merge"), body: object{"sha": merge.Head, "auto_merge": merge.Auto, "merge_when_pipeline_succeeds": merge.Auto}}
	if merge.Method == "" {
		waits := pull.MergeState != task.MergeAllowed || pull.Rules != nil && len(pull.Rules.AutoChecks) > 0
		req = request{method: "POST", path: "/merge_trains/merge_requests/" + strconv.Itoa(pull.Ref.Number), body: object{"sha": merge.Head, "auto_merge": waits, "when_pipeline_succeeds": waits}}
	}
	err := f.do(ctx, pull.Ref.Repo, req.method, req.path, req.body)
	switch forgekit.StatusOf(err) {
	case http.StatusUnauthorized: // the login has just worked
		err = forgekit.Rejectf(http.StatusForbidden, "you may not merge into %s; a maintainer has to", pull.Base)
	case http.StatusMethodNotAllowed:
		err = forgekit.Rejectf(http.StatusMethodNotAllowed, "GitLab will not merge it as it is now; %s says why", pull.URL)
	}
	if err != nil {
		return task.PullRequest{}, forgekit.Refused(forgekit.About(nameOf(pull.Ref), err))
	}
	after, err := f.fetch(ctx, pull.Ref)
	if err == nil && after.State == task.PullOpen && !after.AutoMerge && !after.InMergeQueue {
		err = fmt.Errorf("%s: GitLab took the request, but shows neither a merge nor auto-merge; see %s", nameOf(pull.Ref), pull.URL)
	}
	return after, err
}

// setMethod sets whether the merge request is squashed. Merging takes that as a parameter too, but ignores false,
// and GitLab would use the project's method whatever was asked for.
func (f *Forge) setMethod(ctx context.Context, pull task.PullRequest, method task.MergeMethod) error {
	if method == "" {
		return nil
	}
	options, err := f.MergeOptions(ctx, pull)
	switch {
	case err != nil || method == options.Usual:
		return err
	case !slices.Contains(options.Methods, method):
		return fmt.Errorf("%s does not allow --%s", pull.Ref.Repo, method)
	}
	return f.update(ctx, pull.Ref, object{"squash": method == task.Squash})
}
