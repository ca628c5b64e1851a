package gated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/envelope"
	"pablo/core/workflow/failure"
	"pablo/core/workflow/plan"
	"pablo/core/workflow/scope"
)

// assignment is a phase for an agent.
type assignment struct {
	name, title string
	agent       task.Agent
	// worker replaces the agent's own model and effort, as far as it is set.
	worker plan.Worker
	// attempts replaces the agent's max_attempts, if it is set.
	attempts int
	// scope needs no Writes, which are the agent's.
	scope scope.Scope
	// plain is set for an agent that knows of no envelope and no request. Its answer is its summary.
	plain bool
	// material, if set, is what a new session is given.
	material func() ([]agent.Section, error)
	// checks are made in order. An *objection goes back to the session, and any other error ends the phase.
	checks []check
	// session is set for a pass that goes on with an earlier phase's.
	session task.Session
	// handedBack is the files as a person left them, for an agent that goes on after it was blocked.
	handedBack workflow.Tree
	// message is the commit's, for an agent that has changed something.
	message func(*proposal) string
}

type check func(context.Context, *proposal) error

// proposal is what an agent has answered and done.
type proposal struct {
	envelope.Envelope
	phase   *task.Phase
	attempt *task.Attempt
	files   workflow.Tree
	// changes are all since the last phase. own leaves out those that a person made while the agent was blocked.
	changes, own []scope.Change
}

// outcome is what later phases learn of an agent's phase.
type outcome struct {
	envelope.Envelope
	// Touched are the paths that really changed.
	Touched []string `json:"touched,omitempty"`
}

// objection is a check's reason to send work back.
type objection struct {
	why       string
	section   agent.Section
	signature task.Signature
}

func (o *objection) Error() string { return o.why }

// newObjection makes an objection. remark is pablo's words to the agent, and detail may hold anyone's.
func newObjection(heading, remark, detail string) *objection {
	return &objection{
		why:       strings.ToLower(heading[:1]) + heading[1:] + ": " + detail,
		section:   agent.Section{Heading: heading, Remark: remark, Quotes: []agent.Quote{{Label: "What is wrong", Text: detail}}},
		signature: failure.Exact(failure.Failure{Name: heading, Output: detail}),
	}
}

// runAgentAndHold runs an agent's phase, and holds after it if the project says so.
func (f *flow) runAgentAndHold(ctx context.Context, a assignment) (outcome, error) {
	result, err := f.runAgentPhase(ctx, a)
	if err != nil {
		return result, err
	}
	return result, f.holdAfter(a.name, kindOf(a.name), string(a.agent))
}

func (f *flow) runAgentPhase(ctx context.Context, a assignment) (outcome, error) {
	result, err := f.runPass(ctx, a)
	if err != nil {
		return result, err
	}
	return f.furtherPasses(ctx, a, result)
}

func (f *flow) runPass(ctx context.Context, a assignment) (outcome, error) {
	profile := f.profiles[a.agent]
	profile.Model, profile.Effort = cmp.Or(a.worker.Model, profile.Model), cmp.Or(a.worker.Effort, profile.Effort)
	a.scope.Writes, a.attempts = profile.Writes, cmp.Or(a.attempts, profile.Limits.MaxAttempts)
	head := task.Phase{Name: a.name, Title: a.title, Kind: task.AgentPhase, Agent: a.agent, Session: a.session, Named: a.scope.Named, Frozen: a.scope.Frozen}
	return phase(f, head, func(p *task.Phase) (outcome, error) {
		p.Harness, p.Model = profile.Harness, profile.Model
		result, err := f.tryUntilPassing(ctx, a, p, workflow.Turn{Agent: a.agent, Profile: profile, Scratch: f.work.Scratch})
		return result, markCutOff(ctx, err)
	})
}

