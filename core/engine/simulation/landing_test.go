package simulation

import (
	"context"
	"errors"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/workflow"
)

const sparesOthers promise = "nobody else's commits are rewritten"

var (
	origin = task.Remote{Name: "origin", Repo: shop}
	fork   = task.Remote{Name: "fork", Repo: task.Repo{Host: shop.Host, Owner: string(user), Name: shop.Name}}
)

var errFolderGone = workflow.Obstaclef("its worktree is gone")

type remoteBranch struct {
	remote task.Remote
	branch task.Branch
}

func (w *world) remotes() task.Remotes {
	if w.team.forks {
		return task.Remotes{Upstream: origin, Push: fork}
	}
	return task.Remotes{Upstream: origin, Push: origin}
}

// homeOf is the remote on which a branch lives.
func (w *world) homeOf(branch task.Branch) task.Remote {
	if branch == trunk {
		return origin
	}
	return w.remotes().Push
}

// tipOn is a branch as one remote has it. A fork's trunk is as old as the fork.
func (w *world) tipOn(remote task.Remote, branch task.Branch) task.SHA {
	switch {
	case remote == w.homeOf(branch):
		return w.repo.remote[branch]
	case branch == trunk:
		return firstCommit
	}
	return ""
}

// sight adds to the reflog of a tracking ref or a mirror.
func (r *repository) sight(at remoteBranch, tip task.SHA, pushed bool) {
	if r.sighted[at] == nil {
		r.sighted[at] = map[task.SHA]bool{}
	}
	r.sighted[at][tip] = r.sighted[at][tip] || pushed
}

func (w *world) track(branch task.Branch, tip task.SHA, pushed bool) {
	w.repo.tracking[branch] = tip
	w.repo.sight(remoteBranch{w.homeOf(branch), branch}, tip, pushed)
}

func (r *repository) mirror(remote task.Remote, branch task.Branch, tip task.SHA) {
	if tip == "" {
		delete(r.mirrors[remote], branch)
		return
	}
	r.mirrors[remote][branch] = tip
	r.sight(remoteBranch{remote, branch}, tip, false)
}

func (g simGit) Mirror(_ context.Context, _ string, remote task.Remote, branches []task.Branch) error {
	if err := g.p.try("Mirror"); err != nil {
		return err
	}
	for _, branch := range branches {
		g.mirror(remote, branch, g.p.world.tipOn(remote, branch))
	}
	return nil
}

func (g simGit) Track(_ context.Context, _ string, remote task.Remote, branch task.Branch) error {
	if tip := g.mirrors[remote][branch]; tip != "" && remote == g.p.world.homeOf(branch) {
		g.tracking[branch] = tip
	}
	return nil
}

// Keep forgets pablo's own refs, so that work which only a backup holds counts as lost.
func (g simGit) Keep(_ context.Context, _, ref string, commit task.SHA) error {
	err := g.p.try("Keep")
	name, isBranch := strings.CutPrefix(ref, "refs/heads/")
	switch branch := task.Branch(name); {
	case err != nil || !isBranch:
		return err
	case g.local[branch] != "":
		return errors.New("the branch exists")
	default:
		g.setBranch(branch, commit)
		return nil
	}
}

func (g simGit) Forget(_ context.Context, _, _ string, remote task.Remote, branch task.Branch) error {
	delete(g.mirrors[remote], branch)
	return nil
}

func (g simGit) CheckMove(_ context.Context, move workflow.Move) (string, error) {
	if err := g.p.try("CheckMove"); err != nil {
		return "", err
	}
	tree, err := g.planMove(move)
	switch {
	case tree == nil:
		return "", err
	case tree.missing && !move.Optional && (g.local[move.Branch] != move.To || move.From == move.To):
		return "", errFolderGone
	case tree.missing:
		return "", nil
	}
	return tree.path, err
}

func (r *repository) planMove(move workflow.Move) (tree *worktree, _ error) {
	if i := slices.IndexFunc(r.worktrees, func(tree *worktree) bool { return tree.branch == move.Branch }); i >= 0 {
		tree = r.worktrees[i]
	}
	switch tip := r.local[move.Branch]; {
	case tip == "" && move.Optional, tip == move.To && tip != move.From:
	case tip != move.From:
		return nil, workflow.Obstaclef("%s has moved meanwhile", move.Branch)
	case tree != nil && tree.dirty != 0 && !move.AroundEdits:
		return nil, workflow.Obstaclef("its worktree has changes")
	}
	return tree, nil
}

// Move may be done and yet fail.
func (g simGit) Move(_ context.Context, move workflow.Move) error {
	if err := g.p.try("Move"); err != nil {
		return err
	}
	tree, err := g.planMove(move)
	switch tip := g.local[move.Branch]; {
	case err != nil || tip == "" || tip == move.To:
		return err
	case tree != nil && tree.missing:
		return errFolderGone
	}
	g.p.world.logf("    %s is moved from %s to %s", move.Branch, move.From, move.To)
	g.setBranch(move.Branch, move.To)
	g.checkNothingLost("moving " + string(move.Branch))
	return g.p.try("the move ends")
}

