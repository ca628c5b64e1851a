package web_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/adapters/sim"
	"pablo/adapters/web"
	"pablo/core/engine"
	"pablo/core/storage"
	"pablo/core/task"
)

func (s *site) put(tasks ...task.Task) {
	s.Helper()
	for _, t := range tasks {
		s.write(func(w storage.Writer) error { return w.PutTask(t) })
	}
}

func approved(id task.ID) task.Task {
	t := red()
	t.ID, t.State, t.Title, t.Issue, t.CI, t.Cause = id, task.NeedsTesting, "Round the total", nil, task.CIWatch{Verdict: task.Green, Head: "abc"}, task.Cause{}
	t.Branch, t.Since = "round", now.Add(-time.Hour)
	t.PR.Ref.Number, t.PR.Checks, t.PR.Mergeability = 32, t.PR.Checks[:1], task.Mergeable
	return t
}

func TestTheBoardFollowsTheOrderOfNextSteps(t *testing.T) {
	s := newSite(t).busy()
	s.put(approved(4), task.Task{ID: 5, Project: "shop", Title: "Sell teapots", State: task.InProgress, Since: now.Add(-9 * time.Hour)})
	page := s.shows("/", http.StatusOK, "<title>(2)", "2 tasks need you", "1 in progress", `id="turn-1"`, "resolve the conflicts with main", "got 3 rows",
		`id="turn-4"`, "merge", `id="lane-in-progress"`, "finish it and hand it over", `id="lane-approved"`)
	s.lacks(page, `id="turn-5"`, "needs-testing")
	s.shows("/tasks/4", http.StatusOK, "pablo merge 4", `id="merge"`, "ready to merge", "Nothing blocks")
	s.shows("/tasks/1", http.StatusOK, "pablo sync 1 --apply", "Why CI is red", "also fails on main", "export_test.go:12: got 3 rows", `id="merge"`, "blockers")
}

func discussion() task.Discussion {
	by := func(login task.Login, bot bool, body string) []task.Comment {
		return []task.Comment{{ID: task.CommentID(body), Author: task.Account{Login: login, Bot: bot}, At: now.Add(-time.Minute), Body: body}}
	}
	return task.Discussion{Threads: []task.Thread{
		{ID: "a", Path: "csv.go", Line: 4, Code: " a\n+limit := 3", Comments: by("reviewer-a", false, "Too **few**.\n```suggestion\nlimit := 5\n```\nThanks.")},
		{ID: "b", Path: "csv.go", Line: 9, Resolved: true, Comments: by("reviewer-a", false, "Long settled")},
		{ID: "c", Path: "csv.go", Line: 1, Comments: by("linter", true, "A nit")},
		{ID: "d", Path: "csv.go", Line: 2, Comments: by("linter", true, "Another nit")},
	}}
}

func TestThreadsHaveTheirCodeAndDrafts(t *testing.T) {
	s := newSite(t).busy()
	draft := task.DraftComment{ID: task.NewShortID("a", func(task.ShortID) bool { return false }), Text: "Raised. <!-- unseen -->", Resolve: true}
	s.write(func(w storage.Writer) error {
		return errors.Join(w.PutDiscussion(1, discussion()), w.PutDrafts(1, []task.DraftComment{draft}))
	})
	s.lacks(s.shows("/tasks/1", http.StatusOK, "3 open, 1 settled", "csv.go:4", "<ins>+limit := 3", "<strong>few</strong>", "<del>-limit := 3", "<ins>+limit := 5", "Thanks.",
		"Your draft", "resolves the thread", "&lt;!-- unseen", "2 remarks from bots", "A nit"), "Long settled", "suggestion")
}

func TestNothingIsJudgedBySettingsThatAreNotTheUsers(t *testing.T) {
	const withQA = "qa.passed_label = 'ok'\n[projects.shop]\npath = 'shop'\n"
	s := newSite(t)
	s.put(approved(1))
	s.configure("them = 'nord'\n" + withQA)
	s.Handler = web.Handler(engine.On(s.ports), "shop")
	for _, path := range []string{"/", "/tasks/1"} {
		s.lacks(s.shows(path, http.StatusOK, "judges nothing", "Round the total"), "ready to merge", "needs you", "approval", "👍", "pablo merge")
	}
	s.lacks(s.shows("/metrics", http.StatusOK, "pablo_tasks{"), "pablo_tasks_your_turn{", "pablo_task_flags{")
	s.configure(withQA)
	s.shows("/", http.StatusOK, "with QA")
	s.configure("them = 'nord'\n\n" + withQA)
	s.shows("/", http.StatusOK, "last good settings", "with QA")
}

