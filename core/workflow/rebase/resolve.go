package rebase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
)

const (
	// unresolvable is the word with which the resolver hands a conflict to a person.
	unresolvable     = "PABLO_CONFLICT_UNRESOLVABLE"
	longestRangeDiff = 24 << 10
)

// resolverRun is one run of the resolver.
type resolverRun struct {
	*workflow.Runner
	verifier
	scratch task.Scratch
	answers []string
	session task.Session
	resume  string
	// changes is the range-diff.
	changes string
}

// IsResolving reports whether a run has the task's stopped rebase to finish.
func IsResolving(t task.Task, run task.RunID) bool {
	return t.Sync.Resolution != nil && t.Sync.Resolution.Run == run
}

// Resolve is the resolver's job. It finds the rebase stopped in the task's scratch worktree, where the sync left it.
func Resolve(git Git) workflow.Job {
	return func(ctx context.Context, runner *workflow.Runner) error {
		t := runner.Task
		scratch, has := scratchOf(t)
		if !has || !IsResolving(t, runner.Run.ID) {
			return fmt.Errorf("its rebase is gone; `pablo sync %d --apply` begins another", t.ID)
		}
		r := &resolverRun{Runner: runner, scratch: scratch, session: runner.Run.Follows.Session, verifier: verifier{git: git, dir: scratch.Path, plan: t.Sync.Resolution.Rebase}}
		err := r.resolve(ctx)
		switch _, blocked := errors.AsType[*workflow.Obstacle](err); {
		case blocked:
			err = fmt.Errorf("nothing was pushed: %w", err)
		case errors.Is(err, workflow.ErrAsked):
			r.answers, err = append(r.answers, "The result passed pablo's checks, and "+err.Error()+"."), nil
		}
		return cmp.Or(err, r.Report(r.report()))
	}
}

func (r *resolverRun) resolve(ctx context.Context) (err error) {
	// The run may have waited in the queue for long.
	if err := r.stillWanted(ctx, r.plan.Tip); err != nil {
		return err
	}
	r.merge, err = r.git.Merge(ctx, r.Task.Clone, r.plan)
	if err != nil {
		return err
	}
	result, err := r.checkedResult(ctx)
	// The user may have written while the gates ran.
	for err == nil && r.Told() {
		err = r.git.Restore(ctx, r.dir, workflow.Tree(result))
		if err == nil {
			result, err = r.checkedResult(ctx)
		}
	}
	if err != nil {
		return err
	}
	if err := r.stillWanted(ctx, result); err != nil {
		return err
	}
	landing := landingOf(r.Task, r.plan, result, r.Run.Cause)
	landing.Did += fmt.Sprintf(" with the conflicts resolved by run %d", r.Run.ID)
	return r.LandLocked(ctx, landing)
}

// checkedResult has the resolver finish the rebase, and verifies, signs and gates that.
func (r *resolverRun) checkedResult(ctx context.Context) (task.SHA, error) {
	progress, err := r.runResolver(ctx)
	if err != nil {
		return "", err
	}
	if err := r.resolved(ctx, progress); err != nil {
		return "", err
	}
	result, err := r.git.Sign(ctx, r.dir, r.plan.Onto.Commit)
	if err != nil {
		return "", err
	}
	if result != progress.Head { // signing has made the commits from before the conflict anew
		r.stops[0].Head = r.plan.Onto.Commit
	}
	r.changes, err = r.git.RangeDiff(ctx, r.dir, r.plan, result)
	if err != nil {
		return "", err
	}
	return result, r.gate(ctx, result)
}

// stillWanted looks for what the user has done since the rebase began. A lease would not show the
// first push of a branch, nor save the cost of an agent.
func (r *resolverRun) stillWanted(ctx context.Context, to task.SHA) error {
	s, err := r.View(r.Task.ID)
	if err != nil {
		return err
	}
	t := s.Task()
	if err := cmp.Or(eligible(s), workflow.MustBeUnattended(s)); err != nil {
		return err
	}
	if t.Base != r.Task.Base {
		return workflow.Obstaclef("its base was changed to %s meanwhile", t.Base)
	}
	if theirs, err := r.RemoteTip(ctx, t); err != nil || theirs != r.plan.Lease {
		return cmp.Or(err, workflow.Obstaclef("%s was pushed to meanwhile, and that push wins", t.RemoteBranch()))
	}
	_, err = r.git.CheckMove(ctx, workflow.Move{Clone: t.Clone, Branch: t.Branch, From: r.plan.Tip, To: to, Optional: r.plan.Lease != ""})
	return err
}

