package rebase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/workflow"
)

var errAsked = errors.New("the rebase waits for `pablo approve`")

// taskSync is the sync of one task, under its lock.
type taskSync struct {
	Syncer
	comparison
	view lifecycle.TaskView
	task task.Task
}

// apply syncs one task and keeps its report. Its error is for a store that fails, or for being told to stop.
func (s Syncer) apply(ctx context.Context, r *repository, id task.ID) (task.SyncReport, error) {
	unlock, err := s.lock(ctx, id)
	if err != nil {
		return s.passOver(id, err)
	}
	defer unlock()
	a := &taskSync{Syncer: s}
	stopped := a.run(ctx, r, id)
	if ctx.Err() != nil || a.task.ID == 0 {
		return a.report, cmp.Or(context.Cause(ctx), stopped)
	}
	report := s.explain(a.task, a.report, stopped)
	report.At = a.view.Now
	_, err = s.Host.Change(id, func(step *lifecycle.Step) error {
		if earlier := step.Task().Sync.Report; stopped != nil && report.Action != task.SyncAsked && (earlier == nil || earlier.Why != report.Why) {
			step.Notef("did not sync: %s", report.Why)
		}
		// A landing keeps a report of its own, and a quick resolver may have landed already.
		if now := step.Task().Sync.Last; now == nil || a.task.Sync.Last != nil && *now == *a.task.Sync.Last {
			step.SeeComparison(report, a.forkPoint)
		}
		if question, _ := step.Question(task.TopicSync); question.Consent == task.ConsentGiven {
			step.Withdraw(task.TopicSync)
		}
		return nil
	})
	return report, err
}

func (a *taskSync) run(ctx context.Context, r *repository, id task.ID) (err error) {
	unfinished := a.lander().Resume(ctx, id)
	a.view, err = a.Host.View(id)
	if err != nil {
		return err
	}
	a.task = a.view.Task()
	if errors.Is(unfinished, workflow.ErrAsked) && a.Cause.By == task.ByUser && a.task.Landing.Kind == task.LandRebase {
		return a.allowPush(ctx)
	}
	if a.task.Landing != nil {
		return unfinished
	}
	if err := cmp.Or(eligible(a.view), r.read(ctx)); err != nil {
		return err
	}
	base, err := r.baseOf(ctx, a.task)
	if err != nil {
		return err
	}
	a.comparison, err = r.compare(ctx, a.task, base)
	if err != nil {
		return err
	}
	return a.act(ctx)
}

func (a *taskSync) act(ctx context.Context) error {
	if a.report.Standing != task.InConflict {
		if err := a.dropIdleScratch(ctx, a.task.ID); err != nil {
			return err
		}
	}
	if a.report.Standing == task.UpToDate && !a.lagging() && !a.stranded {
		return nil
	}
	if err := a.mustBeFree(ctx); err != nil {
		return err
	}
	if err := a.mustNotBeShared(ctx); err != nil {
		return err
	}
	if scratch, progress, found := a.finishedByHand(ctx); found {
		return a.landByHand(ctx, scratch, progress)
	}
	if err := a.mustBeNew(); err != nil {
		return err
	}
	if err := a.permit(); err != nil {
		return err
	}
	if err := a.retarget(ctx); err != nil {
		return err
	}
	if err := a.catchUp(ctx); err != nil || a.report.Standing == task.UpToDate {
		return err
	}
	return a.keepRefusal(a.rebase(ctx))
}

// keepRefusal spares the schedule a rebase whose result showed that it cannot land.
func (a *taskSync) keepRefusal(stopped error) error {
	obstacle, blocked := errors.AsType[*workflow.Obstacle](stopped)
	if !blocked || !obstacle.Lasting {
		return stopped
	}
	refusal := task.Refusal{Tip: a.plan.Tip, Onto: a.plan.Onto.Commit, Why: a.Host.Brief(stopped)}
	_, err := a.Host.Change(a.task.ID, func(s *lifecycle.Step) error { s.SetRefusal(refusal); return nil })
	return cmp.Or(err, stopped)
}

