package view

import (
	"fmt"
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
	"pablo/tui/cells"
	"pablo/tui/phases"
)

// Status is why the task is where it is, and every flag in full. news is what the user has not seen.
func (p Painter) Status(card board.Card, news string) Body {
	var bodies []Body
	// News of a report is not repeated above that report.
	told := news == "" || news == card.Cause.Why || card.LastRun != nil && strings.HasPrefix(news, string(card.LastRun.Name))
	// An approved task shows the merge box in place of its merge flags.
	boxed := card.State == task.NeedsTesting && card.Merge != nil
	for _, flag := range card.Flags {
		told = told || flag.Text == news
		if boxed && (flag.Kind == task.FlagMergeBlocked || flag.Kind == task.FlagReadyToMerge) {
			continue
		}
		tone := board.FlagTone(flag)
		bodies = append(bodies, hanging(p.tones[tone].on(p.glyphs.Flag)+" ", p.text(p.tones[tone], flag.Text)))
	}
	bodies = append(bodies, p.openSession(card.Session))
	if !told {
		bodies = append(bodies, hanging(p.accent.on(p.glyphs.Unread)+" ", p.Prose(news)))
	}
	// A cause that was the user's own action is left out, to leave room for the report.
	why := When(card.Cause.By == task.ByPoller || card.LastRun == nil, wrapped(p.dotted(p.sentence(p.plain, card.Cause.Why), p.muted.on(p.ago(card.Since)))))
	return Stack(Above(append(bodies, why, p.SinceReview(card))...), When(boxed, p.MergeBox(card)))
}

// MergeBox is what stands between the pull request and its merge.
func (p Painter) MergeBox(card board.Card) Body {
	remark, lines := card.MergeRemark(), card.Blockers()
	if card.Merge != nil && (card.Merge.Ready() || card.Merge.Automatic != "") {
		lines = slices.Insert(lines, 0, remark)
	}
	return p.titled("merge", p.Findings(lines))
}

// Report is the latest agent's answer. Until that has one, it is the one before.
func (p Painter) Report(detail query.Detail, launchKey string) Body {
	var bodies []Body
	for _, run := range slices.Backward(detail.Runs) {
		if run.Name == task.Setup && !run.Status.Active() || len(bodies) > 0 && run.Report == "" {
			continue
		}
		outdated := detail.Outdated && detail.LastRun != nil && detail.LastRun.ID == run.ID || timeline.Outdated(run.Run, detail.PR)
		warning := fmt.Sprintf("outdated: this is about %s, not the latest commit", run.Head.Short())
		stale := hanging(p.mark(board.Warning)+" ", wrapped(p.dotted(p.tones[board.Warning].on(p.line(warning)), p.hint(Hint{launchKey, "run it again"}))))
		bodies = append(bodies, Above(p.byline(run), When(outdated, stale)), p.phases(run.Run), p.Markdown(run.BesideQuestion().Report))
		if run.Report != "" || len(run.Phases) > 0 {
			break
		}
	}
	if len(bodies) == 0 {
		return Stack(p.Markdown(detail.Request), wrapped(p.dotted(p.muted.on("No agent has reported"), p.hint(Hint{launchKey, "launch one"}))))
	}
	return Stack(bodies...)
}

func (p Painter) byline(run query.RunView) Body {
	name, status := p.tones[board.Busy].on(p.line(string(run.Name))), ""
	if run.Status != task.RunDone {
		status = p.runStatus(run.Status)
	}
	facts := p.dotted(name, status, p.note(p.ago(run.Ended)), p.note(timeline.Steps(run.Run)), p.note(tokens(run.Usage.Tokens)), p.note(timeline.Cost(run.Usage.Cost)))
	return Above(wrapped(facts), p.doing(run.Run))
}

// Run is one run's report, with why it ran and how it ended.
func (p Painter) Run(run query.RunView) Body {
	facts := p.dotted(p.note(fmt.Sprint("run ", run.ID)), p.note(timeline.Took(run.Duration(p.Now))), p.note(run.Cause.Why))
	report := p.Markdown(run.Report)
	if run.Report == "" && len(run.Phases) == 0 {
		report = p.Aside("No report.")
	}
	return Stack(p.messages(run.Run, run.Messages), Above(p.byline(run), wrapped(facts), When(run.Error != "", p.Failure(run.Error))), p.phases(run.Run), report)
}

func (p Painter) phases(run task.Run) Body {
	return func(width int) []string { return phases.Draw(run, p.Now, width, p.theme) }
}

// Checks lists those of the head commit, failures first.
func (p Painter) Checks(card board.Card) Body {
	checks := card.Checks
	switch {
	case card.PR == nil:
		return p.Aside("No " + card.Words().Pull + " yet, so no checks.")
	case checks.Total()+len(checks.Ignored) == 0 && slices.Contains(card.PR.Hidden, task.PartChecks):
		return p.Aside("pablo may not read the checks.")
	case checks.Total()+len(checks.Ignored) == 0:
		return p.Aside("No checks have been reported on " + card.PR.Head.Short() + ".")
	}
	widest := 0
	for _, check := range slices.Concat(checks.Failed, checks.Unfinished, checks.Passed, checks.Ignored) {
		widest = max(widest, cells.Width(p.line(check.Name)))
	}
	var counts []string
	var rows []Body
	for _, kind := range []struct {
		checks []task.Check
		tone   board.Tone
		word   string
	}{{checks.Failed, board.Bad, "failed"}, {checks.Unfinished, board.Busy, "unfinished"}, {checks.Passed, board.Good, "passed"}, {checks.Ignored, board.Quiet, "ignored"}} {
		if len(kind.checks) > 0 {
			counts = append(counts, p.tones[kind.tone].on(fmt.Sprint(len(kind.checks), " ", kind.word)))
		}
		for _, check := range kind.checks {
			rows = append(rows, p.check(check, kind.tone, widest))
		}
	}
	return Stack(wrapped(p.dotted(append(counts, p.note("on "+card.PR.Head.Short()))...)), Above(rows...))
}

