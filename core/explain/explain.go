// Package explain finds out why checks have failed, with no model: it fetches each failure's log once, keeps
// a masked copy, and stores the cause on the task. A poll does so once it is over, and a run before its agent starts.
package explain

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"pablo/core/checkout"
	"pablo/core/cilog"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/text"
)

const (
	logCommandTimeout = 2 * time.Minute
	// lockWait outlasts another process's download of a log that hangs.
	lockWait       = 3 * time.Minute
	longestCommand = 200
)

// Explainer explains the failed checks of any task.
type Explainer struct {
	ledger    *ledger.Ledger
	checkouts *checkout.Checkouts
	forge     forge.OfProject
	shell     machine.Shell
	logs      machine.CheckLogs
}

// New makes the Explainer of one call.
func New(ledger *ledger.Ledger, checkouts *checkout.Checkouts, forge forge.OfProject, shell machine.Shell, logs machine.CheckLogs) *Explainer {
	return &Explainer{ledger: ledger, checkouts: checkouts, forge: forge, shell: shell, logs: logs}
}

// All explains several tasks side by side, and calls done with each as it then is, one call at a time.
func (e *Explainer) All(ctx context.Context, tasks []task.Task, done func(task.Task, error)) {
	var reporting sync.Mutex
	sideBySide(tasks, e.logsAtOnce(tasks[0]), func(_ int, t task.Task) {
		t, err := e.explain(ctx, t, lifecycle.TaskView.Unexplained)
		reporting.Lock()
		defer reporting.Unlock()
		done(t, err)
	})
}

// ForAgent also asks again for each log that could not be had, however often that has been tried.
func (e *Explainer) ForAgent(ctx context.Context, t task.Task) (task.Task, error) {
	return e.explain(ctx, t, lifecycle.TaskView.WithoutLogs)
}

// explain reads the logs that are due, or waits for whoever is at it, and returns the task as it then is.
// A log that cannot be had is no error: its failure says why.
func (e *Explainer) explain(ctx context.Context, t task.Task, dueIn func(lifecycle.TaskView) []lifecycle.FailedCheck) (task.Task, error) {
	if len(dueIn(e.ledger.View(t))) == 0 {
		return t, nil
	}
	unlock, err := e.lock(ctx, t.ID)
	if err != nil {
		return t, err
	}
	defer unlock()
	current, err := e.ledger.Task(t.ID)
	if err != nil {
		return t, err
	}
	due := dueIn(e.ledger.View(current))
	if len(due) == 0 {
		return current, nil
	}
	found, err := e.failures(ctx, current, due)
	if err != nil {
		return current, err
	}
	explained, err := e.ledger.Apply(t.ID, func(s *lifecycle.Step) { s.Explain(found) })
	if err != nil {
		return current, err
	}
	return explained, e.logs.PruneCheckLogs()
}