func TestALogOutlastsAMistakeAndIsOnlyAddedTo(t *testing.T) {
	s := newSite(t).busy()
	s.log(1, "first\nsec")
	s.shows("/tasks/1/runs/1", http.StatusOK, `data-from="0" data-to="6">first`, "<span>sec</span>")
	s.configure("them = 'nord'\n")
	s.log(1, "ond\n"+strings.Repeat("many\n", 10_000))
	s.lacks(s.shows("/tasks/1/runs/1?log=6", http.StatusOK, "has a mistake", `data-from="6" data-to="50013">second`), "first")
}

func TestOneProjectHasItsOwnFigures(t *testing.T) {
	s, queued, other := newSite(t).busy(), delivery(), red()
	queued.ID, queued.Status, other.Issue.Ref.Tracker = 2, task.RunQueued, "jira"
	s.put(other)
	s.write(func(w storage.Writer) error {
		return errors.Join(w.PutRun(queued), w.PutShared(task.Shared{
			Polled: now, Spend: task.Spend{}.Plus("api", 9, 0, now.AddDate(0, 0, -1)).Plus("shop", 1.25, 0, now).Plus("api", 0.5, 0, now),
			Sources: map[task.SourceName]task.Source{"jira": {Error: "Jira is down"}},
		}))
	})
	s.shows("/", http.StatusOK, "Under way", "Jira is down", "$1.75 today")
	s.Handler = web.Handler(engine.On(s.ports), "api")
	s.lacks(s.shows("/", http.StatusOK, "$0.50 today"), "Under way", "Jira is down")
	s.shows("/metrics", http.StatusOK, "pablo_cost_today_usd 0.5")
}

// breakStore returns what mends it.
func (s *site) breakStore() func() {
	database := filepath.Join(s.paths.State, "pablo.db")
	s.must(errors.Join(os.Rename(database, database+".away"), os.Mkdir(database, 0o700)))
	return func() { s.must(errors.Join(os.Remove(database), os.Rename(database+".away", database))) }
}

func TestAnUnreadableStoreLeavesEachLastPage(t *testing.T) {
	s := newSite(t).busy()
	s.log(1, "a line of the log\n")
	pages := map[string]string{"/tasks/1": "launched sdlc", "/tasks/WEB-7": "launched sdlc", "/tasks/1/runs/1": "a line of the log", "/runs": "137.5k", "/closed": "Rename the header"}
	for path := range pages {
		s.shows(path, http.StatusOK)
	}
	mend := s.breakStore()
	for path, kept := range pages {
		s.shows(path, http.StatusServiceUnavailable, "store cannot be read", "how things stood at 12:00", kept)
	}
	mend()
	s.lacks(s.shows("/tasks/1", http.StatusOK), "cannot be read")
}

func TestTheSessionIsOfferedWhileItsWorktreeIsThere(t *testing.T) {
	s, working := newSite(t), red()
	working.Worktree = t.TempDir()
	run := task.Run{Task: 1, Harness: sim.HarnessName, Dir: working.Worktree, Session: "s-42"}
	run.ID, run.Name, run.Status = 1, task.CIAnalyst, task.RunDone
	s.write(func(w storage.Writer) error { return errors.Join(w.PutTask(working), w.PutRun(run)) })
	s.must(os.WriteFile(filepath.Join(working.Worktree, ".git"), nil, 0o600))
	paths := []string{"/tasks/1", "/tasks/1/runs/1"}
	for _, path := range paths {
		s.shows(path, http.StatusOK, `id="resume" tabindex="0"`, working.Worktree)
	}
	s.must(os.Remove(filepath.Join(working.Worktree, ".git")))
	for _, path := range paths {
		s.lacks(s.shows(path, http.StatusOK), `id="resume"`, working.Worktree)
	}
}

func TestAHeldWorkflowHasOneDuration(t *testing.T) {
	s, run := newSite(t).busy(), delivery()
	run.Started = run.Started.Add(-7 * time.Second)
	run.Status, run.Ended, run.Hold = task.RunHeld, time.Time{}, task.Hold{Kind: task.HoldBlocked}
	s.write(func(w storage.Writer) error { return w.PutRun(run) })
	for path, times := range map[string]int{"/runs": 1, "/tasks/1": 2, "/tasks/1/runs/1": 2} {
		if page := s.shows(path, http.StatusOK); strings.Count(page, ">5m07s<") != times {
			t.Errorf("%s should say 5m07s %d times:\n%s", path, times, page)
		}
	}
}

func TestAPageHasEveryAddressThatOneWouldGuess(t *testing.T) {
	s := newSite(t).busy()
	for _, path := range []string{"/tasks/WEB-7", "/tasks/web-7/", "/tasks/1/", "/tasks/%2331/", "/tasks/shop%2331", "/tasks/export", "/tasks/1/runs", "/tasks/WEB-7/runs/1/", "/runs/", "/tasks/"} {
		s.shows(path, http.StatusOK, "Export the orders")
	}
	s.shows("/inbox/", http.StatusOK, "Gift cards")
	s.shows("/closed/", http.StatusOK, "Rename the header")
	s.shows("/metrics/", http.StatusOK, "pablo_tasks{")
}
