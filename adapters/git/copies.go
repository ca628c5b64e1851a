package git

import (
	"context"
	"slices"

	"pablo/core/task"
)

// NotCarriedOver lists those of the commits that no rebase has carried over into tip. One that was pushed to the
// remote's branch may have been changed on the way, as a conflict demands. Any other must be there exactly.
func (c *Client) NotCarriedOver(ctx context.Context, clone string, commits []task.SHA, tip task.SHA, remote task.Remote, branch task.Branch) ([]task.SHA, error) {
	if err := checkCommits(append([]task.SHA{tip}, commits...)...); err != nil {
		return nil, err
	}
	onRemote, err := c.reflog(ctx, clone, trackingRef(remote, branch))
	if err != nil {
		return nil, err
	}
	pushed, err := c.revisions(ctx, clone, onRemote, []task.SHA{tip})
	if err != nil {
		return nil, err
	}
	return c.withoutCopies(ctx, clone, commits, []task.SHA{tip}, pushed)
}

// withoutCopies leaves out the commits that have a copy under tips, and the merges that nobody edited. A copy has
// the same author and date, and the same patch. For a commit among the loose ones, the same subject will do.
func (c *Client) withoutCopies(ctx context.Context, dir string, commits, tips, loose []task.SHA) ([]task.SHA, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	own, err := c.patches(ctx, dir, commits, nil, "--no-walk")
	if err != nil {
		return nil, err
	}
	oldest, err := c.mergeBase(ctx, dir, commits)
	if err != nil {
		return nil, err
	}
	others, err := c.patches(ctx, dir, tips, oldest, "--no-merges")
	if err != nil {
		return nil, err
	}
	others = writtenWithAny(others, own)
	own = slices.DeleteFunc(own, func(p patch) bool { return p.parents != 2 && !slices.ContainsFunc(others, p.writtenWith) })
	if err := c.identify(ctx, dir, inPlace, own, others); err != nil {
		return nil, err
	}
	copied := map[task.SHA]bool{}
	for _, p := range own {
		copied[p.commit] = p.parents == 2 && p.id == "" || p.parents != 2 && slices.ContainsFunc(others, func(other patch) bool {
			return p.writtenWith(other) && (other.id == p.id || other.subject == p.subject && slices.Contains(loose, p.commit))
		})
	}
	return slices.DeleteFunc(slices.Clone(commits), func(commit task.SHA) bool { return copied[commit] }), nil
}
