package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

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
	const label = "--format=%x00%H%n%at %ae%n%s"
	own, err := c.describe(ctx, dir, commits, nil, "--no-walk", label)
	if err != nil {
		return nil, err
	}
	oldest, err := c.mergeBase(ctx, dir, "--octopus", commits)
	if err != nil {
		return nil, err
	}
	others, err := c.describe(ctx, dir, present(tips), oldest, "--no-merges", label)
	if err != nil {
		return nil, err
	}
	namesakes := map[string][]task.SHA{}
	for commit, label := range others {
		namesakes[authorLine(label)] = append(namesakes[authorLine(label)], commit)
	}
	merges, err := c.revisions(ctx, dir, commits, nil, "--no-walk", "--min-parents=2", "--max-parents=2")
	if err != nil {
		return nil, err
	}
	compared := slices.Clone(merges)
	for _, commit := range commits {
		if candidates := namesakes[authorLine(own[commit])]; candidates != nil {
			compared = append(append(compared, commit), candidates...)
		}
	}
	// Git's own patch ids overlook a change of indentation, and a rebase that is clean keeps one line of context.
	patches, err := c.describe(ctx, dir, compared, nil, "--no-walk", "--format=%x00%H", "--patch", "--remerge-diff", "--unified=1", "--full-index", "--no-renames")
	return slices.DeleteFunc(slices.Clone(commits), func(commit task.SHA) bool {
		if slices.Contains(merges, commit) {
			return patches[commit] == ""
		}
		return slices.ContainsFunc(namesakes[authorLine(own[commit])], func(other task.SHA) bool {
			return slices.Contains(loose, commit) && others[other] == own[commit] || fingerprint(patches[other]) == fingerprint(patches[commit])
		})
	}), err
}

func authorLine(label string) string {
	line, _, _ := strings.Cut(label, "\n")
	return line
}

// describe maps commits to what git log prints after a line of NUL and their id.
func (c *Client) describe(ctx context.Context, dir string, tips, outside []task.SHA, options ...string) (map[task.SHA]string, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	out, err := c.run(ctx, call{dir: dir, config: plainLog, stdin: revisionLines(tips, outside), args: slices.Concat(
		[]string{"log", "--ignore-missing", "--no-notes", "--no-decorate", "--no-mailmap"}, plainPatch, options, []string{"--stdin"})})
	described := map[task.SHA]string{}
	for _, entry := range strings.Split("\n"+out, "\n\x00")[1:] {
		commit, rest, _ := strings.Cut(entry, "\n")
		described[task.SHA(commit)] = strings.Trim(rest, "\n")
	}
	return described, err
}

// fingerprint leaves out of a patch what a rebase changes: the line numbers, and the ids of text files.
func fingerprint(patch string) string {
	hash, ids := sha256.New(), ""
	for line := range strings.SplitSeq(patch, "\n") {
		switch {
		case strings.HasPrefix(line, "index "):
			ids = line
		case strings.HasPrefix(line, "Binary files "):
			fmt.Fprintln(hash, ids)
		case !strings.HasPrefix(line, "@@"):
			fmt.Fprintln(hash, line)
		}
	}
	return string(hash.Sum(nil))
}
