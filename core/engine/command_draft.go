package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/handover"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
)

// Draft commits, pushes, and opens the draft pull request or turns the open one back into a draft.
// If any of that fails, the state does not change.
func (e *Engine) Draft(ctx context.Context, id task.ID, request handover.Request) (ledger.Outcome, error) {
	return e.command(id, func(o *operation, _ task.Task) (task.Task, error) {
		return o.locked(ctx, id, func(t task.Task) (task.Task, error) {
			if after, err := o.handOver(ctx, t, request); err != nil {
				return after, o.explainLost(t, err)
			}
			return o.runEffects(ctx, id, effectOptions{pass: &lifecycle.Pass{}})
		})
	})
}

func (o *operation) handOver(ctx context.Context, t task.Task, request handover.Request) (task.Task, error) {
	if err := cmp.Or(o.view(t).MustBeOpen(), o.view(t).MustBeMine()); err != nil {
		return t, err
	}
	// Files that a landing has half moved must not be committed as the user's.
	if err := o.resumeLanding(ctx, t); err != nil {
		return t, err
	}
	t, err := o.task(t.ID)
	if err == nil {
		t, err = o.ensureWorktree(ctx, t)
	}
	if err == nil {
		t, err = o.followSwitchToDraft(ctx, t)
	}
	if err != nil {
		return t, err
	}
	status, err := o.fitToHandOver(ctx, t, request)
	if err != nil {
		return t, err
	}
	if t, err = o.followRemotes(ctx, t); err != nil {
		return t, err
	}
	if push := t.Remotes.Push; push.Name == "" {
		return t, fmt.Errorf("no remote points to your fork %s; add one, and name it in `git config remote.pushDefault`", push.Repo)
	}
	// The forge is asked before anything is changed, so that being logged out costs nothing.
	pull, found, err := o.findPull(ctx, t)
	if err != nil {
		return t, err
	}
	if found {
		t.PR = &pull
		if pull.State == task.PullMerged {
			return t, o.view(t).MustHavePull()
		}
		if err := o.view(t).MustBeMine(); err != nil {
			return t, err
		}
	}
	if len(status.Changes) > 0 {
		if status.Head, err = o.commitAll(ctx, t, request); err != nil {
			return t, err
		}
	}
	handover, err := o.publish(ctx, t, status.Head, request)
	if err != nil {
		return t, err
	}
	t, err = o.change(t.ID, func(s *lifecycle.Step) error { s.HandOver(handover); return nil })
	if err == nil {
		o.tellLeftBehind(ctx, t)
	}
	return t, err
}

func (o *operation) fitToHandOver(ctx context.Context, t task.Task, request handover.Request) (git.Status, error) {
	status, err := o.Git.Status(ctx, t.Worktree)
	conflicted := git.OfKind(status.Changes, git.Conflicted)
	switch {
	case err != nil:
	case status.Operation != "":
		err = fmt.Errorf("a %s is in progress in %s; finish or abort it first", status.Operation, t.Worktree)
	case len(conflicted) > 0:
		err = fmt.Errorf("there are unresolved conflicts in %s; resolve them first", git.NameChanges(conflicted))
	case status.Branch != t.Branch:
		err = fmt.Errorf("%s is not on the task's branch; `git switch %s` there first", t.Worktree, t.Branch)
	default:
		err = o.checkFiles(ctx, t, status.Changes)
	}
	if err == nil && len(status.Changes) > 0 && strings.TrimSpace(request.Message) == "" {
		err = &handover.UncommittedError{Changes: newFirst(status.Changes)}
	}
	return status, err
}

