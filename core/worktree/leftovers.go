package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// Leftovers is what a closed task still has on the disk.
type Leftovers struct {
	// Worktree is the one that pablo made, if it is still registered.
	Worktree *git.Worktree
	// InUse is that one too, if its folder is gone and yet its registration must stay.
	InUse *git.Worktree
	// Foreign is a checkout of the user's own that has the branch.
	Foreign string
	// Tip is empty if the branch is gone.
	Tip task.SHA
}

// Folder is the worktree's path, or empty if that is gone.
func (l Leftovers) Folder() string {
	if l.Worktree == nil || l.Worktree.Missing {
		return ""
	}
	return l.Worktree.Path
}

func (l Leftovers) heads() []task.SHA {
	heads := []task.SHA{l.Tip}
	if l.Worktree != nil && l.Worktree.Branch == "" {
		heads = append(heads, l.Worktree.Head)
	}
	return slices.DeleteFunc(slices.Compact(heads), func(head task.SHA) bool { return head == "" })
}

// removal is what the clean-up is about to remove, once the heads have been found pushed, merged or saved.
func (l Leftovers) removal(t task.Task) git.Removal {
	going := git.Removal{Safe: l.heads()}
	if t.Ending.Merged {
		going.Safe = []task.SHA{t.PR.Head} // a rebase on the forge may have changed the heads on the way
	}
	going.Safe = append(going.Safe, t.Reviewing.Heads()...)
	if l.Worktree != nil {
		going.Worktree = l.Worktree.Path
	}
	if t.MadeBranch {
		going.Branch = t.Branch
	}
	return going
}

// Leftovers looks for what a closed task still has.
func (m *Manager) Leftovers(ctx context.Context, t task.Task) (Leftovers, error) {
	worktrees, err := m.git.Worktrees(ctx, m.checkouts.Clone(t))
	if err != nil {
		return Leftovers{}, err
	}
	branches, err := m.git.Branches(ctx, m.checkouts.Clone(t))
	left := Leftovers{Tip: branches[t.Branch]}
	for _, worktree := range worktrees {
		switch {
		case t.MadeWorktree && worktree.Path == t.Worktree:
			left.Worktree = &worktree
			if worktree.InUse != "" {
				left.InUse = &worktree
			}
		case worktree.Branch == t.Branch:
			left.Foreign = worktree.Path
		}
	}
	return left, err
}

// UnsavedWork says what removing the leftovers would lose, or nothing.
func (m *Manager) UnsavedWork(ctx context.Context, t task.Task, left Leftovers) (string, error) {
	if left.Folder() != "" {
		status, err := m.git.Status(ctx, left.Folder())
		switch {
		case err != nil:
			return "", err
		case status.Operation != "":
			return fmt.Sprintf("a %s is in progress", status.Operation), nil
		case len(status.Changes) > 0:
			return "it has uncommitted changes in " + git.NameChanges(status.Changes), nil
		case len(status.Hidden) > 0:
			return text.Line(english.Some(status.Hidden)), nil
		case status.Branch != "" && status.Branch != t.Branch:
			return fmt.Sprintf("it is in use for branch %s", status.Branch), nil
		}
	}
	for _, head := range left.heads() {
		unsaved, err := m.unsavedCommits(ctx, t, head)
		switch {
		case err != nil:
			return "", err
		case len(unsaved) > 0 && t.Ending.Merged:
			return fmt.Sprintf("it has %s that %s did not merge", english.Count(len(unsaved), "commit"), t.PR.Ref), nil
		case len(unsaved) > 0:
			return fmt.Sprintf("it has %s not pushed", english.Count(len(unsaved), "commit")), nil
		}
	}
	return "", nil
}

