package engine

import (
	"errors"

	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

func (o *operation) task(id task.ID) (task.Task, error) {
	return storage.Read(o.Store, func(r storage.Reader) (task.Task, error) { return storage.FindTask(r, id) })
}

// change applies a step to the task as it is now, and records all that follows from it in one transaction.
func (o *operation) change(id task.ID, edit func(*lifecycle.Step) error) (task.Task, error) {
	return o.changeWith(id, func(_ storage.Writer, s *lifecycle.Step) error { return edit(s) })
}

// changeWith is change for an edit that has other records to write as well.
func (o *operation) changeWith(id task.ID, edit func(storage.Writer, *lifecycle.Step) error) (task.Task, error) {
	return o.commit(func(w storage.Writer) (*lifecycle.Step, error) {
		t, err := storage.FindTask(w, id)
		if err != nil {
			return nil, err
		}
		s := o.step(t)
		return s, edit(w, s)
	})
}

// create gives a new task its id and ports, and records its first step.
func (o *operation) create(t task.Task, edit func(storage.Writer, *lifecycle.Step) error) (task.Task, error) {
	return o.commit(func(w storage.Writer) (*lifecycle.Step, error) {
		others, err := w.Tasks()
		if err != nil {
			return nil, err
		}
		if t.ID, err = w.NextTaskID(); err != nil {
			return nil, err
		}
		t.Created, t.Port = o.now(), freePort(others)
		s := o.step(t)
		return s, edit(w, s)
	})
}

func (o *operation) commit(decide func(storage.Writer) (*lifecycle.Step, error)) (task.Task, error) {
	var step *lifecycle.Step
	err := o.Store.Update(func(w storage.Writer) (err error) {
		if step, err = decide(w); err != nil {
			return err
		}
		return record(w, step)
	})
	if err != nil {
		return task.Task{}, err
	}
	o.report(step)
	return step.Task, nil
}

func record(w storage.Writer, s *lifecycle.Step) error {
	id := s.Task.ID
	errs := []error{w.PutTask(s.Task)}
	for _, transition := range s.Transitions {
		errs = append(errs, w.AddTransition(id, transition))
	}
	for _, note := range s.Notes {
		errs = append(errs, w.AddNote(id, note))
	}
	if s.Finished() {
		errs = append(errs, w.Archive(id))
	}
	return errors.Join(errs...)
}

func (o *operation) report(s *lifecycle.Step) {
	about := ledger.Event{Task: s.Task.ID, Label: s.Task.Label(), Title: s.Task.Title}
	var notes, moves []ledger.Event
	for _, note := range s.Notes {
		event := about
		event.Note = note.Text
		notes = append(notes, event)
	}
	for _, transition := range s.Transitions {
		row, _ := s.Rules.Table.Row(transition.To)
		event := about
		event.Transition, event.Emoji = &transition, row.Emoji
		moves = append(moves, event)
	}
	// Notes lead up to a move, but nothing comes before a task's first.
	if len(moves) > 0 && moves[0].Transition.From == "" {
		notes, moves = moves, notes
	}
	o.events = append(append(o.events, notes...), moves...)
}

func editShared(w storage.Writer, edit func(*task.Shared)) error {
	shared, err := w.Shared()
	if err != nil {
		return err
	}
	edit(&shared)
	return w.PutShared(shared)
}

func (o *operation) changeShared(edit func(*task.Shared)) error {
	return o.Store.Update(func(w storage.Writer) error { return editShared(w, edit) })
}

// freePort is below the ports that systems hand out for outgoing connections, and above those that tools default to.
func freePort(others []task.Task) int {
	const firstPort = 21000
	taken := map[int]bool{}
	for _, t := range others {
		if t.Open() || len(t.Effects) > 0 {
			taken[t.Port] = true
		}
		for _, scratch := range t.Scratches {
			taken[scratch.Port] = true
		}
	}
	port := firstPort
	for taken[port] {
		port += task.PortsPerTask
	}
	return port
}

func (o *operation) tasksAndShared() (tasks []task.Task, shared task.Shared, _ error) {
	err := o.Store.View(func(r storage.Reader) (err error) {
		tasks, err = r.Tasks()
		if err == nil {
			shared, err = r.Shared()
		}
		return err
	})
	return tasks, shared, err
}
