package gated_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/brief"
	"pablo/core/workflow/scope"
)

const (
	branch task.Branch = "work"
	// As a file's content, nested makes it a repository of its own, and unstorable something that no tree can hold.
	nested     = "(a repository)"
	unstorable = "(an edit in a submodule)"
	// outsideLink makes it a symbolic link to that place.
	outsideLink = "/opt/prices"
)

// files maps paths to contents. In an edit, no content deletes the file.
type files map[string]string

func (f files) with(edits files) files {
	edited := files{}
	maps.Copy(edited, f)
	maps.Copy(edited, edits)
	maps.DeleteFunc(edited, func(_, content string) bool { return content == "" })
	return edited
}

type commit struct {
	parent  task.SHA
	message string
}

// repo is a clone, its remote and its scratch folders, in memory.
type repo struct {
	workflow.Git
	commits map[task.SHA]commit
	// trees has each commit's files too.
	trees   map[workflow.Tree]files
	refs    map[string]task.SHA
	remote  task.SHA
	folders map[string]files
}

func (r *repo) add(parent task.SHA, message string, edits files) task.SHA {
	sha := task.SHA(fmt.Sprintf("c%06d", len(r.commits)))
	r.commits[sha], r.trees[workflow.Tree(sha)] = commit{parent, message}, r.at(parent).with(edits)
	return sha
}

func (r *repo) at(sha task.SHA) files { return r.trees[workflow.Tree(sha)] }

func (r *repo) tip() task.SHA { return r.refs["refs/heads/"+string(branch)] }

// commit is the user's, on the task's branch.
func (r *repo) commit(edits files) task.SHA {
	r.refs["refs/heads/"+string(branch)] = r.add(r.tip(), "Mine", edits)
	return r.tip()
}

// subjects lists the commits under a tip that are not the user's, oldest first.
func (r *repo) subjects(tip task.SHA) string {
	var subjects []string
	for ; tip != ""; tip = r.commits[tip].parent {
		if subject, _, _ := strings.Cut(r.commits[tip].message, "\n"); subject != "Mine" {
			subjects = slices.Insert(subjects, 0, subject)
		}
	}
	return strings.Join(subjects, ", ")
}

func (r *repo) Branches(context.Context, string) (map[task.Branch]task.SHA, error) {
	branches := map[task.Branch]task.SHA{}
	for ref, tip := range r.refs {
		if name, is := strings.CutPrefix(ref, "refs/heads/"); is {
			branches[task.Branch(name)] = tip
		}
	}
	return branches, nil
}

func (*repo) Mirror(context.Context, string, task.Remote, []task.Branch) error { return nil }

func (r *repo) Mirrored(context.Context, string, task.Remote) (map[task.Branch]task.SHA, error) {
	return map[task.Branch]task.SHA{branch: r.remote}, nil
}

func (r *repo) Contains(_ context.Context, _ string, tip, sha task.SHA) (bool, error) {
	for tip != "" && tip != sha {
		tip = r.commits[tip].parent
	}
	return tip != "", nil
}

func (r *repo) Keep(_ context.Context, _, ref string, sha task.SHA) error {
	r.refs[ref] = sha
	return nil
}

func (r *repo) CheckMove(_ context.Context, move workflow.Move) (string, error) {
	if r.tip() != move.From && r.tip() != move.To {
		return "", workflow.Obstaclef("the branch has moved")
	}
	return "", nil
}

func (r *repo) Move(ctx context.Context, move workflow.Move) error {
	if _, err := r.CheckMove(ctx, move); err != nil {
		return err
	}
	return r.Keep(ctx, "", "refs/heads/"+string(branch), move.To)
}

func (*repo) RecoverMove(context.Context, workflow.Move) (workflow.Recovered, error) {
	return workflow.Recovered{}, nil
}

func (r *repo) Publish(_ context.Context, _ string, _ task.Remote, _ task.Branch, sha, lease task.SHA) error {
	if r.remote != lease {
		return fmt.Errorf("the remote is at %s, not %s", r.remote, lease)
	}
	r.remote = sha
	return nil
}

func (r *repo) Snapshot(_ context.Context, dir string) (workflow.Tree, error) {
	for path, content := range r.folders[dir] {
		if content == unstorable {
			return "", workflow.Obstaclef("%s is in a submodule", path)
		}
	}
	tree := workflow.Tree(fmt.Sprintf("%q", r.folders[dir]))
	r.trees[tree] = r.folders[dir]
	return tree, nil
}

func (r *repo) Restore(_ context.Context, dir string, to workflow.Tree) error {
	r.folders[dir] = r.trees[to]
	return nil
}

func (r *repo) TreeChanges(_ context.Context, _ string, from, to workflow.Tree) (changes []scope.Change, _ error) {
	before, after := r.trees[from], r.trees[to]
	for _, path := range slices.Sorted(maps.Keys(before.with(after))) {
		change := scope.Change{Kind: scope.Modified, Path: path, Repository: after[path] == nested, Link: after[path] == outsideLink}
		switch {
		case before[path] == after[path]:
			continue
		case before[path] == "":
			change.Kind = scope.Created
		case after[path] == "":
			change.Kind = scope.Deleted
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func (r *repo) Changed(ctx context.Context, dir string, from, to workflow.Tree) ([]string, error) {
	changes, err := r.TreeChanges(ctx, dir, from, to)
	return scope.Paths(changes), err
}

func (r *repo) CommitChange(ctx context.Context, dir string, parent task.SHA, from, to workflow.Tree, message string) (task.SHA, error) {
	paths, err := r.Changed(ctx, dir, from, to)
	edits := files{}
	for _, path := range paths {
		edits[path] = r.trees[to][path]
	}
	return r.add(parent, message, edits), err
}

func (r *repo) Touched(ctx context.Context, dir string, base, head task.SHA) ([]string, error) {
	paths, err := r.Changed(ctx, dir, workflow.Tree(base), workflow.Tree(head))
	return slices.DeleteFunc(paths, func(path string) bool { return r.at(head)[path] == "" }), err
}

func (r *repo) TreeFiles(_ context.Context, _ string, tree workflow.Tree) ([]string, error) {
	return slices.Sorted(maps.Keys(r.trees[tree])), nil
}

func (r *repo) ReadBlob(_ context.Context, _ string, tree workflow.Tree, path string, limit int) (string, error) {
	content := r.trees[tree][path]
	return content[:min(limit, len(content))], nil
}

func (*repo) RecentCommits(context.Context, string, task.SHA, int) ([]brief.Commit, error) {
	return nil, nil
}
