package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/text"
)

const teardownTimeout = 5 * time.Minute

// needsTeardown is false in a checkout of the user's own, where pablo never ran the setup that it would undo.
func (o *operation) needsTeardown(t task.Task) bool {
	return o.project(t).Teardown != "" && t.MadeWorktree && o.standing(t)
}

func (o *operation) teardown(ctx context.Context, t task.Task, force bool) (effectResult, error) {
	if !o.needsTeardown(t) {
		return effectResult{}, nil
	}
	if result, yields, err := o.makeWay(t); yields {
		return result, err
	}
	switch err := o.runTeardown(ctx, t, t.Worktree, o.taskEnv(t)); {
	case err == nil:
		return effectResult{did: "ran the teardown command"}, nil
	case force:
		return noted("the teardown command failed: %s", fault.Brief(err)), nil
	default:
		return effectResult{}, fmt.Errorf("%w; fix it, or skip it with `pablo close %d --force`", err, t.ID)
	}
}

func (o *operation) runTeardown(ctx context.Context, t task.Task, dir string, env []string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, teardownTimeout, fmt.Errorf("it did not finish within %s", lifecycle.Span(teardownTimeout)))
	defer cancel()
	output := newTail()
	masked := o.masker(t).Writer(output)
	err := o.Shell.Run(ctx, machine.Script{Text: o.project(t).Teardown, Dir: o.commandDir(ctx, t, dir), Env: env, Output: masked})
	_ = masked.Close() // a tail takes all that it is given
	if err != nil {
		return output.explain(err)
	}
	return nil
}

// leftovers is what a closed task still has on the disk.
type leftovers struct {
	// worktree is the one that pablo made, if it is still registered.
	worktree *git.Worktree
	// inUse is that one too, if its folder is gone and yet its registration must stay.
	inUse *git.Worktree
	// foreign is a checkout of the user's own that has the branch.
	foreign string
	// tip is empty if the branch is gone.
	tip task.SHA
}

func (l leftovers) folder() string {
	if l.worktree == nil || l.worktree.Missing {
		return ""
	}
	return l.worktree.Path
}

func (l leftovers) heads() []task.SHA {
	heads := []task.SHA{l.tip}
	if l.worktree != nil && l.worktree.Branch == "" {
		heads = append(heads, l.worktree.Head)
	}
	return slices.DeleteFunc(slices.Compact(heads), func(head task.SHA) bool { return head == "" })
}

// going is what the clean-up is about to remove, once the heads have been found pushed, merged or saved.
func (l leftovers) going(t task.Task) git.Removal {
	going := git.Removal{Safe: l.heads()}
	if t.Ending.Merged {
		going.Safe = []task.SHA{t.PR.Head} // a rebase on the forge may have changed the heads on the way
	}
	if l.worktree != nil {
		going.Worktree = l.worktree.Path
	}
	if t.MadeBranch {
		going.Branch = t.Branch
	}
	return going
}

// cleanUp removes the worktree and the branch, but only what pablo made, and only if nothing would be lost.
// Otherwise it says why not, and stays queued until that has changed.
func (o *operation) cleanUp(ctx context.Context, t task.Task, force bool) (effectResult, error) {
	if !o.Files.Exists(o.clone(t)) && !o.Files.Exists(t.Worktree) {
		return effectResult{record: forgetLeftovers}, nil
	}
	t, err := o.takeBack(ctx, t)
	if err == nil {
		t, err = o.followRename(ctx, t)
	}
	if err != nil {
		return effectResult{}, err
	}
	if result, yields, err := o.makeWay(t); yields {
		return result, err
	}
	left, err := o.leftovers(ctx, t)
	if err != nil {
		return effectResult{}, err
	}
	switch {
	case left.inUse != nil && !force:
		return kept(fmt.Sprintf("the worktree %s: %s", left.inUse.Path, left.inUse.InUse)), nil
	case left.inUse != nil:
		o.warnf("left the worktree %s and its branch to you: %s", left.inUse.Path, left.inUse.InUse)
		return effectResult{record: forgetLeftovers}, nil
	case left.foreign != "" && !force:
		return kept(fmt.Sprintf("%s, which has the branch: pablo did not make it; `pablo dismiss %d` hides this", left.foreign, t.ID)), nil
	case left.foreign != "", left.worktree == nil && (left.tip == "" || !t.MadeBranch):
		return effectResult{record: forgetLeftovers}, nil
	}
	atStake, err := o.atStake(ctx, t, left)
	if err != nil && force {
		atStake, err = "work that could not be checked", nil
	}
	if err != nil {
		return effectResult{}, err
	}
	if atStake != "" && !force {
		what := "branch " + string(t.Branch)
		if left.folder() != "" {
			what = left.folder()
		}
		return kept(fmt.Sprintf("%s: %s; `pablo close %d --force` saves the work under a ref and removes it", what, atStake, t.ID)), nil
	}
	if atStake != "" {
		if err := o.rescue(ctx, t, left); err != nil {
			return effectResult{}, err
		}
	}
	return o.remove(ctx, t, left, atStake != "")
}

