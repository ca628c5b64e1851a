package gated

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
	"pablo/core/workflow/failure"
	"pablo/core/workflow/scope"
)

func fixWorkflow() Workflow {
	return Workflow{
		Name: task.FixWorkflow, About: "mend red gates and red CI, one small change at a time",
		Agents: []task.Agent{task.Fixer}, needs: []func(Start) error{hasGatesOrChecks},
		steps: []step{(*flow).fix}, followUp: []step{(*flow).fix},
	}
}

func hasGatesOrChecks(start Start) error {
	if len(start.Gates) == 0 && (!start.Task.HasOpenPR() || len(start.Task.PR.Checks) == 0) {
		return fmt.Errorf("has nothing objective to check. What should count as fixed? Add gates to [projects.%s], or `pablo draft` a pull request that has checks", start.Task.Project)
	}
	return nil
}

// commitResults is what the gates and CI say of one commit.
type commitResults struct {
	Gates []task.GateResult `json:"gates,omitempty"`
	CI    checks            `json:"ci,omitzero"`
}

// failures are what is left to fix.
func (s commitResults) failures() []failure.Failure { return append(redGates(s.Gates), s.CI.Failed...) }

// blocking is the failures to fix first: CI counts only once the gates pass.
func (s commitResults) blocking() []failure.Failure {
	if red := redGates(s.Gates); len(red) > 0 {
		return red
	}
	return s.CI.Failed
}

// loop is the fix loop's state. A resumed run rebuilds it from the recorded phases.
type loop struct {
	*flow
	// pushes is set where CI must pass too.
	pushes bool
	now    commitResults
	// pushed is the phase that last pushed the work, and whenPushed the results of that commit.
	pushed     *task.Phase
	whenPushed commitResults
	history    []task.Signature
	// seen are the failures that the fixer has been shown. tried has a line for each attempt.
	seen  []failure.Failure
	tried []string
	// kept are the summaries of the attempts that were not reverted. The first keptWhenPushed of them are pushed.
	kept           []keptAttempt
	keptWhenPushed int
}

type keptAttempt struct {
	summary string
	files   []string
}

// fix observes, makes one small change, verifies and decides, until the gates pass and CI is green.
func (f *flow) fix(ctx context.Context) error {
	l := &loop{flow: f}
	err := l.observe(ctx)
	// A follow-up has its round even if nothing is red.
	for round := 1; err == nil && (len(l.now.failures()) > 0 || l.followsUp(round)); round++ {
		if !l.followsUp(round) {
			err = l.withinLimits()
		}
		if err == nil {
			err = l.round(ctx, round)
		}
	}
	if len(l.tried) > 0 {
		f.notef("What was tried:\n\n%s", strings.Join(l.tried, "\n"))
	}
	if err != nil {
		return err
	}
	return l.succeed(ctx)
}

func (l *loop) followsUp(round int) bool { return round == 1 && l.Run.Follows.First != 0 }

// observe runs the gates and reads CI before anything is changed, and decides whether CI must pass too.
func (l *loop) observe(ctx context.Context) error {
	began, err := l.setUpAt(ctx, func(tip task.SHA) (task.SHA, error) { return l.pushedTip(ctx, tip) })
	if err != nil {
		return err
	}
	type observation struct {
		Gates  []task.GateResult
		Pushes bool
	}
	seen, err := codePhase(ctx, l.flow, "observe", func(p *task.Phase) (seen observation, criterion string, err error) {
		seen.Pushes, err = l.isPushed(ctx, began.From)
		if err != nil {
			return seen, "", err
		}
		unpushed := fmt.Errorf("%s has commits that CI has not seen, and the fix loop pushes only its own; `pablo draft` pushes them", l.Task.Branch)
		local := !seen.Pushes && l.Task.HasOpenPR()
		if local && (len(l.Gates) == 0 || l.Run.Cause.By != task.ByUser) {
			return seen, "", unpushed
		}
		err = l.observeGates(ctx, p)
		if err == nil && local && len(redGates(l.gates)) == 0 && l.Task.CI.Verdict == task.Red {
			err = fmt.Errorf("the gates pass and CI is red, but %w", unpushed)
		}
		seen.Gates, l.pushes = l.gates, seen.Pushes
		return seen, "done means that " + l.criterion(), err
	})
	l.pushes, l.now.Gates = seen.Pushes, seen.Gates
	if err != nil {
		return err
	}
	if l.pushes {
		// With a red gate there is work to do whatever CI will say.
		l.now.CI, err = l.awaitCI(ctx, "ci", len(redGates(l.now.Gates)) == 0)
		if err != nil {
			return err
		}
	}
	l.pushed, l.whenPushed = l.find("observe"), l.now
	l.history = []task.Signature{failure.Exact(l.now.blocking()...)}
	return nil
}

