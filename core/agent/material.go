package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// The least room in which each is worth showing.
const (
	commentFloor = 1000
	threadFloor  = 1500
	failureFloor = 1500
	parentFloor  = 2000
)

// materialWriter lays out a briefing. All outside text goes through quoted or named, which mask it before any cut.
type materialWriter struct{ mask *text.Masker }

func (w materialWriter) quoted(label, body string) block { return quote(label, w.mask.Mask(body)) }

func (w materialWriter) named(name string) string { return inline(w.mask.Mask(name)) }

func (w materialWriter) material(b Briefing) block {
	return group{heading: "# Material"}.of(
		w.task(b.Task),
		group{heading: "## Why this run was started"}.of(w.quoted("Reason"+dated(b.Cause.At)+":", b.Cause.Why)),
		w.sections(b.Sections),
		w.failures(b.Failures),
		w.issue(b.Issue, b.Comments),
		w.parents(b.Issue),
		w.related(b.Related),
		group{heading: "## The " + b.Task.Words().Pull + "'s description"}.of(w.quoted("As its author has written it:", b.Description)),
		w.passed(b.Passed),
		w.tested(b.Tested, b.Task.Words()),
		w.earlier(b.Earlier),
		group{heading: "## Reviews", floor: commentFloor, newestLast: true}.of(lists.Map(b.Reviews, w.review)...),
		w.threads(b.Threads, b.Reviews),
		w.comments("## Comments on the "+b.Task.Words().Pull, b.Remarks),
		w.comments("## Comments since testing began", b.Comments),
		group{heading: diffHeading(b)}.of(w.attachment("diff", b.Diff)),
		group{heading: "## What could not be gathered"}.of(w.quoted("Allow for these gaps:", strings.Join(b.Gaps, "\n"))),
	)
}

func (w materialWriter) task(t task.Task) block {
	facts := field("Title", t.Title) + field("Project", string(t.Project)) + field("State", string(t.State)) +
		field("Branch", string(t.Branch))
	base := t.Base
	if pull := t.PR; pull != nil {
		base = cmp.Or(pull.Base, base)
		facts += field(t.Words().Title, pull.Ref.String()+" "+pull.Title) + field("Link", pull.URL) +
			field("Pushed commit", pull.Head.Short())
	}
	return group{heading: "## Task"}.of(
		remark(fmt.Sprintf("This is task %d.", t.ID)),
		w.quoted("Details:", facts+field("Base branch", string(base))),
		w.quoted("The request that it was started with:", t.Request),
	)
}

// issue leaves out the comments that are shown elsewhere.
func (w materialWriter) issue(issue *task.IssueText, shown []task.Comment) block {
	if issue == nil {
		return nil
	}
	own := *issue
	own.Comments = slices.DeleteFunc(slices.Clone(issue.Comments), func(c task.Comment) bool {
		return slices.ContainsFunc(shown, func(other task.Comment) bool { return c.At.Equal(other.At) && c.Body == other.Body })
	})
	return w.issueText("## Issue", own)
}

func (w materialWriter) parents(issue *task.IssueText) block {
	if issue == nil {
		return nil
	}
	return group{heading: "## Parent issues, nearest first", floor: parentFloor}.of(
		lists.Map(issue.Parents, func(parent task.IssueText) block { return w.issueText("### Parent", parent) })...)
}

func (w materialWriter) issueText(heading string, issue task.IssueText) block {
	return group{heading: heading}.of(
		w.quoted("Details:", field("Key", string(issue.Ref.Key))+field("Title", issue.Title)+field("Status", issue.Status)+
			field("Labels", strings.Join(issue.Labels, ", "))+field("Link", issue.URL)),
		w.quoted("Description:", issue.Body),
		w.comments("", issue.Comments),
	)
}

func (w materialWriter) comments(heading string, comments []task.Comment) block {
	oldestFirst := slices.SortedStableFunc(slices.Values(comments), func(a, b task.Comment) int { return a.At.Compare(b.At) })
	return group{heading: heading, floor: commentFloor, newestLast: true}.of(lists.Map(oldestFirst, w.comment)...)
}

func (w materialWriter) comment(c task.Comment) block {
	return w.quoted("Comment by "+w.author(c.Author)+dated(c.At)+":", c.Body)
}

func (w materialWriter) attachment(kind string, a Attachment) block {
	var file block
	if a.Path != "" {
		file = w.quoted("The full "+kind+" is in this file:", a.Path)
	}
	return group{}.of(file, w.quoted("From the "+kind+":", a.Excerpt))
}

func (w materialWriter) review(r task.WrittenReview) block {
	label := "Review by " + w.author(r.Author) + dated(r.At) + ", with the verdict " + w.named(string(r.State))
	if body := w.quoted(label+":", r.Body); body != nil {
		return body
	}
	return remark(label + " and no text of its own.")
}

// threads puts first what is still open and came with the reviews, since the last are left out first.
func (w materialWriter) threads(threads []task.Thread, reviews []task.WrittenReview) block {
	counted := map[task.ReviewID]bool{}
	for _, review := range reviews {
		counted[review.ID] = true
	}
	rank := func(t task.Thread) int {
		switch {
		case t.Resolved:
			return 2
		case slices.ContainsFunc(t.Comments, func(c task.Comment) bool { return counted[c.Review] }):
			return 0
		default:
			return 1
		}
	}
	ordered := slices.SortedStableFunc(slices.Values(threads), func(a, b task.Thread) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return group{heading: "## Inline threads", floor: threadFloor}.of(lists.Map(ordered, w.thread)...)
}

func (w materialWriter) thread(t task.Thread) block {
	if len(t.Comments) == 0 {
		return nil
	}
	place := t.Path
	if t.Line > 0 {
		place = fmt.Sprintf("%s:%d", t.Path, t.Line)
	}
	heading := "### Thread on " + w.named(place)
	if t.Resolved {
		heading += " (resolved)"
	}
	var code block
	if t.Outdated {
		code = w.quoted("The code that it was written about:", t.Code)
		heading += " (outdated: the code has changed since)"
	}
	// The first comment is the request, so it stays however many replies there are.
	return group{heading: heading}.of(code, w.comment(t.Comments[0]), w.comments("", t.Comments[1:]))
}

func (w materialWriter) author(a task.Account) string {
	if a.Bot {
		return "the bot " + w.named(a.String())
	}
	return w.named(a.String())
}

func dated(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(" (2006-01-02 15:04 UTC)")
}

func field(name, value string) string {
	if value == "" {
		return ""
	}
	return name + ": " + value + "\n"
}

func diffHeading(b Briefing) string {
	if b.Uncommitted {
		return "## The uncommitted changes"
	}
	return "## The branch's diff against its base"
}
