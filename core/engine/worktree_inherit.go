package engine

import (
	"errors"
	"slices"

	"pablo/core/lifecycle"
	"pablo/core/storage"
	"pablo/core/task"
)

// makeWay keeps a closed task's teardown and clean-up from what others are using: an open task that has
// taken its work up again, or an agent that its closing has launched. If it yields, the result stands in for the effect's.
func (o *operation) makeWay(t task.Task) (_ effectResult, yields bool, _ error) {
	tasks, err := storage.Read(o.Store, storage.Reader.Tasks)
	if err != nil {
		return effectResult{}, true, err
	}
	if i := slices.IndexFunc(tasks, func(other task.Task) bool { return other.Open() && sharePlace(t, other) }); i >= 0 {
		return effectResult{record: bequeath(tasks[i].ID)}, true, nil
	}
	active, err := storage.Read(o.Store, storage.Reader.ActiveRuns)
	busy := slices.ContainsFunc(active, func(run task.Run) bool { return run.Task == t.ID })
	return effectResult{later: true}, busy || err != nil, err
}

func sharePlace(closed, other task.Task) bool {
	return closed.Clone == other.Clone && (closed.Branch == other.Branch || closed.MadeWorktree && closed.Worktree == other.Worktree)
}

// bequeath makes what pablo made for a closed task the heir's, to be removed at its own end.
func bequeath(id task.ID) func(storage.Writer, *lifecycle.Step) error {
	return func(w storage.Writer, s *lifecycle.Step) error {
		heir, err := w.Task(id)
		if err != nil {
			return err
		}
		left := s.Task.Workplace
		if left.MadeWorktree && !heir.MadeWorktree && left.Worktree == heir.Worktree {
			heir.MadeWorktree, heir.Copied = true, left.Copied
		}
		heir.MadeBranch = heir.MadeBranch || left.MadeBranch && left.Branch == heir.Branch
		if left.MadeWorktree || left.MadeBranch {
			s.Notef("left its worktree and branch to task %d", id)
		}
		return errors.Join(forgetLeftovers(w, s), w.PutTask(heir))
	}
}
