package simulation

import (
	"context"
	"slices"

	"pablo/core/engine"
	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
)

const readyIsTrue promise = `no "ready to merge" that the forge would refuse`

const looking role = "status"

// protection is what the forge requires of a pull request onto the trunk.
type protection struct {
	check              string
	approvals          int
	resolved, upToDate bool
	// silent is a forge that tells its rules, but not what it makes of them.
	silent bool
}

func (w *world) pickProtection() protection {
	if w.team.focus != onMerging && w.chance(600) {
		return protection{}
	}
	return protection{
		check: pick(w, "", "unit", flakyCheck), approvals: pick(w, 0, w.team.approvals),
		resolved: w.chance(500), upToDate: w.chance(300), silent: w.chance(500),
	}
}

// refusal is why the forge would not merge a pull request as it is, if it would not. It must not call core/lifecycle.
func (w *world) refusal(pr *pull) string {
	rules := w.team.protection
	verdicts, passed := map[task.Login]task.ReviewState{}, false
	for _, review := range pr.Reviews {
		if review.State != task.ReviewCommented {
			verdicts[review.Author.Login] = review.State
		}
	}
	count := func(state task.ReviewState) (n int) {
		for _, verdict := range verdicts {
			if verdict == state {
				n++
			}
		}
		return n
	}
	for _, check := range pr.Checks {
		if check.Name == rules.check {
			passed = check.State == task.CheckSuccess || check.State == task.CheckSkipped
		}
	}
	switch {
	case pr.Draft:
		return "it is a draft"
	case pr.Mergeability == task.Conflicting:
		return "it conflicts"
	case pr.Base != trunk:
	case rules.upToDate && !w.repo.contains(pr.Head, w.repo.remote[trunk]):
		return behind
	case rules.check != "" && !passed:
		return "a required check has not passed"
	case rules.approvals > 0 && (count(task.ReviewApproved) < rules.approvals || count(task.ReviewChangesRequested) > 0):
		return "it lacks approval"
	case rules.resolved && slices.ContainsFunc(pr.Written().Threads, func(thread task.Thread) bool { return !thread.Resolved }):
		return "a thread is open"
	}
	return ""
}

const behind = "it is behind"

// rule has the forge say what it requires of a pull request, and returns its refusal.
func (w *world) rule(pr *pull) string {
	rules, refusal := w.team.protection, w.refusal(pr)
	pr.Rules, pr.MergeState = &task.BranchRules{}, task.MergeAllowed
	if pr.Base == trunk {
		pr.Rules = &task.BranchRules{Default: true, Approvals: rules.approvals, Resolved: rules.resolved, Checks: where([]string{rules.check}, func(name string) bool { return name != "" })}
	}
	switch {
	case refusal == behind:
		pr.MergeState = task.MergeBehind
	case rules.silent:
		pr.MergeState = ""
	case refusal != "":
		pr.MergeState = task.MergeBlocked
	}
	return refusal
}

// makeReady gives a pull request most of what it needs, and has the user look.
func (w *world) makeReady(pr *pull) {
	if pr.Draft {
		w.toggleByHand(pr)
	}
	w.runCI(pr)
	w.review(pr)
	w.poll()
	w.run(mostSteps)
	w.look()
}

// look is the user reading the board.
func (w *world) look() {
	w.spawn(intent{role: looking}, func(ctx context.Context, e *engine.Engine) error {
		snapshot, err := e.Snapshot(ctx, query.Filter{})
		for _, lane := range snapshot.Board.Lanes {
			for _, card := range lane.Cards {
				if card.Merge != nil {
					w.model.checkMergeBox(card.Task, *card.Merge)
				}
			}
		}
		return err
	})
}

// checkMergeBox holds a box to the pull request as it was when pablo last read it. The team's QA never passes anything,
// so that blocker does not count.
func (m *model) checkMergeBox(t task.Task, box lifecycle.MergeBox) {
	if slices.ContainsFunc(box.Blockers, func(b lifecycle.Blocker) bool { return b.Kind != lifecycle.BlockedByQA }) {
		return
	}
	w, pr := m.world, m.world.versionOf(t.PR)
	w.logf("%s is READY TO MERGE", pr.Ref)
	w.require(pr.refusal == "", readyIsTrue, "%s v%s is said to be ready, but %s", pr.Ref, pr.Fingerprint, pr.refusal)
	w.require(t.PR.Fingerprint != "" || pr.Head == w.repo.remote[pr.Branch], readyIsTrue, "%s is said to be ready at %s, which pablo has replaced", pr.Ref, pr.Head)
}

var mergingBugs = []bug{
	{"a merge whose answer was lost is asked for again", mergesAsAsked, wrapMerger(func(f mergingForge) forge.Forge { return repeatsMerge{f} })},
	{"a merge takes whatever the head is by then", mergesAsAsked, wrapMerger(func(f mergingForge) forge.Forge { return mergesAnyHead{f} })},
	{"marking ready merges too", mergesAsAsked, wrapMerger(func(f mergingForge) forge.Forge { return mergesWhenReady{f} })},
	{"the base's rules are not read", readyIsTrue, misreading(func(pr *task.PullRequest) { pr.Rules = nil })},
	{"a branch that must be up to date is not known to be behind", readyIsTrue, misreading(func(pr *task.PullRequest) { pr.MergeState = "" })},
}

// misreading plants a forge that loses a part of each pull request that is fetched.
func misreading(forget func(*task.PullRequest)) func(*engine.Ports) {
	return func(p *engine.Ports) { p.Forges[task.GitHub] = misread{p.Forges[task.GitHub].(simForge), forget} }
}

type misread struct {
	simForge
	forget func(*task.PullRequest)
}

func (f misread) Fetch(ctx context.Context, host task.Host, refs []task.PullRef) ([]task.Result[task.PullRequest], error) {
	pulls, err := f.simForge.Fetch(ctx, host, refs)
	for i := range pulls {
		f.forget(&pulls[i].Value)
	}
	return pulls, err
}
