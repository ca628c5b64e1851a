package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/engine"
	"pablo/core/git"
	"pablo/core/task"
)

const (
	clone             = "/shop"
	trunk task.Branch = "main"
)

var shop = task.Repo{Host: "forge.test", Owner: "team", Name: "shop"}

// work is a set of edits that people have made, one bit each.
type work uint64

type revision struct {
	parent task.SHA
	work   work
}

type worktree struct {
	path   string
	branch task.Branch
	dirty  work
	// ignored is in files that git's status does not show, and staged in the index of a folder that was moved.
	ignored, staged work
	// stranded is in commits that only the worktree's reflog holds.
	stranded work
	missing  bool
	// leaving has looked for what to keep. Nobody writes an ignored file or drops a commit in the moment that follows.
	leaving *process
	// claimedBy has just made it, or was told to force it away. Nobody types there meanwhile.
	claimedBy *process
}

// repository is the user's clone and its remote.
type repository struct {
	revisions               map[task.SHA]revision
	local, remote, tracking map[task.Branch]task.SHA
	reflog                  map[task.Branch][]task.SHA
	worktrees               []*worktree
	// done is all the work there has ever been, and rescued what refs of pablo's hold.
	done, rescued work
}

func newRepository() repository {
	r := repository{
		revisions: map[task.SHA]revision{}, reflog: map[task.Branch][]task.SHA{},
		local: map[task.Branch]task.SHA{}, remote: map[task.Branch]task.SHA{}, tracking: map[task.Branch]task.SHA{},
	}
	r.remote[trunk] = r.commit("", 0)
	return r
}

// edit is empty once the bits are used up.
func (r *repository) edit() work {
	next := r.done + 1
	r.done |= next
	return next
}

func (r *repository) commit(parent task.SHA, added work) task.SHA {
	sha := task.SHA(fmt.Sprintf("c%06d", len(r.revisions)))
	r.revisions[sha] = revision{parent, r.workIn(parent) | added}
	return sha
}

func (r *repository) workIn(sha task.SHA) work { return r.revisions[sha].work }

func (r *repository) contains(tip, sha task.SHA) bool {
	for tip != "" && tip != sha {
		tip = r.revisions[tip].parent
	}
	return tip != ""
}

func (r *repository) setBranch(branch task.Branch, tip task.SHA) {
	r.local[branch], r.reflog[branch] = tip, append(r.reflog[branch], tip)
}

func (r *repository) commitAll(tree *worktree) {
	r.setBranch(tree.branch, r.commit(r.local[tree.branch], tree.dirty))
	tree.dirty = 0
}

func (r *repository) worktreeAt(path string) *worktree {
	if i := slices.IndexFunc(r.worktrees, func(tree *worktree) bool { return tree.path == path }); i >= 0 {
		return r.worktrees[i]
	}
	return nil
}

func (r *repository) checkedOut(branch task.Branch) bool {
	return slices.ContainsFunc(r.worktrees, func(tree *worktree) bool { return tree.branch == branch })
}

// lost is the work that no worktree, branch or ref holds.
func (r *repository) lost() work {
	held := r.rescued
	for _, tree := range r.worktrees {
		held |= tree.dirty | tree.ignored | tree.staged | tree.stranded
	}
	for _, branches := range []map[task.Branch]task.SHA{r.local, r.remote} {
		for _, tip := range branches {
			held |= r.workIn(tip)
		}
	}
	return r.done &^ held
}

// git refuses only what the real one's contract refuses.
type simGit struct {
	engine.Git
	*repository
	p *process
}

func (g simGit) checkNothingLost(did string) {
	g.p.world.require(g.lost() == 0, keepsWork, "%s lost the edits %b by %s", g.p, g.lost(), did)
}

func (simGit) Locate(_ context.Context, dir string) (git.Location, error) {
	return git.Location{Clone: clone, Worktree: dir}, nil
}

func (g simGit) Branches(context.Context, string) (map[task.Branch]task.SHA, error) {
	g.p.block("Branches", nil)
	return *deepCopy(g.local), nil
}

func (simGit) CheckBranchName(context.Context, task.Branch) error { return nil }

func (simGit) HasCommit(context.Context, string, task.SHA) (bool, error) { return true, nil }

func (g simGit) Contains(_ context.Context, _ string, tip, sha task.SHA) (bool, error) {
	return g.contains(tip, sha), nil
}

func (g simGit) DeleteBranch(_ context.Context, _ string, branch task.Branch, tip task.SHA) error {
	if err := g.p.try("DeleteBranch"); err != nil || g.local[branch] == "" {
		return err
	}
	if g.local[branch] != tip || g.checkedOut(branch) {
		return errors.New("the branch has moved or is checked out")
	}
	delete(g.local, branch)
	delete(g.reflog, branch)
	g.checkNothingLost("deleting " + string(branch))
	return nil
}

func (g simGit) Worktrees(context.Context, string) (all []git.Worktree, _ error) {
	g.p.enter("Worktrees")
	for _, tree := range g.worktrees {
		all = append(all, git.Worktree{Path: tree.path, Branch: tree.branch, Head: g.local[tree.branch], Missing: tree.missing})
		if tree.staged != 0 {
			all[len(all)-1].InUse = "it has staged changes"
		}
	}
	return all, nil
}