func (l *loop) criterion() string {
	switch {
	case !l.pushes:
		return "the gates pass"
	case len(l.Gates) == 0:
		return "CI is green on the pushed commit"
	}
	return "the gates pass and CI is green on the pushed commit"
}

// turnsLeft is how many more turns the fixer has. One that was blocked or cut off is not counted.
func (l *loop) turnsLeft(before string) int {
	left := l.profiles[task.Fixer].Limits.MaxAttempts
	for _, p := range l.ownPhases() {
		if p.Name == before {
			break
		}
		if p.Agent == task.Fixer {
			left -= 1 + len(refusals(p))
		}
	}
	return left
}

func (l *loop) withinLimits() error {
	why := describe(l.now.blocking())
	switch {
	case failure.Stagnant(l.history):
		return fmt.Errorf("the fix loop stagnated, with the same failure after two attempts, and hands over: %s", why)
	case l.turnsLeft(fmt.Sprintf("fix %d", len(l.tried)+1)) <= 0:
		return fmt.Errorf("the fix loop used up max_attempts (%d), and hands over: %s", l.profiles[task.Fixer].Limits.MaxAttempts, why)
	}
	return nil
}

func (l *loop) round(ctx context.Context, number int) error {
	name := fmt.Sprintf("fix %d", number)
	l.seen = append(l.seen, l.now.failures()...)
	a := assignment{
		name: name, agent: task.Fixer, attempts: l.turnsLeft(name), scope: scope.Scope{Protect: l.settings.Protect},
		material: func() ([]agent.Section, error) { return l.material(ctx) },
		checks:   []check{l.revertIfWorse}, message: fixMessage,
	}
	if l.followsUp(number) {
		a.session = l.Run.Follows.Session
		l.asFurtherPass(&a)
	}
	result, err := l.runAgentAndHold(ctx, a)
	if err != nil {
		return err
	}
	p := l.find(l.lastPass(name))
	if len(p.Attempts[len(p.Attempts)-1].Gates) == 0 { // a further pass that changes nothing runs none
		p = l.find(name)
	}
	attempt := p.Attempts[len(p.Attempts)-1]
	remember := func(failures []failure.Failure, outcome string) {
		l.history = append(l.history, failure.Exact(failures...))
		l.tried = append(l.tried, fmt.Sprintf("%d. %s → %s", number, attempt.Summary, outcome))
	}
	switch red := redGates(attempt.Gates); {
	case len(result.Touched) == 0:
		remember(l.now.blocking(), "it changed no file")
		return nil
	case attempt.RolledBack && len(red) > 0: // one that passed the gates was pushed and reverted, which verify goes through again
		remember(red, attempt.Problem)
		return nil
	case len(red) > 0:
		remember(red, "kept, but it still failed: "+red[0].Headline())
	}
	l.now.Gates, l.kept = attempt.Gates, append(l.kept, keptAttempt{attempt.Summary, result.Touched})
	if len(redGates(attempt.Gates)) > 0 {
		return nil
	}
	if !l.pushes {
		remember(nil, "the gates passed")
		return nil
	}
	return l.verify(ctx, number, remember)
}

func fixMessage(p *proposal) string {
	subject, _, _ := strings.Cut(p.Summary, ". ")
	return commitMessage(subject, p.Summary)
}

// revertIfWorse runs the gates, and takes back a change after which one that passed fails.
func (l *loop) revertIfWorse(ctx context.Context, p *proposal) error {
	if len(p.changes) == 0 {
		return &phaseFailure{"the fixer changed no file"}
	}
	if err := l.runGates(ctx, p.phase, p.attempt, p.files); err != nil {
		return err
	}
	red, before := redGates(p.attempt.Gates), redGates(l.now.Gates)
	hidden := slices.IndexFunc(p.attempt.Gates, func(gate task.GateResult) bool { return gate.Hidden != "" })
	if hidden >= 0 && failure.Exact(red...) == failure.Exact(before...) {
		if err := l.unmendable(p.attempt.Gates[hidden]); err != nil {
			return err
		}
	}
	broken := slices.DeleteFunc(slices.Clone(red), func(f failure.Failure) bool { return failure.Among(before, f.Name) })
	switch {
	case len(broken) > 0:
		p.attempt.RolledBack = true
		if err := l.rollBack(ctx, p.phase); err != nil {
			return err
		}
		return &phaseFailure{fmt.Sprintf("rolled back, since it broke %s: %s", names(broken), broken[0].Headline())}
	case len(red) > 0:
		if err := l.commit(ctx, p.files, fixMessage(p)); err != nil {
			return err
		}
		return &phaseFailure{describe(red)}
	}
	return nil
}

