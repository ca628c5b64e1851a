// Package handover commits and pushes a task's work, and opens its draft pull request.
package handover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/checkout"
	"pablo/core/effect"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/git"
	"pablo/core/land"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/observe"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
	"pablo/core/workflow"
	"pablo/core/workflow/rebase"
	"pablo/core/worktree"
)

// Git is what a handover needs of a repository.
type Git interface {
	git.Reader
	git.Committer
	// ReadBlob gives at most limit bytes of a file in a tree.
	ReadBlob(ctx context.Context, dir string, tree workflow.Tree, path string, limit int) (string, error)
	// Dropped lists the commits that a branch once had, and that tip has not.
	Dropped(ctx context.Context, clone string, tip task.SHA, past rebase.BaseHistory) ([]task.SHA, error)
	// Touched lists the files that are new or changed in head since its merge base with base.
	Touched(ctx context.Context, dir string, base, head task.SHA) ([]string, error)
}

// Drafter checks each step for what it would lose or leak.
type Drafter struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	worktrees *worktree.Manager
	branches  *land.Branches
	effects   *effect.Runner
	git       Git
	templates machine.Templates
	forge     forge.OfProject
	trackers  tracker.Set
}

// New makes the Drafter of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer,
	worktrees *worktree.Manager, branches *land.Branches, effects *effect.Runner, git Git,
	templates machine.Templates, forge forge.OfProject, trackers tracker.Set,
) *Drafter {
	return &Drafter{
		ledger: ledger, checkouts: checkouts, observer: observer, worktrees: worktrees, branches: branches,
		effects: effects, git: git, templates: templates, forge: forge, trackers: trackers,
	}
}

// Draft commits, pushes, and opens the draft pull request or turns the open one back into a draft.
// If any of that fails, the state does not change.
func (d *Drafter) Draft(ctx context.Context, id task.ID, request Request) (task.Task, error) {
	if err := request.check(); err != nil {
		return task.Task{}, err
	}
	return d.ledger.Locked(ctx, id, func(t task.Task) (task.Task, error) {
		after, err := d.handOver(ctx, t, request)
		if err != nil {
			return after, d.worktrees.ExplainMoved(t, err)
		}
		return d.effects.Run(ctx, id, effect.Options{Pass: &lifecycle.Pass{}})
	})
}

func (d *Drafter) handOver(ctx context.Context, t task.Task, request Request) (task.Task, error) {
	if err := cmp.Or(d.ledger.View(t).MustBeOpen(), d.ledger.View(t).MustBeMine()); err != nil {
		return t, err
	}
	// Files that a landing has half moved must not be committed as the user's.
	if err := d.branches.ResumeLanding(ctx, t); err != nil {
		return t, err
	}
	t, err := d.ledger.Task(t.ID)
	if err == nil {
		t, err = d.worktrees.Ensure(ctx, t)
	}
	if err == nil {
		t, err = d.worktrees.FollowSwitchToDraft(ctx, t)
	}
	if err != nil {
		return t, err
	}
	status, err := d.checkWorktree(ctx, t, request)
	if err != nil {
		return t, err
	}
	t, err = d.followRemotes(ctx, t)
	if err != nil {
		return t, err
	}
	// The forge is asked before anything is changed, so that being logged out costs nothing.
	pull, found, err := d.observer.FindPull(ctx, t)
	if err != nil {
		return t, err
	}
	if found {
		t.PR = &pull
		if pull.State == task.PullMerged {
			return t, d.ledger.View(t).MustHavePull()
		}
		if err := d.ledger.View(t).MustBeMine(); err != nil {
			return t, err
		}
	}
	labels, err := d.findLabels(ctx, t, request.Labels)
	if err != nil {
		return t, err
	}
	head := status.Head
	if taken, _ := request.split(status.Changes); len(taken) > 0 {
		head, err = d.commitAll(ctx, t, request)
		if err != nil {
			return t, err
		}
	}
	handover, err := d.publish(ctx, t, head, request)
	if err != nil {
		if head != status.Head {
			d.ledger.Warnf("your changes stay committed as %s", head.Short())
		}
		return t, err
	}
	t, err = d.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.HandOver(handover) })
	if err != nil {
		return t, err
	}
	d.tellLeftBehind(ctx, t, request)
	return t, d.labelAndAsk(ctx, t, labels, request.Reviewers)
}

