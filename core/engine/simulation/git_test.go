package simulation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pablo/core/engine"
	"pablo/core/git"
	"pablo/core/task"
)

const (
	clone                   = "/shop"
	trunk       task.Branch = "main"
	firstCommit task.SHA    = "c000000"
)

var shop = task.Repo{Host: "forge.test", Owner: "team", Name: "shop"}

// work is a set of edits that people have made, one bit each.
type work uint64

type revision struct {
	parent task.SHA
	// ever also has the edits that a later commit has reverted.
	work, ever work
	author     task.Login
	// original is the commit of which rebases have made this one, or itself.
	original task.SHA
	// depth counts the commits under it.
	depth int
	// marked is set if it adds conflict markers.
	marked bool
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

// revisions are in the order of their making, which their ids give.
type revisions []revision

// at is the zero revision for no commit.
func (all revisions) at(sha task.SHA) *revision {
	if sha == "" {
		return &revision{}
	}
	index := 0
	for _, digit := range []byte(sha[1:]) {
		index = 10*index + int(digit-'0')
	}
	return &all[index]
}

// repository is the user's clone and its remote.
type repository struct {
	revisions               revisions
	local, remote, tracking map[task.Branch]task.SHA
	reflog                  map[task.Branch][]task.SHA
	worktrees               []*worktree
	scratches               map[string]*scratch
	mirrors                 map[task.Remote]map[task.Branch]task.SHA
	// sighted has the tips that a remote's branch was seen at, and says which were pushed from here.
	sighted map[remoteBranch]map[task.SHA]bool
	// made is all the edits there have ever been, done those of people, and rescued what refs of pablo's hold.
	made, done, rescued work
}

func newRepository() repository {
	r := repository{
		scratches: map[string]*scratch{}, sighted: map[remoteBranch]map[task.SHA]bool{}, mirrors: map[task.Remote]map[task.Branch]task.SHA{origin: {}, fork: {}},
		reflog: map[task.Branch][]task.SHA{},
		local:  map[task.Branch]task.SHA{}, remote: map[task.Branch]task.SHA{}, tracking: map[task.Branch]task.SHA{},
	}
	r.remote[trunk] = r.commit("", 0)
	return r
}

// agentsEdit is empty once the bits are used up.
func (r *repository) agentsEdit() work {
	next := r.made + 1
	r.made |= next
	return next
}

// edit is a person's, which must never be lost.
func (r *repository) edit() work {
	next := r.agentsEdit()
	r.done |= next
	return next
}

func (r *repository) edits(count int) (all work) {
	for range count {
		all |= r.edit()
	}
	return all
}

func (r *repository) commit(parent task.SHA, added work) task.SHA {
	return r.commitBy(user, parent, added)
}

func (r *repository) commitBy(author task.Login, parent task.SHA, added work) task.SHA {
	return r.add(revision{parent: parent, work: r.workIn(parent) | added, author: author})
}

func (r *repository) add(made revision) task.SHA {
	sha, parent := task.SHA(fmt.Sprintf("c%06d", len(r.revisions))), r.revisions.at(made.parent)
	made.ever, made.depth, made.original = parent.ever|made.work, parent.depth+1, cmp.Or(made.original, sha)
	r.revisions = append(r.revisions, made)
	return sha
}

func (r *repository) workIn(sha task.SHA) work { return r.revisions.at(sha).work }

func (r *repository) contains(tip, sha task.SHA) bool {
	for range r.revisions.at(tip).depth - r.revisions.at(sha).depth {
		tip = r.revisions.at(tip).parent
	}
	return tip != "" && tip == sha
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
			held |= r.revisions.at(tip).ever
		}
	}
	for _, s := range r.scratches {
		held |= s.files | r.revisions.at(s.head).ever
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
	if lost := g.lost(); lost != 0 {
		g.p.world.require(false, keepsWork, "%s lost %s by %s", g.p, lost.paths(), did)
	}
}

func (simGit) Locate(_ context.Context, dir string) (git.Location, error) {
	return git.Location{Clone: clone, Worktree: dir}, nil
}

func (g simGit) Branches(context.Context, string) (map[task.Branch]task.SHA, error) {
	g.p.block("Branches", nil)
	return maps.Clone(g.local), nil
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
	if made.From != "" && tip != "" && tip != made.From || tree != nil && (tree.staged|tree.stranded != 0 || !tree.missing && (tree.dirty|tree.ignored != 0 || tree.branch != made.Branch)) {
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
	if g.scratches[path] != nil {
		return g.scratchStatus(path)
	}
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
		g.rescued |= tree.dirty | g.revisions.at(g.local[tree.branch]).ever
		tree.claimedBy = g.p
	}
	if s := g.scratches[path]; s != nil {
		g.rescued |= s.files | g.revisions.at(s.head).ever
	}
	for _, sha := range also {
		g.rescued |= g.revisions.at(sha).ever
	}
	return nil
}

func (g simGit) Irreplaceable(_ context.Context, path string, _ task.CopyStates) ([]string, error) {
	if g.scratches[path] != nil {
		return nil, nil
	}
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
