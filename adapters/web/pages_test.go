package web_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pablo/adapters/web"
	"pablo/core/engine"
	"pablo/core/query"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/timeline/timelinetest"
)

func TestTheBoardHasYourTurnFirstAndThenTheLanes(t *testing.T) {
	s := newSite(t).busy()
	page := s.shows("/", http.StatusOK, "<title>(1) Board", "1 task needs you", "Export the orders", "conflicts with main",
		`id="lane-waiting"`, "Drop version one", "5h", `id="lane-ci-red"`, "WEB-7", "#31", "unit", "12m")
	s.lacks(page, "Rename the header", `id="lane-draft"`, "Nothing is polling")
}

func TestAnEmptyBoardSaysHowToBegin(t *testing.T) {
	s := newSite(t)
	s.shows("/", http.StatusOK, "No tasks", "pablo start")
	s.shows("/runs", http.StatusOK, "No runs yet")
	s.shows("/inbox", http.StatusOK, "has not been fetched")
	s.shows("/closed", http.StatusOK, "No task has been closed")
}

func TestTheLists(t *testing.T) {
	s := newSite(t).busy()
	s.shows("/runs", http.StatusOK, `href="/tasks/1/runs/1"`, "sdlc", "done", "WEB-7", "5m00s", "137.5k", "$0.69")
	s.shows("/inbox", http.StatusOK, "WEB-9", "Gift cards", "#40", "Bump the client", "draft pull request")
	s.lacks(s.shows("/closed", http.StatusOK, "Rename the header", "merged"), "Drop version one")
	s.shows("/metrics", http.StatusOK, `pablo_tasks{project="shop",state="ci-red"} 1`, `pablo_runs_total{project="shop",name="sdlc",status="done"} 1`)
}

func TestATasksPage(t *testing.T) {
	newSite(t).busy().shows("/tasks/1", http.StatusOK, "your turn", "check <code>unit</code> failed", "conflicts with main",
		"scout", `x="0.00%" width="10.00%"`, "build 1", "2 tries", "Attempt 1", "a comma split the field", "Attempt 2", "<strong>CSV</strong>",
		"History", "a check failed", "launched sdlc", "by you", "started from WEB-7",
		"1 of 2 passed", `href="https://ci.example/1"`, "timed out", "lint", "reviewer-a", "approved", `href="https://tracker.example/7"`)
}

func TestARunsPageHasTheEndOfItsLog(t *testing.T) {
	s := newSite(t).busy()
	s.shows("/tasks/1/runs/1", http.StatusOK, "5m00s", "137.5k", "$0.69", "build 1", "has been pruned")
	s.log(1, "the first line\n"+strings.Repeat("one of many lines\n", 10_000)+"\x1b[31mthe <last> line\n")
	s.lacks(s.shows("/tasks/1/runs/1", http.StatusOK, "pablo logs 1", "\">one of many lines\n", "the &lt;last&gt; line"), "the first line", "\x1b")
}

func TestAHeldRunSaysHowToAnswer(t *testing.T) {
	s, run := newSite(t).busy(), delivery()
	run.Status, run.Ended, run.Hold = task.RunHeld, time.Time{}, task.Hold{Kind: task.HoldBlocked, Phase: "plan", Why: "which delimiter?"}
	s.write(func(w storage.Writer) error { return w.PutRun(run) })
	s.shows("/tasks/1", http.StatusOK, "Held at plan", "which delimiter?", "pablo approve 1")
}

func TestWhatIsNotThere(t *testing.T) {
	s := newSite(t).busy()
	for path, want := range map[string]string{
		"/tasks/9": "no task", "/tasks/x": "no task", "/tasks/-1": "no task", "/tasks/%20": "no task", "/elsewhere": "no such page",
		"/tasks/2/runs/1": "task 2 has no such run", "/static/none.css": "not found", "/static/..%2Fdashboard.go": "",
	} {
		if response := s.ask(http.MethodGet, path, nil); response.Code/100 != 4 || !strings.Contains(response.Body.String(), want) {
			t.Errorf("%s: %d\n%s", path, response.Code, response.Body)
		}
	}
}

func TestOneProject(t *testing.T) {
	s := newSite(t).busy()
	s.Handler = web.Handler(engine.On(s.ports), "api")
	s.lacks(s.shows("/", http.StatusOK, "Nothing needs you", "Drop version one"), "Export the orders")
	s.lacks(s.shows("/metrics", http.StatusOK), "shop")
	s.shows("/runs", http.StatusOK, "No runs yet")
	s.shows("/tasks/1", http.StatusNotFound, "in project shop, not api")
}

func TestTroubleIsShownAboveTheBoard(t *testing.T) {
	s := newSite(t).busy()
	s.write(func(w storage.Writer) error { return w.PutShared(task.Shared{Polled: now.Add(-time.Hour)}) })
	s.shows("/", http.StatusOK, "Nothing is polling", "pablo install")
	s.write(func(w storage.Writer) error {
		return w.PutShared(task.Shared{
			Sources: map[task.SourceName]task.Source{"forge": {Error: "logged out; run `gh auth login`", Answered: now.Add(-time.Hour)}},
			Pause:   &task.Pause{Why: "the day's budget is spent"}, Notices: map[task.NoticeKey]string{"drafts": "no drafts here"},
		})
	})
	s.shows("/", http.StatusOK, "<code>gh auth login</code>", "1h ago", "Agents are paused", "budget is spent", "no drafts here", "Export the orders")
}

