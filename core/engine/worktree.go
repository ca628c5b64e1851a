package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/text"
)

// clone follows the configuration if the user has moved the repository.
func (o *operation) clone(t task.Task) string {
	if project, configured := o.settings.Project(t.Project); configured && !o.Files.Exists(t.Clone) {
		return project.Path
	}
	return t.Clone
}

func (o *operation) taskEnv(t task.Task) []string {
	return []string{
		"PABLO_TASK=" + strconv.Itoa(int(t.ID)),
		"PABLO_BRANCH=" + string(t.Branch),
		"PABLO_WORKTREE=" + t.Worktree,
		"PABLO_REPO=" + o.clone(t),
		"PABLO_PORT=" + strconv.Itoa(t.Port),
	}
}

// Worktree returns the task's worktree, and makes it if there is none.
func (e *Engine) Worktree(ctx context.Context, id task.ID) (string, error) {
	t, err := e.withWorktree(ctx, id)
	return t.Worktree, err
}

func (e *Engine) withWorktree(ctx context.Context, id task.ID) (task.Task, error) {
	o, err := e.look()
	if err != nil {
		return task.Task{}, err
	}
	return o.withWorktree(ctx, id)
}

// standing tells the task's worktree from a folder in its place, such as a server leaves by writing its log.
func (o *operation) standing(t task.Task) bool {
	return t.Worktree != "" && t.PendingWorktree == nil && o.Files.Exists(filepath.Join(t.Worktree, ".git"))
}

// withWorktree takes the task's lock only if there is something to make.
func (o *operation) withWorktree(ctx context.Context, id task.ID) (task.Task, error) {
	t, err := o.task(id)
	if err != nil || o.standing(t) && (t.MadeWorktree || o.CalledBy != "") {
		return t, err
	}
	if o.CalledBy != "" {
		return t, fmt.Errorf("task %d has no worktree, and an agent may not make one", id)
	}
	return o.locked(ctx, id, func(t task.Task) (task.Task, error) { return o.ensureWorktree(ctx, t) })
}

// ensureWorktree finds or makes a checkout of the task's branch. The caller holds the task's lock.
func (o *operation) ensureWorktree(ctx context.Context, t task.Task) (task.Task, error) {
	t, err := o.takeBack(ctx, t)
	if err == nil {
		t, err = o.followRename(ctx, t)
	}
	if err != nil || t.MadeWorktree && o.standing(t) {
		return t, err
	}
	worktrees, err := o.Git.Worktrees(ctx, o.clone(t))
	if err != nil {
		return t, err
	}
	if existing := git.CheckoutOf(worktrees, t.Branch); existing != "" {
		return o.change(t.ID, func(s *lifecycle.Step) error {
			s.Task.Worktree, s.Task.MadeWorktree = existing, false
			return nil
		})
	}
	if !t.Open() {
		return t, fmt.Errorf("task %d is closed, and its worktree is gone", t.ID)
	}
	from, err := o.startingPoint(ctx, t)
	if err != nil {
		return t, err
	}
	for _, old := range worktrees {
		if old.Missing && old.InUse == "" && (old.Branch == t.Branch || old.Path == t.Worktree) { // it is about to be replaced
			if err := o.saveStranded(ctx, t, git.Removal{Worktree: old.Path}); err != nil {
				return t, err
			}
		}
	}
	place := t.Workplace
	if !t.MadeWorktree || o.Files.Exists(t.Worktree) {
		place.Worktree = ""
	}
	place.Clone = o.clone(t)
	if place, err = o.makeWorktree(ctx, o.project(t), place, from, o.logForTask(t.ID)); err != nil {
		return t, err
	}
	o.setUpstream(ctx, t)
	behind := from == "" && o.neverHeldHead(ctx, t)
	t, err = o.changeWith(t.ID, func(w storage.Writer, s *lifecycle.Step) error {
		s.Task.Workplace, s.Task.PendingWorktree = place, nil
		s.Notef("made the worktree %s", place.Worktree)
		if behind {
			s.Newsf("your branch %s lacks the head of %s, %s; `git pull` in the worktree takes it in", t.Branch, t.PR.Ref, t.PR.Head.Short())
		}
		return o.queueSetup(w, s)
	})
	return t, errors.Join(err, o.dispatch(ctx))
}

