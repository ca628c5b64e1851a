package git

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pablo/core/task"
)

// Rescue saves under a new ref, as one commit, the worktree's files, with its HEAD, its index and
// the commits in also as ancestors. With no worktree, it saves just those commits.
// Untracked secrets are left to Irreplaceable.
func (c *Client) Rescue(ctx context.Context, clone, worktree, ref string, also ...task.SHA) error {
	if !strings.HasPrefix(ref, "refs/") {
		return fmt.Errorf("%q is not a ref's full name", ref)
	}
	also = present(also)
	if err := checkCommits(also...); err != nil {
		return err
	}
	var saved task.SHA
	var err error
	switch {
	case worktree != "":
		saved, err = c.saveWorktree(ctx, worktree, also)
	case len(also) > 0:
		saved, err = c.commitTree(ctx, clone, string(also[0])+"^{tree}", "Commits saved by pablo", also)
	default:
		err = errors.New("there is no worktree or commit to save")
	}
	if err != nil {
		return err
	}
	return c.createRef(ctx, clone, ref, saved, "pablo: save work")
}

func (c *Client) saveWorktree(ctx context.Context, dir string, also []task.SHA) (task.SHA, error) {
	found, err := c.inspect(ctx, dir)
	if err != nil {
		return "", err
	}
	beyond := found.inSubmodules
	for _, path := range pathsOf(found.Changes, isRepository) {
		beyond = append(beyond, path+" is a repository of its own")
	}
	if len(beyond) > 0 {
		return "", fmt.Errorf("%s has work that a ref cannot hold (%s); push, move or delete that yourself", dir, some(beyond))
	}
	stagedTree, filesTree, err := c.writeTrees(ctx, found)
	if err != nil {
		return "", err
	}
	staged, err := c.commitTree(ctx, dir, stagedTree, "Staged changes saved by pablo", []task.SHA{found.Head})
	if err != nil {
		return "", err
	}
	parents := append([]task.SHA{found.Head, staged}, also...)
	for _, name := range operationCommits {
		parents = append(parents, commitsIn(found.note(name))...)
	}
	return c.commitTree(ctx, dir, filesTree, "Work saved by pablo", parents)
}

// writeTrees stores what is staged, and what is on disk but for untracked secrets.
func (c *Client) writeTrees(ctx context.Context, found inspection) (staged, files string, err error) {
	index, err := c.copyIndex(found.checkout)
	if err != nil {
		return "", "", err
	}
	defer index.remove()
	// A tree cannot hold a conflict. Its sides are in the parents, and the file stands in for them.
	if conflicts := pathsOf(found.Changes, isConflict); conflicts != nil {
		list := strings.Join(conflicts, "\x00") + "\x00"
		if _, err := index.run(ctx, call{args: []string{"update-index", "--add", "--remove", "--replace", "-z", "--stdin"}, stdin: list}); err != nil {
			return "", "", err
		}
	}
	staged, err = index.run(ctx, call{args: []string{"write-tree"}})
	if err != nil {
		return "", "", err
	}
	if err := index.watch(ctx, found.unwatched); err != nil {
		return "", "", err
	}
	secrets, err := c.untrackedSecrets(ctx, found.top, found.Changes)
	if err != nil {
		return "", "", err
	}
	paths := ".\x00"
	for _, secret := range secrets {
		paths += ":(exclude,literal)" + secret + "\x00"
	}
	add := []string{"add", "--all", "--sparse", "--no-ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul"}
	if _, err := index.run(ctx, call{reach: hooks, stdin: paths, args: add}); err != nil {
		return "", "", err
	}
	files, err = index.run(ctx, call{args: []string{"write-tree"}})
	return staged, files, err
}

func (c *Client) commitTree(ctx context.Context, dir, tree, message string, parents []task.SHA) (task.SHA, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message}
	for _, parent := range present(parents) {
		args = append(args, "-p", string(parent))
	}
	commit, err := c.run(ctx, call{dir: dir, env: fallbackIdentity, args: append(args, tree)})
	return task.SHA(commit), err
}

// fallbackIdentity makes saving work independent of the user having an identity.
var fallbackIdentity = []string{
	"GIT_AUTHOR_NAME=pablo", "GIT_AUTHOR_EMAIL=pablo@localhost",
	"GIT_COMMITTER_NAME=pablo", "GIT_COMMITTER_EMAIL=pablo@localhost",
}

// operationCommits name commits that only an unfinished operation may hold.
var operationCommits = []string{
	"MERGE_HEAD", "MERGE_AUTOSTASH",
	"rebase-merge/orig-head", "rebase-merge/autostash", "rebase-apply/orig-head", "rebase-apply/autostash",
}
