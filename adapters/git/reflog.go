package git

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/fault"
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
	return c.independent(ctx, call{dir: going.Clone}, unheld)
}

// independent lists those of the commits that lie under none of the others. at says where git runs.
func (c *Client) independent(ctx context.Context, at call, commits []task.SHA) ([]task.SHA, error) {
	at.args, at.stdin = []string{"rev-list", "--stdin"}, strings.ReplaceAll(revisionLines(commits, nil), "\n", "^!\n")
	out, err := c.run(ctx, at)
	return commitsIn(out), err
}

// mergeBase is empty for commits that have no ancestor in common. Git takes them only as arguments, so it gets some at a time.
func (c *Client) mergeBase(ctx context.Context, dir string, commits []task.SHA) (base []task.SHA, _ error) {
	const atOnce = 2000
	for some := range slices.Chunk(commits, atOnce) {
		args := []string{"merge-base", "--octopus"}
		for _, commit := range slices.Concat(base, some) {
			args = append(args, string(commit))
		}
		out, err := c.read(ctx, dir, args...)
		if answeredNo(err) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		base = commitsIn(out)
	}
	return base, nil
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

// Renamed finds the branch that once had the old name. A rename takes the reflog along, and says so in it.
func (c *Client) Renamed(ctx context.Context, clone string, old task.Branch) (task.Branch, error) {
	out, err := c.read(ctx, clone, "log", "--walk-reflogs", "--branches", "--no-show-signature", "--format=%gD",
		"--fixed-strings", "--grep-reflog=renamed refs/heads/"+string(old)+" to refs/heads/", "--")
	if err != nil {
		return "", err
	}
	// The newest comes first, in case the name has been used again since.
	selector, _, _ := strings.Cut(out, "\n")
	name, _, found := strings.Cut(strings.TrimPrefix(selector, "refs/heads/"), "@{")
	if !found {
		return "", fmt.Errorf("branch %s: %w", old, fault.ErrNotFound)
	}
	return task.Branch(name), nil
}

// PushedTo reports whether a local branch has been pushed to the remote's branch under the name that it has now.
func (c *Client) PushedTo(ctx context.Context, clone string, local task.Branch, remote task.Remote, branch task.Branch) (bool, error) {
	_, pushed, err := c.pastTips(ctx, clone, []string{trackingRef(remote, branch)})
	if err != nil || pushed == nil {
		return false, err
	}
	moves, err := c.branchLog(ctx, clone, local)
	for _, m := range moves {
		// What was pushed before this was another branch's, or had another name.
		if strings.HasPrefix(m.why, createdFrom) || strings.Contains(m.why, "renamed "+heads+string(branch)+" to ") {
			break
		}
		if slices.Contains(pushed, m.to) {
			return true, nil
		}
	}
	return false, err
}

const createdFrom = "branch: Created from "

// BegunHere reports whether a branch was made in this clone, and is no checkout of a remote's branch of its name.
func (c *Client) BegunHere(ctx context.Context, clone string, branch task.Branch) (bool, error) {
	moves, err := c.branchLog(ctx, clone, branch)
	if len(moves) == 0 {
		return false, err
	}
	from, created := strings.CutPrefix(moves[len(moves)-1].why, createdFrom)
	return created && !strings.HasSuffix(from, "/"+string(branch)), err
}

// reflogEntry is one change of a branch.
type reflogEntry struct {
	to  task.SHA
	why string
}

// branchLog is a branch's reflog, newest first.
func (c *Client) branchLog(ctx context.Context, clone string, branch task.Branch) ([]reflogEntry, error) {
	out, err := c.run(ctx, call{dir: clone, config: plainLog, args: []string{"log", "--walk-reflogs", "--no-color", "--format=%H %gs", heads + string(branch), "--"}})
	var entries []reflogEntry
	for line := range strings.SplitSeq(out, "\n") {
		if commit, why, found := strings.Cut(line, " "); found {
			entries = append(entries, reflogEntry{task.SHA(commit), why})
		}
	}
	return entries, err
}