func TestABrokenConfigurationIsShownInPlace(t *testing.T) {
	s := newSite(t).busy()
	s.configure("them = 'nord'\n")
	for _, path := range []string{"/", "/runs", "/tasks/1", "/tasks/1/runs/1"} {
		s.shows(path, http.StatusOK, "configuration has a mistake", "pablo.toml:1", "Export the orders")
	}
	s.shows("/metrics", http.StatusOK, "pablo_tasks{")
	s.configure("theme = 'nord'\n")
	s.lacks(s.shows("/", http.StatusOK), "mistake")
}

func TestAnUnreadableStoreLeavesTheLastBoard(t *testing.T) {
	s := newSite(t).busy()
	s.shows("/", http.StatusOK)
	database := filepath.Join(s.paths.State, "pablo.db")
	s.must(errors.Join(os.Remove(database), os.Mkdir(database, 0o700)))
	s.shows("/", http.StatusServiceUnavailable, "store cannot be read", "pablo.db", "how things stood", "Export the orders")
	for _, path := range []string{"/runs", "/closed", "/tasks/1", "/tasks/1/runs/1", "/metrics"} {
		s.shows(path, http.StatusServiceUnavailable, "pablo.db")
	}
	s.Handler = web.Handler(engine.On(s.ports), "")
	s.lacks(s.shows("/", http.StatusServiceUnavailable, "store cannot be read"), "No tasks")
}

func TestOutsideTextStaysText(t *testing.T) {
	s := newSite(t)
	const markup, script = "`\"'><u onclick=x>\x1b[2J\u202e`", "javascript:alert(1)"
	hostile, run := red(), delivery()
	hostile.Title, hostile.Request, hostile.Branch, hostile.Worktree, hostile.State = markup, markup+"?", markup, markup, markup
	hostile.Cause.Why, hostile.Attention.Unread, hostile.Issue.Status, hostile.Issue.Ref.Key = markup, markup, markup, markup
	hostile.Issue.URL, hostile.PR.URL, hostile.PR.Reviews[0].Author.Login = script, " "+script, markup
	hostile.PR.Checks = []task.Check{{Name: markup, State: task.CheckFailure, Description: markup, URL: script}, {Name: "a", State: markup}, {Name: "b", URL: "data:text/html,x"}}
	hostile.CI.Failures = []task.Failure{{ID: hostile.PR.Checks[0].FailureID("abc"), Cause: markup, Command: markup, Error: markup}}
	run.Name, run.Error, run.Report, run.Model, run.Phases[2].Attempts[0].Gates[1].Output = markup, markup, markup+"?", markup, markup
	s.write(func(w storage.Writer) error {
		return errors.Join(w.PutTask(hostile), w.PutRun(run), w.AddNote(1, task.Note{Text: markup}), w.PutDiscussion(1, task.Discussion{Threads: []task.Thread{{
			ID: "t", Path: markup, Line: 1, Code: "+```\n" + markup, Comments: []task.Comment{{Author: task.Account{Login: markup}, Body: markup + "\n```suggestion\n" + markup + "\n```"}},
		}}}),
			w.PutInbox(task.Inbox{Items: []task.InboxItem{{Issue: &task.Issue{Title: markup, URL: script}}}}))
	})
	s.log(1, markup)
	for _, path := range []string{"/", "/inbox", "/runs", "/tasks/1", "/tasks/1/runs/1"} {
		s.lacks(s.shows(path, http.StatusOK, "&lt;u onclick"), "<u ", "\x1b", "\u202e", "javascript:", "data:")
	}
}

// withRun spares a property the store's writes.
type withRun struct {
	web.Views
	run task.Run
}

func (withRun) Snapshot(context.Context, query.Filter) (query.Snapshot, error) {
	return query.Snapshot{Conditions: query.Conditions{Now: now}}, nil
}

func (w withRun) Detail(context.Context, task.ID) (query.Detail, error) {
	return query.Detail{Runs: []query.RunView{{Run: w.run}}}, nil
}

func (withRun) Named(context.Context, string, task.Project) (task.Task, error) {
	return task.Task{}, nil
}

func (withRun) Log(context.Context, task.RunID, bool, io.Writer) error { return nil }

func TestAnyRunCanBeShown(t *testing.T) {
	s := newSite(t)
	rapid.Check(t, func(t *rapid.T) {
		s.Handler = web.Handler(withRun{run: timelinetest.Any(t, now)}, "")
		response := s.ask(http.MethodGet, "/tasks/1/runs/1", nil)
		if page := response.Body.String(); response.Code != http.StatusOK || strings.Contains(page, "<script>") || strings.ContainsAny(page, "\x1b\a") {
			t.Fatalf("status %d:\n%s", response.Code, page)
		}
	})
}
