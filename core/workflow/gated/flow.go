package gated

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"pablo/core/agent"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/envelope"
	"pablo/core/workflow/plan"
)

// World is what a workflow reaches besides its runner.
type World struct {
	Host     Host
	Trees    Trees
	Settings Settings
}

// flow is one workflow under way, with one roster, in one scratch worktree.
type flow struct {
	*workflow.Runner
	*journal
	trees    Trees
	settings Settings
	workflow Workflow
	asked    task.Flow

	// benchRoster is the roster where a run tries several. Such a flow never holds.
	benchRoster task.Roster
	profiles    map[task.Agent]agent.Profile
	work        *workflow.Work
	// files is what the scratch worktree held after the last phase, with whatever its setup left there.
	files  workflow.Tree
	listed struct {
		tree  workflow.Tree
		paths []string
	}

	sharedResults
}

// sharedResults is what phases leave for later ones. A resumed run rebuilds it from the recorded phases.
type sharedResults struct {
	scouted envelope.Envelope
	// spec is the path of the plan, if there is one.
	spec  string
	steps []plan.Step
	// agreed is the tree in which the plan passed its lint, and planText the plan, once it has been read.
	agreed   workflow.Tree
	planText string
	// frozen are the acceptance tests.
	frozen []string
	// gates are the latest results.
	gates   []task.GateResult
	reviews []envelope.Envelope
	// notes are paragraphs for the top of the report.
	notes []string
}

// journal is a run's record, which all its flows share.
type journal struct {
	host   Host
	phases []*task.Phase
}

func (j *journal) save() error {
	return j.host.Record(lists.Map(j.phases, func(p *task.Phase) task.Phase { return *p }))
}

// Job runs the workflow from its start, or from where its record ends. Its error is a *Held for a hold.
func (w Workflow) Job(world World) workflow.Job {
	return func(ctx context.Context, r *workflow.Runner) error {
		f := &flow{Runner: r, journal: &journal{host: world.Host}, trees: world.Trees, settings: world.Settings, workflow: w}
		if r.Run.Flow != nil {
			f.asked = *r.Run.Flow
		}
		for _, phase := range r.Run.Phases {
			f.phases = append(f.phases, &phase)
		}
		if _, err := w.Check(f.start()); err != nil {
			return err
		}
		f.profiles, _ = f.settings.Roster(w.rosters(f.start())[0], r.Agents) // checked above
		err := f.runSteps(ctx, w.stepsOf(r.Run))
		return errors.Join(f.cleanUp(ctx, err), f.Report(f.report()))
	}
}

func (f *flow) start() Start {
	return Start{Flow: f.asked, Task: f.Task, Gates: f.Gates, Agents: f.Agents, Settings: f.settings}
}

func (f *flow) runSteps(ctx context.Context, steps []step) error {
	for _, step := range steps {
		if err := step(f, ctx); err != nil {
			return err
		}
	}
	return nil
}

