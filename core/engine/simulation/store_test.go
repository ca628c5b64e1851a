package simulation

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"pablo/core/fault"
	"pablo/core/lists"
	"pablo/core/storage"
	"pablo/core/task"
)

// watchedStore is one process's way to the store. It shows the model each commit.
type watchedStore struct {
	storage.Store
	p *process
}

func (s watchedStore) View(read func(storage.Reader) error) error {
	s.p.block("View", nil)
	defer s.p.goUnbroken()()
	return s.Store.View(read)
}

func (s watchedStore) Update(write func(storage.Writer) error) error {
	w := s.p.world
	s.p.block("Update", nil)
	defer s.p.goUnbroken()()
	written := commit{transitions: map[task.ID][]task.Transition{}}
	err := s.Store.Update(func(to storage.Writer) error {
		written.Writer = to
		if err := write(&written); err != nil || !w.chance(w.odds.diskFull) {
			return err
		}
		w.logf("%s finds the DISK FULL", s.p)
		return errors.New("the disk is full")
	})
	if err == nil {
		w.model.committed(s.p, written)
	}
	return err
}

// commit is what one transaction has written.
type commit struct {
	storage.Writer
	tasks       []task.Task
	transitions map[task.ID][]task.Transition
	notes       []task.Note
	runs        []task.Run
}

func (c *commit) PutTask(t task.Task) error {
	c.tasks = append(c.tasks, t)
	return c.Writer.PutTask(t)
}

func (c *commit) AddTransition(id task.ID, transition task.Transition) error {
	c.transitions[id] = append(c.transitions[id], transition)
	return c.Writer.AddTransition(id, transition)
}

func (c *commit) AddNote(id task.ID, note task.Note) error {
	c.notes = append(c.notes, note)
	return c.Writer.AddNote(id, note)
}

func (c *commit) PutRun(run task.Run) error {
	c.runs = append(c.runs, run)
	return c.Writer.PutRun(run)
}

// memoryStore stands in for the file, which is a hundred times slower. A test holds both to the same traces.
type memoryStore struct {
	storage.Store
	now records
}

func newMemoryStore() *memoryStore { return &memoryStore{} }

func (s *memoryStore) View(read func(storage.Reader) error) error { return read(&s.now) }

func (s *memoryStore) Update(write func(storage.Writer) error) error {
	next := s.now
	next.tasks, next.runs = slices.Clone(next.tasks), slices.Clone(next.runs)
	err := write(&next)
	if err == nil {
		s.now = next
	}
	return err
}

// records are never edited in place, so that a transaction can share them.
type records struct {
	storage.Writer
	tasks    []*task.Task
	runs     []*task.Run
	archived map[task.ID]bool
	history  map[task.ID][]task.Transition
	shared   task.Shared
	lessons  []task.Lesson
	talks    map[task.ID]*task.Discussion
	drafts   map[task.ID][]task.DraftComment
}

func (r *records) Tasks() ([]task.Task, error) {
	return copies(r.tasks, func(t *task.Task) bool { return !r.archived[t.ID] }), nil
}

func (r *records) PeekTasks() ([]task.Task, error) { return r.Tasks() }

func (r *records) TaskCount() (int, error) {
	return len(lists.Filter(r.tasks, func(t *task.Task) bool { return !r.archived[t.ID] })), nil
}

func (r *records) Archived() ([]task.Task, error) {
	return copies(r.tasks, func(t *task.Task) bool { return r.archived[t.ID] }), nil
}

func (r *records) Task(id task.ID) (task.Task, error) { return numbered(r.tasks, int(id)) }

func (r *records) History(id task.ID) ([]task.Transition, error) {
	return slices.Clone(r.history[id]), nil
}

func (r *records) Run(id task.RunID) (task.Run, error) { return numbered(r.runs, int(id)) }

func (r *records) RunsOf(id task.ID) ([]task.Run, error) {
	return copies(r.runs, func(run *task.Run) bool { return run.Task == id }), nil
}

func (r *records) ActiveRuns() ([]task.Run, error) {
	return copies(r.runs, func(run *task.Run) bool { return run.Status.Active() }), nil
}

func (r *records) Shared() (task.Shared, error) { return *deepCopy(r.shared), nil }

func (r *records) NextTaskID() (task.ID, error) {
	r.tasks = append(r.tasks, nil)
	return task.ID(len(r.tasks)), nil
}

func (r *records) PutTask(t task.Task) error {
	r.tasks[t.ID-1] = deepCopy(t)
	if r.archived[t.ID] {
		r.archived = with(r.archived, t.ID, false)
	}
	return nil
}

func (r *records) Archive(id task.ID) error {
	r.archived = with(r.archived, id, true)
	return nil
}

func (r *records) AddTransition(id task.ID, transition task.Transition) error {
	r.history = with(r.history, id, append(r.history[id], transition))
	return nil
}

func (r *records) Discussion(id task.ID) (*task.Discussion, error) {
	return *deepCopy(r.talks[id]), nil
}

func (r *records) Drafts(id task.ID) ([]task.DraftComment, error) {
	return *deepCopy(r.drafts[id]), nil
}

func (r *records) PutDiscussion(id task.ID, talk task.Discussion) error {
	r.talks = with(r.talks, id, deepCopy(talk))
	return nil
}

func (r *records) PutDrafts(id task.ID, drafts []task.DraftComment) error {
	r.drafts = with(r.drafts, id, *deepCopy(drafts))
	return nil
}

func with[V any](old map[task.ID]V, id task.ID, value V) map[task.ID]V {
	next := map[task.ID]V{}
	maps.Copy(next, old)
	next[id] = value
	return next
}

func (r *records) Lessons() ([]task.Lesson, error) { return *deepCopy(r.lessons), nil }

func (r *records) PutLessons(lessons []task.Lesson) error {
	r.lessons = *deepCopy(lessons)
	return nil
}

func (*records) Inbox() (task.Inbox, error) { return task.Inbox{}, nil }

func (*records) AddNote(task.ID, task.Note) error { return nil }

func (r *records) NextRunID() (task.RunID, error) {
	r.runs = append(r.runs, nil)
	return task.RunID(len(r.runs)), nil
}

func (r *records) PutRun(run task.Run) error {
	r.runs[run.ID-1] = deepCopy(run)
	return nil
}

func (r *records) PutShared(shared task.Shared) error {
	r.shared = *deepCopy(shared)
	return nil
}

func numbered[T any](all []*T, number int) (none T, _ error) {
	if number < 1 || number > len(all) || all[number-1] == nil {
		return none, fault.ErrNotFound
	}
	return *deepCopy(*all[number-1]), nil
}

func copies[T any](all []*T, wanted func(*T) bool) []T {
	var found []T
	for _, record := range all {
		if record != nil && wanted(record) {
			found = append(found, *record)
			detach(reflect.ValueOf(&found[len(found)-1]).Elem())
		}
	}
	return found
}