// publish pushes head, and makes sure that a pull request shows it.
func (o *operation) publish(ctx context.Context, t task.Task, head task.SHA, request handover.Request) (lifecycle.Handover, error) {
	handover := lifecycle.Handover{Pushed: head, Hold: request.Hold}
	var err error
	if t.HasOpenPR() {
		handover.PR = *t.PR
		if handover.Before, err = o.push(ctx, t, head, request.Overwrite); err != nil || request.Title == "" && request.Body == "" {
			return handover, err
		}
		if request.Body != "" {
			request.Body = o.withReference(t, request.Body)
		}
		return handover, o.Forge.Describe(ctx, *t.PR, request.Title, request.Body)
	}
	pull, err := o.newPull(ctx, t, head, request)
	if err != nil {
		return handover, err
	}
	if handover.Before, err = o.push(ctx, t, head, request.Overwrite); err != nil {
		return handover, err
	}
	created, err := o.Forge.Create(ctx, pull)
	handover.PR = maskPull(created)
	if err == nil && !created.Draft {
		o.warnf("%s has no draft pull requests, so reviewers can see %s already", created.Ref.Repo, created.Ref)
	}
	return handover, err
}

func (o *operation) newPull(ctx context.Context, t task.Task, head task.SHA, request handover.Request) (forge.NewPull, error) {
	var err error
	if t.Base, err = o.pullBase(ctx, t); err != nil {
		return forge.NewPull{}, err
	}
	base, err := o.Git.Fetch(ctx, o.clone(t), t.Remotes.Upstream, t.Base)
	if errors.Is(err, fault.ErrNotFound) {
		var moved task.Task
		moved, err = o.followBase(ctx, t)
		if err == nil {
			t.Base = moved.Base
			base, err = o.Git.Fetch(ctx, o.clone(t), t.Remotes.Upstream, t.Base)
		}
	}
	if errors.Is(err, fault.ErrNotFound) {
		err = fmt.Errorf("the base branch %s is gone from %s; open the pull request by hand, and pablo will find it", t.Base, t.Remotes.Upstream.Repo)
	}
	if err != nil {
		return forge.NewPull{}, err
	}
	commits, err := o.Git.Commits(ctx, o.clone(t), head, base)
	if err != nil {
		return forge.NewPull{}, err
	}
	if len(commits) == 0 {
		return forge.NewPull{}, fmt.Errorf("there is nothing to hand over: %s has no commit beyond %s; make a change in %s first", t.Branch, t.Base, t.Worktree)
	}
	body := request.Body
	if body == "" {
		template, err := o.Files.PullTemplate(t.Worktree)
		if err != nil {
			return forge.NewPull{}, err
		}
		body = cmp.Or(template, describeCommits(commits))
	}
	return forge.NewPull{Remotes: t.Remotes, Branch: t.RemoteBranch(), Base: t.Base, Title: cmp.Or(request.Title, pullTitle(t)), Body: o.withReference(t, body)}, nil
}

// pullTitle leads with the key where the tracker links by it.
func pullTitle(t task.Task) string {
	title := t.Title
	if t.Issue != nil && t.Issue.Ref.Repo == (task.Repo{}) && !strings.Contains(title, t.Label()) {
		title = t.Label() + " " + title
	}
	return text.Cut(title, longestTitle)
}

func describeCommits(commits []git.Commit) string {
	const most = 50
	if len(commits) == 1 {
		return commits[0].Body
	}
	var list strings.Builder
	for _, commit := range slices.Backward(commits[:min(len(commits), most)]) {
		fmt.Fprintf(&list, "- %s\n", commit.Subject)
	}
	return list.String()
}

func (o *operation) withReference(t task.Task, body string) string {
	if t.Issue == nil || o.Trackers[t.Issue.Ref.Tracker] == nil {
		return body
	}
	reference := o.Trackers[t.Issue.Ref.Tracker].Reference(*t.Issue, t.Remotes.Upstream.Repo)
	if slices.ContainsFunc(strings.Split(body, "\n"), func(line string) bool { return strings.EqualFold(strings.TrimSpace(line), reference) }) {
		return body
	}
	return strings.TrimSpace(reference + "\n\n" + body)
}
