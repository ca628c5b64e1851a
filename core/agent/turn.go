package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

// Heartbeat is how often a running agent's rails are checked and its progress is recorded.
// Time is counted in beats, so time asleep does not count.
const Heartbeat = 250 * time.Millisecond

// Progress is how far a turn has come. Its report is masked.
type Progress struct {
	Report  string
	Session task.Session
	Usage   task.Usage
	// Doing is the latest tool call in a few words. It is empty once the turn has ended.
	Doing string
}

// Turn is one call of a harness, within its limits.
type Turn struct {
	Harness Harness
	// Request needs no prompt.
	Request Request
	// Prompt is not called once the day's budget is spent, since gathering evidence takes time.
	Prompt func() Prompt
	// Inbox, if set, has the user's messages. They follow the prompt, or steer the turn where the harness can.
	Inbox Inbox
	Mask  *text.Masker
	// MaskReport, if set, masks a report that has a form to keep.
	MaskReport func(*text.Masker, string) string
	// Log receives the turn's events, masked.
	Log io.Writer
	// DayBudget is what all runs together may cost in a day. Zero is no limit.
	DayBudget task.USD
	// DayTokens is the same for unpriced tokens.
	DayTokens int
	// Record stores the progress, and added is the usage since the last call.
	Record func(progress Progress, added task.Usage) (Spent, error)
}

// Spent is what counts towards the budgets.
type Spent struct {
	// Today is that of all runs.
	Today task.Spend
	// Unpriced are this run's tokens that have no known cost.
	Unpriced int
}

// Take runs the turn to its end, or until a rail trips. With an error, the progress is as far as it got.
func (t Turn) Take(ctx context.Context) (Progress, error) {
	taken := &runningTurn{Turn: t, watch: NewWatch(t.Request.Profile), courier: &courier{inbox: t.Inbox}}
	if err := taken.record(true); err != nil {
		return taken.progress(), err
	}
	prompt, failure := taken.courier.enclose(t.Prompt())
	if failure == nil {
		taken.Request.Prompt = prompt
		failure = taken.run(ctx)
	}
	taken.ended = true
	return taken.progress(), errors.Join(failure, taken.courier.finish(failure == nil), taken.record(false))
}

type runningTurn struct {
	Turn
	watch   *Watch
	courier *courier
	ended   bool
	// recorded is nil until the first record.
	recorded *Progress
}

func (t *runningTurn) run(ctx context.Context) error {
	running, trip := context.WithCancelCause(ctx)
	var beating sync.WaitGroup
	defer beating.Wait()
	defer trip(nil)
	beating.Go(func() { t.beat(running, trip) })

	masked := t.Mask.Writer(t.Log)
	defer masked.Close()
	var logged []byte // kept for its room
	failure := t.Harness.Run(running, t.Request, func(event Event) {
		if line := LogLine(event); line != "" {
			logged = append(append(logged[:0], line...), '\n')
			_, _ = masked.Write(logged) // a full disk must not cost the report
		}
		t.courier.observe(event, t.watch)
		if err := t.watch.Observe(event); err != nil {
			trip(err)
		}
	})
	return cmp.Or(context.Cause(running), failure)
}

func (t *runningTurn) beat(ctx context.Context, trip context.CancelCauseFunc) {
	ticker := time.NewTicker(Heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if err := t.watch.Tick(Heartbeat, t.Harness.Streams()); err != nil {
			trip(err)
		}
		// A store that is busy now may not be at the next beat, so only a rail ends the run.
		if tripped, is := errors.AsType[*Tripped](t.record(true)); is {
			trip(tripped)
		}
		if ctx.Err() == nil {
			t.courier.beat(t.Harness.Streams())
		}
	}
}

func (t *runningTurn) unmasked() Progress {
	progress := Progress{Report: t.watch.Report(), Session: cmp.Or(t.watch.Session(), t.Request.Session), Usage: t.watch.Usage()}
	if !t.ended {
		progress.Doing = describeCall(t.watch.LatestCall(), t.Request.Dir, t.Mask)
	}
	return progress
}

func (t *runningTurn) mask(progress Progress) Progress {
	mask := t.MaskReport
	if mask == nil {
		mask = (*text.Masker).Mask
	}
	progress.Report = strings.TrimSpace(mask(t.Mask, progress.Report))
	return progress
}

func (t *runningTurn) progress() Progress { return t.mask(t.unmasked()) }

// record makes the report readable while it grows, and the cost count towards the day's.
// With enforce, it returns a tripped rail once a budget is spent.
func (t *runningTurn) record(enforce bool) error {
	now := t.unmasked()
	added := now.Usage
	if before := t.recorded; before != nil {
		if *before == now {
			return nil
		}
		added = task.Usage{Steps: added.Steps - before.Usage.Steps, Tokens: added.Tokens - before.Usage.Tokens, Cost: added.Cost - before.Usage.Cost}
	}
	spent, err := t.Record(t.mask(now), added)
	if err != nil {
		return err
	}
	t.recorded = &now
	if !enforce || t.watch.Answered() {
		return nil
	}
	switch profile := t.Request.Profile; {
	case reached(spent.Today.Cost, t.DayBudget):
		return &Tripped{Rail: RailBudget, Detail: fmt.Sprintf("agents have cost $%.2f today, and the day's budget is $%.2f", spent.Today.Cost, t.DayBudget)}
	case profile.TellsCost():
	case reached(spent.Today.Unpriced, t.DayTokens):
		return &Tripped{Rail: RailTokenBudget, Detail: fmt.Sprintf("%s tells no cost and has used %d tokens today, and budget_tokens.day is %d", profile.Harness, spent.Today.Unpriced, t.DayTokens)}
	case reached(spent.Unpriced, profile.Limits.TokenBudget):
		return &Tripped{Rail: RailTokenBudget, Detail: fmt.Sprintf("%s tells no cost and has used %d tokens in this run, and budget_tokens.run is %d", profile.Harness, spent.Unpriced, profile.Limits.TokenBudget)}
	}
	return nil
}

// After is the profile for a later turn of a run, which has one budget however many turns it takes.
func (p Profile) After(spent task.USD) (Profile, error) {
	budget := p.Limits.Budget
	if budget <= 0 {
		return p, nil
	}
	p.Limits.Budget -= spent
	if p.Limits.Budget <= 0 {
		return p, &Tripped{Rail: RailBudget, Detail: fmt.Sprintf("the run has cost $%.2f, and may spend $%g", spent, budget)}
	}
	return p, nil
}
