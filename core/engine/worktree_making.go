package engine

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

// makingLog keeps that record. With nil, it strikes it out.
type makingLog func(*task.PendingWorktree) error

func (o *operation) logForStart(place task.Workplace) makingLog {
	return func(making *task.PendingWorktree) error {
		return o.changeShared(func(shared *task.Shared) {
			forgetStart(shared, place.Clone, place.Branch)
			if making != nil {
				shared.Starting = append(shared.Starting, *making)
			}
		})
	}
}

func forgetStart(shared *task.Shared, clone string, branch task.Branch) {
	shared.Starting = slices.DeleteFunc(shared.Starting, func(making task.PendingWorktree) bool { return making.Clone == clone && making.Branch == branch })
}

func (o *operation) logForTask(id task.ID) makingLog {
	return func(making *task.PendingWorktree) error {
		_, err := o.change(id, func(s *lifecycle.Step) error { s.Task.PendingWorktree = making; return nil })
		return err
	}
}

func asNewWorktree(making task.PendingWorktree) git.NewWorktree {
	return git.NewWorktree{Clone: making.Clone, Path: making.Worktree, Branch: making.Branch, From: making.From}
}

// makingLock is held by a start from before its worktree is on record until that is struck out.
func makingLock(clone string, branch task.Branch) storage.LockName {
	return storage.StartLockOn(clone, branch)
}

// takeBackStarts undoes the starts that died before they had recorded their task. One that cannot be
// undone yet is in no other's way. The caller holds the start lock.
func (o *operation) takeBackStarts(ctx context.Context) error {
	shared, err := storage.Read(o.Store, storage.Reader.Shared)
	for i := 0; i < len(shared.Starting) && err == nil; i++ {
		making := shared.Starting[i]
		err = o.ifFree(makingLock(making.Clone, making.Branch), func() error { return o.takeBackStart(ctx, making) })
	}
	return err
}

func (o *operation) takeBackStart(ctx context.Context, making task.PendingWorktree) error {
	tasks, shared, err := o.tasksAndShared()
	if err != nil || !slices.Contains(shared.Starting, making) {
		return err
	}
	adopted := slices.ContainsFunc(tasks, func(t task.Task) bool { return t.Clone == making.Clone && t.Branch == making.Branch })
	kept := false
	if !adopted && o.Files.Exists(making.Clone) {
		if kept, err = o.Git.TakeBackWorktree(ctx, asNewWorktree(making)); err != nil {
			if warning := fmt.Sprintf("could not undo the start of %s, which was cut off: %s", making.Branch, fault.Brief(err)); !slices.Contains(o.warnings, warning) {
				o.warnf("%s", warning)
			}
			return nil
		}
	}
	return o.changeShared(func(shared *task.Shared) {
		forgetStart(shared, making.Clone, making.Branch)
		if kept {
			o.notice(shared, task.NoticeKey("start "+making.Worktree), fmt.Sprintf(
				"the start of %s was cut off before it had made a task; there is work on that branch or in %s, so both are kept", making.Branch, making.Worktree))
		}
	})
}

// tidyStarts waits for no start that is under way.
func (o *operation) tidyStarts(ctx context.Context) error {
	shared, err := storage.Read(o.Store, storage.Reader.Shared)
	if err != nil || len(shared.Starting) == 0 {
		return err
	}
	return o.ifFree(storage.StartLock, func() error { return o.takeBackStarts(ctx) })
}

// takeBack undoes the making of a task's worktree, if that was cut off. The caller holds the task's lock.
func (o *operation) takeBack(ctx context.Context, t task.Task) (task.Task, error) {
	if t.PendingWorktree == nil {
		return t, nil
	}
	making := *t.PendingWorktree
	making.Clone = o.clone(t)
	if _, err := o.Git.TakeBackWorktree(ctx, asNewWorktree(making)); err != nil {
		return t, err
	}
	return o.change(t.ID, func(s *lifecycle.Step) error { s.Task.PendingWorktree = nil; return nil })
}

// tidy does not leave half-made worktrees until they are next needed, since one can make every git fetch fail.
func (p *poller) tidy(ctx context.Context) error {
	tasks, err := storage.Read(p.Store, storage.Reader.Tasks)
	for _, t := range tasks {
		if t.PendingWorktree == nil {
			continue
		}
		failure := p.ifFree(storage.TaskLock(t.ID), func() error {
			t, err := p.task(t.ID)
			if err == nil {
				_, err = p.takeBack(ctx, t)
			}
			return err
		})
		if failure != nil {
			p.warnf("task %d: %s", t.ID, fault.Brief(failure))
		}
	}
	return errors.Join(err, p.tidyStarts(ctx))
}

// notice says a standing condition once.
func (o *operation) notice(shared *task.Shared, key task.NoticeKey, text string) {
	if shared.Notices[key] == text {
		return
	}
	if shared.Notices == nil {
		shared.Notices = map[task.NoticeKey]string{}
	}
	shared.Notices[key] = text
	o.warnf("%s", text)
}
