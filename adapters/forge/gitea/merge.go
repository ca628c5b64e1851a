package gitea

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge/asuser"
	"pablo/core/task"
	"pablo/core/text"
)

var _ asuser.Merger = (*Forge)(nil)

// style is one of the server's ways to merge.
type style struct {
	name    string
	method  task.MergeMethod
	allowed bool
}

// styles has the plain one of each method before its nearest substitute.
func (n repoNode) styles() []style {
	return []style{
		{"squash", task.Squash, n.Squashes},
		{"merge", task.MergeCommit, n.Merges}, {"rebase-merge", task.MergeCommit, n.RebaseMerges},
		{"rebase", task.RebaseMerge, n.Rebases}, {"fast-forward-only", task.RebaseMerge, n.FastForwards},
	}
}

// styleFor prefers the repository's default, where that is of the method.
func (n repoNode) styleFor(method task.MergeMethod) (name string) {
	for _, s := range n.styles() {
		if s.allowed && s.method == method && (name == "" || s.name == n.DefaultStyle) {
			name = s.name
		}
	}
	return name
}

// MergeOptions always has auto-merge, which no repository can switch off, and never a queue.
func (f *Forge) MergeOptions(ctx context.Context, pull task.PullRequest) (task.MergeOptions, error) {
	repo := pull.Ref.Repo
	settings, err := get[repoNode](ctx, f.tea, repo, "")
	if err != nil {
		return task.MergeOptions{}, forgekit.About(repo.String(), err)
	}
	onto, err := f.tea.branch(ctx, repo, pull.Base)
	options := task.MergeOptions{Auto: true, Forbidden: !onto.MayMerge}
	for _, s := range settings.styles() {
		if s.allowed && !slices.Contains(options.Methods, s.method) {
			options.Methods = append(options.Methods, s.method)
		}
		if s.name == settings.DefaultStyle {
			options.Usual = s.method
		}
	}
	return options, err
}

// Merge asks again only while the server refuses because it is still checking for conflicts.
func (f *Forge) Merge(ctx context.Context, pull task.PullRequest, merge task.Merge) (task.PullRequest, error) {
	const tries = 5
	for try := 1; ; try++ {
		err := f.merge(ctx, merge)
		switch {
		case err == nil:
			after, err := f.fetchOne(ctx, merge.Pull)
			if err != nil { // however certain that failure is, the merge has been taken
				return pull, fmt.Errorf("reading it after the merge: %s", err.Error())
			}
			return after, nil
		case try == tries || forgekit.StatusOf(err) != http.StatusMethodNotAllowed || !text.Says(err.Error(), "try again later") || forgekit.Pause(ctx, time.Second) != nil:
			return pull, forgekit.Refused(err)
		}
	}
}

// merge looks at the head itself, as the server does not for an auto-merge.
func (f *Forge) merge(ctx context.Context, merge task.Merge) error {
	ref := merge.Pull
	now, err := get[pullNode](ctx, f.tea, ref.Repo, pullPath(ref.Number))
	if err != nil {
		return forgekit.Unsent(err)
	}
	name := now.Base.Repo.styleFor(merge.Method)
	switch {
	case now.Head.SHA != merge.Head:
		return forgekit.Unsent(fmt.Errorf("the head of %s is no longer %s", ref, merge.Head.Short()))
	case name == "":
		return forgekit.Unsent(fmt.Errorf("%s does not allow the method %s", ref.Repo, merge.Method))
	}
	_, err = f.tea.change(ctx, ref.Repo, request{
		method: "POST", path: pullPath(ref.Number) + "/merge", fields: fields{"Do": name, "head_commit_id": merge.Head, "merge_when_checks_succeed": merge.Auto},
	})
	return err
}
