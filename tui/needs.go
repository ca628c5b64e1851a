package tui

import (
	"cmp"
	"fmt"
	"slices"

	"pablo/core/task"
)

// need says why an action cannot apply, or nothing if it can.
type need func(*model, target) (refusal string)

func (a action) refusal(m *model, t target) string {
	for _, need := range a.needs {
		if why := need(m, t); why != "" {
			return capital(why)
		}
	}
	return ""
}

// refusalHere also refuses an action of another tab.
func (a action) refusalHere(m *model, t target) string {
	if !a.on.Overlaps(m.tab.scope()) {
		return fmt.Sprintf("It works on the %s tab", a.home())
	}
	return a.refusal(m, t)
}

func unless(holds bool, refusal string) string {
	if holds {
		return ""
	}
	return refusal
}

func anyRow(_ *model, t target) string { return unless(t.key != "", "nothing is selected") }

// aRow refuses a request for review, so that on the board what follows can count on a task.
func aRow(m *model, t target) string {
	return cmp.Or(anyRow(m, t), unless(t.request == nil, t.name+" has no task yet; "+m.keys.Label("review")+" begins your review"))
}

func openTask(_ *model, t target) string { return unless(t.card.Open(), t.name+" is closed") }

func openPull(_ *model, t target) string {
	return unless(t.card.HasOpenPR(), t.name+" has no open "+t.card.Words().Pull)
}

func aQuestion(_ *model, t target) string {
	return unless(t.card.Asking, "nothing waits for your consent on "+t.name)
}

func aFlag(_ *model, t target) string {
	if slices.ContainsFunc(t.card.Flags, func(flag task.Flag) bool { return !flag.Asks() }) {
		return ""
	}
	if t.card.Asking {
		return "a question is not dismissed: approve or deny it"
	}
	return t.name + " has no flag to dismiss"
}

func failedChecks(_ *model, t target) string {
	return unless(len(t.card.Checks.Broken()) > 0, t.name+" has no failed or cancelled check")
}

func activeRun(_ *model, t target) string {
	return unless(t.run.Status.Active(), t.name+" has ended already")
}

func aSession(_ *model, t target) string {
	if t.card != nil && t.card.Untrusted {
		return t.name + " is a stranger's code, which a session could run"
	}
	return unless(t.run == nil || t.run.Resume != "", t.name+" has no session")
}

func aURL(m *model, t target) string {
	return unless(m.pageURL(t) != "", t.name+" has no issue or "+t.forgeWords().Pull+" to show")
}

func pullsToAdopt(m *model, _ target) string {
	return unless(len(m.unadopted()) > 0, "the inbox has no pull request to adopt")
}

func rowsToFilter(m *model, _ target) string {
	return unless(m.list().total > 0, "there is nothing to filter")
}

func aNotice(m *model, _ target) string {
	return unless(len(m.snapshot.Notices) > 0 || m.away.offer() != "", "there is no notice to dismiss")
}

func ownWork(_ *model, t target) string {
	return unless(!t.card.OnlyWatched(), t.name+" is somebody else's "+t.card.Words().Pull)
}

func notAReview(_ *model, t target) string {
	return unless(!t.card.IsReview(), "you are the reviewer of "+t.name+", so its branch is left to its author")
}
