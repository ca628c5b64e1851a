package view

import (
	"cmp"
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/markdown"
)

// FixTitle comes before a task's name.
func FixTitle(fix lifecycle.Fix) string {
	return map[lifecycle.Fix]string{
		lifecycle.FixFeedback: "Address the review of", lifecycle.FixCI: "Fix the checks of", lifecycle.FixQA: "Fix what QA found in",
		lifecycle.FixConflict: "Resolve the conflict of", lifecycle.FixFresh: "Build",
	}[fix]
}

// FixIntro says who will work, and where the work goes. plan is nil while it is being read.
func (p Painter) FixIntro(fix lifecycle.Fix, card board.Card, plan *query.FixPlan, sendKey string) Body {
	send := "`" + cmp.Or(sendKey, "pablo send") + "`"
	intro := map[lifecycle.Fix]string{
		lifecycle.FixFeedback: "`builder` gets the ticked threads with their code. Its commits and its replies stay on this machine until you send them with " + send + ".",
		lifecycle.FixCI:       "`fixer` gets the failing checks with their logs, and makes one small change at a time. pablo pushes each that passes the gates, until CI is green.",
		lifecycle.FixQA:       "`builder` gets the issue and what the tester wrote. Its commit stays on this machine until you send it with " + send + ".",
		lifecycle.FixConflict: "The branch is rebased in a scratch worktree, where `" + string(task.Resolver) + "` gets each conflict with the commits of both sides. The result is pushed if the branch was.",
		lifecycle.FixFresh:    "`builder` gets the task, and builds it in a scratch worktree. Its commits land on your branch, and nothing is pushed.",
	}[fix]
	if plan == nil {
		return p.Prose(intro)
	}
	run := card.LastRun
	gates := p.Aside("Gates: `" + strings.Join(plan.Gates, "`, `") + "`")
	if len(plan.Gates) == 0 {
		gates = When(fix == lifecycle.FixFresh || fix == lifecycle.FixQA, p.Warning("The project has no gates, so nothing checks the work."))
	}
	var notes []Body
	if run != nil && run.Status.Active() {
		notes = append(notes, p.Warning(string(run.Name)+" is still "+string(run.Status)+", so its result is not among this."))
	}
	if resolution := card.Sync.Resolution; fix == lifecycle.FixConflict && resolution != nil && resolution.Unresolvable {
		notes = append(notes, p.Warning("It has left this conflict to you. With an instruction it begins again."))
	}
	if fix == lifecycle.FixFeedback && len(plan.Threads)+len(plan.Reviews) == 0 {
		notes = append(notes, p.Warning("No thread is open, and no review waits for an answer."))
	}
	return Above(append([]Body{p.Prose(intro), gates}, notes...)...)
}

// FixMaterial is what the agent gets besides threads.
func (p Painter) FixMaterial(fix lifecycle.Fix, card board.Card, plan query.FixPlan) Body {
	var bodies []Body
	switch fix {
	case lifecycle.FixFeedback:
		for _, review := range plan.Reviews {
			said := review.Comments[0]
			bodies = append(bodies, p.titled("review by "+said.Author.String(), p.comment(said.Body, markdown.CommentOptions{})))
		}
	case lifecycle.FixCI:
		var checks []Body
		for _, check := range card.Checks.Failed {
			checks = append(checks, p.marked(board.Bad, check.Name))
		}
		bodies = append(bodies, p.titled("failing checks", Above(checks...)))
	case lifecycle.FixConflict:
		if i := slices.IndexFunc(card.Flags, func(flag task.Flag) bool { return flag.Kind == task.FlagConflict }); i >= 0 {
			bodies = append(bodies, p.titled("conflict", p.Prose(card.Flags[i].Text)))
		}
	case lifecycle.FixQA:
		bodies = append(bodies, When(card.State == task.TestingFailed, p.titled("failure", p.Prose(card.Cause.Why))))
	case lifecycle.FixFresh:
		bodies = append(bodies, p.titled("task", p.Markdown(cmp.Or(card.Request, card.Title))))
	}
	for _, run := range slices.Backward(plan.Reports[fix]) {
		bodies = append(bodies, p.titled("report of "+string(run.Name), p.Markdown(run.Report)))
	}
	return Stack(bodies...)
}
