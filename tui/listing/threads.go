package listing

import (
	"cmp"
	"fmt"
	"strings"

	"pablo/core/english"
	"pablo/core/git"
	"pablo/core/send"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/tui/markdown"
)

// Threads is each thread with its lines of code, its comments and its draft.
func (p Printer) Threads(threads []task.ThreadView) string {
	blocks := make([]string, len(threads))
	for i, thread := range threads {
		blocks[i] = strings.Join(p.thread(thread), "\n")
	}
	return strings.Join(blocks, "\n\n")
}

func (p Printer) thread(thread task.ThreadView) []string {
	lines := p.hanging(p.in(p.theme.Accent, string(thread.Short))+gap, p.threadHeading(thread))
	lines = append(lines, p.diff(thread.Code)...)
	for _, comment := range thread.Comments {
		lines = append(lines, gap+p.dotted(p.in(p.theme.Strong, comment.Author.String()), p.in(p.theme.Muted, p.ago(comment.At))))
		lines = append(lines, p.words(comment.Body)...)
	}
	if draft := thread.Draft; draft != nil {
		lines = append(lines, gap+p.draftHeading(*draft, thread.Held))
		lines = append(lines, p.asWritten(draft.Text)...)
	}
	return lines
}

func (p Printer) threadHeading(thread task.ThreadView) string {
	what := map[task.ThreadKind]string{task.ReviewText: "review"}[thread.Kind]
	if thread.Kind == task.OnlyDraft && thread.Draft.Verdict != "" {
		what = "review"
	}
	parts := []string{p.in(p.theme.Strong, cmp.Or(thread.Place(), what, "comment"))}
	switch {
	case thread.NeedsAnswer:
		parts = append(parts, p.in(p.theme.Warning, "needs an answer"))
	case thread.Resolved && thread.Kind == task.InlineThread:
		parts = append(parts, p.in(p.theme.Muted, "resolved"))
	case thread.Bot:
		parts = append(parts, p.in(p.theme.Muted, "from a bot"))
	}
	if thread.Outdated {
		parts = append(parts, p.in(p.theme.Muted, "outdated"))
	}
	return p.dotted(parts...)
}

func (p Printer) draftHeading(draft task.DraftComment, held string) string {
	heading, resolves := "your draft", ""
	if draft.By != "" {
		heading = string(draft.By) + "'s draft"
	}
	if draft.Resolve {
		resolves = "resolves the thread"
	}
	if held != "" {
		held = "held back, as " + held
	}
	return p.dotted(p.in(p.theme.Accent, heading), p.in(p.theme.Muted, resolves), p.in(p.theme.Warning, held))
}

// words are rendered on a terminal. They are indented in a pipe too, so that none can pass for a heading.
func (p Printer) words(body string) []string {
	if p.piped() {
		return p.asWritten(body)
	}
	return indented(gap+gap, markdown.Render(text.Clean(body), min(p.width, widestProse)-2*len(gap), p.theme))
}

// asWritten hides nothing, as rendering would an HTML comment or a link's address.
func (p Printer) asWritten(body string) (lines []string) {
	for line := range strings.Lines(strings.TrimRight(text.Clean(body), "\n")) {
		lines = append(lines, p.hanging(gap+gap, strings.TrimSuffix(line, "\n"))...)
	}
	return lines
}

func (p Printer) diff(diff string) []string {
	switch {
	case diff == "":
		return nil
	case p.piped():
		return indented(gap, strings.Split(text.Clean(diff), "\n"))
	}
	return indented(gap, markdown.Diff(diff, p.width-len(gap), p.theme))
}

// SendPlan is all that a send would do.
func (p Printer) SendPlan(plan send.Plan) string {
	var blocks []string
	section := func(title string, lines ...string) {
		blocks = append(blocks, strings.Join(append([]string{p.in(p.theme.Strong, title)}, lines...), "\n"))
	}
	if len(plan.Commits) > 0 {
		section(fmt.Sprintf("Push %s to %s", english.Count(len(plan.Commits), "commit"), plan.Pull), append(p.commits(plan.Commits), p.diff(plan.Diff)...)...)
	}
	if len(plan.Replaced) > 0 {
		section("Take off the remote's branch", p.commits(plan.Replaced)...)
	}
	if len(plan.Drafts) > 0 {
		section("Drafts", p.Threads(plan.Drafts))
	}
	if left := plan.Left(); len(left) > 0 {
		section("Left without an answer", p.Threads(left))
	}
	if len(plan.Untracked) > 0 {
		blocks = append(blocks, p.in(p.theme.Warning, plan.LeftBehind()))
	}
	if plan.Working != "" {
		blocks = append(blocks, p.in(p.theme.Warning, string(plan.Working)+" has yet to end, so its work is not in this."))
	}
	if plan.Review != nil {
		return strings.Join(append(blocks, p.reviewPlan(plan)), "\n\n")
	}
	return strings.Join(append(blocks, p.in(p.theme.Muted, "Then "+string(plan.Then)+".")), "\n\n")
}

func (p Printer) commits(commits []git.Commit) (lines []string) {
	for _, commit := range commits {
		lines = append(lines, p.hanging(gap+p.in(p.theme.Muted, commit.SHA.Short())+" ", p.line(commit.Subject))...)
	}
	return lines
}