func kept(why string) effectResult {
	return effectResult{later: true, record: func(_ storage.Writer, s *lifecycle.Step) error {
		if s.Task.Ending.Kept != why {
			s.Task.Ending.Kept = why
			s.Notef("kept %s", why)
		}
		return nil
	}}
}

func forgetLeftovers(_ storage.Writer, s *lifecycle.Step) error {
	s.Task.Ending.Kept = ""
	s.Task.Worktree, s.Task.MadeWorktree, s.Task.MadeBranch = "", false, false
	return nil
}

func (o *operation) leftovers(ctx context.Context, t task.Task) (leftovers, error) {
	worktrees, err := o.Git.Worktrees(ctx, o.clone(t))
	if err != nil {
		return leftovers{}, err
	}
	branches, err := o.Git.Branches(ctx, o.clone(t))
	left := leftovers{tip: branches[t.Branch]}
	for _, worktree := range worktrees {
		switch {
		case t.MadeWorktree && worktree.Path == t.Worktree:
			left.worktree = &worktree
			if worktree.InUse != "" {
				left.inUse = &worktree
			}
		case worktree.Branch == t.Branch:
			left.foreign = worktree.Path
		}
	}
	return left, err
}

// atStake says what removing the leftovers would lose, or nothing.
func (o *operation) atStake(ctx context.Context, t task.Task, left leftovers) (string, error) {
	if left.folder() != "" {
		status, err := o.Git.Status(ctx, left.folder())
		switch {
		case err != nil:
			return "", err
		case status.Operation != "":
			return fmt.Sprintf("a %s is in progress", status.Operation), nil
		case len(status.Changes) > 0:
			return "it has uncommitted changes in " + git.NameChanges(status.Changes), nil
		case len(status.Hidden) > 0:
			return text.Line(lifecycle.Enumerate(status.Hidden)), nil
		case status.Branch != "" && status.Branch != t.Branch:
			return fmt.Sprintf("it is in use for branch %s", status.Branch), nil
		}
	}
	for _, head := range left.heads() {
		unsaved, err := o.unsavedCommits(ctx, t, head)
		switch {
		case err != nil:
			return "", err
		case len(unsaved) > 0 && t.Ending.Merged:
			return fmt.Sprintf("it has %s that %s did not merge", lifecycle.Count(len(unsaved), "commit"), t.PR.Ref), nil
		case len(unsaved) > 0:
			return fmt.Sprintf("it has %s not pushed", lifecycle.Count(len(unsaved), "commit")), nil
		}
	}
	return "", nil
}

