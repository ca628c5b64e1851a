package worktree

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/checkout"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/text"
)

// Open takes the task's lock only if there is something to make.
func (m *Manager) Open(ctx context.Context, id task.ID) (task.Task, error) {
	t, err := m.ledger.Task(id)
	if err != nil || m.checkouts.HasWorktree(t) && (t.MadeWorktree || m.ledger.ByAgent) {
		return t, err
	}
	if m.ledger.ByAgent {
		return t, fmt.Errorf("%s has no worktree, and an agent may not make one", m.ledger.Spoken(t))
	}
	return m.ledger.Locked(ctx, id, func(t task.Task) (task.Task, error) { return m.Ensure(ctx, t) })
}

// Ensure finds or makes a checkout of the task's branch. The caller holds the task's lock.
func (m *Manager) Ensure(ctx context.Context, t task.Task) (task.Task, error) {
	t, err := m.UndoPending(ctx, t)
	if err == nil {
		t, err = m.FollowRename(ctx, t)
	}
	if err != nil || t.MadeWorktree && m.checkouts.HasWorktree(t) {
		return t, err
	}
	worktrees, err := m.git.Worktrees(ctx, m.checkouts.Clone(t))
	if err != nil {
		return t, err
	}
	if existing := git.CheckoutOf(worktrees, t.Branch); existing != "" {
		return m.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.UseCheckout(existing) })
	}
	if !t.Open() {
		return t, fmt.Errorf("%s is closed, and its worktree is gone", m.ledger.Spoken(t))
	}
	from, err := m.startingPoint(ctx, t)
	if err != nil {
		return t, err
	}
	for _, old := range worktrees {
		if old.Missing && old.InUse == "" && (old.Branch == t.Branch || old.Path == t.Worktree) { // it is about to be replaced
			if err := m.saveReflog(ctx, t, git.Removal{Worktree: old.Path}); err != nil {
				return t, err
			}
		}
	}
	place := t.Workplace
	if !t.MadeWorktree || m.files.Exists(t.Worktree) {
		place.Worktree = ""
	}
	place.Clone = m.checkouts.Clone(t)
	place, err = m.Make(ctx, m.ledger.Project(t), place, from, m.taskLog(t.ID))
	if err != nil {
		return t, err
	}
	if !t.IsReview() { // which is never pushed
		m.SetUpstream(ctx, t)
	}
	behind := from == "" && !t.IsReview() && m.neverHeldHead(ctx, t)
	t, err = m.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		s.SetWorktree(place)
		if behind {
			s.Newsf("your branch %s lacks the head of %s, %s; `git pull` in the worktree takes it in", t.Branch, t.PR.Ref, t.PR.Head.Short())
		}
		return tx.QueueSetup(s)
	})
	return t, err
}

// neverHeldHead reports whether the local branch was left behind by work that was pushed from elsewhere.
func (m *Manager) neverHeldHead(ctx context.Context, t task.Task) bool {
	if !t.HasOpenPR() {
		return false
	}
	held, err := m.checkouts.HeldHead(ctx, t, *t.PR)
	return err == nil && !held
}

// startingPoint is where to make the task's branch, or empty if it exists.
func (m *Manager) startingPoint(ctx context.Context, t task.Task) (task.SHA, error) {
	clone := m.checkouts.Clone(t)
	branches, err := m.git.Branches(ctx, clone)
	if err != nil || branches[t.Branch] != "" {
		return "", err
	}
	if t.IsReview() {
		head := t.Reviewing.Head
		if errors.Is(m.checkouts.FetchHead(ctx, t, head), checkout.ErrCommitGone) {
			head = t.PR.Head
		}
		return head, m.checkouts.FetchHead(ctx, t, head)
	}
	if t.Remotes.Push.Name != "" {
		if tip, err := m.git.Fetch(ctx, clone, t.Remotes.Push, t.RemoteBranch()); !errors.Is(err, fault.ErrNotFound) {
			return tip, err
		}
	}
	if t.PR != nil {
		return m.git.FetchPull(ctx, clone, t.Remotes.Upstream, *t.PR)
	}
	return m.git.Fetch(ctx, clone, t.Remotes.Upstream, t.Base)
}

// Make checks the branch out, making it at from if that is set, and copies the project's files in.
// If it fails, it leaves nothing. Otherwise the caller deletes the pending record as it records the worktree.
func (m *Manager) Make(ctx context.Context, project settings.Project, place task.Workplace, from task.SHA, log PendingLog) (task.Workplace, error) {
	if place.Worktree == "" {
		if project.Worktrees == "" {
			return place, fmt.Errorf("project %s is no longer configured; run pablo inside %s to add it again", project.Name, place.Clone)
		}
		place.Worktree = m.UnusedFolder(project.Worktrees, place.Branch)
	}
	pending := task.PendingWorktree{Clone: place.Clone, Worktree: place.Worktree, Branch: place.Branch, From: from}
	if err := log(&pending); err != nil {
		return place, err
	}
	worktree := asNewWorktree(pending)
	if place.Untrusted {
		worktree.Untrusted, project.Copy = true, nil
	}
	if err := m.git.AddWorktree(ctx, worktree); err != nil {
		_ = log(nil) // what stays on record is taken back later
		return place, err
	}
	location, err := m.git.Locate(ctx, place.Worktree)
	if err == nil {
		place.Worktree = location.Worktree // as git spells it, so that the two compare equal
		place.Copied, err = m.CopyIn(ctx, project, place.Clone, place.Worktree)
	}
	if err != nil {
		return place, errors.Join(err, m.Unmake(ctx, place, from, log))
	}
	place.MadeWorktree, place.MadeBranch = true, place.MadeBranch || from != ""
	return place, nil
}

// Unmake takes back a worktree that nobody has been told of yet.
func (m *Manager) Unmake(ctx context.Context, place task.Workplace, from task.SHA, log PendingLog) error {
	ctx = context.WithoutCancel(ctx)
	err := m.git.RemoveWorktree(ctx, place.Clone, place.Worktree, true)
	if err == nil && from != "" {
		err = m.git.DeleteBranch(ctx, place.Clone, place.Branch, from)
	}
	if err == nil {
		_ = log(nil) // at worst a later pablo finds nothing to take back
	}
	return err
}

// UnusedFolder names a folder after a branch, avoiding those that exist or are reserved.
func (m *Manager) UnusedFolder(parent string, branch task.Branch, reserved ...string) string {
	const longest = 80
	name := strings.TrimSuffix(text.Cut(strings.ReplaceAll(string(branch), "/", "-"), longest), "…")
	folder := filepath.Join(parent, name)
	for n := 2; m.files.Exists(folder) || slices.Contains(reserved, folder); n++ {
		folder = filepath.Join(parent, fmt.Sprintf("%s-%d", name, n))
	}
	return folder
}

// CopyIn brings the project's files into a worktree, and names them from its top.
func (m *Manager) CopyIn(ctx context.Context, project settings.Project, clone, worktree string) (task.Copies, error) {
	folder := m.checkouts.FolderOf(ctx, project, clone)
	if folder == "" {
		return m.files.Copy(project.Path, worktree, project.Copy)
	}
	copied, err := m.files.Copy(project.Path, filepath.Join(worktree, folder), project.Copy)
	fromTop := task.Copies{}
	for name, digest := range copied {
		fromTop[path.Join(folder, name)] = digest
	}
	return fromTop, err
}
