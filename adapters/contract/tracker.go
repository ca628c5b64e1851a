package contract

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/tracker"
)

// TrackerWorld is a tracker and the other people on it. Each thing that they do is later than the last.
type TrackerWorld interface {
	Tracker() tracker.Tracker
	// Scope is the project that issues are added to.
	Scope() tracker.Scope
	// Statuses are that of a new issue and that of a finished one, as the tracker reports them.
	Statuses() (fresh, finished string)
	// AddIssue adds an issue that is assigned to the user.
	AddIssue(title, body string) task.IssueRef
	// Unused is an issue of the scope that does not exist.
	Unused() task.IssueRef
	// Reassign gives an issue to someone else.
	Reassign(issue task.IssueRef)
	SetParent(issue, parent task.IssueRef)
	Comment(issue task.IssueRef, by task.Login, body string)
	Label(issue task.IssueRef, by task.Login, name string, on bool)
}

type trackerCase struct {
	TrackerWorld
	t *testing.T
}

// Tracker tests a tracker.Tracker.
func Tracker(t *testing.T, newWorld func(*testing.T) TrackerWorld) {
	run(t, func(t *testing.T) trackerCase { return trackerCase{newWorld(t), t} }, map[string]func(*testing.T, trackerCase){
		"an issue is found by its key, its URL and its reference": naming,
		"an issue is read with its comments and parents":          reading,
		"signals count from the time asked for":                   issueSignals,
		"a signal keeps its time through later edits":             leftovers,
		"a status entered between two polls is a signal":          unseenStatus,
		"a quiet poll sees what the last one saw":                 quietPoll,
		"a batch keeps its order and survives a loss":             observing,
		"the user's open issues":                                  assigned,
		"setting a status twice sets it once":                     statuses,
		"outside text stays text":                                 issueText,
	})
}

func (w trackerCase) read(ref task.IssueRef) task.IssueText {
	w.t.Helper()
	issue, err := w.Tracker().Read(w.t.Context(), ref)
	expect.OK(w.t, err)
	return issue
}

func (w trackerCase) observe(ref task.IssueRef, since time.Time) task.Issue {
	w.t.Helper()
	results, err := w.Tracker().Observe(w.t.Context(), []tracker.Watch{{Ref: ref, Since: since}})
	return values(w.t, 1, results, err)[0]
}

// poller watches issues as the engine does, each time with what it saw the last time.
type poller struct {
	trackerCase
	watches []tracker.Watch
}

func (w trackerCase) watch(refs ...task.IssueRef) *poller {
	fresh, finished := w.Statuses()
	p := &poller{trackerCase: w}
	for _, ref := range refs {
		p.watches = append(p.watches, tracker.Watch{Ref: ref, Since: longAgo(), Statuses: []string{fresh, finished}})
	}
	p.poll()
	return p
}

func (p *poller) poll() []task.Issue {
	p.t.Helper()
	results, err := p.Tracker().Observe(p.t.Context(), p.watches)
	issues := values(p.t, len(p.watches), results, err)
	for i, issue := range issues {
		p.watches[i].Ref, p.watches[i].Known = issue.Ref, &issue
	}
	return issues
}

func (w trackerCase) setStatus(ref task.IssueRef, statuses ...string) {
	w.t.Helper()
	for _, status := range statuses {
		_, err := w.Tracker().SetStatus(w.t.Context(), ref, status)
		expect.OK(w.t, err)
	}
}

func ofKind(issue task.Issue, kind task.SignalKind) []task.Signal {
	return slices.DeleteFunc(slices.Clone(issue.Signals), func(s task.Signal) bool { return s.Kind != kind })
}

func signalText(s task.Signal) string { return s.Text }

func refKey(ref task.IssueRef) task.IssueKey { return ref.Key }

func longAgo() time.Time { return time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC) }

func commentBody(c task.Comment) string { return c.Body }

func describeSignal(s task.Signal) string { return fmt.Sprintf("%s %s", s.Author, kindAndText(s)) }

// kindAndText leaves out the author, whom Jira names only for comments.
func kindAndText(s task.Signal) string { return fmt.Sprintf("%s %s", s.Kind, s.Text) }

