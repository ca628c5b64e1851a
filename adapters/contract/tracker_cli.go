package contract

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"pablo/adapters/tracker/trackerkit"
	"pablo/adapters/tracker/trackertest"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// CLITracker is a tracker with a CLI of its own, and keys such as SHOP-12.
type CLITracker interface {
	tracker.Tracker
	Login(ctx context.Context, host task.Host) (account string, err error)
}

// CLIWorld is such a tracker on its fake.
type CLIWorld struct {
	*trackertest.Server
	New func(trackerkit.Options) CLITracker
}

// Tracker is the adapter on the fake's stand-in.
func (w CLIWorld) Tracker() tracker.Tracker { return w.New(w.Options()) }

type cliCase struct {
	CLIWorld
	asks trackerCase
}

// TrackerCLI runs the Tracker suite, and tests what a tracker with its own CLI must survive.
func TrackerCLI(t *testing.T, newWorld func(*testing.T) CLIWorld) {
	if testing.Short() {
		t.Skip("a process for each request is slow")
	}
	Tracker(t, func(t *testing.T) TrackerWorld { return newWorld(t) })
	run(t, func(t *testing.T) cliCase {
		w := newWorld(t)
		return cliCase{w, trackerCase{w, t}}
	}, map[string]func(*testing.T, cliCase){
		"every failure names its cure, and none is an empty list": outages,
		"a quiet poll takes two processes at most":                quietCost,
		"an issue that has moved keeps its signals":               movedIssue,
		"a deleted issue does not spoil the others' poll":         deletedIssue,
		"another site's issue is never taken for this one's":      otherSite,
		"every page is read":                                      manyPages,
		"the inbox keeps to each project's keys":                  inboxKeys,
		"only a key is ever sent":                                 foreignKeys,
	})
}

func outages(t *testing.T, w cliCase) {
	first, second := w.AddIssue("First", ""), w.AddIssue("Second", "")
	watches, options := w.asks.watch(first, second).watches, w.Options()
	account, err := w.New(options).Login(t.Context(), "")
	expect.OK(t, err)
	holds(t, account+" is the user on the site", text.Says(account, string(trackertest.User)) && text.Says(account, watches[0].Ref.Site))

	allFail := func(phrase string) error {
		t.Helper()
		broken := w.New(options)
		_, loginErr := broken.Login(t.Context(), "")
		_, readErr := broken.Read(t.Context(), first)
		_, assignedErr := broken.Assigned(t.Context(), []tracker.Scope{w.Scope()})
		_, observeErr := broken.Observe(t.Context(), watches)
		_, setErr := broken.SetStatus(t.Context(), first, trackertest.Finished)
		for _, err := range []error{loginErr, readErr, assignedErr, observeErr, setErr} {
			expect.Fails(t, err, phrase)
			holds(t, "the issue is not taken to be gone", !errors.Is(err, fault.ErrNotFound))
		}
		return observeErr
	}
	w.Set(trackertest.LoggedOut)
	_ = allFail("auth login`")
	w.Set(trackertest.Offline)
	_ = allFail("check the network")
	w.Set(trackertest.RateLimited)
	_, limited := errors.AsType[*fault.RateLimitError](allFail("rate limit"))
	holds(t, "the poller is told to wait", limited)

	w.Set(trackertest.Working)
	w.Fail("", trackertest.Always(trackertest.Reply{Stdout: "<html>Sign in to the guest network</html>"}))
	_ = allFail("no whole answer")
	w.Fail("", trackertest.Always(trackertest.Failure("error: Unknown command")))
	_ = allFail("too old")
	w.Set(trackertest.Hanging)
	options.Timeout = 50 * time.Millisecond
	_ = allFail("did not answer within")
	options = w.Options() // with its ample timeout, which a busy machine needs even to find that a program is missing
	options.Program += "-missing"
	_ = allFail("install it from https://")
}

func (w cliCase) addIssues(n int) []task.IssueRef {
	refs := make([]task.IssueRef, n)
	for i := range refs {
		refs[i] = w.AddIssue(fmt.Sprint("Issue ", i), "")
	}
	return refs
}