func (d *Drafter) checkWorktree(ctx context.Context, t task.Task, request Request) (git.Status, error) {
	status, err := d.git.Status(ctx, t.Worktree)
	taken, _ := request.split(status.Changes)
	if err == nil {
		err = status.MustBeOn(t.Branch, t.Worktree)
	}
	switch {
	case err != nil:
	case request.OnlyShown && !allAmong(taken, request.Shown):
		err = errUnseenFiles
	default:
		err = d.checkFiles(ctx, t, taken)
	}
	if err == nil && len(taken) > 0 && strings.TrimSpace(request.Message) == "" {
		err = &UncommittedError{Changes: newFirst(taken)}
	}
	return status, err
}

// publish pushes head, and makes sure that a pull request shows it.
func (d *Drafter) publish(ctx context.Context, t task.Task, head task.SHA, request Request) (lifecycle.Handover, error) {
	handover := lifecycle.Handover{Pushed: head, Hold: request.Hold}
	var err error
	if t.HasOpenPR() {
		handover.PR = *t.PR
		handover.Before, err = d.push(ctx, t, head, request.Overwrite)
		if err != nil || request.Title == "" && request.Body == "" {
			return handover, err
		}
		if request.Body != "" {
			request.Body = d.withReference(t, request.Body)
		}
		return handover, d.forge(t.Project, t.Host()).Describe(ctx, *t.PR, request.Title, request.Body)
	}
	pull, err := d.newPull(ctx, t, head, request)
	if err != nil {
		return handover, err
	}
	handover.Before, err = d.push(ctx, t, head, request.Overwrite)
	if err != nil {
		return handover, err
	}
	created, err := d.forge(t.Project, t.Host()).Create(ctx, pull)
	handover.PR = observe.MaskPull(created)
	if err == nil && !created.Draft {
		d.ledger.Warnf("%s has no draft pull requests, so reviewers can see %s already", created.Ref.Repo, created.Ref)
	}
	return handover, err
}

func (d *Drafter) newPull(ctx context.Context, t task.Task, head task.SHA, request Request) (forge.NewPull, error) {
	var err error
	t.Base, err = d.branches.PullBase(ctx, t)
	if err != nil {
		return forge.NewPull{}, err
	}
	base, err := d.git.Fetch(ctx, d.checkouts.Clone(t), t.Remotes.Upstream, t.Base)
	if errors.Is(err, fault.ErrNotFound) {
		var moved task.Task
		moved, err = d.worktrees.FollowBase(ctx, t)
		if err == nil {
			t.Base = moved.Base
			base, err = d.git.Fetch(ctx, d.checkouts.Clone(t), t.Remotes.Upstream, t.Base)
		}
	}
	if errors.Is(err, fault.ErrNotFound) {
		err = fmt.Errorf("the base branch %s is gone from %s; open the %s by hand, and pablo will find it", t.Base, t.Remotes.Upstream.Repo, t.Words().Pull)
	}
	if err != nil {
		return forge.NewPull{}, err
	}
	commits, err := d.git.Commits(ctx, d.checkouts.Clone(t), head, base)
	if err != nil {
		return forge.NewPull{}, err
	}
	if len(commits) == 0 {
		return forge.NewPull{}, fmt.Errorf("there is nothing to hand over: %s has no commit beyond %s; make a change in %s first", t.Branch, t.Base, t.Worktree)
	}
	body := request.Body
	if body == "" {
		template, err := d.templates.PullTemplate(t.Worktree)
		if err != nil {
			return forge.NewPull{}, err
		}
		body = cmp.Or(template, describeCommits(commits))
	}
	return forge.NewPull{Remotes: t.Remotes, Branch: t.RemoteBranch(), Base: t.Base, Title: cmp.Or(request.Title, pullTitle(t)), Body: d.withReference(t, body)}, nil
}

// pullTitle leads with the key where the tracker links by it.
func pullTitle(t task.Task) string {
	title := t.Title
	if t.Issue != nil && t.Issue.Ref.Repo == (task.Repo{}) && !strings.Contains(title, t.Label()) {
		title = t.Label() + " " + title
	}
	return text.Cut(title, task.LongestTitle)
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

func (d *Drafter) withReference(t task.Task, body string) string {
	if t.Issue == nil || d.trackers[t.Issue.Ref.Tracker] == nil {
		return body
	}
	reference := d.trackers[t.Issue.Ref.Tracker].Reference(*t.Issue, t.Remotes.Upstream.Repo)
	if slices.ContainsFunc(strings.Split(body, "\n"), func(line string) bool { return strings.EqualFold(strings.TrimSpace(line), reference) }) {
		return body
	}
	return strings.TrimSpace(reference + "\n\n" + body)
}
