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
	"pablo/core/workflow/plan"
)

// errTold ends an attempt whose agent has a message to read before its work is judged or committed.
var errTold = errors.New("the agent has a message to read")

func (f *flow) mustHaveReadAll() error {
	if f.Told() {
		return errTold
	}
	return nil
}

// stepsOf is the workflow's own list, or for a follow-up one more pass of the agent, which lands as the first did.
func (w Workflow) stepsOf(run task.Run) []step {
	switch {
	case run.Follows.First == 0:
		return w.steps
	case w.followUp != nil:
		return w.followUp
	}
	return []step{(*flow).setUpAgain, (*flow).followUp, (*flow).land}
}

// Listens returns an error for a workflow whose agents cannot be told anything.
func (w Workflow) Listens() error {
	if w.compares {
		return fmt.Errorf("%s gives all its builders the same request, so none can be told more; `pablo run %[1]s -m` takes another", w.Name)
	}
	return nil
}

// AfterResolver is the follow-up of a resolver whose rebase has landed. Its session is bound to the scratch worktree of that name.
func AfterResolver(scratch string) Workflow {
	return Workflow{
		Name: task.Resolver, Agents: []task.Agent{task.Resolver}, reports: true, scratch: scratch,
		followUp: []step{(*flow).setUpAgain, (*flow).followUp, (*flow).pushOrLand},
	}
}

// pushOrLand pushes the work if it began at the commit that is pushed.
func (f *flow) pushOrLand(ctx context.Context) error {
	pushed, err := f.isPushed(ctx, f.work.Start)
	if err != nil {
		return err
	}
	if !pushed || f.work.Head == f.work.Start {
		return f.land(ctx)
	}
	p, err := f.push(ctx, "push")
	if err == nil {
		f.notef("Pushed %s.", p.Commit.Short())
	}
	return err
}

// earlierPhases lists those of the runs that this one follows, and last gives the latest of these runs.
func (f *flow) earlierPhases() (phases []task.Phase, last task.Run, _ error) {
	all, err := f.host.Runs()
	for _, run := range all {
		if run.ID < f.Run.ID && run.Conversation() == f.Run.Conversation() {
			phases, last = append(phases, run.Phases...), run
		}
	}
	return phases, last, err
}

// setUpAgain begins at the last run's work if that has not landed and still can, and otherwise at the tip.
func (f *flow) setUpAgain(ctx context.Context) error {
	_, err := f.setUpAt(ctx, func(tip task.SHA) (task.SHA, error) {
		_, last, err := f.earlierPhases()
		work := tip
		for _, p := range last.Phases {
			work = cmp.Or(p.Commit, work)
		}
		if err != nil || work == tip {
			return tip, err
		}
		// A green run's work has either landed, and the user has since chosen another tip, or waits on a branch.
		branches, err := f.Git.Branches(ctx, f.Task.Clone)
		waits := slices.ContainsFunc(f.Task.Asides, func(aside task.Aside) bool { return branches[aside.Branch] == work })
		if err != nil || last.Status == task.RunDone && !waits {
			return tip, err
		}
		if builds, err := f.Git.Contains(ctx, f.Task.Clone, work, tip); err != nil || !builds {
			return tip, nil // git may have pruned it
		}
		return work, nil
	})
	return err
}

// followUp has the agent of a finished run go on in its session, within the scope that it had.
func (f *flow) followUp(ctx context.Context) error {
	earlier, _, err := f.earlierPhases()
	if err != nil {
		return err
	}
	who := f.Run.Follows.Agent
	a := assignment{name: "follow-up", agent: who, session: f.Run.Follows.Session}
	a.plain = f.workflow.reports || f.profiles[who].ReadOnly()
	if who == task.Builder || who == task.Resolver {
		a.scope.Protect = f.settings.Protect
	}
	for _, p := range earlier {
		if p.Agent == who {
			a.name, a.worker = kindOf(p.Name), plan.Worker{Model: p.Model}
			a.scope.Named, a.scope.Frozen = append(a.scope.Named, p.Named...), p.Frozen
		}
	}
	a.scope.Named = slices.Compact(slices.Sorted(slices.Values(a.scope.Named)))
	f.asFurtherPass(&a)
	if !a.plain {
		_, err = f.runAgentAndHold(ctx, a)
		return err
	}
	f.workflow.reports = true
	result, err := f.runAgentPhase(ctx, a)
	f.notef("%s", result.Summary)
	return err
}

