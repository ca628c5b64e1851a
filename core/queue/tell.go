package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow/gated"
)

// Tell records a message for the agent of a run, or with none named, for the task's latest. It returns the run that will deliver it.
func (q *Queue) Tell(ctx context.Context, t task.Task, id task.RunID, words string) (run task.Run, _ task.Task, _ error) {
	if len(words) > runs.LongestMessage {
		return run, t, fault.Usagef("the message has %d bytes, and the most is %d; put long text in a file in the repository, and name that", len(words), runs.LongestMessage)
	}
	words = strings.TrimSpace(q.checkouts.Masker(t).Mask(text.Clean(words)))
	if words == "" {
		return run, t, fault.Usagef("the message is empty")
	}
	unlock, err := q.awaitSync(ctx, t, id)
	if err != nil {
		return run, t, err
	}
	defer unlock()
	t, err = q.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, s *lifecycle.Step) error {
		all, err := tx.RunsOf(t.ID)
		if err := cmp.Or(err, s.MustBeOpen()); err != nil {
			return err
		}
		run, err = addressee(t, all, id)
		if err != nil {
			return err
		}
		if err := cmp.Or(q.mustListen(s, all, run), runs.Tell(&run, words, s.Now)); err != nil {
			return err
		}
		s.MarkRead(s.Task().Attention.Unread)
		run, err = q.deliver(tx, s, all, run)
		return err
	})
	return run, t, err
}

// awaitSync takes the task's lock for a message to the resolver. That may start a follow-up, which needs the
// scratch worktree that a sync rebases in.
func (q *Queue) awaitSync(ctx context.Context, t task.Task, id task.RunID) (unlock func(), _ error) {
	all, err := q.ledger.RunsOf(t.ID)
	if run, _ := addressee(t, all, id); err != nil || run.Name != task.Resolver {
		return func() {}, err
	}
	return q.ledger.Locks.Lock(ctx, storage.TaskLock(t.ID))
}

// addressee is the latest run of the conversation that is meant.
func addressee(t task.Task, all []task.Run, id task.RunID) (task.Run, error) {
	meant := runs.Addressee(all)
	if id != 0 {
		i := slices.IndexFunc(all, func(run task.Run) bool { return run.ID == id })
		if i < 0 {
			return meant, fmt.Errorf("task %d has no run %d; `pablo show %[1]d` lists its runs", t.ID, id)
		}
		meant = all[i]
	}
	if meant.ID == 0 {
		return meant, fmt.Errorf("task %d has no agent to tell; `pablo agent task-analyst %[1]d` or `pablo run build %[1]d` starts one", t.ID)
	}
	conversation := runs.Conversation(all, meant)
	return conversation[len(conversation)-1], nil
}

// mustListen refuses a message that could not be delivered.
func (q *Queue) mustListen(s *lifecycle.Step, all []task.Run, run task.Run) error {
	t := s.Task()
	if !runs.HasAgent(run) {
		return fmt.Errorf("run %d (%s) has no agent's session to go on with; `pablo show %d` lists the other runs", run.ID, run.Name, t.ID)
	}
	if run.Stopping && run.Status.Active() {
		return fmt.Errorf("run %d is being stopped; tell it again once it has", run.ID)
	}
	if w, err := gated.Find(run.Name); err == nil && run.Flow != nil && w.Listens() != nil {
		return w.Listens()
	}
	if run.Status.Active() {
		return nil
	}
	if last := runs.Last(all, run.Name); last.Status.Active() {
		return runs.MustBeOver(last)
	}
	if run.Name == task.Resolver && len(run.Phases) == 0 && !leftStopped(t, run) && (run.Status != task.RunDone || t.Landing != nil || t.Sync.Conflicts()) {
		return fmt.Errorf("the rebase of run %d has not landed, and is not stopped at a conflict; `pablo show %d` says how it stands", run.ID, t.ID)
	}
	return cmp.Or(s.MayLaunch(run.Name), q.mustGoOn(s, run))
}

