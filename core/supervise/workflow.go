package supervise

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"pablo/core/agent"
	"pablo/core/ledger"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/failure"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/rebase"
)

// flowHost is a run as its workflow sees it.
type flowHost struct {
	*running
	*gated.Tracer
	base task.SHA
	talk *task.Discussion
}

var _ gated.Host = (*flowHost)(nil)

func (j *job) runFlow(ctx context.Context, runner *workflow.Runner) (err error) {
	w := gated.Writer(j.run.Name)
	if j.run.Name == task.Resolver {
		w = gated.AfterResolver(rebase.ScratchName)
	} else if j.run.Flow != nil {
		w, err = gated.Find(j.run.Name)
		if err != nil {
			return err
		}
	}
	trace := io.Discard
	if file, err := j.runFiles.AppendTrace(j.run.ID); err == nil {
		defer file.Close()
		trace = file
	}
	h := &flowHost{running: j.running, Tracer: gated.NewTracer(trace, j.ledger.Now)}
	j.agentLog = h.AgentLog()
	err = w.Job(gated.World{Host: h, Trees: j.git, Settings: j.workflowSettings(ctx, j.task)})(ctx, runner)
	if _, held := errors.AsType[*gated.Held](err); !held {
		_ = j.queue.KillAll(j.run) // whatever the setup or a gate has left running is of no more use
	}
	return err
}

func (h *flowHost) Now() time.Time { return h.ledger.Now() }

func (h *flowHost) Exists(dir string) bool { return h.disk.Exists(dir) }

func (h *flowHost) Record(phases []task.Phase) error {
	_, err := h.ledger.ChangeRun(h.run, func(_ *ledger.Tx, run *task.Run) error { run.Phases = phases; return nil })
	return err
}

func (h *flowHost) Advance(ctx context.Context, scratch task.Scratch, to task.SHA) error {
	if err := h.seal(ctx, scratch); err != nil {
		return err
	}
	return h.git.SwitchScratch(ctx, scratch.Path, to)
}

func (h *flowHost) TearDown(ctx context.Context, scratch task.Scratch) error {
	return h.worktrees.TearDownScratch(ctx, h.task.ID, scratch.Name)
}

func (h *flowHost) Base(ctx context.Context) (_ task.SHA, err error) {
	if h.base == "" {
		h.base, err = h.checkouts.DiffBase(ctx, h.task)
	}
	return h.base, err
}

func (h *flowHost) Diff(ctx context.Context, head task.SHA) (agent.Attachment, error) {
	base, err := h.Base(ctx)
	if err != nil {
		return agent.Attachment{}, err
	}
	return h.gatherer(h.task).AttachDiff(func(w io.Writer) error { return h.git.Diff(ctx, h.checkouts.Clone(h.task), base, head, w) })
}

func (h *flowHost) FailedChecks(ctx context.Context, t task.Task) (failed []failure.Failure) {
	// The logs share their room here, since a prompt's own cut would not know what matters in them.
	const roomForOne, roomForAll, leastRoom = 12 << 10, 40 << 10, 1 << 10
	checks := h.gatherer(t).FailedChecks(ctx)
	for _, f := range checks {
		excerpt := f.Log.Excerpt(max(leastRoom, min(roomForOne, roomForAll/len(checks))), "")
		failed = append(failed, failure.Failure{
			Name: h.mask.Mask(failure.CheckName(f.Check)), Output: cmp.Or(excerpt, f.Found.Cause, h.mask.Mask(f.Check.Description)), Log: f.Path,
		})
	}
	return failed
}

func (h *flowHost) Runs() ([]task.Run, error) {
	return h.ledger.RunsOf(h.task.ID)
}

func (h *flowHost) Lessons() ([]task.Lesson, error) {
	return h.ledger.Lessons()
}

func (h *flowHost) Learn(learnt []task.Lesson) error {
	return h.ledger.Update(func(tx *ledger.Tx) error {
		known, err := tx.Lessons()
		if err != nil {
			return err
		}
		return tx.PutLessons(failure.Remember(known, learnt))
	})
}
