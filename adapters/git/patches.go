package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pablo/core/git"
	"pablo/core/lists"
	"pablo/core/task"
)

// patch is a commit, as far as it can be known again after a rebase.
type patch struct {
	commit            task.SHA
	subject           string
	parents           int
	author, committer git.Person
	// written and committed are in Unix time. A rebase and an amend keep the first.
	written, committed int64
	// id stands for what the commit changes, once identify has set it. It is empty for no change, as in most merges.
	id string
}

// writtenWith reports whether two commits have the same author and date, as the versions of one commit do.
func (p patch) writtenWith(other patch) bool {
	return p.written == other.written && p.author.Email == other.author.Email
}

// patches lists, newest first, the commits under tips or what options name, and under none of outside.
func (c *Client) patches(ctx context.Context, dir string, tips, outside []task.SHA, options ...string) ([]patch, error) {
	format := []string{"--date-order", "--encoding=UTF-8", "--no-commit-header", "--format=%H%x00%P%x00%aN%x00%aE%x00%cN%x00%cE%x00%at%x00%ct%x00%s%x00"}
	out, err := c.walk(ctx, dir, tips, outside, append(format, options...)...)
	var patches []patch
	for fields := records(out); len(fields) >= 9; fields = fields[9:] {
		// A commit may have no valid date.
		written, _ := strconv.ParseInt(fields[6], 10, 64)
		committed, _ := strconv.ParseInt(fields[7], 10, 64)
		patches = append(patches, patch{
			commit: task.SHA(strings.TrimSpace(fields[0])), parents: len(strings.Fields(fields[1])), subject: fields[8], written: written, committed: committed,
			author: git.Person{Name: fields[2], Email: fields[3]}, committer: git.Person{Name: fields[4], Email: fields[5]},
		})
	}
	return patches, err
}

// How many lines around a change are part of its id. A rebase that is clean keeps one.
const (
	anywhere = 0
	inPlace  = 1
)

// identify gives each patch its id. Git's own would overlook a change of indentation.
func (c *Client) identify(ctx context.Context, dir string, around int, lists ...[]patch) error {
	var commits []task.SHA
	for _, p := range slices.Concat(lists...) {
		commits = append(commits, p.commit)
	}
	if commits == nil {
		return nil
	}
	out, err := c.run(ctx, call{dir: dir, config: plainLog, stdin: revisionLines(commits, nil), args: slices.Concat([]string{"log"}, plainPatch, []string{
		"--no-walk", "--no-notes", "--no-decorate", "--format=%x00%H", "--patch", "--remerge-diff", "--unified=" + strconv.Itoa(around),
		"--inter-hunk-context=0", "--full-index", "--find-renames", "--stdin",
	})})
	ids := map[task.SHA]string{}
	for _, entry := range strings.Split("\n"+out, "\n\x00")[1:] {
		commit, diff, _ := strings.Cut(entry, "\n")
		ids[task.SHA(commit)] = fingerprint(strings.Trim(diff, "\n"))
	}
	for _, list := range lists {
		for i := range list {
			list[i].id = ids[list[i].commit]
		}
	}
	return err
}

// fingerprint leaves out of a diff what a rebase changes: the line numbers, and the ids and likeness of text files.
func fingerprint(diff string) string {
	if diff == "" {
		return ""
	}
	hash, ids := sha256.New(), ""
	for line := range strings.SplitSeq(diff, "\n") {
		switch {
		case strings.HasPrefix(line, "index "):
			ids = line
		case strings.HasPrefix(line, "Binary files "):
			fmt.Fprintln(hash, ids)
		case !strings.HasPrefix(line, "@@") && !strings.HasPrefix(line, "similarity index "):
			fmt.Fprintln(hash, line)
		}
	}
	return string(hash.Sum(nil))
}

// writtenWithAny keeps the patches that may be versions of others.
func writtenWithAny(patches, others []patch) []patch {
	return lists.Filter(patches, func(p patch) bool { return slices.ContainsFunc(others, p.writtenWith) })
}