// mustGoOn checks that the agent of a run that has ended still has its harness, which alone knows the session.
func (q *Queue) mustGoOn(s *lifecycle.Step, run task.Run) error {
	t := s.Task()
	name, session := run.Speaker()
	project := q.ledger.Project(t)
	profile, known := project.ProfileIn(run, name)
	if !known {
		return fmt.Errorf("%s is no longer among the agents of %s", name, project.Name)
	}
	if run.Flow != nil || run.Name == task.Resolver {
		if err := s.MustBeMine(); err != nil && !profile.ReadOnly() {
			return err
		}
	}
	if run.Flow != nil {
		if err := q.CheckFlow(t, run.Name, *run.Flow); err != nil {
			return err
		}
	}
	if _, err := q.Harness(profile); err != nil {
		return err
	}
	if had := run.HarnessOf(name); session != "" && had != profile.Harness {
		return fmt.Errorf("the session of run %d is in %s, and %s now runs in %s; change that back, or start a new run", run.ID, had, name, profile.Harness)
	}
	return nil
}

// leftStopped reports whether a resolver has left its rebase at a conflict, for a person to decide.
func leftStopped(t task.Task, run task.Run) bool {
	left := t.Sync.Resolution
	return left != nil && left.Run == run.ID && left.LeftStopped
}

// deliver stores a run that has unsent messages, and sees to it that a turn will take them. It returns the run of that turn.
func (q *Queue) deliver(tx *ledger.Tx, s *lifecycle.Step, all []task.Run, run task.Run) (task.Run, error) {
	var err error
	switch kind := run.Hold.Kind; {
	case kind == task.HoldBlocked:
		err = tx.Requeue(s, run, "with your answer")
	case kind == task.HoldAfter, kind == task.HoldSession:
		err = tx.Requeue(s, run, "to read your message")
	case run.Status.Active():
		name, _ := run.Speaker()
		s.Notef("left your message for %s in run %d", cmp.Or(name, run.Name), run.ID)
		err = tx.PutRun(run)
	case runs.Unfinished(run) && runs.Last(all, run.Name).ID == run.ID: // a later run would have taken its scratch worktree
		if run.Status != task.RunInterrupted {
			runs.TakeUp(&run)
		}
		err = tx.Requeue(s, run, "with your message")
	default:
		return q.followUp(tx, s, run)
	}
	if err != nil {
		return run, err
	}
	return storage.FindRun(tx, run.ID)
}

func (q *Queue) followUp(tx *ledger.Tx, s *lifecycle.Step, ended task.Run) (task.Run, error) {
	if _, session := ended.Speaker(); session == "" {
		return ended, fmt.Errorf("run %d (%s) has no agent's session to go on with; `pablo show %d` lists the other runs", ended.ID, ended.Name, ended.Task)
	}
	cause := lifecycle.Command("your message after run %d", ended.ID)
	cause.Reviews = ended.Cause.Reviews
	next, err := tx.QueueRun(s, ended.Name, cause)
	if err != nil {
		return next, err
	}
	runs.PassOn(&ended, &next)
	s.SeeRun(next.RunSummary)
	if leftStopped(s.Task(), ended) {
		resolution := *s.Task().Sync.Resolution
		resolution.Run, resolution.Unresolvable, resolution.LeftStopped = next.ID, false, false
		s.SetResolution(resolution)
	}
	return next, errors.Join(tx.PutRun(ended), tx.PutRun(next))
}

// PutAndDeliver stores a run that its supervisor is done with. A message that came too late for its last turn gets another.
func (q *Queue) PutAndDeliver(tx *ledger.Tx, s *lifecycle.Step, run task.Run) error {
	_, session := run.Speaker()
	followed := run.Status == task.RunDone && session != "" && s.Task().Open()
	if asks := run.Hold.Kind == task.HoldBlocked || run.Hold.Kind == task.HoldAfter; !run.HasUnsent() || !followed && !asks {
		return tx.PutRun(run)
	}
	_, err := q.deliver(tx, s, nil, run)
	return err
}