// tryUntilPassing sends each objection back to the same session, until the work passes or a limit is reached.
func (f *flow) tryUntilPassing(ctx context.Context, a assignment, p *task.Phase, turn workflow.Turn) (outcome, error) {
	if err := f.firstTurn(ctx, &a, p, &turn); err != nil {
		return outcome{}, err
	}
	for {
		proposed := &proposal{phase: p}
		if !a.plain {
			turn.Sections = append(turn.Sections, f.answerSection(a.agent))
		}
		err := f.attempt(p, func(attempt *task.Attempt) error {
			proposed.attempt = attempt
			return f.takeTurn(ctx, a, turn, proposed)
		})
		result := outcome{Envelope: proposed.Envelope, Touched: scope.Paths(proposed.changes)}
		if errors.Is(err, errTold) {
			turn.Session, turn.Sections, turn.Answered = p.Session, nil, proposed.attempt.Summary
			continue
		}
		objected, is := errors.AsType[*objection](err)
		if !is {
			return result, err
		}
		proposed.attempt.Signature = objected.signature
		f.Logf("attempt %d was refused: %s", len(p.Attempts), text.FirstLine(objected.why))
		if err := exhausted(a, refusals(p), objected.why); err != nil {
			return result, err
		}
		turn.Session, turn.Sections, turn.Answered = p.Session, []agent.Section{objected.section}, ""
	}
}

// firstTurn readies a phase's first turn, which begins a session unless it goes on with one.
func (f *flow) firstTurn(ctx context.Context, a *assignment, p *task.Phase, turn *workflow.Turn) (err error) {
	if f.releasedFrom(task.HoldBlocked, p.Name) {
		a.handedBack, err = f.Git.Snapshot(ctx, f.work.Path)
		if err != nil {
			return err
		}
	}
	if section, goesOn := f.resumption(*a, p); goesOn {
		turn.Session, turn.Sections = p.Session, []agent.Section{section}
		return nil
	}
	if a.material != nil {
		turn.Sections, err = a.material()
	}
	if !a.plain {
		turn.Sections = slices.Concat([]agent.Section{f.requestSection()}, turn.Sections, []agent.Section{scopeSection(a.scope)})
	}
	return err
}

func refusals(p *task.Phase) (history []task.Signature) {
	for _, attempt := range p.Attempts {
		if attempt.Signature != "" {
			history = append(history, attempt.Signature)
		}
	}
	return history
}

func exhausted(a assignment, history []task.Signature, why string) error {
	switch {
	case failure.Stagnant(history):
		return fmt.Errorf("%s stagnated, with the same failure after two more attempts: %s", a.agent, why)
	case len(history) >= a.attempts:
		return fmt.Errorf("%s used up max_attempts (%d): %s", a.agent, len(history), why)
	}
	return nil
}

// takeTurn takes one turn, makes the checks, and commits what passes them.
func (f *flow) takeTurn(ctx context.Context, a assignment, turn workflow.Turn, p *proposal) error {
	answer, err := f.Ask(ctx, turn)
	p.attempt.Usage, p.phase.Session = answer.Usage, cmp.Or(answer.Session, p.phase.Session)
	if err != nil {
		return fmt.Errorf("%s failed: %w", a.agent, err)
	}
	if err := f.inspect(ctx, a, p); err != nil {
		return err
	}
	if a.plain {
		p.Summary = answer.Text
	} else {
		p.Envelope, err = envelope.Parse(a.agent, answer.Text)
		if err != nil {
			return newObjection("The envelope is not valid", "pablo could not use your answer. Your files are as you left them, so do not redo the work: just answer again.", err.Error())
		}
	}
	p.attempt.Summary, p.phase.Summary = text.Cut(text.Line(p.Summary), longestSummary), p.Summary
	if err := f.mustHaveReadAll(); err != nil {
		return err
	}
	if p.Status == envelope.Blocked {
		const longestQuestion = 2000
		return &Held{task.Hold{
			Kind: task.HoldBlocked, Why: fmt.Sprintf("%s is blocked: %s", a.agent, p.attempt.Summary),
			Agent: a.agent, Question: text.Cut(text.Line(p.Summary), longestQuestion),
		}}
	}
	if err := f.checkCommittable(ctx, a, p); err != nil {
		return err
	}
	for _, check := range a.checks {
		if err := check(ctx, p); err != nil {
			return err
		}
	}
	if err := f.mustHaveReadAll(); err != nil { // the gates may have taken long
		return err
	}
	message := fmt.Sprintf("Apply the changes of %s", a.agent)
	if a.message != nil {
		message = a.message(p)
	}
	return f.commit(ctx, p.files, message)
}

const longestSummary = 600

// ifChanged spares an agent that has left the files as they are.
func ifChanged(judge check) check {
	return func(ctx context.Context, p *proposal) error {
		if len(p.changes) == 0 {
			return nil
		}
		return judge(ctx, p)
	}
}