func (g simGit) AddWorktree(_ context.Context, wanted git.NewWorktree) error {
	if err := g.p.try("AddWorktree"); err != nil {
		return err
	}
	g.worktrees = slices.DeleteFunc(g.worktrees, func(tree *worktree) bool {
		return tree.missing && tree.staged == 0 && (tree.path == wanted.Path || tree.branch == wanted.Branch)
	})
	g.checkNothingLost("making way for " + wanted.Path)
	if g.worktreeAt(wanted.Path) != nil || g.checkedOut(wanted.Branch) || (wanted.From == "") == (g.local[wanted.Branch] == "") {
		return errors.New("the folder or the branch is not as expected")
	}
	if wanted.From != "" {
		g.setBranch(wanted.Branch, wanted.From)
	}
	g.worktrees = append(g.worktrees, &worktree{path: wanted.Path, branch: wanted.Branch, claimedBy: g.p})
	return nil
}

func (g simGit) TakeBackWorktree(_ context.Context, made git.NewWorktree) (kept bool, _ error) {
	if err := g.p.try("TakeBackWorktree"); err != nil {
		return false, err
	}
	tree, tip := g.worktreeAt(made.Path), g.local[made.Branch]
	if made.From != "" && tip != "" && tip != made.From || tree != nil && (tree.staged != 0 || !tree.missing && (tree.dirty|tree.ignored|tree.stranded != 0 || tree.branch != made.Branch)) {
		return true, nil
	}
	g.worktrees = slices.DeleteFunc(g.worktrees, func(other *worktree) bool { return other == tree })
	kept = made.From != "" && g.checkedOut(made.Branch)
	if made.From != "" && !kept {
		delete(g.local, made.Branch)
		delete(g.reflog, made.Branch)
	}
	g.checkNothingLost("taking back " + made.Path)
	return kept, nil
}

func (g simGit) RemoveWorktree(_ context.Context, _, path string, discard bool) error {
	if err := g.p.try("RemoveWorktree"); err != nil {
		return err
	}
	tree := g.worktreeAt(path)
	if tree != nil && (tree.dirty != 0 && !discard || tree.staged != 0) {
		return errors.New("the worktree has changes")
	}
	if tree != nil && tree.claimedBy != g.p {
		g.p.world.model.checkConsent(g.p, "remove "+path)
	}
	g.worktrees = slices.DeleteFunc(g.worktrees, func(other *worktree) bool { return other == tree })
	g.checkNothingLost("removing " + path)
	return nil
}

// inWorktree is the start of a call that needs the folder.
func (g simGit) inWorktree(name, path string) (*worktree, error) {
	err := g.p.try(name)
	tree := g.worktreeAt(path)
	if tree == nil || tree.missing {
		err = git.ErrNotARepository
	}
	return tree, err
}

func (g simGit) Status(_ context.Context, path string) (git.Status, error) {
	tree, err := g.inWorktree("Status", path)
	if err != nil {
		return git.Status{}, err
	}
	status := git.Status{Branch: tree.branch, Head: g.local[tree.branch]}
	g.p.head = status.Head
	if tree.dirty != 0 {
		status.Changes = []git.Change{{Path: "cart.go", Kind: git.Modified}}
	}
	return status, nil
}

func (g simGit) Rescue(_ context.Context, _, path, _ string, also ...task.SHA) error {
	if err := g.p.try("Rescue"); err != nil {
		return err
	}
	if tree := g.worktreeAt(path); tree != nil {
		g.rescued |= tree.dirty | g.workIn(g.local[tree.branch])
		tree.claimedBy = g.p
	}
	for _, sha := range also {
		g.rescued |= g.workIn(sha)
	}
	return nil
}

func (g simGit) Irreplaceable(_ context.Context, path string, _ task.CopyStates) ([]string, error) {
	tree, err := g.inWorktree("Irreplaceable", path)
	if err != nil || tree.ignored == 0 {
		return nil, err
	}
	return []string{".env"}, nil
}

func (simGit) BundleSubmodules(context.Context, string) (string, []string, error) {
	return "", nil, nil
}

func (simGit) NoteSetup(context.Context, git.SetupRun) error { return nil }

func (simGit) CheckRemovable(context.Context, string, string) error { return nil }

func (g simGit) Stranded(_ context.Context, going git.Removal) ([]task.SHA, error) {
	if err := g.p.try("Stranded"); err != nil {
		return nil, err
	}
	tree := g.worktreeAt(going.Worktree)
	if tree == nil {
		return nil, nil
	}
	tree.leaving = g.p
	if tree.stranded&^g.rescued == 0 {
		return nil, nil
	}
	return []task.SHA{g.commit("", tree.stranded)}, nil
}

func (g simGit) NotCarriedOver(_ context.Context, _ string, commits []task.SHA, tip task.SHA, _ task.Remote, _ task.Branch) ([]task.SHA, error) {
	return where(commits, func(sha task.SHA) bool { return g.workIn(sha)&^g.workIn(tip) != 0 }), nil
}

// workUnseen is the user doing what git's status does not show.
func (w *world) workUnseen() {
	r := &w.repo
	trees := where(r.worktrees, func(tree *worktree) bool { return tree.free() && (tree.leaving == nil || tree.leaving.dead) })
	if len(trees) == 0 {
		return
	}
	tree := pick(w, trees...)
	act := pick(w, "writes an ignored file", "writes an ignored file", "commits and resets", "commits and resets", "moves the folder and stages an edit")
	w.logf("the user, in %s, %s", tree.path, act)
	switch act {
	case "writes an ignored file":
		tree.ignored |= r.edit()
	case "commits and resets":
		tree.stranded |= r.edit()
	default:
		tree.staged = r.edit()
		tree.missing = tree.staged != 0
	}
}