// allowPush takes a sync that the user has typed for the answer to a rebase that waits to be pushed.
func (a *taskSync) allowPush(ctx context.Context) error {
	landing := *a.task.Landing
	landing.Cause = a.Cause
	_, err := a.Host.Change(a.task.ID, func(s *lifecycle.Step) error { s.SetLanding(&landing); return nil })
	if err == nil {
		err = a.lander().Resume(ctx, a.task.ID)
	}
	if err == nil {
		a.report = task.SyncReport{Standing: task.UpToDate, Base: landing.ForkPoint.Base, Tip: landing.To, Action: task.SyncRebased, Pushed: true}
	}
	return err
}

// mustBeFree gives the reasons to leave a branch alone.
func (a *taskSync) mustBeFree(ctx context.Context) error {
	t := a.task
	forgeConflict := t.HasOpenPR() && t.PR.Mergeability == task.Conflicting && t.PR.Head == a.plan.Tip
	if why := a.whySkipped(t, a.comparison); why != "" && a.report.Standing == task.Behind && !forgeConflict {
		return &workflow.Obstacle{Why: why}
	}
	if busy, err := a.Host.Busy(t.ID); err != nil || busy != "" {
		return cmp.Or(err, workflow.Obstaclef("its run of %s is running, queued or held", busy))
	}
	// A push is worth making even if the local branch cannot follow it. Nothing else is.
	move := workflow.Move{Clone: t.Clone, Branch: t.Branch, From: cmp.Or(a.local, a.plan.Tip), To: a.plan.Tip, Optional: a.pushed != "" && !a.lagging()}
	if _, err := a.Git.CheckMove(ctx, move); err != nil {
		return err
	}
	switch {
	case t.HasOpenPR() && a.pushed == "":
		return workflow.Obstaclef("no remote that pablo can push to has the branch of %s", t.PR.Ref)
	case a.pushed != "" && a.pushed != a.plan.Tip:
		return workflow.Obstaclef("%s has unpushed commits; push them first", t.Branch)
	}
	return nil
}

// mustNotBeShared finds out before any work is done what the landing would refuse.
func (a *taskSync) mustNotBeShared(ctx context.Context) error {
	if !a.rewritesRemote() {
		return nil
	}
	err := a.lander().MustNotBeShared(ctx, a.task, a.plan.Tip, a.plan.Onto.Commit, a.plan.Fork)
	a.report.Shared = err != nil
	if err != nil {
		return &workflow.Obstacle{Why: a.Host.Brief(err)}
	}
	return nil
}

// mustBeNew keeps a sync from repeating what has failed, or what the user has turned down.
func (a *taskSync) mustBeNew() error {
	t, byPoller := a.task, a.Cause.By == task.ByPoller
	tried, last, refused := t.Sync.Resolution, t.Sync.Last, t.Sync.Refused
	again := a.report.Standing == task.InConflict && tried != nil && tried.Run != 0 && tried.Conflict == a.conflict()
	switch {
	case byPoller && a.view.Session != nil:
		return workflow.MustBeUnattended(a.view)
	case byPoller && workflow.PushDenied(a.view, a.plan.Tip):
		return workflow.Obstaclef("you did not allow its push; `pablo sync %d --apply` rebases it", t.ID)
	case byPoller && last != nil && last.Undone && last.To == a.plan.Tip:
		return workflow.Obstaclef("you undid its last sync; `pablo sync %d --apply` rebases it again", t.ID)
	case byPoller && refused != nil && refused.Tip == a.plan.Tip && refused.Onto == a.plan.Onto.Commit:
		return &workflow.Obstacle{Why: refused.Why}
	case again && tried.Unresolvable && !a.Retry:
		return workflow.Obstaclef("run %d has left this conflict to you; `pablo open %d` takes you to it, and `pablo sync %d --retry` tries again", tried.Run, t.ID, t.ID)
	case byPoller && (again || a.report.Standing != task.UpToDate && a.view.ResolverHad(a.conflict())):
		return workflow.Obstaclef("the resolver has had this conflict already; `pablo sync %d --apply` tries again", t.ID)
	}
	return nil
}