// lock goes past a process that is suspended.
func (e *Explainer) lock(ctx context.Context, id task.ID) (unlock func(), _ error) {
	unlock, err := e.ledger.TakeTurnAt(storage.ChecksLock(id))
	locked, busy := errors.AsType[*storage.LockedError](err)
	if !busy {
		return unlock, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	return e.ledger.Locks.Lock(ctx, locked.Holder.Lock)
}

func (e *Explainer) failures(ctx context.Context, t task.Task, due []lifecycle.FailedCheck) ([]task.Failure, error) {
	history, err := e.ledger.CheckHistory(t.Project)
	if err != nil {
		return nil, err
	}
	var onBase []task.Check
	mask, found := e.checkouts.Masker(t), make([]task.Failure, len(due))
	e.together(t, func() {
		onBase, _ = e.forge(t.Project, t.Host()).BranchChecks(ctx, t.PR.Ref.Repo, t.Base) // without them, the base's verdict is unknown
	}, func() {
		sideBySide(due, e.logsAtOnce(t), func(i int, failed lifecycle.FailedCheck) { found[i] = e.attempt(ctx, t, failed, mask) })
	})
	for i, failed := range due {
		found[i].Base, found[i].Flakes = e.ledger.Project(t).Rules.CI.VerdictIn(onBase, failed.Check), lifecycle.FlakinessIn(history, failed.Check)
	}
	return found, context.Cause(ctx) // being told to stop is no log's fault
}

// attempt reads a check's log unless that is at hand, and says when to try again.
func (e *Explainer) attempt(ctx context.Context, t task.Task, failed lifecycle.FailedCheck, mask *text.Masker) task.Failure {
	f, notBefore := failed.Failure, time.Time{}
	if !f.HasLog {
		f, notBefore = e.read(ctx, t, failed, mask)
	}
	f.Attempts = failed.Failure.Attempts + 1
	f.RetryAt = e.ledger.Now().Add(lifecycle.Backoff(f.Attempts))
	if notBefore.After(f.RetryAt) {
		f.RetryAt = notBefore
	}
	return f
}

func (e *Explainer) read(ctx context.Context, t task.Task, failed lifecycle.FailedCheck, mask *text.Masker) (failure task.Failure, notBefore time.Time) {
	failure.ID = failed.FailureID(t.PR.Head)
	var digest cilog.Digest
	var annotations []task.Annotation
	var err error
	e.together(t, func() { digest, err = e.download(ctx, t, failed.Check, mask) }, func() {
		if annotator, is := e.forge(t.Project, t.Host()).(forge.Annotator); is {
			annotations, _ = annotator.Annotations(ctx, t.PR.Ref.Repo, failed.Check) // they only add to the log
		}
	})
	if err != nil && !errors.Is(err, forge.ErrNoLog) {
		failure.Error = mask.Mask(fault.Brief(err))
		if limit, limited := errors.AsType[*fault.RateLimitError](err); limited {
			notBefore = limit.Until
		}
	}
	if digest.Empty() {
		annotations = append(annotations, task.Annotation{Message: failed.Description})
	}
	for i, note := range annotations {
		annotations[i].Path, annotations[i].Message = mask.Mask(note.Path), mask.Mask(note.Message)
	}
	failure.HasLog, failure.Cause = err == nil, digest.Cause(annotations)
	failure.Command = text.Cut(text.Line(digest.Command()), longestCommand)
	return failure, notBefore
}

// download keeps a masked copy of a check's log. The digest of one that breaks off is empty, since its end is what matters.
func (e *Explainer) download(ctx context.Context, t task.Task, check task.Check, mask *text.Masker) (cilog.Digest, error) {
	file, err := e.logs.CreateCheckLog(t.ID, check.FailureID(t.PR.Head))
	if err != nil {
		return cilog.Digest{}, err
	}
	var reader cilog.Reader
	buffered := bufio.NewWriterSize(file, 64<<10)
	masked := mask.Writer(io.MultiWriter(&reader, buffered))
	if err := errors.Join(e.fetch(ctx, t, check, masked), masked.Close(), buffered.Flush(), file.Close()); err != nil {
		return cilog.Digest{}, err
	}
	return reader.Digest(), nil
}

func (e *Explainer) fetch(ctx context.Context, t task.Task, check task.Check, to io.Writer) error {
	project := e.ledger.Project(t)
	err := e.forge(t.Project, t.Host()).CheckLog(ctx, t.PR.Ref.Repo, check, to)
	if !errors.Is(err, forge.ErrNoLog) || project.LogCommand == "" {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, logCommandTimeout)
	defer cancel()
	// It runs in the user's own checkout, since a branch must not choose what runs.
	env := append(e.checkouts.Env(t), "PABLO_CHECK_URL="+check.URL, "PABLO_CHECK_NAME="+check.Name)
	return e.shell.Run(ctx, machine.Script{Text: project.LogCommand, Dir: project.Path, Env: env, Output: to})
}

// CopyLog writes the log of a failed check, if it has one. One of which no copy is left comes from its source, and is not masked.
func (e *Explainer) CopyLog(ctx context.Context, t task.Task, failed lifecycle.FailedCheck, to io.Writer) (found bool, _ error) {
	switch f := failed.Failure; {
	case f.Error != "":
		return false, errors.New(f.Error)
	case f.HasLog:
		if log, err := e.logs.OpenCheckLog(t.ID, f.ID); err == nil {
			_, err = io.Copy(to, log)
			return true, errors.Join(err, log.Close())
		}
	case f.ID != "":
		return false, nil
	}
	if err := e.fetch(ctx, t, failed.Check, to); !errors.Is(err, forge.ErrNoLog) {
		return true, err
	}
	return false, nil
}

func (e *Explainer) logsAtOnce(t task.Task) int {
	return e.forge(t.Project, t.Host()).Limits().LogsAtOnce
}

// together makes requests that do not depend on each other at once, if the forge allows any to be.
func (e *Explainer) together(t task.Task, requests ...func()) {
	sideBySide(requests, e.logsAtOnce(t), func(_ int, request func()) { request() })
}

// sideBySide works on so many items at a time, and with fewer than two starts no goroutine.
func sideBySide[T any](items []T, atOnce int, work func(int, T)) {
	var working sync.WaitGroup
	places := make(chan struct{}, atOnce)
	for i, item := range items {
		if atOnce < 2 {
			work(i, item)
			continue
		}
		places <- struct{}{}
		working.Go(func() {
			work(i, item)
			<-places
		})
	}
	working.Wait()
}
