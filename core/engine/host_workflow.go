package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"pablo/core/agent"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/failure"
	"pablo/core/workflow/gated"
)

// flowHost is a run as its workflow sees it.
type flowHost struct {
	*supervising
	*gated.Tracer
	base task.SHA
}

var _ gated.Host = (*flowHost)(nil)

func (j *job) runFlow(ctx context.Context, runner *workflow.Runner) (err error) {
	w := gated.Writer(j.run.Name)
	if j.run.Flow != nil {
		if w, err = gated.Find(j.run.Name); err != nil {
			return err
		}
	}
	trace := io.Discard
	if file, err := j.RunFiles.AppendTrace(j.run.ID); err == nil {
		defer file.Close()
		trace = file
	}
	h := &flowHost{supervising: j.supervising, Tracer: gated.NewTracer(trace, j.now)}
	j.agentLog = h.AgentLog()
	err = w.Job(gated.World{Host: h, Trees: j.Git, Settings: j.workflowSettings(ctx, j.task)})(ctx, runner)
	if _, held := errors.AsType[*gated.Held](err); !held {
		_ = j.killAll(j.run) // whatever the setup or a gate has left running is of no more use
	}
	return err
}

func (h *flowHost) Now() time.Time { return h.now() }

func (h *flowHost) Exists(dir string) bool { return h.Files.Exists(dir) }

func (h *flowHost) Record(phases []task.Phase) error {
	_, err := h.changeRun(h.run, func(_ storage.Writer, run *task.Run) error { run.Phases = phases; return nil })
	return err
}

func (h *flowHost) TearDown(ctx context.Context, scratch task.Scratch) error {
	return h.tearDownScratch(ctx, h.task.ID, scratch.Name)
}

func (h *flowHost) Base(ctx context.Context) (_ task.SHA, err error) {
	if h.base == "" {
		h.base, err = h.diffBase(ctx, h.task)
	}
	return h.base, err
}

func (h *flowHost) Diff(ctx context.Context, head task.SHA) (agent.Attachment, error) {
	base, err := h.Base(ctx)
	if err != nil {
		return agent.Attachment{}, err
	}
	return h.gatherer(h.task).AttachDiff(func(w io.Writer) error { return h.Git.Diff(ctx, h.clone(h.task), base, head, w) })
}

func (h *flowHost) FailedChecks(ctx context.Context, t task.Task) (failed []failure.Failure) {
	for _, f := range h.gatherer(t).FailedChecks(ctx) {
		failed = append(failed, failure.Failure{
			Name: h.mask.Mask(failure.CheckName(f.Check)), Output: cmp.Or(f.Log.Excerpt, h.mask.Mask(f.Check.Description)), Log: f.Log.Path,
		})
	}
	return failed
}

func (h *flowHost) Runs() ([]task.Run, error) {
	return storage.Read(h.Store, func(r storage.Reader) ([]task.Run, error) { return r.RunsOf(h.task.ID) })
}

func (h *flowHost) Lessons() ([]task.Lesson, error) {
	return storage.Read(h.Store, storage.Reader.Lessons)
}

func (h *flowHost) Learn(learnt []task.Lesson) error {
	return h.Store.Update(func(w storage.Writer) error {
		known, err := w.Lessons()
		if err != nil {
			return err
		}
		return w.PutLessons(failure.Remember(known, learnt))
	})
}
