package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

// A worktree is on record as being made from before its first file until a task has it. Whoever finds
// such a record while holding its maker's lock knows that the maker has died, and takes the worktree back.

// PendingLog keeps that record. With nil, it deletes it.
type PendingLog func(*task.PendingWorktree) error

// StartLog records the worktree of a task that does not exist yet.
func (m *Manager) StartLog(place task.Workplace) PendingLog {
	return func(pending *task.PendingWorktree) error {
		return m.ledger.ChangeShared(func(shared *task.Shared) {
			ForgetStart(shared, place.Clone, place.Branch)
			if pending != nil {
				shared.Starting = append(shared.Starting, *pending)
			}
		})
	}
}

// ForgetStart removes a start's pending worktree from the record.
func ForgetStart(shared *task.Shared, clone string, branch task.Branch) {
	shared.Starting = slices.DeleteFunc(shared.Starting, func(pending task.PendingWorktree) bool { return pending.Clone == clone && pending.Branch == branch })
}

func (m *Manager) taskLog(id task.ID) PendingLog {
	return func(pending *task.PendingWorktree) error {
		return m.ledger.Record(id, func(s *lifecycle.Step) { s.SetPendingWorktree(pending) })
	}
}

func asNewWorktree(pending task.PendingWorktree) git.NewWorktree {
	return git.NewWorktree{Clone: pending.Clone, Path: pending.Worktree, Branch: pending.Branch, From: pending.From}
}

// PendingLock is held by a start from before its worktree is on record until that record is deleted.
func PendingLock(clone string, branch task.Branch) storage.LockName {
	return storage.StartLockOn(clone, branch)
}

// UndoStarts undoes the starts that died before they had recorded their task. It warns of those that
// cannot be undone yet, and lists them. The caller holds the start lock.
func (m *Manager) UndoStarts(ctx context.Context) (stuck []task.PendingWorktree, _ error) {
	shared, err := m.ledger.Shared()
	for i := 0; i < len(shared.Starting) && err == nil; i++ {
		pending := shared.Starting[i]
		err = m.ledger.IfFree(PendingLock(pending.Clone, pending.Branch), func() error { return m.undoStart(ctx, pending) })
		if errors.Is(err, errStuck) {
			stuck, err = append(stuck, pending), nil
		}
	}
	return stuck, err
}

var errStuck = errors.New("the start cannot be undone yet")

func (m *Manager) undoStart(ctx context.Context, pending task.PendingWorktree) error {
	tasks, shared, err := m.ledger.TasksAndShared()
	if err != nil || !slices.Contains(shared.Starting, pending) {
		return err
	}
	adopted := slices.ContainsFunc(tasks, func(t task.Task) bool { return t.Clone == pending.Clone && t.Branch == pending.Branch })
	kept := false
	if !adopted && m.files.Exists(pending.Clone) {
		kept, err = m.git.TakeBackWorktree(ctx, asNewWorktree(pending))
		if err != nil {
			m.ledger.Warnf("could not undo the start of %s, which was cut off: %s", pending.Branch, fault.Brief(err))
			return errStuck
		}
	}
	return m.ledger.ChangeShared(func(shared *task.Shared) {
		ForgetStart(shared, pending.Clone, pending.Branch)
		if kept {
			m.ledger.Notice(shared, task.NoticeKey("start "+pending.Worktree), fmt.Sprintf(
				"the start of %s was cut off before it had made a task; there is work on that branch or in %s, so both are kept", pending.Branch, pending.Worktree))
		}
	})
}

// UndoStartsIfFree waits for no start that is under way.
func (m *Manager) UndoStartsIfFree(ctx context.Context) error {
	shared, err := m.ledger.Shared()
	if err != nil || len(shared.Starting) == 0 {
		return err
	}
	return m.ledger.IfFree(storage.StartLock, func() error {
		_, err := m.UndoStarts(ctx)
		return err
	})
}

// UndoPending removes a task's pending worktree, whose maker has died. The caller holds the task's lock.
func (m *Manager) UndoPending(ctx context.Context, t task.Task) (task.Task, error) {
	if t.PendingWorktree == nil {
		return t, nil
	}
	pending := *t.PendingWorktree
	pending.Clone = m.checkouts.Clone(t)
	if _, err := m.git.TakeBackWorktree(ctx, asNewWorktree(pending)); err != nil {
		return t, err
	}
	return m.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.SetPendingWorktree(nil) })
}

// UndoAllPending does not leave half-made worktrees until they are next needed, since one can make every git fetch fail.
func (m *Manager) UndoAllPending(ctx context.Context) error {
	tasks, err := m.ledger.Tasks()
	for _, t := range tasks {
		if t.PendingWorktree == nil {
			continue
		}
		failure := m.ledger.IfFree(storage.TaskLock(t.ID), func() error {
			t, err := m.ledger.Task(t.ID)
			if err == nil {
				_, err = m.UndoPending(ctx, t)
			}
			return err
		})
		if failure != nil {
			m.ledger.Warnf("%s: %s", m.ledger.Spoken(t), fault.Brief(failure))
		}
	}
	return errors.Join(err, m.UndoStartsIfFree(ctx))
}
