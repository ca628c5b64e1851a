package simulation

import (
	"context"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/brief"
	"pablo/core/workflow/rebase"
	"pablo/core/workflow/scope"
)

// This file is the half of git that only reads commits and trees.

const (
	// clashing are the edits of one line of clashingFile. Each other edit has a file of its own.
	clashing     work = 0x4924924924924924
	clashingFile      = "cart.go"
)

func (edits work) paths() (paths []string) {
	if edits&clashing != 0 {
		paths = append(paths, clashingFile)
	}
	for rest := uint64(edits &^ clashing); rest != 0; rest &= rest - 1 {
		paths = append(paths, "edit-"+strconv.Itoa(bits.TrailingZeros64(rest)))
	}
	return paths
}

func (edits work) tree() workflow.Tree {
	return workflow.Tree("t" + strconv.FormatUint(uint64(edits), 16))
}

// patched makes in these edits the change between two others.
func (edits work) patched(from, to work) work { return edits&^(from&^to) | to&^from }

// clashes reports whether both sides of a merge have changed the same line, each in its own way.
func (edits work) clashes(from, to work) bool {
	return to&^from&^edits&clashing != 0 && edits&^from&^to&clashing != 0
}

func (r *repository) filesOf(tree workflow.Tree) work {
	if digits, is := strings.CutPrefix(string(tree), "t"); is {
		edits, _ := strconv.ParseUint(digits, 16, 64)
		return work(edits)
	}
	if child, is := strings.CutSuffix(string(tree), "^"); is {
		return r.workIn(r.revisions.at(task.SHA(child)).parent)
	}
	return r.workIn(task.SHA(tree))
}

// between lists the commits under tip and under none of outside, newest first.
func (r *repository) between(tip task.SHA, outside ...task.SHA) (commits []task.SHA) {
	for ; tip != "" && !slices.ContainsFunc(outside, func(other task.SHA) bool { return r.contains(other, tip) }); tip = r.revisions.at(tip).parent {
		commits = append(commits, tip)
	}
	return commits
}

// common is the newest commit under tip that is under one of others.
func (r *repository) common(tip task.SHA, others ...task.SHA) task.SHA {
	if own := r.between(tip, others...); len(own) > 0 {
		return r.revisions.at(own[len(own)-1]).parent
	}
	return tip
}

func person(login task.Login) git.Person {
	return git.Person{Name: string(login), Email: string(login) + "@shop.test"}
}

func (simGit) Identities(context.Context, string) ([]git.Person, error) {
	return []git.Person{person(user)}, nil
}

func (g simGit) Authors(_ context.Context, _ string, tip task.SHA, outside ...task.SHA) (authors []workflow.Authored, _ error) {
	for _, sha := range g.between(tip, outside...) {
		authors = append(authors, workflow.Authored{By: person(g.revisions.at(sha).author)})
	}
	return authors, nil
}

func (g simGit) Series(_ context.Context, _ string, tip task.SHA, outside ...task.SHA) (series []rebase.Commit, _ error) {
	for _, sha := range slices.Backward(g.between(tip, outside...)) {
		series = append(series, rebase.Commit{SHA: sha, Author: string(g.revisions.at(sha).author), Subject: string(g.revisions.at(sha).original)})
	}
	return series, nil
}

func (g simGit) Diverge(_ context.Context, _ string, base, tip task.SHA) (rebase.Divergence, error) {
	d := rebase.Divergence{Ahead: g.between(tip, base), Behind: len(g.between(base, tip)), Common: g.common(tip, base), Authors: map[task.SHA]workflow.Authored{}}
	for _, sha := range d.Ahead {
		d.Authors[sha] = workflow.Authored{By: person(g.revisions.at(sha).author)}
	}
	return d, nil
}

func (g simGit) Merge(_ context.Context, _ string, plan task.Rebase) (rebase.Merge, error) {
	onto, from, to := g.workIn(plan.Onto.Commit), g.workIn(g.common(plan.Tip, plan.Onto.Commit, plan.Fork)), g.workIn(plan.Tip)
	merge := rebase.Merge{Tree: onto.patched(from, to).tree()}
	if onto.clashes(from, to) {
		merge.Files, merge.Conflict = []string{clashingFile}, task.Evidence(fmt.Sprint(onto&clashing, to&clashing))
	}
	return merge, nil
}

func (g simGit) Dropped(_ context.Context, _ string, tip task.SHA, past rebase.BaseHistory) ([]task.SHA, error) {
	tips := append(slices.Clone(g.reflog[past.Local]), past.Head)
	for sha, pushed := range g.sighted[remoteBranch{past.Remote, past.Branch}] {
		if past.Mine || !pushed {
			tips = append(tips, sha)
		}
	}
	var dropped []task.SHA
	for _, old := range tips {
		dropped = append(dropped, g.between(old, tip)...)
	}
	slices.Sort(dropped)
	return slices.Compact(dropped), nil
}

func (g simGit) Markers(_ context.Context, _ string, tip task.SHA, outside ...task.SHA) (markers []rebase.Marker, _ error) {
	for _, sha := range g.between(tip, outside...) {
		if g.revisions.at(sha).marked {
			markers = append(markers, rebase.Marker{Path: clashingFile, Line: "<<<<<<<"})
		}
	}
	return markers, nil
}

func (g simGit) Changed(_ context.Context, _ string, from, to workflow.Tree) ([]string, error) {
	return (g.filesOf(from) ^ g.filesOf(to)).paths(), nil
}

func (g simGit) TreeChanges(_ context.Context, _ string, from, to workflow.Tree) (changes []scope.Change, _ error) {
	for _, path := range (g.filesOf(from) ^ g.filesOf(to)).paths() {
		changes = append(changes, scope.Change{Kind: scope.Modified, Path: path})
	}
	return changes, nil
}

func (g simGit) Mirrored(_ context.Context, _ string, remote task.Remote) (map[task.Branch]task.SHA, error) {
	return maps.Clone(g.mirrors[remote]), nil
}

func (simGit) TreeFiles(context.Context, string, workflow.Tree) ([]string, error) {
	return []string{clashingFile}, nil
}

func (simGit) Touched(context.Context, string, task.SHA, task.SHA) ([]string, error) { return nil, nil }

func (simGit) RecentCommits(context.Context, string, task.SHA, int) ([]brief.Commit, error) {
	return nil, nil
}

func (simGit) EditedMerge(context.Context, string, task.SHA, ...task.SHA) (task.SHA, error) {
	return "", nil
}

func (simGit) LogWithPatches(context.Context, string, []string, task.SHA, ...task.SHA) (string, error) {
	return "", nil
}

func (simGit) RangeDiff(context.Context, string, task.Rebase, task.SHA) (string, error) {
	return "", nil
}
