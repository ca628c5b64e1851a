package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
)

// HasCommit reports whether the commit is in the repository.
func (c *Client) HasCommit(ctx context.Context, clone string, commit task.SHA) (bool, error) {
	if checkCommits(commit) != nil {
		return false, nil
	}
	_, err := c.run(ctx, call{
		dir:  clone,
		args: []string{"rev-parse", "--quiet", "--verify", string(commit) + "^{commit}"},
		env:  []string{"GIT_NO_LAZY_FETCH=1"}, // a partial clone would go to the network for it
	})
	if answeredNo(err) || says(err, "from promisor remote") {
		return false, nil
	}
	return err == nil, err
}

// Commits lists those reachable from tip and from none of outside, newest first.
// An outside commit that is empty or not in the repository hides nothing, so no work is overlooked.
func (c *Client) Commits(ctx context.Context, clone string, tip task.SHA, outside ...task.SHA) ([]git.Commit, error) {
	has, err := c.HasCommit(ctx, clone, tip)
	if err != nil {
		return nil, err
	}
	if !has {
		return nil, fmt.Errorf("commit %q was %w in %s", tip.Short(), fault.ErrNotFound, clone)
	}
	if err := checkCommits(present(outside)...); err != nil {
		return nil, err
	}
	out, err := c.walk(ctx, clone, []task.SHA{tip}, outside, "--date-order", "--encoding=UTF-8", "--no-commit-header", "--format=%H%x00%s%x00%b%x00")
	if err != nil {
		return nil, err
	}
	var commits []git.Commit
	for fields := records(out); len(fields) >= 3; fields = fields[3:] {
		commits = append(commits, git.Commit{
			SHA:     task.SHA(strings.TrimSpace(fields[0])),
			Subject: fields[1],
			Body:    strings.TrimRight(fields[2], "\n"),
		})
	}
	return commits, nil
}

// EverHeld reports whether the branch contains the commit or, by its reflog, once did.
func (c *Client) EverHeld(ctx context.Context, clone string, branch task.Branch, commit task.SHA) (bool, error) {
	if has, err := c.HasCommit(ctx, clone, commit); !has {
		return false, err
	}
	ref := heads + string(branch)
	tip, err := c.tip(ctx, clone, ref)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	log, err := c.read(ctx, clone, "rev-list", "--walk-reflogs", ref, "--")
	if err != nil {
		return false, err
	}
	beyond, err := c.walk(ctx, clone, []task.SHA{commit}, append(commitsIn(log), tip), "--max-count=1")
	return err == nil && beyond == "", err
}

// present leaves out empty ids and repeats.
func present(commits []task.SHA) []task.SHA {
	var kept []task.SHA
	seen := map[task.SHA]bool{"": true}
	for _, commit := range commits {
		if !seen[commit] {
			kept, seen[commit] = append(kept, commit), true
		}
	}
	return kept
}

func commitsIn(list string) []task.SHA {
	var commits []task.SHA
	for commit := range strings.FieldsSeq(list) {
		commits = append(commits, task.SHA(commit))
	}
	return commits
}

// walk runs rev-list on the commits under any of tips and under none of outside. One that is not in the repository is passed over.
func (c *Client) walk(ctx context.Context, dir string, tips, outside []task.SHA, options ...string) (string, error) {
	return c.run(ctx, call{dir: dir, stdin: revisionLines(tips, outside), args: slices.Concat([]string{"rev-list", "--ignore-missing"}, options, []string{"--stdin"})})
}

// revisions lists the commits under any of tips and under none of outside.
func (c *Client) revisions(ctx context.Context, dir string, tips, outside []task.SHA, options ...string) ([]task.SHA, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	out, err := c.walk(ctx, dir, tips, outside, options...)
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
