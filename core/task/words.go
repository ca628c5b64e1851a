package task

import "cmp"

// MergeRequestSigil is what GitLab writes before a merge request's number.
const MergeRequestSigil = "!"

// Words are what a forge calls things. Text about one task uses its forge's, and text about any uses the usual ones.
type Words struct {
	// Pull is "pull request", Title the same at the start of a line, and Label one word for it.
	Pull, Title, Label string
	// Sigil is written before its number. Where that is not "#", issues have numbers of their own.
	Sigil string
	// Run is one run of CI, and Queue what merges in turn.
	Run, Queue string
}

// Words are those of the pull request's forge.
func (r PullRef) Words() Words {
	if r.Sigil == MergeRequestSigil {
		return Words{Pull: "merge request", Title: "Merge request", Label: "MR", Sigil: r.Sigil, Run: "pipeline", Queue: "merge train"}
	}
	return Words{Pull: "pull request", Title: "Pull request", Label: "pull", Sigil: "#", Run: "workflow run", Queue: "merge queue"}
}

// Words are the forge's own.
func (f Forge) Words() Words {
	if f == GitLab {
		return PullRef{Sigil: MergeRequestSigil}.Words()
	}
	return PullRef{}.Words()
}

// Words are those of the task's forge.
func (t Task) Words() Words {
	if t.PR != nil {
		return t.PR.Ref.Words()
	}
	return t.Forge.Words()
}

// Words are those that all its pull requests have in common, or else the usual ones.
func (i Inbox) Words() Words {
	var first *PullSummary
	for _, item := range i.Items {
		first = cmp.Or(first, item.Pull)
		if item.Pull != nil && item.Pull.Ref.Sigil != first.Ref.Sigil {
			return PullRef{}.Words()
		}
	}
	return cmp.Or(first, &PullSummary{}).Ref.Words()
}
