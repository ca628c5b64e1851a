package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

// plainPatch are the options that make a patch the same under any configuration.
var plainPatch = []string{
	"--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/",
	"--submodule=short", "--ignore-submodules=none", "-O" + os.DevNull,
}

var plainLog = []string{"log.showSignature=false", "log.follow=false", "log.showRoot=true", "i18n.logOutputEncoding=UTF-8", "core.quotePath=false"}

// Contains reports whether commit is tip or one of its ancestors. One that the repository lacks is not.
func (c *Client) Contains(ctx context.Context, dir string, tip, commit task.SHA) (bool, error) {
	if err := checkCommits(tip, commit); err != nil {
		return false, err
	}
	_, err := c.read(ctx, dir, "merge-base", "--is-ancestor", string(commit), string(tip))
	if answeredNo(err) || says(err, "Not a valid commit name "+string(commit)) {
		return false, nil
	}
	return err == nil, err
}

// Diverge compares a tip with a base, mostly in one process.
func (c *Client) Diverge(ctx context.Context, clone string, base, tip task.SHA) (rebase.Divergence, error) {
	if err := checkCommits(base, tip); err != nil || base == tip {
		return rebase.Divergence{Common: tip}, err
	}
	out, err := c.read(ctx, clone, "rev-list", "--left-right", "--boundary", "--topo-order", "--encoding=UTF-8", "--no-commit-header",
		"--format=%m%H%x00%P%x00"+authorFormat+"%x00", string(base+"..."+tip), "--")
	found := rebase.Divergence{Authors: map[task.SHA]workflow.Authored{}}
	boundaries := 0
	for fields := records(out); len(fields) >= 3; fields = fields[3:] {
		line := strings.TrimSpace(fields[0])
		switch commit := task.SHA(line[1:]); line[0] {
		case '<':
			found.Behind++
		case '>':
			found.Ahead = append(found.Ahead, commit)
			if merge := strings.Contains(fields[1], " "); !merge {
				found.Authors[commit] = authored(fields[2])
			}
		default:
			found.Common, boundaries = commit, boundaries+1
		}
	}
	if err == nil && boundaries > 1 {
		out, err = c.read(ctx, clone, "merge-base", string(base), string(tip))
		found.Common = task.SHA(out)
	}
	return found, err
}

// Merge works out the tree that a rebase should come to. It touches no worktree.
func (c *Client) Merge(ctx context.Context, clone string, plan task.Rebase) (rebase.Merge, error) {
	onto := plan.Onto.Commit
	err := checkCommits(onto, plan.Tip, cmp.Or(plan.Fork, onto))
	if err == nil && plan.Fork != "" {
		// Before 2.40 git cannot be told the merge base, but it finds this one.
		onto, err = c.commitTree(ctx, clone, string(onto)+"^{tree}", "The base's files, on the fork point", []task.SHA{plan.Fork})
	}
	if err != nil {
		return rebase.Merge{}, err
	}
	out, err := c.read(ctx, clone, "merge-tree", "--write-tree", "--no-messages", "-z", string(onto), string(plan.Tip))
	fields := records(out)
	if len(fields) == 0 || err != nil && !answeredNo(err) {
		return rebase.Merge{}, cmp.Or(err, fmt.Errorf("git merge-tree gave no tree for %s", plan.Tip.Short()))
	}
	merge := rebase.Merge{Tree: workflow.Tree(fields[0])}
	sides := sha256.New()
	for _, field := range fields[1:] {
		if stage, path, ok := strings.Cut(field, "\t"); ok {
			// Where a file meets a folder, git moves it aside under the name of its commit.
			path = strings.TrimSuffix(strings.TrimSuffix(path, "~"+string(onto)), "~"+string(plan.Tip))
			merge.Files = append(merge.Files, path)
			fmt.Fprintln(sides, stage, path)
		}
	}
	merge.Files = slices.Compact(merge.Files)
	if len(merge.Files) > 0 {
		merge.Conflict = task.Evidence(fmt.Sprintf("%x", sides.Sum(nil)[:12]))
	}
	return merge, nil
}

// log is a call of git log on the commits under tip and under none of outside.
func log(dir string, tip task.SHA, outside []task.SHA, options ...string) (call, error) {
	outside = present(outside)
	args := slices.Concat([]string{"log", "--no-notes", "--no-decorate", "--no-mailmap"}, plainPatch, options, []string{string(tip)})
	for _, commit := range outside {
		args = append(args, "^"+string(commit))
	}
	return call{dir: dir, config: plainLog, args: append(args, "--")}, checkCommits(append(outside, tip)...)
}

