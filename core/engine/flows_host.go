package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/failure"
	"pablo/core/workflow/gated"
)

// flowHost is a run as its workflow sees it.
type flowHost struct {
	*supervising
	base task.SHA

	tracing sync.Mutex
	trace   io.Writer
	// current is the latest attempt, which an agent's events belong to.
	current gated.Event
	// overheard is how many bytes of agents' events the trace has.
	overheard int
}

var _ gated.Host = (*flowHost)(nil)

func (s *supervising) runFlow(ctx context.Context, runner *workflow.Runner) (err error) {
	w := gated.Writer(s.run.Name)
	if s.run.Flow != nil {
		if w, err = gated.Find(s.run.Name); err != nil {
			return err
		}
	}
	h := &flowHost{supervising: s, trace: io.Discard}
	if file, err := s.RunFiles.AppendTrace(s.run.ID); err == nil {
		defer file.Close()
		h.trace = file
	}
	const longestLine = 4 << 10
	s.spent, s.overhear = s.run.Usage.Cost, text.NewLines(longestLine, h.overhearLine)
	err = w.Job(gated.World{Host: h, Trees: s.Git, Settings: s.project(s.task).Workflows})(ctx, runner)
	if _, held := errors.AsType[*gated.Held](err); !held {
		_ = s.killAll(s.run) // whatever the setup or a gate has left running is of no more use
	}
	return err
}

func (h *flowHost) Now() time.Time         { return h.now() }
func (h *flowHost) Exists(dir string) bool { return h.Files.Exists(dir) }

func (h *flowHost) Record(phases []task.Phase) error {
	_, err := h.changeRun(h.run, func(_ Writer, run *task.Run) error { run.Phases = phases; return nil })
	return err
}

func (h *flowHost) Trace(event gated.Event) {
	h.tracing.Lock()
	defer h.tracing.Unlock()
	if event.Kind == gated.AttemptBegan {
		h.current = event
	}
	line, _ := json.Marshal(event) // it is plain data
	_, _ = h.trace.Write(append(line, '\n'))
}

// overhearLine traces a line of an agent's log, up to a size that leaves the file readable.
func (h *flowHost) overhearLine(line []byte) error {
	const most = 8 << 20
	if h.overheard += len(line); h.overheard <= most {
		event := h.current
		event.At, event.Kind, event.Text = h.now(), gated.AgentActed, strings.TrimSpace(string(line))
		h.Trace(event)
	}
	return nil
}

func (h *flowHost) TearDown(ctx context.Context, scratch task.Scratch) error {
	return h.tearDownScratch(ctx, h.task.ID, scratch.Name)
}

// tearDownScratch runs the teardown that a scratch worktree is owed, and leaves its files.
func (o *operation) tearDownScratch(ctx context.Context, id task.ID, name string) error {
	t, err := o.task(id)
	i := slices.IndexFunc(t.Scratches, func(s task.Scratch) bool { return s.Name == name && s.SetUp })
	if err != nil || i < 0 || o.project(t).Teardown == "" || !o.Files.Exists(t.Scratches[i].Path) {
		return err
	}
	if err := o.runTeardown(ctx, t, t.Scratches[i].Path, o.scratchEnv(t, t.Scratches[i])); err != nil {
		return fmt.Errorf("the teardown command failed: %w", err)
	}
	return o.editScratch(id, name, func(s *task.Scratch) { s.SetUp = false })
}

func (h *flowHost) Base(ctx context.Context) (_ task.SHA, err error) {
	if h.base == "" {
		h.base, err = h.diffBase(ctx, h.task)
	}
	return h.base, err
}

func (h *flowHost) gathering(t task.Task) *gathering {
	return &gathering{operation: h.operation, Briefing: agent.Briefing{Task: t}, run: h.run, mask: h.mask}
}

func (h *flowHost) Diff(ctx context.Context, head task.SHA) (agent.Attachment, error) {
	base, err := h.Base(ctx)
	if err != nil {
		return agent.Attachment{}, err
	}
	return h.gathering(h.task).attach("changes.diff", agent.NewHeadExcerpter(diffExcerpt), func(w io.Writer) error {
		return h.Git.Diff(ctx, h.clone(h.task), base, head, w)
	})
}

func (h *flowHost) FailedChecks(ctx context.Context, t task.Task) (failed []failure.Failure) {
	g := h.gathering(t)
	g.failures(ctx)
	for _, f := range g.Failures {
		found := failure.Failure{Name: h.mask.Mask(failure.CheckName(f.Check)), Output: f.Log.Excerpt, Log: f.Log.Path}
		if found.Output == "" {
			found.Output = h.mask.Mask(f.Check.Description)
		}
		failed = append(failed, found)
	}
	return failed
}

func (h *flowHost) Runs() ([]task.Run, error) {
	return read(h.Store, func(r Reader) ([]task.Run, error) { return r.RunsOf(h.task.ID) })
}

func (h *flowHost) Lessons() ([]task.Lesson, error) { return read(h.Store, Reader.Lessons) }

func (h *flowHost) Learn(learnt []task.Lesson) error {
	return h.Store.Update(func(w Writer) error {
		known, err := w.Lessons()
		if err != nil {
			return err
		}
		return w.PutLessons(failure.Remember(known, learnt))
	})
}
