package simulation

import (
	"context"
	"slices"

	"pablo/core/git"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
)

// scratch is a detached worktree of pablo's.
type scratch struct {
	head  task.SHA
	files work
	// todo are the commits that a rebase has yet to replay. It is stopped at the first.
	todo []task.SHA
}

func (r *repository) checkOut(s *scratch, at task.SHA) { s.head, s.files = at, r.workIn(at) }

// pickNext replays the first commit to do, whether or not it clashes. One that changes nothing any more is dropped.
func (r *repository) pickNext(s *scratch, edit func(*revision)) {
	old := r.revisions.at(s.todo[0])
	from := r.workIn(old.parent)
	picked := revision{parent: s.head, work: s.files.patched(from, old.work), author: old.author, original: old.original}
	if edit != nil {
		edit(&picked)
	}
	if picked.work != r.workIn(s.head) || from == old.work {
		r.checkOut(s, r.add(picked))
	}
	s.todo = s.todo[1:]
}

func (r *repository) beginRebase(s *scratch, plan task.Rebase) {
	s.todo = r.between(plan.Tip, plan.Onto.Commit, plan.Fork)
	slices.Reverse(s.todo)
	r.checkOut(s, plan.Onto.Commit)
	r.replay(s)
}

// replay goes on to the next conflict.
func (r *repository) replay(s *scratch) {
	for len(s.todo) > 0 {
		if next := r.revisions.at(s.todo[0]); s.files.clashes(r.workIn(next.parent), next.work) {
			return
		}
		r.pickNext(s, nil)
	}
}

func (r *repository) finishRebase(s *scratch) {
	for len(s.todo) > 0 {
		r.pickNext(s, nil)
	}
}

// inScratch is a call that needs the folder.
func (g simGit) inScratch(name, path string, do func(*scratch)) error {
	if err := g.p.try(name); err != nil {
		return err
	}
	s := g.scratches[path]
	if s == nil {
		return git.ErrNotARepository
	}
	do(s)
	g.checkNothingLost(name + " in " + path)
	return nil
}

func (g simGit) AddScratch(_ context.Context, _, path string, at task.SHA) error {
	if err := g.p.try("AddScratch"); err != nil {
		return err
	}
	g.p.world.require(g.scratches[path] == nil, keepsWork, "%s checks out over %s", g.p, path)
	g.scratches[path] = &scratch{head: at, files: g.workIn(at)}
	return nil
}

func (g simGit) RemoveScratch(_ context.Context, _, path string) error {
	if err := g.p.try("RemoveScratch"); err != nil {
		return err
	}
	delete(g.scratches, path)
	g.checkNothingLost("removing " + path)
	return nil
}

func (g simGit) SwitchScratch(_ context.Context, dir string, to task.SHA) error {
	return g.inScratch("SwitchScratch", dir, func(s *scratch) { g.checkOut(s, to) })
}

func (g simGit) scratchStatus(path string) (status git.Status, _ error) {
	err := g.inScratch("Status", path, func(s *scratch) {
		status.Head = s.head
		if s.files != g.workIn(s.head) {
			status.Changes = []git.Change{{Path: clashingFile, Kind: git.Modified}}
		}
	})
	return status, err
}

func (g simGit) Snapshot(_ context.Context, dir string) (tree workflow.Tree, _ error) {
	err := g.inScratch("Snapshot", dir, func(s *scratch) { tree = s.files.tree() })
	return tree, err
}

func (g simGit) Restore(_ context.Context, dir string, to workflow.Tree) error {
	return g.inScratch("Restore", dir, func(s *scratch) { s.files = g.filesOf(to) })
}

func (g simGit) CommitChange(_ context.Context, dir string, parent task.SHA, from, to workflow.Tree, _ string) (head task.SHA, _ error) {
	err := g.inScratch("CommitChange", dir, func(s *scratch) {
		head = g.add(revision{parent: parent, work: g.workIn(parent).patched(g.filesOf(from), g.filesOf(to)), author: user})
		s.head = head
	})
	return head, err
}

func (g simGit) progress(s *scratch) rebase.Progress {
	progress := rebase.Progress{Head: s.head, Edited: (s.files ^ g.workIn(s.head)).paths()}
	if len(s.todo) > 0 {
		progress.Rebasing, progress.Stopped, progress.Conflicts = true, s.todo[0], []string{clashingFile}
	}
	return progress
}

func (g simGit) Rebase(_ context.Context, dir string, _ task.Branch, plan task.Rebase) (progress rebase.Progress, _ error) {
	err := g.inScratch("Rebase", dir, func(s *scratch) {
		g.beginRebase(s, plan)
		progress = g.progress(s)
	})
	return progress, err
}

func (g simGit) Progress(_ context.Context, dir string) (progress rebase.Progress, _ error) {
	err := g.inScratch("Progress", dir, func(s *scratch) { progress = g.progress(s) })
	return progress, err
}

func (g simGit) Sign(_ context.Context, dir string, _ task.SHA) (head task.SHA, _ error) {
	err := g.inScratch("Sign", dir, func(s *scratch) { head = s.head })
	return head, err
}

func (simGit) CheckSigning(context.Context, string) error { return nil }

func (simGit) UpdateSubmodules(context.Context, string) error { return nil }

func (simGit) Seal(context.Context, string, string) error { return nil }

func (simGit) AsSealed(_ context.Context, _ string, run func() error) error { return run() }

func (simGit) CopyLinked(context.Context, string) error { return nil }

func (simGit) Afresh(_ context.Context, _ string, run func()) ([]string, error) {
	run()
	return nil, nil
}

func (simGit) ScratchEnv() []string { return nil }

func (simMachine) ScratchDir() (string, error) { return "/scratch", nil }