// permit asks once for the rebase and its push together, where the rebase needs asking for.
func (a *taskSync) permit() error {
	if a.Cause.By == task.ByUser {
		return nil
	}
	t, autonomy := a.task, a.view.Rules.Autonomy
	level, what := autonomy.Write, fmt.Sprintf("rebase %s onto %s", t.Branch, a.plan.Onto.Base)
	switch {
	case a.stranded:
		what = fmt.Sprintf("change the base of %s to %s, rebase %s onto that and push it", t.PR.Ref, a.plan.Onto.Base, t.Branch)
		// The new base is an act that comes before the rebase, so one answer has to cover all.
		if level != lifecycle.Never && (autonomy.Act == lifecycle.Ask || autonomy.Act == lifecycle.Never) {
			level = autonomy.Act
		}
	case a.report.Standing == task.UpToDate:
		what = fmt.Sprintf("fast-forward %s to its remote", t.Branch)
	case a.pushed != "":
		what += " and push it"
		if autonomy.Act == lifecycle.Never {
			level = lifecycle.Never // rebasing alone would part the branch from its remote
		}
	}
	var consent task.Consent
	_, err := a.Host.Change(t.ID, func(s *lifecycle.Step) error {
		consent = s.Permit(level, a.Cause, task.Question{Topic: task.TopicSync, Evidence: task.Evidence(a.plan.Tip), What: what})
		return nil
	})
	switch {
	case err != nil:
		return err
	case consent == task.ConsentAsked:
		return errAsked
	case consent != task.ConsentGiven:
		return workflow.Obstaclef("pablo is not allowed to %s", what)
	case level == lifecycle.Ask:
		a.Cause = lifecycle.Command("you allowed it")
	default:
		a.Cause.Why = fmt.Sprintf("%s found it %s", a.Cause.Why, a.finding())
	}
	return nil
}

func (a *taskSync) finding() string {
	switch {
	case a.stranded:
		return "on a base that was merged"
	case a.report.Standing == task.UpToDate:
		return "behind its remote"
	case a.report.Standing == task.InConflict:
		return "in conflict with " + string(a.report.Base)
	case a.left > 0:
		return "on a base that is no longer there"
	}
	return fmt.Sprintf("%s behind %s", english.Count(a.report.Behind, "commit"), a.report.Base)
}

// catchUp brings a local branch that is only behind up to its remote.
func (a *taskSync) catchUp(ctx context.Context) error {
	if !a.lagging() {
		return nil
	}
	t := a.task
	landing := task.Landing{
		Kind: task.LandCatchUp, Cause: a.Cause, From: a.local, To: a.pushed,
		Did: fmt.Sprintf("brought %s up to %s, which is on %s", t.Branch, a.pushed.Short(), t.Remotes.Push.Name),
	}
	if err := a.lander().Land(ctx, t.ID, landing); err != nil {
		return err
	}
	a.local, a.report.Local, a.report.Action = a.pushed, a.pushed, task.SyncForwarded
	return a.Git.Track(ctx, t.Clone, t.Remotes.Push, t.RemoteBranch())
}