// verify pushes, waits for CI, and reverts the push if a check that passed before it fails.
func (l *loop) verify(ctx context.Context, number int, remember func([]failure.Failure, string)) error {
	pushed, err := l.push(ctx, fmt.Sprintf("push %d", number))
	if err != nil {
		return err
	}
	ci, err := l.awaitCI(ctx, fmt.Sprintf("ci %d", number), true)
	if err != nil {
		return err
	}
	broken := lists.Filter(ci.Failed, func(f failure.Failure) bool { return slices.Contains(l.whenPushed.CI.Passed, f.Name) })
	if len(broken) == 0 {
		// A check that has yet to report on this commit still counts as one that passed.
		l.now.CI = checks{Failed: ci.Failed, Passed: slices.Concat(l.whenPushed.CI.Passed, ci.Passed)}
		l.pushed, l.whenPushed, l.keptWhenPushed = pushed, l.now, len(l.kept)
		if len(ci.Failed) == 0 {
			remember(nil, "CI turned green")
		} else {
			remember(ci.Failed, "pushed, but CI still failed: "+ci.Failed[0].Headline())
		}
		return nil
	}
	why := fmt.Sprintf("it broke %s: %s", names(broken), broken[0].Headline())
	remember(ci.Failed, "pushed and reverted, since "+why)
	_, err = l.summaryPhase(ctx, fmt.Sprintf("revert %d", number), func(*task.Phase) (string, error) {
		attempts := l.find(fmt.Sprintf("fix %d", number)).Attempts
		attempts[len(attempts)-1].RolledBack = true
		before := workflow.Tree(l.pushed.Tree)
		if err := l.Git.Restore(ctx, l.work.Path, before); err != nil {
			return "", err
		}
		return "reverted " + pushed.Commit.Short(), l.commit(ctx, before, fmt.Sprintf("Revert the fix in %s\n\nIt was taken back because %s", pushed.Commit.Short(), why))
	})
	if err != nil {
		return err
	}
	l.now, l.kept = l.whenPushed, l.kept[:l.keptWhenPushed]
	_, err = l.push(ctx, fmt.Sprintf("%s %d", revertPush, number))
	return err
}

func (l *loop) material(ctx context.Context) ([]agent.Section, error) {
	if err := l.mustNotBeParked(); err != nil {
		return nil, err
	}
	failing, err := l.failureSection("What is red", "The loop ends when "+l.criterion()+".", l.now.failures())
	sections := []agent.Section{failing, {Heading: "The gates", Quotes: []agent.Quote{{Label: "Commands", Text: strings.Join(l.Gates, "\n")}}}}
	if len(l.tried) > 0 {
		sections = append(sections, agent.Section{Heading: "Earlier attempts", Quotes: []agent.Quote{{Label: "What was tried, and what came of it", Text: strings.Join(l.tried, "\n")}}})
	}
	reports, reportErr := l.reportSections(lifecycle.FixCI)
	sections = append(sections, reports...)
	if diff, err := l.diffSection(ctx); err == nil { // the failure matters more than the diff
		sections = append(sections, diff)
	}
	return sections, cmp.Or(err, reportErr)
}

func (l *loop) succeed(ctx context.Context) error {
	if len(l.kept) == 0 {
		l.notef("There is nothing to fix: %s.", l.criterion())
		return nil
	}
	if !l.pushes {
		if err := l.land(ctx); err != nil {
			return err
		}
	}
	l.notes = slices.Insert(l.notes, 0, fmt.Sprintf("Fixed: %s.", l.criterion()))
	const mostFiles = 5
	var summaries, files []string
	for _, kept := range l.kept {
		summaries, files = append(summaries, kept.summary), append(files, kept.files...)
	}
	files = slices.Compact(slices.Sorted(slices.Values(files)))
	var lessons []task.Lesson
	for _, solved := range l.seen {
		lessons = append(lessons, task.Lesson{
			Signature: solved.Signature(), Failure: solved.Headline(), Fix: text.Cut(strings.Join(summaries, " Then: "), longestSummary),
			Files: files[:min(len(files), mostFiles)], Project: l.Task.Project, Run: l.Run.ID, At: l.host.Now(),
		})
	}
	return l.host.Learn(lessons)
}
