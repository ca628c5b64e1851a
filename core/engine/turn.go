package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
)

// heartbeat is how often a running agent's rails are checked and its progress is recorded.
// Time is counted in beats, so time asleep does not count.
const heartbeat = 250 * time.Millisecond

func (o *operation) runAgent(ctx context.Context, t task.Task, run task.Run, log io.Writer) error {
	project := o.project(t)
	harness, profile, err := o.harnessFor(project, run.Name)
	if err != nil {
		return err
	}
	mask := o.masker(t)
	turn, err := o.newTurn(t, run, o.hosted(harness, project, run), mask, agent.Request{
		Name: run.Name, Profile: profile, Dir: t.Worktree, Env: o.taskEnv(t), Tag: run.Tag,
	})
	if err != nil {
		return err
	}
	turn.request.Prompt = agent.Compose(run.Name, profile, o.gather(ctx, t, run, mask), mask)
	return turn.take(ctx, log)
}

// newTurn readies a request that lacks only its prompt, unless the day's budget is spent.
func (o *operation) newTurn(t task.Task, run task.Run, harness agent.Harness, mask *text.Masker, request agent.Request) (_ *turn, err error) {
	request.Title = fmt.Sprintf("%s: %s %s", request.Name, t.Label(), t.Title)
	if request.EvidenceDir, err = o.RunFiles.EvidenceDir(run.ID); err != nil {
		return nil, err
	}
	turn := &turn{operation: o, run: run, harness: harness, mask: mask, dayBudget: o.project(t).Agents.DayBudget, watch: agent.NewWatch(request.Profile), request: request}
	return turn, turn.recordProgress(true)
}

// turn is one call of a harness, on its rails.
type turn struct {
	*operation
	run       task.Run
	harness   agent.Harness
	request   agent.Request
	mask      *text.Masker
	watch     *agent.Watch
	dayBudget task.USD
	// recorded is the progress that the store has.
	recorded *progress
}

type progress struct {
	report  string
	session task.Session
	usage   task.Usage
}

func (t *turn) take(ctx context.Context, log io.Writer) error {
	running, trip := context.WithCancelCause(ctx)
	defer trip(nil)
	var beating sync.WaitGroup
	beating.Go(func() { t.beat(running, trip) })

	masked := t.mask.Writer(log)
	failure := t.harness.Run(running, t.request, func(event agent.Event) {
		if line := agent.LogLine(event); line != "" {
			_, _ = io.WriteString(masked, line+"\n") // a full disk must not cost the report
		}
		if err := t.watch.Observe(event); err != nil {
			trip(err)
		}
	})
	failure = cmp.Or(context.Cause(running), failure)
	trip(nil)
	beating.Wait()
	_ = masked.Close()
	return errors.Join(failure, t.recordProgress(false))
}

func (t *turn) beat(ctx context.Context, trip context.CancelCauseFunc) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if err := t.watch.Tick(heartbeat, t.harness.Streams()); err != nil {
			trip(err)
		}
		// A store that is busy now may not be at the next beat, so only a rail ends the run.
		if tripped, is := errors.AsType[*agent.Tripped](t.recordProgress(true)); is {
			trip(tripped)
		}
	}
}

// recordProgress makes the report readable while it grows, and the cost count towards the day's.
// With enforce, it returns a tripped rail once the day's budget is spent.
func (t *turn) recordProgress(enforce bool) error {
	now := progress{t.watch.Report(), cmp.Or(t.watch.Session(), t.request.Session), t.watch.Usage()}
	if t.recorded != nil && *t.recorded == now {
		return nil
	}
	// A run may take several turns, so each adds only what is new.
	var spent task.USD
	added := now.usage
	if before := t.recorded; before != nil {
		added = task.Usage{Steps: added.Steps - before.usage.Steps, Tokens: added.Tokens - before.usage.Tokens, Cost: added.Cost - before.usage.Cost}
	}
	_, err := t.changeRun(t.run, func(w Writer, run *task.Run) error {
		run.Harness, run.Model, run.Dir = t.request.Profile.Harness, t.request.Profile.Model, t.request.Dir
		run.Session, run.Usage = now.session, run.Usage.Plus(added)
		if run.Status == task.RunRunning {
			run.Report = strings.TrimSpace(t.mask.Mask(now.report))
		}
		return editShared(w, func(shared *task.Shared) {
			if added.Cost > 0 {
				shared.Spend = shared.Spend.Plus(added.Cost, t.now())
			}
			spent = shared.Spend.On(t.now())
		})
	})
	if err != nil {
		return err
	}
	t.recorded = &now
	if enforce && t.dayBudget > 0 && spent >= t.dayBudget && !t.watch.Answered() {
		return &agent.Tripped{Rail: agent.RailBudget, Detail: fmt.Sprintf("agents have cost $%.2f today, and the day's budget is $%.2f", spent, t.dayBudget)}
	}
	return nil
}