func (f *flow) notef(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// ownPhases lists this flow's phases.
func (f *flow) ownPhases() []*task.Phase {
	return lists.Filter(f.phases, func(p *task.Phase) bool { return p.Roster == f.benchRoster })
}

func (f *flow) find(name string) *task.Phase {
	for _, phase := range f.ownPhases() {
		if phase.Name == name {
			return phase
		}
	}
	return nil
}

// phaseFailure fails a phase without ending the run.
type phaseFailure struct{ why string }

func (s *phaseFailure) Error() string { return s.why }

// phase does work once, however often the run is resumed, and records it as it goes. Its result is
// stored. After a phaseFailure the phase has failed, but there is no error.
func phase[Result any](f *flow, head task.Phase, work func(*task.Phase) (Result, error)) (result Result, err error) {
	p := f.find(head.Name)
	switch {
	case p == nil:
		head.Roster, head.Started = f.benchRoster, f.host.Now()
		p = &head
		f.phases = append(f.phases, p)
	case p.Result != "":
		return result, json.Unmarshal([]byte(p.Result), &result)
	case p.Verdict == task.PhaseFailed:
		return result, errors.New(p.Summary)
	}
	f.Logf("── %s", strings.TrimSpace(string(f.benchRoster)+" "+p.Name+" "+p.Title))
	f.trace(p, Event{Kind: PhaseBegan})
	p.Verdict, p.Summary, p.Ended = "", "", time.Time{}
	if p.Kind == task.CodePhase { // an agent's phase is saved with its first attempt
		if err := f.save(); err != nil {
			return result, err
		}
	}
	result, err = work(p)
	if errors.Is(err, errCutOff) {
		return result, errors.Join(err, f.save())
	}
	err = f.conclude(p, err)
	if err == nil {
		encoded, _ := json.Marshal(result) // results are plain data
		p.Result = string(encoded)
	}
	f.trace(p, Event{Kind: PhaseEnded, Verdict: p.Verdict, Text: p.Summary, Usage: p.Usage})
	return result, errors.Join(err, f.save())
}

// errCutOff marks the failure of a phase whose run was told to end. It has no verdict, and is taken again.
var errCutOff = errors.New("the phase was cut off")

func markCutOff(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w: %w", errCutOff, err)
	}
	return err
}

func (f *flow) conclude(p *task.Phase, err error) error {
	p.Ended, p.Verdict = f.host.Now(), task.PhasePassed
	if err != nil {
		p.Verdict, p.Summary = task.PhaseFailed, err.Error()
	}
	const longest = 4 << 10
	p.Summary = text.Cut(p.Summary, longest)
	if held, is := errors.AsType[*Held](err); is {
		p.Verdict, held.Phase = task.PhaseHeld, p.Name
	}
	f.Logf("%s %s: %s", p.Name, p.Verdict, text.FirstLine(p.Summary))
	if _, is := errors.AsType[*phaseFailure](err); err != nil && !is {
		return err
	}
	p.Commit, p.Tree = f.work.Head, string(f.files)
	return nil
}

// codePhase is a phase with no agent. Its work gives a result and a summary.
func codePhase[Result any](ctx context.Context, f *flow, name string, work func(*task.Phase) (Result, string, error)) (Result, error) {
	return phase(f, task.Phase{Name: name, Kind: task.CodePhase}, func(p *task.Phase) (result Result, err error) {
		result, p.Summary, err = work(p)
		return result, markCutOff(ctx, err)
	})
}

// summaryPhase is a code phase that leaves nothing but its summary, which it returns.
func (f *flow) summaryPhase(ctx context.Context, name string, work func(*task.Phase) (string, error)) (string, error) {
	return codePhase(ctx, f, name, func(p *task.Phase) (string, string, error) {
		summary, err := work(p)
		return summary, summary, err
	})
}

func (f *flow) trace(p *task.Phase, event Event) {
	event.At, event.Phase, event.Roster = f.host.Now(), p.Name, f.benchRoster
	f.host.Trace(event)
}

// attempt adds an attempt to a phase, runs try, and records the result.
func (f *flow) attempt(p *task.Phase, try func(*task.Attempt) error) error {
	if last := len(p.Attempts) - 1; last >= 0 && p.Attempts[last].Ended.IsZero() {
		p.Attempts[last].Ended, p.Attempts[last].Problem = p.Attempts[last].Started, "it was cut off"
	}
	p.Attempts = append(p.Attempts, task.Attempt{Started: f.host.Now()})
	number := len(p.Attempts)
	a := &p.Attempts[number-1]
	f.trace(p, Event{Kind: AttemptBegan, Attempt: number})
	if err := f.save(); err != nil {
		return err
	}
	err := try(a)
	if _, held := errors.AsType[*Held](err); err != nil && !held && !errors.Is(err, errTold) {
		a.Problem = cmp.Or(a.Problem, f.Brief(err))
	}
	a.Ended, p.Usage = f.host.Now(), p.Usage.Plus(a.Usage)
	f.trace(p, Event{Kind: AttemptEnded, Attempt: number, Text: cmp.Or(a.Problem, a.Summary), Usage: a.Usage})
	return err
}