// kindOf is a phase's name without its number or pass, as hold_after has it.
func kindOf(phase string) string {
	kind, _, _ := strings.Cut(phase, " ")
	return strings.TrimSuffix(kind, ",")
}

// asFurtherPass gives an assignment the checks of a pass that comes after its work was accepted, and may change little or nothing.
func (f *flow) asFurtherPass(a *assignment) {
	a.message = func(p *proposal) string {
		subject, _, _ := strings.Cut(text.FirstLine(p.Summary), ". ")
		return commitMessage(cmp.Or(subject, fmt.Sprint("Apply the changes of ", a.agent)), p.Summary)
	}
	var judge check
	switch a.agent {
	case task.Planner:
		judge = f.planPasses
	case task.Tester:
		judge = f.gatesFail
	default:
		judge = f.gatesPass
	}
	a.checks = []check{ifChanged(judge)}
}

func passName(phase string, number int) string { return fmt.Sprintf("%s, pass %d", phase, number) }

// lastPass is the name of a phase's latest pass.
func (f *flow) lastPass(phase string) string {
	last := phase
	for number := 2; f.find(passName(phase, number)) != nil; number++ {
		last = passName(phase, number)
	}
	return last
}

// furtherPasses has an agent whose phase has passed read what it was told since, as while the run was held after it.
func (f *flow) furtherPasses(ctx context.Context, a assignment, result outcome) (outcome, error) {
	first, last := a.name, a.name
	f.asFurtherPass(&a)
	for number := 2; ; number++ {
		a.name, a.title, a.session = passName(first, number), "", f.find(last).Session
		if f.find(a.name) == nil && (!f.endedLast(last) || !f.Told()) {
			return result, nil
		}
		more, err := f.runPass(ctx, a)
		if err != nil {
			return result, err
		}
		// Later phases go by what a reader or planner said last, and by all that the others have written.
		if a.plain || f.profiles[a.agent].ReadOnly() || a.agent == task.Planner {
			result.Envelope = more.Envelope
		}
		result.Touched, last = slices.Concat(result.Touched, more.Touched), a.name
	}
}

// endedLast reports whether nothing has been made of a phase's work yet: no later phase has ended, and no push waits.
func (f *flow) endedLast(name string) bool {
	if kind := f.asked.Released.Kind; kind == task.HoldConsent && f.phases[len(f.phases)-1].Result == "" {
		return false
	}
	for _, p := range slices.Backward(f.ownPhases()) {
		if (p.Result != "" || p.Kind == task.AgentPhase) && !strings.HasPrefix(p.Name, editsAfter) {
			return p.Name == name
		}
	}
	return false
}

// resumption is what a phase's first turn tells a session that goes on. It is false where a new session must begin.
func (f *flow) resumption(a assignment, p *task.Phase) (agent.Section, bool) {
	section := agent.Section{Heading: "Go on"}
	switch {
	case p.Session == "":
		return section, false
	case f.releasedFrom(task.HoldBlocked, p.Name) && f.Told():
		section.Remark = "You answered `blocked`, and the developer's answer is below. Look again at what stood in your way, since they may have changed files too."
	case f.releasedFrom(task.HoldBlocked, p.Name):
		return goOnSection(), true
	case f.releasedFrom(task.HoldEnded, p.Name):
		section.Remark = "Your run had ended, and the developer has taken it up again. Look at the files first, since not all that you did may be there."
		section.Quotes = []agent.Quote{{Label: "Why it ended", Text: f.asked.Released.Why}}
	case len(p.Attempts) == 0 && a.session != "":
		section.Remark = "Your earlier work was accepted, and the developer wants more. The files may have changed since, so look before you edit. The same limits hold."
		if a.plain {
			section.Remark += " Answer in plain Markdown, with no JSON."
		}
	case len(f.Run.Messages) > 0:
		// A new session would not know what this one has been told.
		section.Remark = "You were cut off, and the files are back to how you first found them. Do the work again, with all that the developer has told you."
	default:
		return section, false
	}
	return section, true
}
