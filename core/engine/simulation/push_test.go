package simulation

import (
	"context"
	"errors"
	"slices"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/task"
)

// resetTooFar has the user pull a colleague's commit, and then drop it in place of their own.
// Only the remote holds it afterwards, so a push over it loses work.
func (w *world) resetTooFar(pr *pull) {
	r := &w.repo
	mine := r.local[pr.Branch]
	if mine == "" || mine != r.remote[pr.Branch] {
		return
	}
	w.logf("a colleague pushes, and the user pulls that and resets it away")
	theirs := r.commitBy(colleague, mine, r.edit())
	w.push(pr.Branch, theirs)
	w.track(pr.Branch, theirs, false)
	r.setBranch(pr.Branch, theirs)
	r.setBranch(pr.Branch, mine)
}

func (g simGit) Remotes(context.Context, string, task.Repo) (task.Remotes, error) {
	return g.p.world.remotes(), nil
}

func (g simGit) Routes(ctx context.Context, clone string, want task.Repo) (git.Routes, error) {
	remotes, err := g.Remotes(ctx, clone, want)
	return git.Routes{Remotes: remotes}, err
}

func (simGit) CheckedOut(string) task.Branch { return "" }

func (g simGit) RemoteBranches(_ context.Context, _ string, remote task.Remote) (git.RemoteBranches, error) {
	err := g.p.try("RemoteBranches")
	tips := map[task.Branch]task.SHA{}
	for branch := range g.remote {
		if tip := g.p.world.tipOn(remote, branch); tip != "" {
			tips[branch] = tip
		}
	}
	return git.RemoteBranches{Default: trunk, Tips: tips}, err
}

func (g simGit) Fetch(ctx context.Context, dir string, remote task.Remote, branch task.Branch) (task.SHA, error) {
	if err := g.p.try("git fetch"); err != nil {
		return "", err
	}
	if w := g.p.world; remote == w.homeOf(branch) {
		w.track(branch, g.remote[branch], false)
	}
	return g.Tracking(ctx, dir, remote, branch)
}

func (g simGit) Tracking(_ context.Context, _ string, remote task.Remote, branch task.Branch) (task.SHA, error) {
	tip := g.tracking[branch]
	if w := g.p.world; remote != w.homeOf(branch) {
		tip = w.tipOn(remote, branch)
	}
	if tip == "" {
		return "", fault.ErrNotFound
	}
	return tip, nil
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
	return g.update(push.Remote, push.Branch, push.Commit)
}

// update is a push that the remote has taken.
func (g simGit) update(remote task.Remote, branch task.Branch, commit task.SHA) error {
	w := g.p.world
	w.require(branch != trunk && remote == w.homeOf(branch), sparesOthers, "%s pushes to %s on %s", g.p, branch, remote.Name)
	w.track(branch, commit, true)
	w.push(branch, commit)
	g.checkNothingLost("pushing")
	return w.reply()
}

func (simGit) SetUpstream(context.Context, string, task.Branch, task.Remote, task.Branch) error {
	return nil
}

func (simGit) Renamed(context.Context, string, task.Branch) (task.Branch, error) {
	return "", fault.ErrNotFound
}

func (g simGit) Commits(_ context.Context, _ string, tip task.SHA, outside ...task.SHA) (commits []git.Commit, _ error) {
	for _, sha := range g.between(tip, outside...) {
		commits = append(commits, git.Commit{SHA: sha})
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
		added := g.workIn(commit.SHA) &^ g.workIn(g.revisions.at(commit.SHA).parent)
		if added&^g.workIn(head) != 0 {
			unmatched = append(unmatched, git.Replaced{SHA: commit.SHA, Mine: g.revisions.at(commit.SHA).author == user})
		}
	}
	return unmatched, err
}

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
