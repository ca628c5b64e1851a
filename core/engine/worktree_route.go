package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

// followRemotes keeps up with where git would push the branch, which forking the repository changes too.
func (o *operation) followRemotes(ctx context.Context, t task.Task) (task.Task, error) {
	routes, err := o.Git.Routes(ctx, o.clone(t), t.Remotes.Upstream.Repo)
	if err != nil {
		return t, err
	}
	return o.useRoutes(ctx, t, routes)
}

// useRoutes leaves an open pull request with the repository that holds its head.
func (o *operation) useRoutes(ctx context.Context, t task.Task, routes git.Routes) (task.Task, error) {
	remotes, err := o.remotesOf(ctx, t, routes)
	if err != nil {
		return t, err
	}
	if t.HasOpenPR() {
		if asked := routes.Branches[t.Branch].Push.Repo; asked.Name != "" && !asked.Is(t.Remotes.Push.Repo) {
			o.warnf("git would push %s to %s, but %s comes from %s, so pablo pushes there", t.Branch, asked, t.PR.Ref, t.Remotes.Push.Repo)
		}
		push, found := site{remotes: remotes}.remoteOf(t.Remotes.Push.Repo.Owner)
		remotes.Push, remotes.Branch = t.Remotes.Push, t.Remotes.Branch
		if found {
			remotes.Push = push
		}
	}
	if remotes == t.Remotes {
		return t, nil
	}
	return o.change(t.ID, func(s *lifecycle.Step) error { s.Task.Remotes = remotes; return nil })
}

// remotesOf says where the task's branch goes. An upstream of another name is mostly only what the
// branch began from, so it counts only once the branch has been pushed there.
func (o *operation) remotesOf(ctx context.Context, t task.Task, routes git.Routes) (task.Remotes, error) {
	remotes, route := routes.Remotes, routes.Branches[t.Branch]
	// No pull request can come from another host.
	usable := route.Remote.Repo.Host == remotes.Upstream.Repo.Host && route.Upstream != t.Base
	goesThere := usable && (route.Upstream == t.Branch || route.Upstream == t.Remotes.Branch)
	if usable && !goesThere {
		var err error
		if goesThere, err = o.Git.PushedTo(ctx, o.clone(t), t.Branch, route.Remote, route.Upstream); err != nil {
			return remotes, err
		}
	}
	switch {
	case route.Push != task.Remote{}:
		remotes.Push = route.Push
	case goesThere:
		remotes.Push = route.Remote
	}
	if goesThere && route.Remote == remotes.Push && route.Upstream != t.Branch {
		remotes.Branch = route.Upstream
	}
	return remotes, nil
}

// switchedTo is the other branch that the task's own worktree is on, while the task is free to go along.
func (o *operation) switchedTo(t task.Task) task.Branch {
	if !t.MadeWorktree || t.Landing != nil || t.PR != nil && t.PR.State != task.PullClosed {
		return ""
	}
	if branch := o.Git.CheckedOut(t.Worktree); branch != t.Branch && branch != t.Base {
		return branch
	}
	return ""
}

// followPushedSwitch waits for a push, since until then the other branch may be a detour.
func (o *operation) followPushedSwitch(ctx context.Context, t task.Task, routes git.Routes) (task.Task, error) {
	switched := t
	switched.Branch, switched.Remotes.Branch = o.switchedTo(t), ""
	if switched.Branch == "" {
		return t, nil
	}
	var err error
	switched.Remotes, err = o.remotesOf(ctx, switched, routes)
	if err == nil {
		_, err = o.Git.Tracking(ctx, o.clone(t), switched.Remotes.Push, cmp.Or(switched.Remotes.Branch, switched.Branch))
	}
	if errors.Is(err, fault.ErrNotFound) {
		return t, nil
	}
	if err != nil {
		return t, err
	}
	return o.followSwitch(ctx, t, switched.Branch)
}

// followSwitchToDraft takes a draft from the other branch as the user's word that the work goes on there.
func (o *operation) followSwitchToDraft(ctx context.Context, t task.Task) (task.Task, error) {
	branch := o.switchedTo(t)
	if branch == "" {
		return t, nil
	}
	if pull, found, err := o.findPull(ctx, t); err != nil || found && pull.State != task.PullClosed {
		return t, err
	}
	return o.followSwitch(ctx, t, branch)
}

// followSwitch keeps up with `git switch -c`, if the new branch took all of the task's work along.
func (o *operation) followSwitch(ctx context.Context, t task.Task, branch task.Branch) (task.Task, error) {
	clone := o.clone(t)
	if begun, err := o.Git.BegunHere(ctx, clone, branch); !begun {
		return t, err
	}
	tips, err := o.Git.Branches(ctx, clone)
	if err != nil {
		return t, err
	}
	if old := tips[t.Branch]; old != "" {
		if held, err := o.Git.EverHeld(ctx, clone, branch, old); !held {
			return t, err
		}
	}
	return o.moveTo(t, branch, false)
}

// moveTo gives the task another local branch, unless some task has that.
func (o *operation) moveTo(t task.Task, branch task.Branch, made bool) (task.Task, error) {
	return o.changeWith(t.ID, func(w storage.Writer, s *lifecycle.Step) error {
		tasks, err := w.Tasks()
		if err != nil || hasBranch(tasks, t.Clone, branch) {
			return err
		}
		s.Notef("followed the branch from %s to %s", s.Task.Branch, branch)
		s.Task.Branch, s.Task.MadeBranch = branch, made
		s.Task.Revision++
		return nil
	})
}

func hasBranch(tasks []task.Task, clone string, branch task.Branch) bool {
	return slices.ContainsFunc(tasks, func(t task.Task) bool { return t.Open() && t.Clone == clone && t.Branch == branch })
}
