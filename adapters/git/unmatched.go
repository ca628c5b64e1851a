package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"pablo/core/git"
	"pablo/core/task"
)

// Unmatched lists the commits under old, and under none of outside, whose patch is in no commit under head.
func (c *Client) Unmatched(ctx context.Context, dir string, old, head task.SHA, outside ...task.SHA) ([]git.Replaced, error) {
	outside = present(outside)
	if err := checkCommits(append([]task.SHA{old, head}, outside...)...); err != nil {
		return nil, err
	}
	// This leaves out those that have gone into the base, which may have too many commits to compare by patches.
	out, err := c.read(ctx, dir, "rev-list", "--cherry-pick", "--left-only", string(old+"..."+head), "--")
	if err != nil {
		return nil, err
	}
	left := commitsIn(out)
	before, err := c.patches(ctx, dir, []task.SHA{old}, append(slices.Clip(outside), head))
	if err != nil {
		return nil, err
	}
	after, err := c.patches(ctx, dir, []task.SHA{head}, append(slices.Clip(outside), old))
	if err != nil {
		return nil, err
	}
	if left == nil {
		after = writtenWithAny(after, before)
	}
	if err := c.identify(ctx, dir, anywhere, before, after); err != nil {
		return nil, err
	}
	return c.withVersions(ctx, dir, slices.DeleteFunc(before, func(p patch) bool {
		kept := slices.ContainsFunc(after, func(other patch) bool { return other.id == p.id })
		elsewhere := !slices.Contains(left, p.commit) && !slices.ContainsFunc(after, p.versionOf)
		return kept || elsewhere || p.parents > 1 && p.id == ""
	}))
}

// versionOf tells the versions of one commit from other commits of the same second.
func (p patch) versionOf(other patch) bool {
	return p.writtenWith(other) && (p.id == other.id || p.subject == other.subject)
}

// withVersions looks for each commit's other versions in the reflogs, and among the tips from before pablo's rebases.
func (c *Client) withVersions(ctx context.Context, dir string, commits []patch) ([]git.Replaced, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	since := fmt.Sprintf("--max-age=%d", slices.MinFunc(commits, func(a, b patch) int { return cmp.Compare(a.written, b.written) }).written)
	others, err := c.patches(ctx, dir, nil, nil, "--reflog", "--glob=refs/pablo/tasks/*", since)
	if err != nil {
		return nil, err
	}
	others = writtenWithAny(others, commits)
	if err := c.identify(ctx, dir, anywhere, others); err != nil {
		return nil, err
	}
	out, err := c.read(ctx, dir, "rev-list", "--walk-reflogs", "--grep-reflog=^commit: ", since, "--branches")
	if err != nil {
		return nil, err
	}
	madeHere := commitsIn(out)
	version := func(p patch) git.Version {
		return git.Version{Committer: p.committer, Committed: time.Unix(p.committed, 0), Patch: p.id, MadeHere: slices.Contains(madeHere, p.commit)}
	}
	replaced := make([]git.Replaced, len(commits))
	for i, p := range commits {
		replaced[i] = git.Replaced{SHA: p.commit, Subject: p.subject, Author: p.author, Versions: []git.Version{version(p)}}
		for _, other := range others {
			if other.commit != p.commit && other.versionOf(p) {
				replaced[i].Versions = append(replaced[i].Versions, version(other))
			}
		}
	}
	return replaced, nil
}

// Unpushed counts the commits under tip that head has neither as they are nor rebased.
func (c *Client) Unpushed(ctx context.Context, clone string, tip, head task.SHA) (int, error) {
	out, err := c.read(ctx, clone, "rev-list", "--count", "--cherry-pick", "--right-only", "--end-of-options", string(head+"..."+tip), "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}
