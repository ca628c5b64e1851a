package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
)

// Stranded lists the newest of the commits that removing a worktree and a branch would leave with no ref or reflog.
// A commit of which a rebase has made an exact copy among the safe ones is not counted.
func (c *Client) Stranded(ctx context.Context, going git.Removal) ([]task.SHA, error) {
	if err := checkCommits(present(going.Safe)...); err != nil {
		return nil, err
	}
	var logged []task.SHA
	_, record, err := c.recordOf(ctx, going.Clone, going.Worktree)
	if err != nil {
		return nil, err
	}
	if going.Worktree != "" && record.gitDir != "" && !record.halfMade() {
		logged, err = c.reflog(ctx, record.gitDir, "HEAD")
		if err != nil {
			return nil, err
		}
	}
	holders := []string{"--glob=refs/*"}
	if going.Branch != "" {
		ref := heads + string(going.Branch)
		ofBranch, err := c.reflog(ctx, going.Clone, ref)
		if err != nil {
			return nil, err
		}
		logged, holders = append(logged, ofBranch...), slices.Insert(holders, 0, "--exclude="+ref)
	}
	unheld, err := c.revisions(ctx, going.Clone, logged, going.Safe, slices.Concat([]string{"--not"}, holders, []string{"--not"})...)
	if err == nil {
		unheld, err = c.withoutCopies(ctx, going.Clone, unheld, going.Safe, nil)
	}
	if err != nil || len(unheld) == 0 {
		return nil, err
	}
	return c.mergeBase(ctx, going.Clone, "--independent", unheld)
}

// mergeBase is empty for commits that have no ancestor in common.
func (c *Client) mergeBase(ctx context.Context, dir, mode string, commits []task.SHA) ([]task.SHA, error) {
	args := []string{"merge-base", mode}
	for _, commit := range commits {
		args = append(args, string(commit))
	}
	out, err := c.read(ctx, dir, args...)
	if answeredNo(err) {
		return nil, nil
	}
	return commitsIn(out), err
}

// reflog lists where a ref is and has been. It is empty for one that does not exist.
func (c *Client) reflog(ctx context.Context, dir, ref string) ([]task.SHA, error) {
	tip, err := c.inGitDir(ctx, dir, "rev-parse", "--quiet", "--verify", ref)
	if answeredNo(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	out, err := c.inGitDir(ctx, dir, "rev-list", "--walk-reflogs", ref, "--")
	return present(commitsIn(tip + "\n" + out)), err
}

// inGitDir also runs git in a worktree's own git folder, which outlasts the worktree's files.
func (c *Client) inGitDir(ctx context.Context, dir string, args ...string) (string, error) {
	k := call{dir: dir, args: args, config: noStatusCaches}
	if exists(filepath.Join(dir, "commondir")) && !exists(filepath.Join(dir, ".git")) {
		k.env = []string{"GIT_DIR=" + dir}
	}
	return c.run(ctx, k)
}

// revisions lists the commits under any of tips and under none of outside.
func (c *Client) revisions(ctx context.Context, dir string, tips, outside []task.SHA, options ...string) ([]task.SHA, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	out, err := c.run(ctx, call{dir: dir, stdin: revisionLines(tips, outside), args: slices.Concat([]string{"rev-list", "--ignore-missing"}, options, []string{"--stdin"})})
	return commitsIn(out), err
}

func revisionLines(tips, outside []task.SHA) string {
	var lines strings.Builder
	for _, commit := range present(tips) {
		fmt.Fprintln(&lines, commit)
	}
	for _, commit := range present(outside) {
		fmt.Fprintf(&lines, "^%s\n", commit)
	}
	return lines.String()
}
