// Package merge merges a task's pull request on the user's command. Nothing else in pablo merges.
package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"pablo/core/checkout"
	"pablo/core/effect"
	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/observe"
	"pablo/core/task"
)

// Merger judges a pull request afresh, and merges what it has judged.
type Merger struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	observer  *observe.Observer
	effects   *effect.Runner
	git       git.Reader
	forge     forge.OfProject
}

// New makes the Merger of one call.
func New(
	ledger *ledger.Ledger, checkouts *checkout.Checkouts, observer *observe.Observer, effects *effect.Runner,
	git git.Reader, forge forge.OfProject,
) *Merger {
	return &Merger{ledger: ledger, checkouts: checkouts, observer: observer, effects: effects, git: git, forge: forge}
}

// Plan looks at the forge afresh, for a user who is then asked. It stores what it sees, and changes nothing else.
func (m *Merger) Plan(ctx context.Context, id task.ID) (plan Plan, _ error) {
	_, err := m.ledger.Locked(ctx, id, func(t task.Task) (_ task.Task, err error) {
		plan, err = m.look(ctx, t)
		return t, err
	})
	if err == nil && plan.Done() == "" {
		plan.Consequences, err = m.consequences(ctx, plan.Task)
	}
	return plan, err
}

// Merge looks afresh, merges or leaves that to the forge, and closes a task that has merged.
// It is safe to repeat, and says so if there was nothing to do.
func (m *Merger) Merge(ctx context.Context, id task.ID, request Request) (task.Task, error) {
	if err := request.Check(); err != nil {
		return task.Task{}, err
	}
	return m.ledger.Locked(ctx, id, func(t task.Task) (task.Task, error) {
		plan, err := m.look(ctx, t)
		if err == nil {
			t, err = m.carryOut(ctx, plan, request)
		}
		if err != nil || t.Open() {
			return t, err
		}
		// The merge stands whatever becomes of the clean-up, which the next poll tries again.
		after, err := m.effects.Run(ctx, id, effect.Options{Pass: &lifecycle.Pass{}})
		if err != nil {
			m.ledger.Warnf("%s", err)
			return t, nil
		}
		return after, nil
	})
}

var errOvertaken = errors.New("another command has just changed the task, so nothing is merged; try again")

func (m *Merger) look(ctx context.Context, t task.Task) (Plan, error) {
	view := m.ledger.View(t)
	if err := view.MustBeMine(); err != nil || !t.Open() && t.Ending.Merged {
		return Plan{Task: t}, err
	}
	if err := view.MustBeOpen(); err != nil {
		return Plan{}, err
	}
	t, issueKnown, err := m.refresh(ctx, t)
	if err != nil || t.PR != nil && t.PR.State == task.PullMerged {
		return Plan{Task: t}, err
	}
	if err := cmp.Or(m.ledger.View(t).MustHavePull(), m.ledger.View(t).MustBeMine()); err != nil {
		return Plan{}, err
	}
	// The blockers are worked out on a second copy, since a step edits its task's lists in place.
	trial, err := m.ledger.Task(t.ID)
	if err != nil {
		return Plan{}, err
	}
	if trial.Revision != t.Revision {
		return Plan{}, errOvertaken
	}
	plan := Plan{Task: t, Blockers: m.ledger.Step(trial).EnforcedBlockers(issueKnown)}
	plan.Met = met(m.ledger.View(t), plan.Blockers)
	merger, can := m.forge(t.Project, t.Host()).(asuser.Merger)
	if !can {
		return plan, fmt.Errorf("pablo cannot merge on this forge; merge %s there, and the task closes", t.PR.URL)
	}
	plan.Options, err = merger.MergeOptions(ctx, *t.PR)
	return plan, err
}

// refresh stores the pull request, the issue and the local branch as they are now.
func (m *Merger) refresh(ctx context.Context, t task.Task) (_ task.Task, issueKnown bool, _ error) {
	pull, found, err := m.observer.FindPull(ctx, t)
	if err != nil || !found {
		return t, false, err
	}
	tasks, err := m.ledger.Tasks()
	if err != nil {
		return t, false, err
	}
	fresh := t
	fresh.PR = &pull
	comparer := m.checkouts.Comparer(tasks)
	local, settled := comparer.Local(ctx, fresh), comparer.SettledAsides(ctx, fresh)
	var issue task.Issue
	if t.Issue != nil && pull.State == task.PullOpen {
		issue, err = m.observer.FetchIssue(ctx, fresh)
		issueKnown = err == nil
		if err != nil {
			m.ledger.Warnf("could not read %s: %s", t.Label(), fault.Brief(err))
		}
	}
	t, err = m.ledger.Change(t.ID, func(s *lifecycle.Step) error {
		if s.Task().Revision != t.Revision {
			return errOvertaken
		}
		if !s.SeePull(pull) {
			return fmt.Errorf("the forge shows %s as it was before its last change, so nothing is merged; try again in a moment", pull.Ref)
		}
		if issueKnown {
			s.SeeIssue(issue)
		}
		s.SeeLocal(local)
		s.ForgetAsides(settled)
		return nil
	})
	return t, issueKnown, err
}

