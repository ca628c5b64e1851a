package sample

import (
	"fmt"
	"strings"
	"time"

	"pablo/core/git"
	"pablo/core/query"
	"pablo/core/task"
)

// The morning's tasks, in the order of the board.
const (
	Analysed task.ID = iota + 1
	Drafted
	Red
	Unreviewed
	Waiting
	Approved
	Criticised

	lastTask = int(Criticised)
)

const head task.SHA = "3f2a1c9d41b7e05c8a6f2d9b3e7c1a5f0d8b4e62"

func ago(minutes int) time.Time {
	return time.Date(2026, time.March, 11, 10, 42, 0, 0, time.UTC).Add(-time.Duration(minutes) * time.Minute)
}

// Morning is seven tasks of two projects, with one in most lanes.
func Morning() *World {
	agents := []task.Agent{task.CIAnalyst, task.PRFeedback, task.TaskAnalyst, task.TaskFeedback}
	w := &World{
		Rest: query.Snapshot{
			Conditions: query.Conditions{Now: ago(0), Polled: ago(0), PollInterval: 30 * time.Second, SpentToday: 0.42},
			Projects:   []task.Project{"api", "shop"}, Agents: map[task.Project][]task.Agent{"api": agents, "shop": agents},
			Inbox: task.Inbox{Fetched: ago(2), Items: []task.InboxItem{
				{Project: "shop", Pull: &pull("shop", 220, "Bump the payment client").PullSummary},
				{Project: "shop", Issue: issue("SHOP-440", "Gift cards expire a day early")},
				{Project: "api", Issue: issue("API-81", "Document the webhook retries")},
			}},
		},
		Tasks: tasks(),
		AllRuns: []task.Run{
			run(1, Analysed, task.TaskAnalyst, 25, 0.21, analysis),
			run(2, Red, task.CIAnalyst, 12, 0.14, diagnosis),
			run(3, Criticised, task.PRFeedback, 1, 0.07, "Reading the two open threads."),
		},
		History: []task.Transition{
			{At: ago(190), To: task.InProgress, By: task.ByUser, Why: "started from SHOP-412"},
			{At: ago(21), From: task.InProgress, To: task.Draft, By: task.ByUser, Why: "handed over 3f2a1c9 in #218"},
			{At: ago(12), From: task.Draft, To: task.CIRed, By: task.ByPoller, Why: "check `unit` failed on 3f2a1c9"},
		},
		Notes:   []task.Note{{At: ago(12), Text: "launched ci-analyst as run 2"}},
		Issue:   task.IssueText{Issue: *issue("SHOP-412", "Retry the stock sync on 429"), Body: "The warehouse throttles us at night, and the sync **gives up**."},
		Written: review(),
		Patch:   patch,
		Output:  "read sync/backoff.go\nread sync/backoff_test.go\n",
		Unsaved: []git.Change{{Path: "export/csv.go", Kind: git.New}, {Path: "orders/routes.go", Kind: git.Modified}},
	}
	running := &w.AllRuns[2]
	running.Status, running.Ended = task.RunRunning, time.Time{}
	for _, r := range w.AllRuns {
		w.Task(r.Task).LastRun = &r.RunSummary
	}
	return w
}