func (c *Client) readLog(ctx context.Context, dir string, tip task.SHA, outside []task.SHA, options ...string) (string, error) {
	k, err := log(dir, tip, outside, options...)
	if err != nil {
		return "", err
	}
	return c.run(ctx, k)
}

// Series lists commits in the order in which a rebase replays them.
func (c *Client) Series(ctx context.Context, dir string, tip task.SHA, outside ...task.SHA) ([]rebase.Commit, error) {
	out, err := c.readLog(ctx, dir, tip, outside, "--topo-order", "--reverse", "-z", "--format=%H%x00%P%x00%ae%x00%s")
	var series []rebase.Commit
	for fields := records(out); len(fields) >= 4; fields = fields[4:] {
		series = append(series, rebase.Commit{SHA: task.SHA(fields[0]), Merge: strings.Contains(fields[1], " "), Author: fields[2], Subject: fields[3]})
	}
	return series, err
}

// EditedMerge finds a merge commit that differs from what merging its parents gives.
func (c *Client) EditedMerge(ctx context.Context, dir string, tip task.SHA, outside ...task.SHA) (task.SHA, error) {
	out, err := c.readLog(ctx, dir, tip, outside, "--merges", "--remerge-diff", "--format=%x00%H")
	for _, entry := range strings.Split(out, "\x00") {
		if commit, patch, _ := strings.Cut(entry, "\n"); strings.TrimSpace(patch) != "" {
			return task.SHA(commit), err
		}
	}
	return "", err
}

// Markers lists the lines like conflict markers that commits add, also in files that are marked as not text.
func (c *Client) Markers(ctx context.Context, dir string, tip task.SHA, outside ...task.SHA) ([]rebase.Marker, error) {
	out, err := c.readLog(ctx, dir, tip, outside, "--no-merges", "--patch", "--unified=0", "--text", "--find-renames", "--format=", `-G^(<{7}|>{7}|[|]{7}|={7})`)
	var markers []rebase.Marker
	var path string
	for line := range strings.SplitSeq(out, "\n") {
		if name, isHeader := strings.CutPrefix(line, "+++ "); isHeader {
			path = strings.TrimPrefix(strings.Trim(name, "\"\t"), "b/")
		} else if added, ok := strings.CutPrefix(strings.TrimSuffix(line, "\r"), "+"); ok && likeAMarker(added) {
			markers = append(markers, rebase.Marker{Path: path, Line: added})
		}
	}
	return markers, err
}

func likeAMarker(line string) bool {
	const size = 7
	run, _, _ := strings.Cut(line, " ")
	return line == strings.Repeat("=", size) || len(run) >= size && strings.ContainsAny(run[:1], "<>|") && strings.Trim(run, run[:1]) == ""
}

// LogWithPatches is the newest commits that touch the paths, each with its message and its patch of those paths.
func (c *Client) LogWithPatches(ctx context.Context, dir string, paths []string, tip task.SHA, outside ...task.SHA) (string, error) {
	const mostPaths, longest = 200, 24 << 10
	k, err := log(dir, tip, outside, "--no-merges", "--max-count=20", "--patch", "--unified=3", "--abbrev=7", "--format=commit %h by %an%n%n%w(0,4,4)%B")
	if err != nil {
		return "", err
	}
	excerpt := agent.NewHeadExcerpter(longest)
	k.args, k.stdout = append(k.args, literally(paths[:min(len(paths), mostPaths)])...), excerpt
	_, err = c.run(ctx, k)
	return excerpt.String(), err
}

// RangeDiff shows how a plan's commits differ from what they have become.
func (c *Client) RangeDiff(ctx context.Context, dir string, plan task.Rebase, result task.SHA) (string, error) {
	before := cmp.Or(plan.Fork, plan.Onto.Commit)
	if err := checkCommits(before, plan.Tip, plan.Onto.Commit, result); err != nil {
		return "", err
	}
	// By default git takes a small commit that has changed much for another one, and shows nothing.
	return c.run(ctx, call{dir: dir, config: append([]string{"diff.context=3", "core.abbrev=7"}, plainLog...), args: []string{
		"range-diff", "--no-color", "--no-ext-diff", "--no-notes", "--creation-factor=999", string(before + ".." + plan.Tip), string(plan.Onto.Commit + ".." + result),
	}})
}

func literally(paths []string) []string {
	return lists.Map(paths, func(path string) string { return ":(literal)" + path })
}
