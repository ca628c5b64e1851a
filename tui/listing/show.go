package listing

import (
	"fmt"
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/timeline"
	"pablo/tui/cells"
	"pablo/tui/markdown"
)

// widestProse keeps a report readable on a very wide terminal.
const widestProse = 110

// Show is all that is known of one task. What a person may copy, such as a path or an address, is never broken.
func (p Printer) Show(d query.Detail) string {
	parts := []string{
		strings.Join(slices.Concat(p.header(d.Card), p.flags(d.Card, "", d.Status().Text)), "\n"),
		strings.Join(p.places(d.Card), "\n"),
		p.review(d.Card),
		p.section("Merge", p.remark(d.MergeRemark()), p.blockers(d.Card)),
		p.section("Checks", p.checksSummary(d.Card), p.checks(d.Card)),
		p.section("Reviews", p.reviewsSummary(d.Card), p.reviews(d.Card)),
		p.section("History", "", p.history(d)),
	}
	for _, run := range d.Runs {
		parts = append(parts, p.messages(run.Run)...)
		parts = append(parts, p.section(string(run.Name), p.runSummary(run, d.PR), p.runBody(run.BesideQuestion().Run)), p.workSoFar(run.Diff))
	}
	return cells.Join("\n\n", append(parts, p.section("Next", "", p.next(d)))...)
}

func (p Printer) section(title, summary string, body []string) string {
	if len(body) == 0 && summary == "" {
		return ""
	}
	return strings.Join(append(p.hanging("", spaced(p.in(p.theme.Heading, title), summary)), body...), "\n")
}

func (p Printer) header(card board.Card) []string {
	t := p.theme
	var key, turn string
	if !lookup.IsNumber(card.Name) {
		key = p.in(t.Heading, card.Name)
	}
	if card.YourTurn {
		turn = t.Warning.Render(t.Glyphs.YourTurn + " your turn")
	}
	state := p.state(task.State(card.StateName), card.Emoji) + " " + p.in(t.Muted, "for "+p.age(card.Since))
	return slices.Concat(
		p.hanging("", spaced(key, p.in(t.Strong, card.Title))),
		p.hanging("", p.dotted(state, turn, p.remark(card.Status()))),
	)
}

func (p Printer) places(card board.Card) []string {
	var lines []string
	field := func(name, value string, remarks ...string) {
		if value != "" {
			lines = append(lines, cells.Fit(p.theme.Muted.Render(name), len("worktree"), "")+gap+spaced(value, p.in(p.theme.Muted, cells.Join(", ", remarks...))))
		}
	}
	field("task", fmt.Sprintf("%d in %s", card.ID, p.line(string(card.Project))))
	field("branch", p.line(string(card.Branch)), "onto "+string(card.Base))
	field("stack", p.line(card.Stack.String()))
	finding, remarks := p.lastSync(card.Sync.Report)
	field("sync", finding, remarks...)
	field("worktree", text.Clean(card.Worktree))
	if issue := card.Issue; issue != nil {
		field("issue", p.in(p.theme.Link, issue.URL), issue.Status)
	}
	if pr := card.PR; pr != nil {
		state := board.PullStatus(pr.PullSummary)
		if card.OnlyWatched() {
			state += ", by " + pr.Author.String()
		}
		field(pr.Ref.Words().Label, p.in(p.theme.Link, pr.URL), pr.Ref.String(), state)
	}
	return lines
}

func (p Printer) blockers(card board.Card) (lines []string) {
	for _, blocker := range card.Blockers() {
		lines = append(lines, p.hanging(gap, p.verdict(blocker))...)
	}
	return lines
}

func (p Printer) checksSummary(card board.Card) string {
	if card.Checks.Total() == 0 {
		return p.remark(card.CIRemark())
	}
	return p.in(p.theme.Tone(card.CIRemark().Tone), fmt.Sprintf("%d of %d passed", len(card.Checks.Passed), card.Checks.Total()))
}

func (p Printer) checks(card board.Card) []string {
	var lines []string
	failed := card.FailedChecks()
	list := func(checks []task.Check, tone board.Tone) {
		for i, check := range checks {
			if tone == board.Bad && strings.TrimSpace(failed[i].Failure.Cause) == check.Description {
				check.Description = "" // with no log, it is the cause below
			}
			lines = append(lines, p.hanging(gap, spaced(p.verdict(board.Remark{Text: check.Name, Tone: tone}), p.in(p.theme.Muted, english.Constant(check.State)), p.line(check.Description)))...)
			if tone == board.Bad && check.URL != "" {
				lines = append(lines, gap+gap+p.in(p.theme.Link, check.URL))
			}
			if tone == board.Bad {
				lines = append(lines, p.failure(failed[i], card.Base)...)
			}
		}
	}
	list(card.Checks.Failed, board.Bad)
	list(card.Checks.Unfinished, board.Busy)
	if passed := card.Checks.Passed; len(passed) > 0 {
		lines = append(lines, p.hanging(gap+p.theme.Good.Render(p.theme.Glyphs.Pass)+" ", p.line(checkNames(passed)))...)
	}
	if ignored := card.Checks.Ignored; len(ignored) > 0 {
		lines = append(lines, p.hanging(gap, p.in(p.theme.Muted, "ignored: "+checkNames(ignored)))...)
	}
	return lines
}