func naming(t *testing.T, w trackerCase) {
	ref := w.AddIssue("Round the total", "")
	issue := w.read(ref).Issue
	for _, text := range []string{string(ref.Key), issue.URL} {
		parsed, ok := w.Tracker().Parse(text, w.Scope())
		holds(t, text+" names the issue", ok && parsed.Is(ref))
	}
	for _, text := range []string{"", "Round the total", "see " + string(ref.Key), issue.URL + " is wrong"} {
		_, ok := w.Tracker().Parse(text, w.Scope())
		holds(t, fmt.Sprintf("%q is free text", text), !ok)
	}
	body := "Some words.\n\n" + w.Tracker().Reference(issue, w.Scope().Repo)
	equal(t, "what a reference mentions", lists.Map(w.Tracker().Mentioned("work", "Round it", body, w.Scope()), refKey), []task.IssueKey{ref.Key})
	branch := task.Branch(strings.TrimPrefix(string(ref.Key), "#") + "-round-the-total")
	equal(t, "what a branch mentions", w.Tracker().Mentioned(branch, "", "", w.Scope()), []task.IssueRef{ref})
	equal(t, "what plain words mention", w.Tracker().Mentioned("work", "Round it", "Some words.", w.Scope()), nil)
}

func reading(t *testing.T, w trackerCase) {
	epic, story, ref := w.AddIssue("Checkout", "All of it."), w.AddIssue("Totals", "Part of it."), w.AddIssue("Round the total", "Half up.\n\nAlways.")
	var parents []string
	if !lacksOf(w.TrackerWorld).Parents {
		w.SetParent(story, epic)
		w.SetParent(ref, story)
		parents = []string{"Part of it.", "All of it."}
	}
	w.Comment(ref, "planner", "Also in the basket.")
	w.Comment(ref, "tester", "And on the invoice.")
	w.Label(ref, "planner", "urgent", true)

	issue := w.read(ref)
	fresh, _ := w.Statuses()
	holds(t, "it is the issue asked for", issue.Ref.Is(ref) && issue.Ref.Key == ref.Key)
	equal(t, "the words", []string{issue.Title, issue.Body, issue.Status}, []string{"Round the total", "Half up.\n\nAlways.", fresh})
	equal(t, "the labels", issue.Labels, []string{"urgent"})
	equal(t, "the comments", lists.Map(issue.Comments, commentBody), []string{"Also in the basket.", "And on the invoice."})
	equal(t, "the last comment's author", issue.Comments[1].Author, task.Account{Login: "tester"})
	equal(t, "the parents", lists.Map(issue.Parents, func(p task.IssueText) string { return p.Body }), parents)
	for _, parent := range issue.Parents {
		equal(t, "a parent's parents", parent.Parents, nil)
	}

	_, err := w.Tracker().Read(t.Context(), w.Unused())
	holds(t, "an unused key is not found", errors.Is(err, fault.ErrNotFound))
}

func issueSignals(t *testing.T, w trackerCase) {
	ref := w.AddIssue("Round the total", "")
	p := w.watch(ref)
	w.Label(ref, "tester", "broken", true)
	p.poll()
	w.Comment(ref, "tester", "Off by a cent.")
	w.Label(ref, "tester", "broken", false)
	w.Label(ref, "planner", "urgent", true)

	all := p.poll()[0]
	equal(t, "the labels", all.Labels, []string{"urgent"})
	equal(t, "all signals", lists.Map(all.Signals, kindAndText), []string{"label broken", "comment Off by a cent.", "label urgent"})
	equal(t, "the comment's author", all.Signals[1].Author, task.Account{Login: "tester"})
	p.watches[0].Since = all.Signals[1].At
	equal(t, "those from the second on", p.poll()[0].Signals, all.Signals[1:])
	none := w.observe(ref, time.Time{})
	equal(t, "the activity when no signals are asked for", none.Activity, task.Activity{Labels: all.Labels})
}

