package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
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
	var unmatched []patch
	for _, p := range before {
		kept := slices.ContainsFunc(after, func(other patch) bool { return other.id == p.id })
		plainMerge := p.merge && p.id == ""
		if slices.Contains(left, p.SHA) && !kept && !plainMerge {
			unmatched = append(unmatched, p)
		}
	}
	return c.withCommitters(ctx, dir, unmatched)
}

// withCommitters looks in the reflogs for each commit's other versions. A rebase keeps the author's date.
func (c *Client) withCommitters(ctx context.Context, dir string, commits []patch) ([]git.Replaced, error) {
	if commits == nil {
		return nil, nil
	}
	oldest := slices.MinFunc(commits, func(a, b patch) int { return cmp.Compare(a.written, b.written) }).written
	list, err := c.read(ctx, dir, slices.Concat([]string{"rev-list", "--reflog", fmt.Sprintf("--max-age=%d", oldest)}, patchFormat)...)
	if err != nil {
		return nil, err
	}
	versions := slices.DeleteFunc(patchesIn(list), func(other patch) bool {
		return !slices.ContainsFunc(commits, func(p patch) bool { return p.written == other.written && p.SHA != other.SHA })
	})
	if err := c.identify(ctx, dir, versions); err != nil {
		return nil, err
	}
	replaced := make([]git.Replaced, len(commits))
	for i, p := range commits {
		for _, other := range versions {
			if other.id == p.id && !slices.Contains(p.Committers, other.Committers[0]) {
				p.Committers = append(p.Committers, other.Committers[0])
			}
		}
		replaced[i] = p.Replaced
	}
	return replaced, nil
}

// patch is a commit, and an id of the lines that it changes. It has none if it changes nothing, as most merges do.
type patch struct {
	git.Replaced
	id    string
	merge bool
	// written is the author's date, in Unix time.
	written int64
}

var patchFormat = []string{"--date-order", "--encoding=UTF-8", "--no-commit-header", "--format=%H%x00%P%x00%aN%x00%aE%x00%cN%x00%cE%x00%at%x00%s%x00"}

func patchesIn(list string) []patch {
	var patches []patch
	for fields := records(list); len(fields) >= 8; fields = fields[8:] {
		written, _ := strconv.ParseInt(fields[6], 10, 64) // a commit may have no valid date
		patches = append(patches, patch{merge: strings.Contains(fields[1], " "), written: written, Replaced: git.Replaced{
			SHA: task.SHA(strings.TrimSpace(fields[0])), Subject: fields[7],
			Author: git.Person{Name: fields[2], Email: fields[3]}, Committers: []git.Person{{Name: fields[4], Email: fields[5]}},
		}})
	}
	return patches
}

func (c *Client) patches(ctx context.Context, dir string, tip task.SHA, outside []task.SHA) ([]patch, error) {
	list, err := c.walk(ctx, dir, tip, outside, patchFormat...)
	if err != nil {
		return nil, err
	}
	patches := patchesIn(list)
	return patches, c.identify(ctx, dir, patches)
}

// identify gives each patch its id. That leaves out the lines around a change, since a rebase changes them.
func (c *Client) identify(ctx context.Context, dir string, patches []patch) error {
	if len(patches) == 0 {
		return nil
	}
	var commits strings.Builder
	for _, p := range patches {
		commits.WriteString(string(p.SHA) + "\n")
	}
	diffs, err := c.run(ctx, call{dir: dir, config: plainLog, stdin: commits.String(), args: slices.Concat([]string{"log"}, plainPatch, []string{
		"--no-walk", "--no-notes", "--format=commit %H", "--patch", "--remerge-diff", "--unified=0", "--inter-hunk-context=0", "--full-index", "--find-renames", "--stdin",
	})})
	if err != nil {
		return err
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
	return err
}