// neverHeldHead reports whether the local branch was left behind by work that was pushed from elsewhere.
func (o *operation) neverHeldHead(ctx context.Context, t task.Task) bool {
	if !t.HasOpenPR() {
		return false
	}
	held, err := o.heldHead(ctx, t, *t.PR)
	return err == nil && !held
}

// checkoutOf is the folder that has the branch checked out, if any has.
func (o *operation) checkoutOf(ctx context.Context, clone string, branch task.Branch) (string, error) {
	worktrees, err := o.Git.Worktrees(ctx, clone)
	return git.CheckoutOf(worktrees, branch), err
}

// startingPoint is where to make the task's branch, or empty if it exists.
func (o *operation) startingPoint(ctx context.Context, t task.Task) (task.SHA, error) {
	clone := o.clone(t)
	branches, err := o.Git.Branches(ctx, clone)
	if err != nil || branches[t.Branch] != "" {
		return "", err
	}
	if t.Remotes.Push.Name != "" {
		if tip, err := o.Git.Fetch(ctx, clone, t.Remotes.Push, t.RemoteBranch()); !errors.Is(err, fault.ErrNotFound) {
			return tip, err
		}
	}
	if t.PR != nil {
		return o.Git.FetchPull(ctx, clone, t.Remotes.Upstream, t.PR.Ref.Number)
	}
	return o.Git.Fetch(ctx, clone, t.Remotes.Upstream, t.Base)
}

// makeWorktree checks the branch out, making it at from if that is set, and copies the project's files in.
// If it fails, it leaves nothing. Otherwise the caller strikes it from the log as it records the worktree.
func (o *operation) makeWorktree(ctx context.Context, project settings.Project, place task.Workplace, from task.SHA, log makingLog) (task.Workplace, error) {
	if place.Worktree == "" {
		if project.Worktrees == "" {
			return place, fmt.Errorf("project %s is no longer configured; run pablo inside %s to add it again", project.Name, place.Clone)
		}
		place.Worktree = o.unusedFolder(project.Worktrees, place.Branch)
	}
	making := task.PendingWorktree{Clone: place.Clone, Worktree: place.Worktree, Branch: place.Branch, From: from}
	if err := log(&making); err != nil {
		return place, err
	}
	if err := o.Git.AddWorktree(ctx, asNewWorktree(making)); err != nil {
		_ = log(nil) // what stays on record is taken back later
		return place, err
	}
	location, err := o.Git.Locate(ctx, place.Worktree)
	if err == nil {
		place.Worktree = location.Worktree // as git spells it, so that the two compare equal
		place.Copied, err = o.copyIn(ctx, project, place.Clone, place.Worktree)
	}
	if err != nil {
		return place, errors.Join(err, o.unmakeWorktree(ctx, place, from, log))
	}
	place.MadeWorktree, place.MadeBranch = true, place.MadeBranch || from != ""
	return place, nil
}

// unmakeWorktree takes back a worktree that nobody has been told of yet.
func (o *operation) unmakeWorktree(ctx context.Context, place task.Workplace, from task.SHA, log makingLog) error {
	ctx = context.WithoutCancel(ctx)
	err := o.Git.RemoveWorktree(ctx, place.Clone, place.Worktree, true)
	if err == nil && from != "" {
		err = o.Git.DeleteBranch(ctx, place.Clone, place.Branch, from)
	}
	if err == nil {
		_ = log(nil) // at worst a later pablo finds nothing to take back
	}
	return err
}

func (o *operation) unusedFolder(parent string, branch task.Branch, reserved ...string) string {
	const longest = 80
	name := strings.TrimSuffix(text.Cut(strings.ReplaceAll(string(branch), "/", "-"), longest), "…")
	folder := filepath.Join(parent, name)
	for n := 2; o.Files.Exists(folder) || slices.Contains(reserved, folder); n++ {
		folder = filepath.Join(parent, fmt.Sprintf("%s-%d", name, n))
	}
	return folder
}