func leftovers(t *testing.T, w trackerCase) {
	ref := w.AddIssue("Round the total", "")
	p := w.watch(ref)
	_, finished := w.Statuses()
	w.setStatus(ref, finished)
	w.Label(ref, "tester", "broken", true)
	before := p.poll()[0]
	w.Comment(ref, "dev", "Fixed.")
	after := p.poll()[0]
	equal(t, "the signals", lists.Map(after.Signals, kindAndText), []string{"status " + finished, "label broken", "comment Fixed."})
	equal(t, "those from before the edit", after.Signals[:2], before.Signals)
}

func unseenStatus(t *testing.T, w trackerCase) {
	ref := w.AddIssue("Round the total", "")
	fresh, finished := w.Statuses()
	p := w.watch(ref)
	w.Comment(ref, "tester", "Before.")
	w.setStatus(ref, finished, fresh)
	w.Comment(ref, "tester", "After.")
	equal(t, "the signals", lists.Map(p.poll()[0].Signals, kindAndText), []string{"comment Before.", "status " + finished, "status " + fresh, "comment After."})
}

func quietPoll(t *testing.T, w trackerCase) {
	quiet, busy := w.AddIssue("Quiet", ""), w.AddIssue("Busy", "")
	w.Comment(quiet, "tester", "Fine.")
	p := w.watch(quiet, busy)
	before := p.poll()
	equal(t, "the issues", p.poll(), before)
	w.Comment(busy, "tester", "Off by a cent.")
	after := p.poll()
	equal(t, "the quiet one", after[0], before[0])
	equal(t, "the busy one's signals", lists.Map(after[1].Signals, signalText), []string{"Off by a cent."})
}

func observing(t *testing.T, w trackerCase) {
	first, second := w.AddIssue("First", ""), w.AddIssue("Second", "")
	results, err := w.Tracker().Observe(t.Context(), []tracker.Watch{
		{Ref: second}, {Ref: w.Unused()}, {Ref: w.Unused(), Since: longAgo()}, {Ref: first, Since: longAgo()},
	})
	onlyMiddleMissing(t, results, err)
	equal(t, "the order", []string{results[0].Value.Title, results[3].Value.Title}, []string{"Second", "First"})
	results, err = w.Tracker().Observe(t.Context(), nil)
	values(t, 0, results, err)
}

func assigned(t *testing.T, w trackerCase) {
	own, done := w.AddIssue("Own", ""), w.AddIssue("Done", "")
	w.Reassign(w.AddIssue("Theirs", ""))
	_, finished := w.Statuses()
	w.setStatus(done, finished)
	results, err := w.Tracker().Assigned(t.Context(), []tracker.Scope{w.Scope()})
	// A list need not say when an issue was edited.
	listed := func(issue task.Issue) task.Issue { issue.Updated, issue.Memo = time.Time{}, ""; return issue }
	equal(t, "the assigned issues", lists.Map(values(t, 1, results, err)[0], listed), []task.Issue{listed(w.observe(own, time.Time{}))})
}

func statuses(t *testing.T, w trackerCase) {
	ref := w.AddIssue("Round the total", "")
	fresh, finished := w.Statuses()
	p := w.watch(ref)
	w.setStatus(ref, fresh, finished)
	p.poll()
	w.setStatus(ref, strings.ToUpper(finished), fresh)
	issue := p.poll()[0]
	equal(t, "the statuses entered", lists.Map(ofKind(issue, task.StatusEntered), signalText), []string{finished, fresh})
	equal(t, "the status", issue.Status, fresh)

	for _, news := range []bool{true, false} {
		changed, err := w.Tracker().SetStatus(t.Context(), ref, finished)
		expect.OK(t, err)
		equal(t, "whether the status changed", changed, news)
	}

	_, err := w.Tracker().SetStatus(t.Context(), ref, "On the moon")
	holds(t, "an unknown status is named in its error", err != nil && strings.Contains(err.Error(), "On the moon"))
}

func issueText(t *testing.T, w trackerCase) {
	ref := w.AddIssue(hostile, hostile)
	w.Comment(ref, "tester", hostile)
	read, observed := w.read(ref), w.observe(ref, longAgo())
	tamed(t, read.Title, read.Body, read.Comments[0].Body, observed.Title, ofKind(observed, task.Commented)[0].Text)
}
