package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/workflow"
)

// byColleague ends the id of a commit that has another author.
const byColleague = "-colleague"

// resetTooFar has the user pull a colleague's commit, and then drop it in place of their own.
// Only the remote holds it afterwards, so a push over it loses work.
func (w *world) resetTooFar(pr *pull) {
	r := &w.repo
	mine := r.local[pr.Branch]
	if mine == "" || mine != r.remote[pr.Branch] {
		return
	}
	w.logf("a colleague pushes, and the user pulls that and resets it away")
	theirs := task.SHA(fmt.Sprintf("c%06d%s", len(r.revisions), byColleague))
	r.revisions[theirs] = revision{parent: mine, work: r.workIn(mine) | r.edit()}
	w.push(pr.Branch, theirs)
	r.tracking[pr.Branch] = theirs
	r.setBranch(pr.Branch, theirs)
	r.setBranch(pr.Branch, mine)
}

func (simGit) Remotes(context.Context, string, task.Repo) (task.Remotes, error) {
	origin := task.Remote{Name: "origin", Repo: shop}
	return task.Remotes{Upstream: origin, Push: origin}, nil
}

func (g simGit) Routes(ctx context.Context, clone string, want task.Repo) (git.Routes, error) {
	remotes, err := g.Remotes(ctx, clone, want)
	return git.Routes{Remotes: remotes}, err
}

func (simGit) CheckedOut(string) task.Branch { return "" }

func (g simGit) RemoteBranches(context.Context, string, task.Remote) (git.RemoteBranches, error) {
	err := g.p.try("RemoteBranches")
	return git.RemoteBranches{Default: trunk, Tips: *deepCopy(g.remote)}, err
}

func (g simGit) Fetch(ctx context.Context, dir string, remote task.Remote, branch task.Branch) (task.SHA, error) {
	if err := g.p.try("git fetch"); err != nil {
		return "", err
	}
	g.tracking[branch] = g.remote[branch]
	return g.Tracking(ctx, dir, remote, branch)
}

func (g simGit) Tracking(_ context.Context, _ string, _ task.Remote, branch task.Branch) (task.SHA, error) {
	if g.tracking[branch] == "" {
		return "", fault.ErrNotFound
	}
	return g.tracking[branch], nil
}

func (g simGit) FetchPull(_ context.Context, _ string, _ task.Remote, pull task.PullRequest) (task.SHA, error) {
	err := g.p.try("FetchPull")
	return g.p.world.pulls[pull.Ref.Number-1].Head, err
}

func (g simGit) Push(_ context.Context, push git.Push) error {
	if err := g.p.try("Push"); err != nil {
		return err
	}
	theirs := g.remote[push.Branch]
	if theirs != push.Lease && (push.Lease != "" || !g.contains(push.Commit, theirs)) {
		return errors.New("the push was rejected")
	}
	g.tracking[push.Branch] = push.Commit
	g.p.world.push(push.Branch, push.Commit)
	g.checkNothingLost("pushing")
	return g.p.world.reply()
}

func (simGit) SetUpstream(context.Context, string, task.Branch, task.Remote, task.Branch) error {
	return nil
}

func (simGit) Renamed(context.Context, string, task.Branch) (task.Branch, error) {
	return "", fault.ErrNotFound
}

func (g simGit) Commits(_ context.Context, _ string, tip task.SHA, outside ...task.SHA) (commits []git.Commit, _ error) {
	for ; tip != "" && !slices.ContainsFunc(outside, func(other task.SHA) bool { return g.contains(other, tip) }); tip = g.revisions[tip].parent {
		commits = append(commits, git.Commit{SHA: tip})
	}
	return commits, nil
}

func (g simGit) EverHeld(_ context.Context, _ string, branch task.Branch, sha task.SHA) (bool, error) {
	g.p.enter("EverHeld")
	return slices.ContainsFunc(g.reflog[branch], func(tip task.SHA) bool { return g.contains(tip, sha) }), nil
}

// Unmatched goes by the edits that each commit adds.
func (g simGit) Unmatched(ctx context.Context, dir string, old, head task.SHA, outside ...task.SHA) (unmatched []git.Replaced, _ error) {
	commits, err := g.Commits(ctx, dir, old, append(outside, head)...)
	for _, commit := range commits {
		added := g.workIn(commit.SHA) &^ g.workIn(g.revisions[commit.SHA].parent)
		if added&^g.workIn(head) != 0 {
			unmatched = append(unmatched, git.Replaced{SHA: commit.SHA, Mine: !strings.HasSuffix(string(commit.SHA), byColleague)})
		}
	}
	return unmatched, err
}

func (simGit) Identities(context.Context, string) ([]workflow.Person, error) { return nil, nil }

func (simGit) ReadChanges(context.Context, string, []git.Change, func(git.ChangedFile)) error {
	return nil
}

func (g simGit) CommitAll(_ context.Context, path, _ string, _ ...string) error {
	tree, err := g.inWorktree("CommitAll", path)
	if err == nil {
		g.commitAll(tree)
	}
	return err
}
