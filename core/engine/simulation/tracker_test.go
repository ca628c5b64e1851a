package simulation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing/synctest"
	"time"

	"pablo/core/task"
	"pablo/core/tracker"
)

type issue struct {
	task.Issue
	// finished is the last moment at which a pablo gave it mergedStatus.
	finished int
}

func (w *world) addIssue(number int) {
	ref := task.IssueRef{Tracker: task.JiraTracker, Key: task.IssueKey(fmt.Sprint("SHOP-", number))}
	w.issues = append(w.issues, &issue{Issue: task.Issue{Ref: ref, Title: "Mend the cart", Status: "To do", Updated: w.stamp()}})
}

func (w *world) issue(ref task.IssueRef) *issue {
	return w.issues[slices.IndexFunc(w.issues, func(i *issue) bool { return i.Ref.Key == ref.Key })]
}

func (w *world) signal(on *issue, kind task.SignalKind, text string) {
	w.logf("%s gets the %s %q", on.Ref.Key, kind, text)
	on.Updated = w.stamp()
	on.Signals = append(on.Signals, task.Signal{Kind: kind, Text: text, At: on.Updated})
	if kind == task.StatusEntered {
		on.Status = text
	}
}

func (w *world) trackerHangs() bool { return w.hangsUntil > w.turn }

// hangTracker lets a poll lose its patience with the tracker, whose answer comes some turns later.
func (w *world) hangTracker() {
	w.logf("the tracker HANGS")
	w.hangsUntil = w.turn + 1 + w.dice.IntN(4)
	w.nextStep()
	w.outlastPatience()
}

// outlastPatience is the only thing that moves the time of the engine's timers.
func (w *world) outlastPatience() {
	w.run(mostSteps)
	time.Sleep(3 * time.Second)
	synctest.Wait()
}

type simTracker struct {
	tracker.Tracker
	p *process
}

func (simTracker) Parse(text string, _ tracker.Scope) (task.IssueRef, bool) {
	return task.IssueRef{Tracker: task.JiraTracker, Key: task.IssueKey(text)}, strings.HasPrefix(text, "SHOP-")
}

func (t simTracker) Mentioned(branch task.Branch, _, _ string, _ tracker.Scope) []task.IssueRef {
	return t.p.world.issuesOf(branch)
}

func (w *world) issuesOf(branch task.Branch) (refs []task.IssueRef) {
	for _, i := range w.issues {
		if strings.HasPrefix(strings.ToUpper(string(branch)), string(i.Ref.Key)) {
			refs = append(refs, i.Ref)
		}
	}
	return refs
}

func (simTracker) Reference(issue task.Issue, _ task.Repo) string { return string(issue.Ref.Key) }

func (t simTracker) Read(_ context.Context, ref task.IssueRef) (task.IssueText, error) {
	err := t.p.request(theTracker, "Read")
	return task.IssueText{Issue: *deepCopy(t.p.world.issue(ref).Issue)}, err
}

func (t simTracker) Observe(ctx context.Context, watches []tracker.Watch) ([]task.Result[task.Issue], error) {
	if w := t.p.world; w.trackerHangs() {
		t.p.block("Observe, slowly", func() bool { return !w.trackerHangs() || ctx.Err() != nil })
	}
	return batch(t.p, theTracker, "Observe", watches, func(watch tracker.Watch) task.Issue {
		seen := t.p.world.issue(watch.Ref).Issue
		t.p.issues[seen.Ref.Key] = true
		seen.Signals = where(seen.Signals, func(signal task.Signal) bool { return !signal.At.Before(watch.Since) })
		return seen
	})
}

func (t simTracker) SetStatus(_ context.Context, ref task.IssueRef, status string) (bool, error) {
	w := t.p.world
	if err := t.p.request(theTracker, "SetStatus"); err != nil {
		return false, err
	}
	w.model.checkConsent(t.p, "set a status")
	target := w.issue(ref)
	target.finished = w.moment
	changed := target.Status != status
	if changed {
		w.signal(target, task.StatusEntered, status)
	}
	return changed, w.reply()
}
