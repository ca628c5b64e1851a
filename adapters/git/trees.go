package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/brief"
	"pablo/core/workflow/scope"
)

// TreeChanges lists how two trees differ, with renames found.
func (c *Client) TreeChanges(ctx context.Context, dir string, from, to workflow.Tree) ([]scope.Change, error) {
	out, err := c.read(ctx, dir, "diff-tree", "-r", "-z", "--raw", "--find-renames", "--ignore-submodules=none", "--end-of-options", string(from), string(to), "--")
	var changes []scope.Change
	for fields := records(out); len(fields) >= 2; fields = fields[2:] {
		facts := strings.Fields(fields[0]) // both modes, both ids, and a letter
		change := scope.Change{Kind: scope.Modified, Path: fields[1], Repository: facts[1] == submoduleMode, Link: facts[1] == linkMode}
		switch letter := facts[4][0]; {
		case letter == 'A':
			change.Kind = scope.Created
		case letter == 'D':
			change.Kind = scope.Deleted
		case letter == 'R' && len(fields) >= 3:
			change.Kind, change.From, change.Path = scope.Renamed, fields[1], fields[2]
			fields = fields[1:]
		}
		changes = append(changes, change)
	}
	return changes, err
}

// Touched lists the files that are new or changed in head since its merge base with base.
func (c *Client) Touched(ctx context.Context, dir string, base, head task.SHA) ([]string, error) {
	if err := checkCommits(base, head); err != nil || base == head {
		return nil, err
	}
	out, err := c.read(ctx, dir, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=d", "--merge-base", string(base), string(head), "--")
	return records(out), err
}

// TreeFiles gives the paths of all the files in a tree, sorted.
func (c *Client) TreeFiles(ctx context.Context, dir string, tree workflow.Tree) ([]string, error) {
	out, err := c.read(ctx, dir, "ls-tree", "-r", "-z", "--name-only", "--full-tree", "--end-of-options", string(tree))
	paths := records(out)
	slices.Sort(paths)
	return paths, err
}

// ReadBlob gives at most limit bytes of a file in a tree.
func (c *Client) ReadBlob(ctx context.Context, dir string, tree workflow.Tree, path string, limit int) (string, error) {
	content := &beginning{room: limit}
	_, err := c.run(ctx, call{dir: dir, stdout: content, args: []string{"cat-file", "blob", string(tree) + ":" + path}})
	return content.kept.String(), err
}

// beginning keeps the start of what is written to it.
type beginning struct {
	kept strings.Builder
	room int
}

func (b *beginning) Write(p []byte) (int, error) {
	b.kept.Write(p[:min(len(p), b.room-b.kept.Len())])
	return len(p), nil
}

// RecentCommits lists the newest commits up to tip with their files, merges and first commits aside.
func (c *Client) RecentCommits(ctx context.Context, dir string, tip task.SHA, limit int) ([]brief.Commit, error) {
	const mark = "\x01"
	out, err := c.readLog(ctx, dir, tip, nil, "--min-parents=1", "--no-merges", "--no-renames", "--name-only", "-z", "--max-count="+strconv.Itoa(limit), "--format=%x01%an")
	var commits []brief.Commit
	for _, field := range records(out) {
		if author, begins := strings.CutPrefix(field, mark); begins {
			commits = append(commits, brief.Commit{Author: author})
		} else if last := len(commits) - 1; last >= 0 {
			commits[last].Files = append(commits[last].Files, strings.TrimPrefix(field, "\n"))
		}
	}
	return commits, err
}

const (
	noMode        = "000000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// difference is one path that differs between two trees.
type difference struct{ path, oldMode, newMode, oldID, newID string }

func (c *Client) differences(ctx context.Context, dir string, from, to workflow.Tree) ([]difference, error) {
	out, err := c.read(ctx, dir, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "--end-of-options", string(from), string(to), "--")
	var found []difference
	for fields := records(out); len(fields) >= 2; fields = fields[2:] {
		if facts := strings.Fields(strings.TrimPrefix(fields[0], ":")); len(facts) >= 4 {
			found = append(found, difference{fields[1], facts[0], facts[1], facts[2], facts[3]})
		}
	}
	return found, err
}

// Changed lists the paths that differ between two trees. A rename is two paths.
func (c *Client) Changed(ctx context.Context, dir string, from, to workflow.Tree) ([]string, error) {
	found, err := c.differences(ctx, dir, from, to)
	var paths []string
	for _, d := range found {
		paths = append(paths, d.path)
	}
	return paths, err
}