func (a *taskSync) rebase(ctx context.Context) error {
	t := a.task
	a.tellf("rebasing %s onto %s", t.Branch, a.plan.Onto.Base)
	// Undoing the rebase goes back to this fork point.
	if _, err := a.Host.Change(t.ID, func(s *lifecycle.Step) error { s.SetForkPoint(a.forkPoint); return nil }); err != nil {
		return err
	}
	if err := a.Git.Track(ctx, t.Clone, t.Remotes.Upstream, a.plan.Onto.Base); err != nil {
		return err
	}
	if a.own == 0 {
		return a.land(ctx, a.plan.Onto.Commit)
	}
	merge, err := a.Git.EditedMerge(ctx, t.Clone, a.plan.Tip, a.plan.Onto.Commit, a.plan.Fork)
	if err != nil || merge != "" {
		return cmp.Or(err, workflow.Obstaclef("its merge commit %s holds changes of its own, which a rebase would lose; merge %s into it yourself", merge.Short(), a.plan.Onto.Base))
	}
	scratch, err := a.Host.OpenScratch(ctx, t.ID, ScratchName, a.plan.Tip)
	if err != nil {
		return err
	}
	err = a.replay(ctx, scratch)
	if a.report.Run != 0 {
		return err
	}
	// No agent has worked there, so nothing in it is worth keeping.
	return cmp.Or(err, a.Host.DiscardScratch(context.WithoutCancel(ctx), t.ID, ScratchName))
}

func (a *taskSync) replay(ctx context.Context, scratch task.Scratch) error {
	progress, err := a.Git.Rebase(ctx, scratch.Path, a.task.Branch, a.plan)
	if err != nil {
		return err
	}
	if progress.Rebasing {
		return a.handToResolver(ctx, scratch, progress)
	}
	check := verifier{git: a.Git, dir: scratch.Path, plan: a.plan, merge: a.merge}
	if err := check.rebased(ctx, progress); err != nil {
		return err
	}
	result, err := a.Git.Sign(ctx, scratch.Path, a.plan.Onto.Commit)
	if err != nil {
		return err
	}
	return a.land(ctx, result)
}

func (a *taskSync) handToResolver(ctx context.Context, scratch task.Scratch, progress Progress) error {
	files := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.merge.Files, progress.Conflicts))))
	a.seeConflict(files)
	resolution := task.Resolution{Rebase: a.plan, Conflict: a.conflict(), Files: a.report.Files}
	if err := cmp.Or(a.Host.CheckResolver(a.task), a.Git.CheckSigning(ctx, scratch.Path)); err != nil {
		_, recordErr := a.Host.Change(a.task.ID, func(s *lifecycle.Step) error { s.SetResolution(resolution); return nil })
		return cmp.Or(recordErr, err)
	}
	run, err := a.Host.QueueResolver(ctx, a.task.ID, resolution, a.Cause, a.Instruction)
	a.report.Action, a.report.Run = task.SyncResolving, run
	return err
}

func (a *taskSync) land(ctx context.Context, result task.SHA) error {
	if a.task.HasOpenPR() && result == a.plan.Onto.Commit {
		return &workflow.Obstacle{Why: fmt.Sprintf("%s has all its changes already, and pushing that would close %s", a.plan.Onto.Base, a.task.PR.Ref), Lasting: true}
	}
	if a.pushed != "" {
		a.tellf("pushing %s", a.task.RemoteBranch())
	}
	if err := a.lander().Land(ctx, a.task.ID, landingOf(a.task, a.plan, result, a.Cause)); err != nil {
		return err
	}
	a.report = task.SyncReport{Standing: task.UpToDate, Base: a.report.Base, Tip: result, Local: result, Action: task.SyncRebased, Pushed: a.pushed != ""}
	return nil
}

func landingOf(t task.Task, plan task.Rebase, result task.SHA, cause task.Cause) task.Landing {
	did := fmt.Sprintf("rebased %s onto %s at %s", t.Branch, plan.Onto.Base, plan.Onto.Commit.Short())
	if plan.Fork != "" {
		did += fmt.Sprintf(" (only its own commits, those after %s)", plan.Fork.Short())
	}
	return task.Landing{Kind: task.LandRebase, Cause: cause, Did: did, From: plan.Tip, To: result, Lease: plan.Lease, ForkPoint: plan.Onto}
}