func (p Printer) failure(failed lifecycle.FailedCheck, base task.Branch) (lines []string) {
	if remarks := failed.Remarks(base); len(remarks) > 0 {
		lines = p.hanging(gap+gap, p.in(p.theme.Tone(board.Warning), strings.Join(remarks, ", ")))
	}
	if command := failed.Failure.Command; command != "" {
		lines = append(lines, p.hanging(gap+gap, p.in(p.theme.Muted, "$ "+command))...)
	}
	for line := range strings.Lines(failed.Failure.Cause) {
		lines = append(lines, p.hanging(gap+gap, p.line(line))...)
	}
	if failure := failed.Failure.Error; failure != "" {
		lines = append(lines, p.hanging(gap+gap, p.in(p.theme.Muted, "the log could not be read: "+failure))...)
	}
	return lines
}

func checkNames(checks []task.Check) string {
	names := make([]string, len(checks))
	for i, check := range checks {
		names[i] = check.Name
	}
	return strings.Join(names, ", ")
}

func (p Printer) reviewsSummary(card board.Card) string {
	if !card.HasOpenPR() || card.PR.Draft {
		return ""
	}
	return p.in(p.theme.Muted, card.ApprovalWords())
}

// reviews mutes those that do not count.
func (p Printer) reviews(card board.Card) (lines []string) {
	for _, review := range card.Verdicts() {
		what := review.Author.String() + " " + english.Constant(review.State)
		line := p.verdict(board.Remark{Text: what, Tone: review.Tone})
		if review.Tone == board.Quiet {
			line = p.in(p.theme.Muted, p.theme.Glyphs.Separator+" "+what+whyNotCounted(review.Review, card.PR.Author))
		}
		lines = append(lines, p.hanging(gap, spaced(line, p.in(p.theme.Muted, p.ago(review.At))))...)
	}
	return lines
}

// whyNotCounted is the likely reason why a review does not count.
func whyNotCounted(review task.Review, author task.Account) string {
	switch {
	case review.Author.Bot:
		return " (a bot)"
	case review.Author.Login != "" && review.Author == author:
		return " (the author)"
	case review.Outsider && review.State == task.ReviewApproved:
		return " (no write access)"
	}
	return ""
}

func (p Printer) history(d query.Detail) (lines []string) {
	moments, layout := d.Moments(), "Jan _2 15:04"
	if len(moments) > 0 && moments[0].At.In(p.now.Location()).Year() != p.now.Year() {
		layout = "2006 " + layout
	}
	for _, m := range moments {
		what := p.in(p.theme.Muted, m.Note)
		if move := m.Move; move != nil {
			by := ""
			if move.By == task.ByUser {
				by = p.theme.Muted.Render("(you)")
			}
			what = spaced(p.move(d.Naming.Of(move.From), p.in(p.theme.Strong, d.Naming.Of(move.To))), p.line(move.Why), by)
		}
		lines = append(lines, p.hanging(gap+p.theme.Muted.Render(m.At.In(p.now.Location()).Format(layout))+gap, what)...)
	}
	return lines
}

func (p Printer) runSummary(run query.RunView, pr *task.PullRequest) string {
	var outdated, used string
	if timeline.Outdated(run.Run, pr) {
		outdated = p.in(p.theme.Warning, fmt.Sprintf("outdated: about %s, and the head is now %s", run.Head.Short(), pr.Head.Short()))
	}
	if run.Usage.Tokens > 0 {
		used = timeline.Tokens(run.Usage.Tokens) + " tokens"
	}
	facts := cells.Join(", ", fmt.Sprintf("run %d", run.ID), p.ago(run.Started), timeline.Took(run.Duration(p.now)), timeline.Steps(run.Run), used, timeline.Cost(run.Usage.Cost))
	return p.dotted(p.runStatus(run.Status), p.theme.Muted.Render(facts), outdated)
}

func (p Printer) runBody(run task.Run) []string {
	lanes, report := p.phases(run, gap), p.report(run.Report)
	if len(lanes) > 0 && len(report) > 0 && !p.piped() {
		lanes = append(lanes, "")
	}
	return slices.Concat(p.doing(run), lanes, report)
}

// report is rendered on a terminal, and left as the Markdown that it is for a pipe.
func (p Printer) report(source string) []string {
	report := strings.TrimSpace(text.Clean(source))
	switch {
	case report == "":
		return nil
	case p.piped():
		return []string{"", report}
	}
	return indented(gap, markdown.Render(report, min(p.width, widestProse)-len(gap), p.theme))
}

func indented(indent string, lines []string) []string {
	for i, line := range lines {
		lines[i] = strings.TrimRight(indent+line, " ")
	}
	return lines
}

// next is for a person. A pipe may lead to an agent, which is not to be prompted to act.
func (p Printer) next(d query.Detail) []string {
	if p.piped() {
		return nil
	}
	steps, widest := d.Suggestions(), 0
	for _, s := range steps {
		widest = max(widest, len(s.Command))
	}
	var lines []string
	for _, s := range steps {
		lines = append(lines, p.hanging(gap+cells.Fit(p.in(p.theme.Accent, s.Command), widest, "")+gap, p.in(p.theme.Muted, s.Purpose))...)
	}
	return lines
}
