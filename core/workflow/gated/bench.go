package gated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
)

func benchWorkflow() Workflow {
	return Workflow{
		Name: "bench", About: "build one request under several rosters and compare them; nothing lands",
		Agents: []task.Agent{task.Builder}, needs: []func(Start) error{hasGates}, compares: true,
		steps: []step{(*flow).bench},
	}
}

// bench is green if any roster is. All start from one commit, and run one after another so that none slows the others.
func (f *flow) bench(ctx context.Context) error {
	table := []string{"| Roster | Verdict | Attempts | Time | Tokens | Cost |", "|---|---|--:|--:|--:|--:|"}
	var remarks []string
	var from task.SHA
	green := false
	for _, roster := range f.workflow.rosters(f.start()) {
		rosterFlow := &flow{Runner: f.Runner, journal: f.journal, trees: f.trees, settings: f.settings, workflow: f.workflow, asked: f.asked, benchRoster: roster}
		rosterFlow.profiles, _ = f.settings.Roster(roster, f.Agents) // checked before the run began
		result, err := rosterFlow.buildWithRoster(ctx, &from)
		if err != nil {
			return rosterFlow.cleanUp(ctx, err)
		}
		green, table = green || result.Failure == "", append(table, rosterFlow.row(result))
		for _, remark := range []string{result.Failure, result.Kept} {
			if remark != "" {
				remarks = append(remarks, fmt.Sprintf("- %s: %s", roster, remark))
			}
		}
	}
	f.notes = append(f.notes, strings.Join(table, "\n"), strings.Join(remarks, "\n"))
	if !green {
		return errors.New("no roster passed the gates")
	}
	return nil
}

// rosterResult is how one roster did.
type rosterResult struct {
	From          task.SHA
	Failure, Kept string
}

// buildWithRoster returns an error only for what ends the whole bench.
func (f *flow) buildWithRoster(ctx context.Context, from *task.SHA) (rosterResult, error) {
	const last = "shelve"
	var failure error
	if p := f.find(last); p == nil || p.Result == "" {
		var began startPoint
		began, failure = f.setUpAt(ctx, func(tip task.SHA) (task.SHA, error) { return cmp.Or(*from, tip), nil })
		*from = cmp.Or(*from, began.From)
		if failure == nil {
			failure = f.runSteps(ctx, []step{(*flow).lintPlan, (*flow).build})
		}
		if ctx.Err() != nil || errors.Is(failure, agent.ErrQuotaSpent) {
			return rosterResult{}, cmp.Or(failure, ctx.Err())
		}
	}
	result, err := codePhase(ctx, f, last, func(*task.Phase) (rosterResult, string, error) {
		result := rosterResult{From: *from, Kept: f.saveUnderRef(ctx)}
		if failure != nil {
			result.Failure = text.FirstLine(failure.Error())
		}
		return result, result.Kept, nil
	})
	*from = result.From
	return result, err
}

// saveUnderRef keeps a roster's files under a ref, passing or not, and removes its worktree.
func (f *flow) saveUnderRef(ctx context.Context) string {
	if f.work.Path == "" {
		return ""
	}
	ref := fmt.Sprintf("%sbench/%d/%s", workflow.Refs(f.Task.ID), f.Run.ID, f.benchRoster)
	files, err := f.Git.Snapshot(ctx, f.work.Path)
	if err == nil && f.files != "" {
		err = f.commit(ctx, files, "Keep what did not pass")
	}
	if err == nil {
		err = f.Git.Keep(ctx, f.Task.Clone, ref, f.work.Head)
	}
	if err == nil {
		err = f.DiscardScratch(ctx, f.Task.ID, f.work.Name)
	}
	if err != nil {
		return fmt.Sprintf("its work stays in %s: %s", f.work.Path, f.Brief(err))
	}
	return "its work is " + ref
}

func (f *flow) row(result rosterResult) string {
	verdict := "green"
	if result.Failure != "" {
		verdict = "red"
	}
	var took time.Duration
	phases := slices.DeleteFunc(f.ownPhases(), func(p *task.Phase) bool { return p.Kind != task.AgentPhase })
	for _, p := range phases {
		for _, attempt := range p.Attempts { // not the time that the run lay interrupted
			took += attempt.Ended.Sub(attempt.Started)
		}
	}
	used := total(phases)
	return fmt.Sprintf("| %s | %s | %d | %s | %d | $%.2f |", f.benchRoster, verdict, turns(phases), took.Round(time.Second/10), used.Tokens, used.Cost)
}