// unsavedCommits lists the commits under head that the forge does not have: in the merged head, or
// for a task that was dropped, on its branch.
func (m *Manager) unsavedCommits(ctx context.Context, t task.Task, head task.SHA) ([]git.Commit, error) {
	clone := m.checkouts.Clone(t)
	safe := t.Reviewing.Heads()
	if base, err := m.git.Tracking(ctx, clone, t.Remotes.Upstream, t.Base); err == nil {
		safe = append(safe, base)
	}
	// In a stack, the parent's branch holds its own commits, pushed or not.
	if t.ForkPoint.Parent != 0 {
		branches, _ := m.git.Branches(ctx, clone)
		safe = append(safe, branches[t.ForkPoint.Base])
	}
	// A worktree that could not follow a sync's push has only commits that were replayed.
	if last := t.Sync.Last; last != nil && last.Pushed && t.Ending.Merged && last.To == t.PR.Head {
		safe = append(safe, last.From)
	}
	own, err := m.git.Commits(ctx, clone, head, safe...)
	if err != nil || len(own) == 0 || t.IsReview() && !t.Ending.Merged {
		return own, err
	}
	if t.Ending.Merged {
		return m.unmerged(ctx, t, *t.PR, head, safe)
	}
	// The tracking ref is believed when it says "not pushed". Before anything is deleted, the remote is asked.
	for _, ask := range []func(context.Context, string, task.Remote, task.Branch) (task.SHA, error){m.git.Tracking, m.git.Fetch} {
		pushed, err := ask(ctx, clone, t.Remotes.Push, t.RemoteBranch())
		if errors.Is(err, fault.ErrNotFound) {
			if pull, merged := m.mergedSince(ctx, t); merged {
				return m.unmerged(ctx, t, pull, head, safe)
			}
			return own, nil
		}
		if err != nil {
			return nil, err
		}
		if unsaved, err := m.git.Commits(ctx, clone, head, append(safe, pushed)...); err != nil || len(unsaved) > 0 {
			return unsaved, err
		}
	}
	return nil, nil
}

// mergedSince finds a merge that no poll saw before the task was dropped, and that took its branch along.
func (m *Manager) mergedSince(ctx context.Context, t task.Task) (task.PullRequest, bool) {
	if !t.HasOpenPR() || m.observer.IsUnreachable(task.ForgeSource(t.PR.Ref.Repo.Host)) {
		return task.PullRequest{}, false
	}
	pull, err := m.observer.FetchPull(ctx, t.Project, t.PR.Ref)
	return pull, err == nil && pull.State == task.PullMerged
}

func (m *Manager) unmerged(ctx context.Context, t task.Task, merged task.PullRequest, head task.SHA, safe []task.SHA) ([]git.Commit, error) {
	clone := m.checkouts.Clone(t)
	if has, _ := m.git.HasCommit(ctx, clone, merged.Head); !has {
		if _, err := m.git.FetchPull(ctx, clone, t.Remotes.Upstream, merged); err != nil {
			return nil, err
		}
	}
	commits, err := m.git.Commits(ctx, clone, head, append(safe, merged.Head)...)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	// Someone may have rebased the branch on the forge before merging it.
	ids := lists.Map(commits, func(commit git.Commit) task.SHA { return commit.SHA })
	ids, err = m.git.NotCarriedOver(ctx, clone, ids, merged.Head, t.Remotes.Push, t.RemoteBranch())
	return slices.DeleteFunc(commits, func(commit git.Commit) bool { return !slices.Contains(ids, commit.SHA) }), err
}

// Rescue records where the work went before anything is removed, so that no crash can hide it.
func (m *Manager) Rescue(ctx context.Context, t task.Task, left Leftovers) error {
	ref := m.savedRef(t, "")
	if err := m.git.Rescue(ctx, m.checkouts.Clone(t), left.Folder(), ref, left.heads()...); err != nil {
		return err
	}
	branch, folder := m.placeToRestore(t, nil)
	return m.ledger.Record(t.ID, func(s *lifecycle.Step) {
		s.Notef("saved the work under %s; this gets it back: %s", ref,
			m.shell.Line(m.checkouts.Clone(t), []string{"git", "worktree", "add", "-b", string(branch), folder, ref}))
	})
}

// Remove saves what git's status does not show, removes the leftovers, and names them.
func (m *Manager) Remove(ctx context.Context, t task.Task, left Leftovers, discard bool) (string, error) {
	var removed []string
	if err := m.saveReflog(ctx, t, left.removal(t)); err != nil {
		return "", err
	}
	if left.Folder() != "" {
		if err := m.setAside(ctx, t, left.Folder(), t.Copied); err != nil {
			return "", err
		}
	}
	if left.Worktree != nil {
		if err := m.git.RemoveWorktree(ctx, m.checkouts.Clone(t), left.Worktree.Path, discard); err != nil {
			return "", err
		}
		removed = append(removed, "the worktree")
	}
	if left.Tip != "" && t.MadeBranch {
		if err := m.git.DeleteBranch(ctx, m.checkouts.Clone(t), t.Branch, left.Tip); err != nil {
			return "", err
		}
		removed = append(removed, fmt.Sprintf("branch %s (was %s)", t.Branch, left.Tip.Short()))
	}
	return strings.Join(removed, " and "), nil
}