// unsavedCommits lists the commits under head that the forge does not have: in the merged head, or
// for a task that was dropped, on its branch.
func (o *operation) unsavedCommits(ctx context.Context, t task.Task, head task.SHA) ([]git.Commit, error) {
	clone := o.clone(t)
	var safe []task.SHA
	if base, err := o.Git.Tracking(ctx, clone, t.Remotes.Upstream, t.Base); err == nil {
		safe = append(safe, base)
	}
	// In a stack, the parent's branch holds its own commits, pushed or not.
	if t.ForkPoint.Parent != 0 {
		branches, _ := o.Git.Branches(ctx, clone)
		safe = append(safe, branches[t.ForkPoint.Base])
	}
	// A worktree that could not follow a sync's push has only commits that were replayed.
	if last := t.Sync.Last; last != nil && last.Pushed && t.Ending.Merged && last.To == t.PR.Head {
		safe = append(safe, last.From)
	}
	own, err := o.Git.Commits(ctx, clone, head, safe...)
	if err != nil || len(own) == 0 {
		return nil, err
	}
	if t.Ending.Merged {
		return o.unmerged(ctx, t, *t.PR, head, safe)
	}
	// The tracking ref is believed when it says "not pushed". Before anything is deleted, the remote is asked.
	for _, ask := range []func(context.Context, string, task.Remote, task.Branch) (task.SHA, error){o.Git.Tracking, o.Git.Fetch} {
		pushed, err := ask(ctx, clone, t.Remotes.Push, t.RemoteBranch())
		if errors.Is(err, fault.ErrNotFound) {
			if pull, merged := o.mergedSince(ctx, t); merged {
				return o.unmerged(ctx, t, pull, head, safe)
			}
			return own, nil
		}
		if err != nil {
			return nil, err
		}
		if unsaved, err := o.Git.Commits(ctx, clone, head, append(safe, pushed)...); err != nil || len(unsaved) > 0 {
			return unsaved, err
		}
	}
	return nil, nil
}

// mergedSince finds a merge that no poll saw before the task was dropped, and that took its branch along.
func (o *operation) mergedSince(ctx context.Context, t task.Task) (task.PullRequest, bool) {
	if !t.HasOpenPR() || o.unreachable[task.ForgeSource(t.PR.Ref.Repo.Host)] {
		return task.PullRequest{}, false
	}
	pull, err := o.fetchPull(ctx, t.PR.Ref)
	return pull, err == nil && pull.State == task.PullMerged
}

func (o *operation) unmerged(ctx context.Context, t task.Task, merged task.PullRequest, head task.SHA, safe []task.SHA) ([]git.Commit, error) {
	clone := o.clone(t)
	if has, _ := o.Git.HasCommit(ctx, clone, merged.Head); !has {
		if _, err := o.Git.FetchPull(ctx, clone, t.Remotes.Upstream, merged.Ref.Number); err != nil {
			return nil, err
		}
	}
	commits, err := o.Git.Commits(ctx, clone, head, append(safe, merged.Head)...)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	// Someone may have rebased the branch on the forge before merging it.
	ids := make([]task.SHA, len(commits))
	for i, commit := range commits {
		ids[i] = commit.SHA
	}
	ids, err = o.Git.NotCarriedOver(ctx, clone, ids, merged.Head, t.Remotes.Push, t.RemoteBranch())
	return slices.DeleteFunc(commits, func(commit git.Commit) bool { return !slices.Contains(ids, commit.SHA) }), err
}

// rescue records where the work went before anything is removed, so that no crash can hide it.
func (o *operation) rescue(ctx context.Context, t task.Task, left leftovers) error {
	ref := o.savedRef(t, "")
	if err := o.Git.Rescue(ctx, o.clone(t), left.folder(), ref, left.heads()...); err != nil {
		return err
	}
	branch, folder := o.restoringPlace(t, nil)
	_, err := o.change(t.ID, func(s *lifecycle.Step) error {
		s.Notef("saved the work under %s; this gets it back: %s", ref,
			o.Shell.Line(o.clone(t), []string{"git", "worktree", "add", "-b", string(branch), folder, ref}))
		return nil
	})
	return err
}

func (o *operation) remove(ctx context.Context, t task.Task, left leftovers, discard bool) (effectResult, error) {
	var removed []string
	if err := o.saveStranded(ctx, t, left.going(t)); err != nil {
		return effectResult{}, err
	}
	if left.folder() != "" {
		if err := o.setAside(ctx, t, left.folder(), t.Copied); err != nil {
			return effectResult{}, err
		}
	}
	if left.worktree != nil {
		if err := o.Git.RemoveWorktree(ctx, o.clone(t), left.worktree.Path, discard); err != nil {
			return effectResult{}, err
		}
		removed = append(removed, "the worktree")
	}
	if left.tip != "" && t.MadeBranch {
		if err := o.Git.DeleteBranch(ctx, o.clone(t), t.Branch, left.tip); err != nil {
			return effectResult{}, err
		}
		removed = append(removed, fmt.Sprintf("branch %s (was %s)", t.Branch, left.tip.Short()))
	}
	return effectResult{did: "removed " + strings.Join(removed, " and "), record: forgetLeftovers}, nil
}