func (g simGit) RecoverMove(context.Context, workflow.Move) (workflow.Recovered, error) {
	return workflow.Recovered{}, g.p.try("RecoverMove")
}

func (g simGit) PublishConfined(ctx context.Context, push git.Push, _ func(script, folder string) error) error {
	return g.Publish(ctx, push.Dir, push.Remote, push.Branch, push.Commit, push.Lease)
}

func (g simGit) Publish(_ context.Context, _ string, remote task.Remote, branch task.Branch, commit, lease task.SHA) error {
	w := g.p.world
	if err := g.p.try("Publish"); err != nil {
		return err
	}
	if g.remote[branch] != lease {
		return errors.New("the push was rejected")
	}
	w.model.publishing(g.p, branch, commit)
	err := g.update(remote, branch, commit)
	if err == nil {
		g.mirror(remote, branch, commit)
	}
	return err
}

// publishing judges a push by a sync or a workflow, as docs/sync.md has the rules.
func (m *model) publishing(p *process, branch task.Branch, commit task.SHA) {
	w, r, t := m.world, &m.world.repo, m.taskOn(branch)
	if t == nil || t.stored.Landing == nil || t.stored.Landing.To != commit {
		w.require(false, actsOnce, "%s pushes %s to %s, which no task has on record", p, commit, branch)
		return
	}
	byUser := t.stored.Landing.Cause.By == task.ByUser
	w.require(!w.team.asks || byUser || t.approvals > 0, peopleOutrank, "%s pushes %s without consent", p, commit)
	w.require(!t.stored.HasOpenPR() || !t.stored.PR.Theirs, sparesOthers, "%s pushes to %s, which is only watched", p, branch)
	added, replaced := r.between(commit, r.remote[branch]), r.between(r.remote[branch], commit)
	for _, sha := range added {
		w.require(!r.revisions.at(sha).marked, keepsWork, "%s pushes conflict markers in %s", p, sha)
	}
	if len(replaced) == 0 {
		return
	}
	w.logf("    %s is REWRITTEN", branch)
	w.require(p.unshared == branch, sparesOthers, "%s rewrites %s, though the forge has not just told it that nobody relies on that", p, branch)
	old := r.revisions.at(r.remote[branch])
	undone := r.workIn(t.stored.Landing.ForkPoint.Commit) &^ r.workIn(commit) &^ (old.ever &^ old.work)
	w.require(undone == 0, keepsWork, "%s pushes a rebase that undoes %s of its base", p, undone.paths())
	own := r.between(commit, t.stored.Landing.ForkPoint.Commit)
	others := where(own, func(sha task.SHA) bool { return r.revisions.at(sha).author != user })
	w.require(2*len(others) <= len(own), sparesOthers, "%s rewrites %s, where other people wrote %d of %d commits", p, branch, len(others), len(own))
}

// taskOn is the open task of a branch, or else its last. Pull requests onto two bases may have a task each.
func (m *model) taskOn(branch task.Branch) (found *tracked) {
	for _, t := range m.tasks {
		if t.stored.Branch == branch && (found == nil || !found.stored.Open() || found.stored.Landing == nil && t.stored.Landing != nil) {
			found = t
		}
	}
	return found
}

// BranchUse names the branch in its call, since a sync asks about several at once.
func (f simForge) BranchUse(_ context.Context, repo task.Repo, branch task.Branch) (use task.BranchUse, _ error) {
	w := f.p.world
	f.p.unshared = ""
	if err := f.p.request(theForge, "BranchUse "+string(branch)); err != nil {
		return use, err
	}
	if repo != w.homeOf(branch).Repo {
		return use, nil
	}
	use = w.uses[branch]
	if use.Default = branch == trunk; !use.Default && !use.Protected && len(use.BaseOf) == 0 {
		f.p.unshared = branch
	}
	return use, nil
}

func (f simForge) Retarget(_ context.Context, known task.PullRequest, base task.Branch) error {
	w, pr := f.p.world, f.pull(known.Ref)
	if err := f.p.request(theForge, "Retarget"); err != nil {
		return err
	}
	if !pr.open() || w.tipOn(origin, base) == "" {
		return errors.New("the pull request is not open, or there is no such base")
	}
	merged := slices.ContainsFunc(w.pullsOf(known.Base), func(parent *pull) bool { return parent.State == task.PullMerged })
	w.require(merged, peopleOutrank, "%s takes %s off %s, which has not merged", f.p, pr.Ref, known.Base)
	pr.Base = base
	w.touch(pr)
	return w.reply()
}
