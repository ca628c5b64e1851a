package agent

import (
	"strings"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

// linkedFloor is the least room in which a linked issue or a page is worth showing.
const linkedFloor = 1500

// related comes as one part, so that it takes no more room than the issue itself.
func (w materialWriter) related(related task.Related) block {
	linked := func(issue task.LinkedIssue) block {
		return w.issueText("### The issue "+w.named(issue.Relation)+" this one", issue.IssueText)
	}
	page := func(page task.Page) block {
		return group{heading: "### Page"}.of(w.quoted("Details:", field("Title", page.Title)+field("Link", page.URL)), w.quoted("Text:", page.Body))
	}
	return group{}.of(
		group{heading: "## Linked issues", floor: linkedFloor}.of(lists.Map(related.Issues, linked)...),
		group{heading: "## Pages that the issue links to", floor: linkedFloor}.of(lists.Map(related.Pages, page)...),
	)
}

func (w materialWriter) passed(checks []task.Check) block {
	const longest = 2000
	names := make([]string, len(checks))
	for i, check := range checks {
		names[i] = check.Name
	}
	list := w.mask.Mask(strings.Join(names, ", "))
	if len(list) > longest {
		list = startOf(list, longest) + " " + omission
	}
	return group{heading: "## Checks that passed"}.of(quote(english.Count(len(checks), "check")+" on the same commit:", list))
}

func (w materialWriter) tested(tested task.Tested, words task.Words) block {
	commits := field("When testing began", tested.From.Short())
	if tested.To != tested.From {
		commits += field("When the verdict was seen", tested.To.Short())
	}
	return group{heading: "## The commit that QA tested"}.of(w.quoted("The "+words.Pull+"'s head:", commits))
}

func (w materialWriter) earlier(run *task.Run) block {
	if run == nil {
		return nil
	}
	label := "Your report" + dated(run.Ended)
	if run.Head != "" {
		label += " on commit " + w.named(run.Head.Short())
	}
	return group{heading: "## The last attempt"}.of(w.quoted(label+", which may have been acted on since, or been wrong:", run.Report))
}