// runResolver goes on with the same session for as long as each turn gets the rebase to a later commit, or the user has more to say.
func (r *resolverRun) runResolver(ctx context.Context) (Progress, error) {
	for {
		turn := workflow.Turn{Agent: task.Resolver, Profile: r.Agents.Profiles[task.Resolver], Scratch: r.scratch, Session: r.session}
		progress, err := r.git.Progress(ctx, r.dir)
		stuck := slices.ContainsFunc(r.stops, func(stop Progress) bool { return stop.Stopped == progress.Stopped })
		switch {
		case err == nil && len(r.stops) == 0 && !progress.Rebasing:
			return progress, workflow.Obstaclef("someone else has ended the rebase in %s", r.dir)
		case err == nil && progress.Rebasing && !stuck:
			r.stops = append(r.stops, progress)
			turn.Sections, err = r.describe(ctx, progress)
		case !r.Told():
			return progress, err
		}
		if err != nil {
			return progress, err
		}
		answer, err := r.Ask(ctx, turn)
		r.session, r.resume = answer.Session, cmp.Or(answer.Resume, r.resume)
		r.answers = append(r.answers, answer.Text)
		if strings.Contains(answer.Text, unresolvable) && (err != nil || !r.Told()) {
			return progress, r.leaveToAPerson(ctx, progress)
		}
		if err != nil {
			return progress, err
		}
	}
}

func (r *resolverRun) leaveToAPerson(ctx context.Context, stop Progress) error {
	now, unread := r.git.Progress(ctx, r.dir)
	if len(now.Conflicts) > 0 {
		stop = now
	}
	_, err := r.Change(r.Task.ID, func(s *lifecycle.Step) error {
		s.GiveUpResolution(unread == nil && now.Rebasing)
		return nil
	})
	return cmp.Or(err, workflow.Obstaclef("a person must decide the conflict in %s; `pablo tell %d -m` says how, or `pablo open %[2]d` takes you to it, and once the rebase is finished there, `pablo sync %[2]d --apply` lands it",
		workflow.ListPaths(stop.Conflicts), r.Task.ID))
}

// describe gives both sides' intent: their commits on the conflicting files, with messages and patches.
func (r *resolverRun) describe(ctx context.Context, stop Progress) ([]agent.Section, error) {
	onto := r.plan.Onto.Commit
	own, err := r.git.Series(ctx, r.dir, r.plan.Tip, onto, r.plan.Fork)
	if err != nil {
		return nil, err
	}
	var series strings.Builder
	for _, commit := range own {
		if !commit.Merge {
			here := map[bool]string{true: "   <- stopped here"}[commit.SHA == stop.Stopped]
			fmt.Fprintf(&series, "%s %s%s\n", commit.SHA.Short(), commit.Subject, here)
		}
	}
	paths := slices.Concat(stop.Conflicts, r.merge.Files)
	mine, err := r.git.LogWithPatches(ctx, r.dir, paths, r.plan.Tip, onto, r.plan.Fork)
	if err != nil {
		return nil, err
	}
	theirs, err := r.git.LogWithPatches(ctx, r.dir, paths, onto, r.plan.Tip)
	return []agent.Section{
		{Heading: "The rebase", Remark: fmt.Sprintf("It replays %s onto %s, and is stopped at a conflict.", r.plan.Tip.Short(), onto.Short()), Quotes: []agent.Quote{
			{Label: "The files that conflict now", Text: strings.Join(stop.Conflicts, "\n")},
			{Label: "The branch's commits, oldest first", Text: series.String()},
		}},
		{Heading: "What the branch did to the conflicting files", Quotes: []agent.Quote{{Label: "Its commits, newest first", Text: mine}}},
		{Heading: "What the base did to them meanwhile", Quotes: []agent.Quote{{Label: "Its commits, newest first", Text: theirs}}},
	}, err
}

// gate sets the worktree up only now, since a setup would trip over conflict markers, and the
// dependencies must be those of the result.
func (r *resolverRun) gate(ctx context.Context, result task.SHA) error {
	if len(r.Gates) == 0 {
		return nil
	}
	// The gates are to judge what will be pushed, without the files that the agent has left lying about.
	err := r.git.Restore(ctx, r.dir, workflow.Tree(result))
	if err == nil {
		err = r.SetUp(ctx, r.scratch)
	}
	if err == nil {
		err = r.Gate(ctx, r.scratch)
	}
	if err != nil {
		return fmt.Errorf("nothing was pushed: %w", err)
	}
	return nil
}

func (r *resolverRun) report() string {
	parts := slices.DeleteFunc(slices.Clone(r.answers), func(answer string) bool { return answer == "" })
	if r.changes != "" {
		parts = append(parts, "## What the resolution changed", text.Fenced("range-diff", text.Cut(r.changes, longestRangeDiff)))
	}
	if r.resume != "" {
		parts = append(parts, "## Its session", fmt.Sprintf("`pablo open %d` runs this:", r.Task.ID), text.Fenced("sh", r.resume))
	}
	return strings.Join(parts, "\n\n")
}
