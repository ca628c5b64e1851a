package ledger

import (
	"errors"

	"pablo/core/lifecycle"
	"pablo/core/runs"
	"pablo/core/storage"
	"pablo/core/task"
)

// Tx is one transaction of the ledger. A task changes in it only through a step.
type Tx struct {
	storage.Reader
	// Unreported keeps the steps out of the call's outcome. They are stored all the same.
	Unreported bool

	writer storage.Writer
	ledger *Ledger
	steps  []*lifecycle.Step
	queued bool
}

// Step begins a change to a task as it is stored.
func (tx *Tx) Step(id task.ID) (*lifecycle.Step, error) {
	t, err := storage.FindTask(tx, id)
	if err != nil {
		return nil, err
	}
	return tx.Begin(t), nil
}

// Begin is Step for a task that has been read in this transaction.
func (tx *Tx) Begin(t task.Task) *lifecycle.Step {
	step := tx.ledger.Step(t)
	tx.steps = append(tx.steps, step)
	return step
}

// Create gives a new task its id, and ports that none of the others has, and begins its first step.
func (tx *Tx) Create(t task.Task, others []task.Task) (*lifecycle.Step, error) {
	id, err := tx.writer.NextTaskID()
	if err != nil {
		return nil, err
	}
	t.ID, t.Created, t.Port = id, tx.ledger.Now(), FreePort(others)
	return tx.Begin(t), nil
}

func (tx *Tx) writeSteps() error {
	var errs []error
	for _, s := range tx.steps {
		id := s.Task().ID
		errs = append(errs, tx.writer.PutTask(s.Task()))
		for _, transition := range s.Transitions {
			errs = append(errs, tx.writer.AddTransition(id, transition))
		}
		for _, note := range s.Notes {
			errs = append(errs, tx.writer.AddNote(id, note))
		}
		if s.Discussion != nil {
			errs = append(errs, tx.writer.PutDiscussion(id, *s.Discussion))
		}
		errs = append(errs, tx.writeOutcomes(s))
		if s.Finished() {
			errs = append(errs, tx.writer.Archive(id))
		}
	}
	return errors.Join(errs...)
}

// EditShared changes what belongs to no one task.
func (tx *Tx) EditShared(edit func(*task.Shared)) error {
	shared, err := tx.Shared()
	if err != nil {
		return err
	}
	edit(&shared)
	return tx.writer.PutShared(shared)
}

// PutInbox replaces the inbox.
func (tx *Tx) PutInbox(inbox task.Inbox) error { return tx.writer.PutInbox(inbox) }

// PutLessons replaces the lessons.
func (tx *Tx) PutLessons(lessons []task.Lesson) error { return tx.writer.PutLessons(lessons) }

// PutSummary replaces the summary of the board.
func (tx *Tx) PutSummary(summary task.StoredSummary) error { return tx.writer.PutSummary(summary) }

// NextRunID gives out an id that no run has had.
func (tx *Tx) NextRunID() (task.RunID, error) { return tx.writer.NextRunID() }

// PutRun stores a run.
func (tx *Tx) PutRun(run task.Run) error { return tx.writer.PutRun(run) }

// QueueRun makes a run. It starts after the commit, once its turn has come.
func (tx *Tx) QueueRun(s *lifecycle.Step, name task.Agent, cause task.Cause) (task.Run, error) {
	id, err := tx.NextRunID()
	if err != nil {
		return task.Run{}, err
	}
	run := task.Run{RunSummary: task.RunSummary{ID: id, Name: name, Status: task.RunQueued}, Task: s.Task().ID, Cause: cause, Queued: s.Now}
	if s.Task().PR != nil {
		run.Head = s.Task().PR.Head
	}
	s.SeeRun(run.RunSummary)
	s.Didf(cause, "launched %s as run %d", name, id)
	tx.queued = true
	return run, tx.PutRun(run)
}

// QueueSetup queues the project's setup command, if it has one, for a new worktree.
func (tx *Tx) QueueSetup(s *lifecycle.Step) error {
	if tx.ledger.Project(s.Task()).Setup == "" || s.Task().Untrusted {
		return nil
	}
	_, err := tx.QueueRun(s, task.Setup, lifecycle.Command("the worktree is new"))
	return err
}

// Requeue lets a held or interrupted run go on at its phase.
func (tx *Tx) Requeue(s *lifecycle.Step, run task.Run, why string) error {
	runs.Requeue(&run)
	s.SeeRun(run.RunSummary)
	s.Notef("%s goes on as run %d, %s", run.Name, run.ID, why)
	tx.queued = true
	return tx.PutRun(run)
}