func (p Painter) check(check task.Check, tone board.Tone, widest int) Body {
	name, state := p.plain, english.Constant(check.State)
	if tone == board.Quiet {
		name, state = p.muted, "ignored, "+state
	}
	head := func(width int) []string {
		return []string{p.fit(name.on(p.line(check.Name)), min(widest, width*2/3)) + "  " + p.dotted(p.note(state), p.note(check.Workflow))}
	}
	return hanging(p.mark(tone)+" ", Above(head, When(tone == board.Bad, Above(p.Aside(check.Description), p.Aside(check.URL)))))
}

// Reviews is each reviewer's last word in this round.
func (p Painter) Reviews(card board.Card) Body {
	if card.PR == nil {
		return p.Aside("No " + card.Words().Pull + " yet, so no reviews.")
	}
	summary := card.ApprovalWords()
	switch {
	case card.Unjudged:
		summary = "Reviews are counted once the configuration can be read."
	case card.State == task.RequestChanges && card.Cause.By == task.ByPoller:
		summary = card.Cause.Why
	case card.PR.Draft:
		summary = "The " + card.Words().Pull + " is a draft. Approvals are counted once it is marked ready."
	}
	bodies := []Body{p.Prose(summary)}
	for _, review := range slices.Concat(card.Reviews.Feedback, card.Reviews.Approvals) {
		bodies = append(bodies, p.review(review))
	}
	return Above(bodies...)
}

func (p Painter) review(review task.Review) Body {
	tone := map[task.ReviewState]board.Tone{task.ReviewApproved: board.Good, task.ReviewChangesRequested: board.Bad, task.ReviewCommented: board.Warning}[review.State]
	verdict := p.tones[tone].on(p.line(english.Constant(review.State)))
	return hanging(p.mark(tone)+" ", wrapped(p.dotted(p.author(review.Author), verdict, p.note(p.ago(review.At)))))
}

func (p Painter) author(who task.Account) string { return p.strong.on(p.line(who.String())) }

func (p Painter) comments(comments []task.Comment) Body {
	bodies := make([]Body, len(comments))
	for i, c := range comments {
		bodies[i] = Above(wrapped(p.dotted(p.author(c.Author), p.note(p.ago(c.At)))), p.Markdown(c.Body))
	}
	return Stack(bodies...)
}

// Issue is what the store knows of the task's issue.
func (p Painter) Issue(card board.Card) Body {
	if card.Issue == nil {
		return Stack(p.Aside("This task has no issue."), p.Markdown(card.Request))
	}
	issue := card.Issue
	return Above(wrapped(p.dotted(p.accent.on(p.line(string(issue.Ref.Key))), p.plain.on(p.line(issue.Status)), p.note(strings.Join(issue.Labels, ", ")))), p.Aside(issue.URL))
}

// IssueText is an issue's words, and those of its parents.
func (p Painter) IssueText(issue task.IssueText) Body {
	bodies := []Body{p.text(p.strong, issue.Title), p.Markdown(issue.Body), p.titled("comments", p.comments(issue.Comments))}
	for _, parent := range issue.Parents {
		bodies = append(bodies, p.titled("part of "+string(parent.Ref.Key), Stack(p.text(p.strong, parent.Title), p.Markdown(parent.Body))))
	}
	return Stack(bodies...)
}

// History is the task's transitions and notes, the latest first.
func (p Painter) History(detail query.Detail) Body {
	var bodies []Body
	moments := detail.Moments()
	for _, m := range slices.Backward(moments) {
		body := p.Aside(m.Note)
		if t := m.Move; t != nil {
			move := p.strong.on(p.line(detail.Naming.Of(t.To)))
			if t.From != "" {
				move = p.note(detail.Naming.Of(t.From)+" "+p.glyphs.Arrow) + " " + move
			}
			body = Above(wrapped(p.dotted(move, p.note(string(t.By)))), p.Prose(t.Why))
		}
		when := cells.FitRight(p.Clock(m.At), max(len(p.Clock(m.At)), len(p.Clock(moments[0].At))), "")
		bodies = append(bodies, hanging(p.muted.on(when)+"  ", body))
	}
	return Above(bodies...)
}

// InboxItem says what taking an item on would do.
func (p Painter) InboxItem(item task.InboxItem, key string) Body {
	if pull := item.Pull; pull != nil {
		return Stack(Above(p.text(p.strong, pull.Title), p.Aside(string(pull.Branch)), p.Aside(pull.URL)),
			p.hintList([]Hint{{key, "adopts it: nothing changes on the forge, and no agent starts until something new happens"}}))
	}
	return Above(wrapped(p.dotted(p.note(strings.Join(item.Issue.Labels, ", ")), p.note(item.Issue.URL))),
		p.hintList([]Hint{{key, "starts it: a branch, a worktree and an analysis"}}))
}

// Log is a run's output as it is.
func (p Painter) Log(log string) Body {
	if strings.TrimSpace(log) == "" {
		return p.Aside("The log is empty.")
	}
	return code(p.plain, log)
}