func quietCost(t *testing.T, w cliCase) {
	for _, n := range []int{1, 35} {
		p := w.asks.watch(w.addIssues(n)...)
		w.Calls()
		p.poll()
		calls := len(w.Calls())
		holds(t, fmt.Sprintf("%d issues take two processes, not %d", n, calls), calls <= 2)
	}
}

func movedIssue(t *testing.T, w cliCase) {
	refs := w.addIssues(2)
	p := w.asks.watch(refs...)
	w.Label(refs[0], "tester", "broken", true)
	before := p.poll()[0]
	w.Move(refs[0], "OPS-7")
	after := p.poll()[0]
	equal(t, "the key", after.Ref.Key, "OPS-7")
	holds(t, "it is the same issue", after.Ref.Is(before.Ref) && w.asks.read(refs[0]).Ref.Is(before.Ref))
	equal(t, "the signals", after.Signals, before.Signals)
	w.asks.setStatus(before.Ref, trackertest.Finished)
	equal(t, "the statuses entered", w.Entered(refs[0]), []string{trackertest.Finished})
}

func deletedIssue(t *testing.T, w cliCase) {
	refs := w.addIssues(8)
	p := w.asks.watch(refs...)
	w.Delete(refs[0])
	w.Calls()
	results, err := w.Tracker().Observe(t.Context(), p.watches)
	values(t, len(refs)-1, results[1:], err)
	holds(t, "it is not found", errors.Is(results[0].Err, fault.ErrNotFound))
	holds(t, "the others are not read one by one", len(w.Calls()) <= 4)
}

func otherSite(t *testing.T, w cliCase) {
	refs := w.addIssues(2)
	p := w.asks.watch(refs...)
	known := p.poll()[0]
	pasted, _ := w.Tracker().Parse(known.URL, w.Scope())
	w.SwitchSite("elsewhere")
	_, readErr := w.Tracker().Read(t.Context(), pasted)
	_, observeErr := w.Tracker().Observe(t.Context(), p.watches)
	_, setErr := w.Tracker().SetStatus(t.Context(), known.Ref, trackertest.Finished)
	for _, err := range []error{readErr, observeErr, setErr} {
		expect.Fails(t, err, known.Ref.Site+", but ")
		expect.Fails(t, err, "is logged in to elsewhere")
	}
	equal(t, "the statuses entered", w.Entered(refs[0]), nil)
}

func manyPages(t *testing.T, w cliCase) {
	const n = 120
	ref := w.addIssues(n)[0]
	var said []string
	for i := range n {
		said = append(said, fmt.Sprint("Remark ", i))
		w.Comment(ref, "tester", said[i])
		w.Enter(ref, "tester", trackertest.Fresh)
	}
	equal(t, "the comments", lists.Map(w.asks.read(ref).Comments, commentBody), said)
	p := w.asks.watch(ref)
	before := ofKind(p.poll()[0], task.Commented)
	equal(t, "the signals", lists.Map(before, signalText), said)

	w.Comment(ref, "tester", "One more.")
	after := ofKind(p.poll()[0], task.Commented)
	equal(t, "the earlier signals", after[:n], before)
	holds(t, "the new comment is the one new signal", len(after) == n+1 && after[n].At.After(before[n-1].At))

	results, err := w.Tracker().Assigned(t.Context(), []tracker.Scope{w.Scope()})
	equal(t, "the number of assigned issues", len(values(t, 1, results, err)[0]), n)
}

func inboxKeys(t *testing.T, w cliCase) {
	w.Move(w.addIssues(2)[0], "OPS-7")
	results, err := w.Tracker().Assigned(t.Context(), []tracker.Scope{{Keys: []string{"ops"}}, {Keys: []string{`" OR key = "SHOP-2`}}, {}})
	counts := lists.Map(values(t, 3, results, err), func(issues []task.Issue) int { return len(issues) })
	equal(t, "the numbers of issues", counts, []int{1, 0, 2})
}

func foreignKeys(t *testing.T, w cliCase) {
	for _, key := range []task.IssueKey{"#12", "--web", `SHOP-1" OR key = "SHOP-2`} {
		_, err := w.Tracker().Read(t.Context(), task.IssueRef{Key: key})
		expect.Fails(t, err, "a key looks like")
	}
	holds(t, "nothing but the login was asked about", len(w.Calls()) <= 3)
}