func tasks() []task.Task {
	all := []task.Task{
		started(Analysed, "SHOP-431", "Export orders as CSV", task.InProgress, 25, "started from SHOP-431"),
		started(Drafted, "API-74", "Rate-limit the search route", task.Draft, 4, "handed over 3f2a1c9 in #92"),
		started(Red, "SHOP-412", "Retry the stock sync on 429", task.CIRed, 12, "check `unit` failed on 3f2a1c9"),
		started(Unreviewed, "SHOP-398", "Show VAT on the invoice", task.WaitingReview, 310, "marked #211 ready"),
		started(Waiting, "API-70", "Drop the legacy token header", task.WaitingReview, 185, "marked #90 ready"),
		started(Approved, "SHOP-377", "Keep the basket after login", task.NeedsTesting, 48, "reviewer-b approved"),
		started(Criticised, "API-77", "Paginate the orders endpoint", task.RequestChanges, 1, "reviewer-a asked for changes"),
	}
	for i, number := range []int{92, 218, 211, 90, 204, 94} {
		t := &all[i+1]
		t.PR, t.CI = pull(t.Project, number, t.Title), task.CIWatch{Verdict: task.Green, Head: head}
		t.PR.Draft = t.State == task.Draft || t.State == task.CIRed || t.State == task.RequestChanges
	}
	drafted, red := &all[Drafted-1], &all[Red-1]
	drafted.CI.Verdict, drafted.CI.PendingSince, drafted.PR.Checks[0].State = task.Pending, ago(4), task.CheckInProgress
	red.CI.Verdict, red.PR.Checks[0].State, red.Attention.Unread = task.Red, task.CheckFailure, "ci-analyst has reported"
	all[Approved-1].PR.Reviews = []task.Review{{ID: "1", Author: task.Account{Login: "reviewer-b"}, State: task.ReviewApproved, At: ago(48)}}
	all[Approved-1].QA.Baseline, all[Analysed-1].Cause.By = ago(48), task.ByUser
	return all
}

func started(id task.ID, key task.IssueKey, title string, state task.State, minutes int, why string) task.Task {
	project, _, _ := strings.Cut(strings.ToLower(string(key)), "-")
	branch := strings.ToLower(strings.Join(append([]string{string(key)}, strings.Fields(title)[:4]...), "-"))
	return task.Task{
		ID: id, Project: task.Project(project), Title: title, Issue: issue(key, title), Workplace: task.Workplace{Branch: task.Branch(branch), Base: "main"},
		State: state, Since: ago(minutes), Cause: task.Cause{By: task.ByPoller, Why: why},
	}
}

func issue(key task.IssueKey, title string) *task.Issue {
	return &task.Issue{Ref: task.IssueRef{Key: key}, Title: title, Status: "To do", URL: "https://tracker.example/" + string(key), Updated: ago(200)}
}

func pull(project task.Project, number int, title string) *task.PullRequest {
	pr := &task.PullRequest{Head: head, Base: "main", PullSummary: task.PullSummary{
		Ref: task.PullRef{Number: number}, Title: title, State: task.PullOpen, Author: task.Account{Login: "dev"},
		URL: fmt.Sprintf("https://forge.example/acme/%s/pull/%d", project, number), Created: ago(320), Updated: ago(90),
	}}
	for i, name := range []string{"unit", "lint", "build", "integration", "licences"} {
		pr.Checks = append(pr.Checks, task.Check{ID: int64(i + 1), Name: name, Workflow: "CI", State: task.CheckSuccess})
	}
	return pr
}

func run(id task.RunID, of task.ID, name task.Agent, minutes int, cost task.USD, report string) task.Run {
	return task.Run{
		RunSummary: task.RunSummary{ID: id, Name: name, Status: task.RunDone, Head: head}, Task: of,
		Queued: ago(minutes), Started: ago(minutes), Ended: ago(minutes).Add(52 * time.Second),
		Harness: "opencode", Session: task.Session(fmt.Sprint("ses_", id)), Usage: task.Usage{Tokens: int(cost * 220_000), Cost: cost}, Report: report,
	}
}

const analysis = `## Plan

The orders page already builds the right query in **orders/list.go**. Stream its rows instead of paging them.

1. Add a writer in export/csv.go.
2. Route it, behind the page's own permission.
`

const diagnosis = "## Cause\n\n" +
	"`TestRetry` expects three attempts, but the loop in `sync/backoff.go:41` now stops after **two**. The test is right: the first try is being counted twice.\n\n" +
	"## Fix\n\n" +
	"```diff\n- for try := 1; try < b.Max; try++ {\n+ for try := 1; try <= b.Max; try++ {\n```\n\n" +
	"It passes on `main`, so this is no flake.\n"

const patch = `diff --git a/sync/backoff.go b/sync/backoff.go
index 5d1c2aa..9be04f1 100644
--- a/sync/backoff.go
+++ b/sync/backoff.go
@@ -40,3 +40,3 @@ func (b Backoff) Do(call func() error) error {
 	var err error
-	for try := 0; try < b.Max; try++ {
+	for try := 1; try < b.Max; try++ {
 		if err = call(); !throttled(err) {`
