package git

import (
	"context"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
)

// Unmatched lists the commits under old, and under none of outside, whose patch is in no commit under head.
func (c *Client) Unmatched(ctx context.Context, dir string, old, head task.SHA, outside ...task.SHA) ([]git.Replaced, error) {
	outside = present(outside)
	if err := checkCommits(append([]task.SHA{old, head}, outside...)...); err != nil {
		return nil, err
	}
	// This finds those that have gone into the base, which may have too many commits to compare by patches.
	out, err := c.read(ctx, dir, "rev-list", "--cherry-pick", "--left-only", string(old+"..."+head), "--")
	if err != nil || out == "" {
		return nil, err
	}
	left := commitsIn(out)
	before, err := c.patches(ctx, dir, old, append(slices.Clip(outside), head))
	if err != nil {
		return nil, err
	}
	after, err := c.patches(ctx, dir, head, append(slices.Clip(outside), old))
	if err != nil {
		return nil, err
	}
	me, err := c.me(ctx, dir)
	if err != nil {
		return nil, err
	}
	var unmatched []git.Replaced
	for _, p := range before {
		kept := slices.ContainsFunc(after, func(other patch) bool { return other.id == p.id })
		plainMerge := p.merge && p.id == ""
		if slices.Contains(left, p.SHA) && !kept && !plainMerge {
			p.Mine = strings.EqualFold(p.ident, me)
			unmatched = append(unmatched, p.Replaced)
		}
	}
	return unmatched, nil
}

// patch is a commit, and an id of the lines that it changes. It has none if it changes nothing, as most merges do.
type patch struct {
	git.Replaced
	ident, id string
	merge     bool
}

// patches leaves the lines around a change out of its id, since a rebase changes them.
func (c *Client) patches(ctx context.Context, dir string, tip task.SHA, outside []task.SHA) ([]patch, error) {
	list, err := c.walk(ctx, dir, tip, outside, "--date-order", "--encoding=UTF-8", "--no-commit-header", "--format=%H%x00%P%x00%aN%x00%aE%x00%s%x00")
	if err != nil || list == "" {
		return nil, err
	}
	var patches []patch
	var commits strings.Builder
	for fields := records(list); len(fields) >= 5; fields = fields[5:] {
		commit := git.Replaced{SHA: task.SHA(strings.TrimSpace(fields[0])), Author: fields[2], Subject: fields[4]}
		patches = append(patches, patch{Replaced: commit, ident: fields[2] + " <" + fields[3] + ">", merge: strings.Contains(fields[1], " ")})
		commits.WriteString(string(commit.SHA) + "\n")
	}
	diffs, err := c.run(ctx, call{dir: dir, config: plainLog, stdin: commits.String(), args: slices.Concat([]string{"log"}, plainPatch, []string{
		"--no-walk", "--no-notes", "--format=commit %H", "--patch", "--remerge-diff", "--unified=0", "--inter-hunk-context=0", "--full-index", "--find-renames", "--stdin",
	})})
	if err != nil {
		return nil, err
	}
	ids, err := c.run(ctx, call{dir: dir, stdin: diffs + "\n", args: []string{"patch-id", "--stable"}})
	idOf := map[task.SHA]string{}
	for line := range strings.SplitSeq(ids, "\n") {
		id, commit, _ := strings.Cut(line, " ")
		idOf[task.SHA(commit)] = id
	}
	for i := range patches {
		patches[i].id = idOf[patches[i].SHA]
	}
	return patches, err
}

// me is the name and address that the user's commits get, as the repository's .mailmap spells them.
func (c *Client) me(ctx context.Context, dir string) (string, error) {
	ident, err := c.read(ctx, dir, "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return "", err
	}
	return c.run(ctx, call{dir: dir, stdin: ident[:strings.LastIndex(ident, ">")+1] + "\n", args: []string{"check-mailmap", "--stdin"}})
}
