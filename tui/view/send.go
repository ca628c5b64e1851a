package view

import (
	"fmt"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/send"
	"pablo/core/task"
	"pablo/tui/cells"
)

// SendSummary is all that a send would do, in a few lines above the drafts and the diff.
func (p Painter) SendSummary(plan send.Plan) Body {
	var comments, resolves, held int
	for _, thread := range plan.Drafts {
		if thread.Held != "" {
			held++
			continue
		}
		if thread.Draft.Text != "" {
			comments++
		}
		if thread.Draft.Resolve {
			resolves++
		}
	}
	var steps []string
	step := func(count int, verb, noun string) {
		if count > 0 {
			steps = append(steps, verb+" "+english.Count(count, noun))
		}
	}
	step(len(plan.Commits), "push", "commit")
	step(len(plan.Replaced), "take off the remote's branch", "commit")
	step(comments, "post", "comment")
	step(resolves, "resolve", "thread")
	switch {
	case plan.Review != nil && plan.OnlyReplies():
	case plan.Review != nil:
		steps = append(steps, "submit your review of "+plan.Review.Commit.Short())
	case plan.Then != lifecycle.KeepState:
		steps = append(steps, string(plan.Then))
	}
	lead := p.Prose("There is nothing to send.")
	if len(steps) > 0 {
		lead = p.Prose("This will " + english.All(steps) + ".")
	}
	var unanswered []string
	for _, thread := range plan.Left() {
		unanswered = append(unanswered, threadName(thread)+" by "+thread.Comments[0].Author.String())
	}
	return Above(lead, p.commits(plan.Commits, p.added.on("+")), p.commits(plan.Replaced, p.removed.on("-")), p.diffStat(plan.Diff),
		When(plan.Review != nil && plan.Review.Commit != plan.Head, p.Warning("The author has pushed "+plan.Head.Short()+" since.")),
		When(plan.Working != "", p.Warning("`"+string(plan.Working)+"` has yet to end. Its work will show here when it has.")),
		When(len(plan.Untracked) > 0, p.Warning(plan.LeftBehind())),
		When(held > 0, p.Warning(english.Count(held, "draft")+" will be held back.")),
		When(unanswered != nil, p.Warning("Still without an answer: "+english.Some(unanswered))))
}

func (p Painter) commits(commits []git.Commit, mark string) Body {
	const most = 5
	return func(width int) (lines []string) {
		for _, commit := range commits[:min(most, len(commits))] {
			lines = append(lines, p.cut(mark+" "+p.note(commit.SHA.Short())+" "+p.plain.on(p.line(commit.Subject)), width))
		}
		if len(commits) > most {
			lines = append(lines, p.cut(mark+" "+p.note(fmt.Sprintf("and %d more", len(commits)-most)), width))
		}
		return lines
	}
}

// diffStat names the files on one line, since the diff may be far below.
func (p Painter) diffStat(patch string) Body {
	files := filesOf(patch)
	names, total := make([]string, len(files)), p.totalCounts(files)
	for i, file := range files {
		names[i] = file.Path
	}
	return When(len(files) > 0, func(width int) []string {
		return []string{p.cut("  "+total+" "+p.note("in "+english.Some(names)), width)}
	})
}

// Verdict is a reviewer's choice among all, with their message.
func (p Painter) Verdict(all []task.ReviewState, chosen task.ReviewState, message string) Body {
	names := map[task.ReviewState]string{task.ReviewCommented: "Comment", task.ReviewApproved: "Approve", task.ReviewChangesRequested: "Request changes"}
	choices := lists.Map(all, func(verdict task.ReviewState) string { return names[verdict] })
	return Above(p.radioButtons(choices, slices.Index(all, chosen)), wrapped(p.plain.on(cells.Safe(strings.TrimSpace(message)))))
}
