package intake

import (
	"context"
	"errors"
	"slices"

	"pablo/core/checkout"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/storage"
	"pablo/core/task"
)

// candidate is a task that adopting makes, unless an open one has its work already.
type candidate struct {
	task task.Task
	// pull is nil for a branch that has none yet.
	pull  *task.PullRequest
	issue *task.Issue
}

// record makes the candidates' tasks in one transaction, having asked git all that it needs beforehand.
// It returns a task for each candidate, but for those of a repository that git cannot read.
func (in *Intake) record(ctx context.Context, candidates ...candidate) ([]task.Task, error) {
	unlock, err := in.ledger.Locks.Lock(ctx, storage.StartLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	tasks, err := in.ledger.Tasks()
	if err != nil {
		return nil, err
	}
	comparer := in.checkouts.Comparer(tasks)
	candidates, unread := in.locate(ctx, comparer, candidates)
	var adopted []task.Task
	err = in.ledger.Update(func(tx *ledger.Tx) error {
		tasks, err := tx.Tasks()
		for i := 0; i < len(candidates) && err == nil; i++ {
			t, exists := candidates[i].owner(tasks)
			if !exists {
				t, err = candidates[i].create(tx, comparer, tasks)
				tasks = append(tasks, t)
			}
			adopted = append(adopted, t)
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(unread, err)
	}
	return adopted, unread
}

// locate finds the candidates' checkouts and unpushed commits, or one might be announced as ready to merge over those.
func (in *Intake) locate(ctx context.Context, comparer *checkout.Comparer, candidates []candidate) (located []candidate, unread error) {
	worktrees := map[string]task.Result[[]git.Worktree]{}
	for _, c := range candidates {
		found, asked := worktrees[c.task.Clone]
		if !asked {
			found.Value, found.Err = in.git.Worktrees(ctx, c.task.Clone)
			worktrees[c.task.Clone], unread = found, errors.Join(unread, found.Err)
		}
		if found.Err != nil {
			continue
		}
		c.task.Worktree = git.CheckoutOf(found.Value, c.task.Branch)
		if c.pull != nil {
			c.task.Local = comparer.Local(ctx, c.withPull())
		}
		located = append(located, c)
	}
	return located, unread
}

func (c candidate) withPull() task.Task {
	c.task.PR, c.task.Base = c.pull, c.pull.Base
	return c.task
}

// owner finds the open task that has the work already.
func (c candidate) owner(tasks []task.Task) (task.Task, bool) {
	t := c.task
	pull := task.PullSummary{Ref: task.PullRef{Repo: t.Remotes.Upstream.Repo}, Branch: t.RemoteBranch(), HeadOwner: t.Remotes.Push.Repo.Owner}
	if c.pull != nil {
		pull = c.pull.PullSummary
	}
	if owner, found := lookup.OwnerOfPull(tasks, pull); found {
		return owner, true
	}
	if i := slices.IndexFunc(tasks, func(other task.Task) bool { return hasWorkOf(other, t) || c.replacesPullOf(other) }); i >= 0 {
		return tasks[i], true
	}
	return task.Task{}, false
}

// hasWorkOf reports whether an open task is on the adopted branch already. Either it has yet to find its pull request,
// perhaps under an older name of the repository, or the branch's upstream is only what it builds on.
func hasWorkOf(other, adopted task.Task) bool {
	awaitsPull := !other.HasOpenPR() && other.Remotes.Push.Name == adopted.Remotes.Push.Name
	return other.Open() && other.Clone == adopted.Clone && other.Branch == adopted.Branch && (awaitsPull || adopted.Remotes.Branch != "")
}

// replacesPullOf reports whether the pull request of an open task must have been closed since the last poll,
// as no forge has two open ones between the same branches.
func (c candidate) replacesPullOf(other task.Task) bool {
	if c.pull == nil || c.pull.State != task.PullOpen || !other.Open() || !other.HasOpenPR() {
		return false
	}
	known := other.PR
	return known.Branch == c.pull.Branch && known.Base == c.pull.Base && known.HeadOwner == c.pull.HeadOwner && known.Ref.Repo.Is(c.pull.Ref.Repo)
}

func (c candidate) create(tx *ledger.Tx, comparer *checkout.Comparer, others []task.Task) (task.Task, error) {
	if c.pull != nil { // its parent may be one of the others, which had no id until now
		c.task.Local.Parent = comparer.Parent(c.withPull())
	}
	s, err := tx.Create(c.task, others)
	if err != nil {
		return task.Task{}, err
	}
	if c.issue != nil {
		if other, has := lookup.OwnerOfIssue(others, c.task.Project, c.issue.Ref); has {
			s.Notef("did not link %s, since task %d has it", c.issue.Ref.Key, other.ID)
		} else {
			s.SeeIssue(*c.issue)
		}
	}
	if c.pull == nil {
		s.AdoptBranch()
	} else {
		s.OwnPull(*c.pull)
		s.Adopt(s.LastActivity())
	}
	// The user is looking at it, so how it stands now is no news.
	s.Announce()
	s.MarkRead(s.Task().Attention.Unread)
	t := s.Task()
	comparer.Add(&t)
	return t, nil
}