func (m *Merger) carryOut(ctx context.Context, plan Plan, request Request) (task.Task, error) {
	t := plan.Task
	if done := plan.Done(); done != "" {
		m.ledger.Notef("%s", done)
		return m.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.CloseIfMerged(task.ByPoller) })
	}
	merge, err := plan.Decide(request)
	if err != nil {
		return t, err
	}
	if merge.Auto && t.PR.AutoMerge {
		m.ledger.Notef("auto-merge is on for %s already, and keeps the method that it was given", t.PR.Ref)
		return t, nil
	}
	_, err = m.ledger.Change(t.ID, func(s *lifecycle.Step) error {
		if now := s.Task(); now.Revision != t.Revision || !now.HasOpenPR() {
			return errOvertaken
		}
		s.AskMerge(merge)
		return nil
	})
	if err != nil {
		return t, err
	}
	after, err := m.forge(t.Project, t.Host()).(asuser.Merger).Merge(ctx, *t.PR, merge)
	if err == nil && tookEffect(merge, after) {
		return m.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.SeeMergeAnswer(observe.MaskPull(after)) })
	}
	return m.findOut(ctx, t, merge, cmp.Or(err, errors.New("the forge took the request, but does not show it yet")))
}

func tookEffect(merge task.Merge, pull task.PullRequest) bool {
	return pull.State == task.PullMerged || merge.Auto && (pull.AutoMerge || pull.InMergeQueue)
}

// findOut reads what has become of a merge that was not confirmed. It never asks for it again.
func (m *Merger) findOut(ctx context.Context, t task.Task, merge task.Merge, failure error) (task.Task, error) {
	now, err := m.observer.FetchPull(ctx, t.Project, merge.Pull)
	_, refused := errors.AsType[*asuser.RefusedError](failure)
	switch read := err == nil; {
	case refused:
		if read && now.Head != merge.Head {
			failure = headMoved(now, merge.Head)
		}
		return t, errors.Join(failure, m.ledger.Update(func(tx *ledger.Tx) error {
			tx.Unreported = true // the error says it
			s, err := tx.Step(t.ID)
			if err == nil {
				s.MergeRefused(fault.Brief(failure))
			}
			return err
		}))
	case read && tookEffect(merge, now):
		return m.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.SeeMergeAnswer(now) })
	case read:
		return t, fmt.Errorf("%w; %s is still open, and it is safe to merge again", failure, merge.Pull)
	}
	return t, fmt.Errorf("%w; %s may have merged all the same: the next poll finds out, and it is safe to merge again", failure, merge.Pull)
}

// consequences are what the user might not expect of closing the task.
func (m *Merger) consequences(ctx context.Context, t task.Task) (all []string, _ error) {
	if m.checkouts.HasWorktree(t) {
		// A worktree that cannot be read is kept by the clean-up, which then says why.
		if status, err := m.git.Status(ctx, t.Worktree); err == nil && len(status.Changes) > 0 {
			all = append(all, "the uncommitted changes in "+git.NameChanges(status.Changes)+" are not merged; the worktree is kept with them")
		}
	}
	for _, aside := range t.Asides {
		all = append(all, fmt.Sprintf("an agent's work on branch %s is not merged; that branch is kept", aside.Branch))
	}
	if drafts := t.Unsent.Drafts; drafts > 0 {
		all = append(all, fmt.Sprintf("it leaves %s unsent; run `pablo send %d` first to post what you have written", english.Count(drafts, "draft"), t.ID))
	}
	tasks, err := m.ledger.Tasks()
	if err != nil {
		return nil, err
	}
	for _, other := range tasks {
		if other.Open() && other.Base == t.RemoteBranch() && t.IsBaseOf(other, other.Base) {
			all = append(all, fmt.Sprintf("%s is stacked on it; the next sync moves that onto %s", m.ledger.Spoken(other), t.PR.Base))
		}
	}
	runs, err := m.ledger.ActiveRuns()
	for _, run := range runs {
		if run.Task == t.ID {
			all = append(all, fmt.Sprintf("%s (run %d) is stopped once it has merged", run.Name, run.ID))
		}
	}
	return all, err
}
