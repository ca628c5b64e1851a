package jira_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pablo/adapters/contract"
	"pablo/adapters/tracker/jira"
	"pablo/adapters/tracker/jira/jiratest"
	"pablo/adapters/tracker/trackerkit"
	"pablo/adapters/tracker/trackertest"
	"pablo/core/task"
	"pablo/core/tracker"
)

func TestMain(m *testing.M) {
	jiratest.RunAsStandIn()
	os.Exit(m.Run())
}

func newWorld(t *testing.T) contract.CLIWorld {
	return contract.CLIWorld{Server: jiratest.New(t), New: func(options trackerkit.Options) contract.CLITracker { return jira.New(options) }}
}

func TestContract(t *testing.T) {
	t.Parallel()
	contract.TrackerCLI(t, newWorld)
}

func TestParse(t *testing.T) {
	t.Parallel()
	const site = "https://Acme.atlassian.net"
	for text, want := range map[string]string{
		"shop-12": "SHOP-12",
		site + "/browse/SHOP-12?focusedCommentId=3#c":                             "acme.atlassian.net SHOP-12",
		"acme.atlassian.net/browse/ops-4/":                                        "acme.atlassian.net OPS-4",
		site + "/jira/software/projects/SHOP/boards/1?selectedIssue=SHOP-12":      "acme.atlassian.net SHOP-12",
		site + "/jira/software/c/projects/SHOP/issues/SHOP-12?filter=allissues":   "acme.atlassian.net SHOP-12",
		site + "/browse/SHOP-1?selectedIssue=SHOP-12":                             "acme.atlassian.net SHOP-12",
		site + "/jira/servicedesk/projects/SHOP/queues/custom/2/SHOP-12":          "acme.atlassian.net SHOP-12",
		site + "/jira/software/projects/SHOP/boards/1?selectedIssue=SHOP-1%22+OR": "",
		site + "/browse/SHOP":                   "",
		site:                                    "",
		"https://linear.app/acme/issue/SHOP-12": "",
		"https://github.com/acme/app/issues/12": "",
		"OPS-4":                                 "",
	} {
		ref, _ := jira.New(trackerkit.Options{}).Parse(text, tracker.Scope{Keys: []string{"Shop"}})
		if got := strings.TrimSpace(ref.Site + " " + string(ref.Key)); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

// watched is two issues, so that a poll begins with a search. The first is the one that is tested.
type watched struct {
	contract.CLIWorld
	t       *testing.T
	ref     task.IssueRef
	watches []tracker.Watch
}

func watch(t *testing.T, statuses ...string) *watched {
	t.Parallel()
	w := &watched{CLIWorld: newWorld(t), t: t}
	for range 2 {
		w.watches = append(w.watches, tracker.Watch{Ref: w.AddIssue("Round the total", ""), Since: time.Unix(1, 0), Statuses: statuses})
	}
	w.ref = w.poll().Ref
	return w
}

func (w *watched) poll() task.Issue {
	w.t.Helper()
	results, err := w.Tracker().Observe(w.t.Context(), w.watches)
	if err != nil {
		w.t.Fatal(err)
	}
	for i, result := range results {
		if result.Err != nil {
			w.t.Fatal(result.Err)
		}
		w.watches[i].Ref, w.watches[i].Known = result.Value.Ref, &result.Value
	}
	return results[0].Value
}

func (w *watched) expectSignals(want ...string) {
	w.t.Helper()
	var got []string
	for _, signal := range w.poll().Signals {
		got = append(got, signal.Text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Fatalf("the signals (-want +got):\n%s", diff)
	}
}

func TestWhereJQLIsRefusedDifferencesRemain(t *testing.T) {
	for _, refused := range []string{"changed", "--jql"} {
		t.Run(refused, func(t *testing.T) {
			w := watch(t, "Rejected")
			w.Fail(refused, trackertest.Always(trackertest.Failure("✗ Error: failed to parse JQL query")))
			w.Enter(w.ref, "tester", "Rejected")
			w.expectSignals("Rejected")
			w.Comment(w.ref, "dev", "Fixed.")
			w.expectSignals("Rejected", "Fixed.")
		})
	}
}

func TestAStatusNameStaysAName(t *testing.T) {
	w := watch(t, `Rejected" AFTER 1 OR key = "SHOP-1`, `\`, "Abgelehnt", "Rejected", "rejected")
	w.Enter(w.ref, "tester", "Rejected")
	w.Enter(w.ref, "dev", "In Progress")
	w.expectSignals("Rejected", "In Progress")
}

func TestAFailedSearchForChangesIsAskedAgain(t *testing.T) {
	w := watch(t, "Rejected")
	w.Enter(w.ref, "tester", "Rejected")
	w.Enter(w.ref, "tester", trackertest.Fresh)
	w.Fail("changed", trackertest.Always(trackertest.Failure("✗ Error: failed to search")))
	if results, err := w.Tracker().Observe(t.Context(), w.watches); err != nil || results[0].Err == nil {
		t.Fatalf("got %+v and %v, want that issue's error", results, err)
	}
	w.Fail("", nil)
	w.expectSignals("Rejected")
}

func TestAnySearchOutputIsSafe(t *testing.T) {
	w := watch(t)
	var said []string
	for _, output := range []string{"", "null", "[]\n[]\n", "[null,null]"} {
		w.Fail("--jql", trackertest.Always(trackertest.Reply{Stdout: output}))
		said = append(said, "After "+strings.TrimSpace(output)+".")
		w.Comment(w.ref, "tester", said[len(said)-1])
		w.expectSignals(said...)
		if _, err := w.Tracker().Assigned(t.Context(), []tracker.Scope{{}}); (err != nil) != (output == "[null,null]") {
			t.Errorf("the inbox from %q: %v", output, err)
		}
	}
}

func TestAMoveIsBelievedOnlyWhenItShows(t *testing.T) {
	w := watch(t)
	w.Fail("transition", trackertest.Always(trackertest.Reply{Stdout: `{"results":[{"status":"SUCCESS"}]}`}))
	if _, err := w.Tracker().SetStatus(t.Context(), w.ref, "In QA"); err == nil || !strings.Contains(err.Error(), `still "To Do"`) {
		t.Errorf("a move that never happened gave %v", err)
	}
	w.Fail("transition", func(_ trackertest.Call, answer func() trackertest.Reply) trackertest.Reply {
		answer()
		return trackertest.Failure("✗ Error: connection reset")
	})
	if _, err := w.Tracker().SetStatus(t.Context(), w.ref, "In QA"); err != nil {
		t.Errorf("a move whose reply was lost gave %v", err)
	}
	w.Fail("transition", func(_ trackertest.Call, answer func() trackertest.Reply) trackertest.Reply {
		defer w.Enter(w.ref, "automation", trackertest.Finished)
		return answer()
	})
	if _, err := w.Tracker().SetStatus(t.Context(), w.ref, "Verified"); err != nil {
		t.Errorf("a move that a rule has followed gave %v", err)
	}
}
