package web_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/adapters/config"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/shell"
	"pablo/adapters/sim"
	"pablo/adapters/web"
	"pablo/core/agent"
	"pablo/core/engine"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/timeline/timelinetest"
	"pablo/store"
)

var now = time.Date(2030, time.March, 4, 12, 0, 0, 0, time.UTC)

// site is the dashboard on a real engine and store. It has no forge or tracker, so asking one would crash.
type site struct {
	*testing.T
	http.Handler
	paths config.Paths
	ports engine.Ports
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	home := t.TempDir()
	paths, err := config.Locate(func(name string) string { return map[string]string{"PABLO_HOME": home, "HOME": home}[name] })
	s := &site{T: t, paths: paths, ports: engine.Ports{
		Config: config.New(paths, config.Choices{}), Store: store.New(paths.State), Locks: store.NewLocks(paths.State),
		Files: files.New(paths.State), RunFiles: files.New(paths.State), Shell: shell.Shell{},
		Harnesses: map[task.Harness]agent.Harness{sim.HarnessName: sim.Harness{}},
		Clock:     func() time.Time { return now },
	}}
	s.must(err)
	s.Handler = web.Handler(engine.On(s.ports), "")
	s.configure("[projects.shop]\npath = 'shop'\n[projects.api]\npath = 'api'\n")
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) configure(toml string) {
	s.must(os.WriteFile(filepath.Join(s.paths.Config, "pablo.toml"), []byte(toml), 0o600))
}

func (s *site) write(change func(storage.Writer) error) {
	s.Helper()
	s.must(s.ports.Store.Update(change))
}

func (s *site) log(id task.RunID, text string) {
	log, err := s.ports.RunFiles.AppendLog(id)
	s.must(err)
	_, err = io.WriteString(log, text)
	s.must(errors.Join(err, log.Close()))
}

func red() task.Task {
	return task.Task{
		ID: 1, Project: "shop", Title: "Export the orders", State: task.CIRed, Created: now.Add(-time.Hour), Since: now.Add(-12 * time.Minute),
		Cause: task.Cause{By: task.ByPoller, Why: "check `unit` failed"}, CI: task.CIWatch{Verdict: task.Red, Head: "abc", Failures: []task.Failure{{ID: "7", Cause: "export_test.go:12: got 3 rows", Base: task.Red}}},
		Workplace: task.Workplace{Branch: "export", Base: "main"},
		Issue:     &task.Issue{Ref: task.IssueRef{Key: "WEB-7"}, URL: "https://tracker.example/7", Status: "Doing"},
		PR: &task.PullRequest{
			PullSummary: task.PullSummary{Ref: task.PullRef{Number: 31}, URL: "https://forge.example/31", State: task.PullOpen},
			Head:        "abc", Base: "main", Mergeability: task.Conflicting,
			Checks:  []task.Check{{Name: "lint", State: task.CheckSuccess}, {ID: 7, Name: "unit", State: task.CheckTimedOut, URL: "https://ci.example/1"}},
			Reviews: []task.Review{{ID: "r1", Author: task.Account{Login: "reviewer-a"}, State: task.ReviewApproved, At: now.Add(-time.Minute)}},
		},
	}
}

func parked() task.Task {
	return task.Task{ID: 2, Project: "api", Title: "Drop version one", State: task.Waiting, Since: now.Add(-5 * time.Hour), Parked: &task.Parking{From: task.InProgress}}
}

func delivery() task.Run { return timelinetest.Delivery(1, 1, now.Add(-time.Hour)) }

// busy has a red task with a workflow's run, a parked task and a closed one.
func (s *site) busy() *site {
	s.write(func(w storage.Writer) error {
		return errors.Join(
			w.PutTask(red()), w.PutTask(parked()), w.PutRun(delivery()), w.PutShared(task.Shared{Polled: now}),
			w.PutTask(task.Task{ID: 3, Project: "api", Title: "Rename the header", State: task.Closed, PR: &task.PullRequest{}, Ending: &task.Ending{Merged: true}}), w.Archive(3),
			w.AddTransition(1, task.Transition{At: now.Add(-time.Hour), To: task.InProgress, By: task.ByUser, Why: "started from WEB-7"}),
			w.AddNote(1, task.Note{At: now.Add(-30 * time.Minute), Text: "launched sdlc"}),
			w.AddTransition(1, task.Transition{At: now.Add(-12 * time.Minute), From: task.Draft, To: task.CIRed, Why: "a check failed"}),
			w.PutInbox(task.Inbox{Fetched: now, Items: []task.InboxItem{
				{Project: "shop", Issue: &task.Issue{Ref: task.IssueRef{Key: "WEB-9"}, Title: "Gift cards"}},
				{Project: "api", Pull: &task.PullSummary{Ref: task.PullRef{Number: 40}, Title: "Bump the client", Branch: "bump", Draft: true}},
			}}),
		)
	})
	return s
}

func (s *site) ask(method, path string, prepare func(*http.Request)) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, "http://127.0.0.1:8321"+path, nil), httptest.NewRecorder()
	if prepare != nil {
		prepare(request)
	}
	s.ServeHTTP(response, request)
	return response
}

// shows requires a page to have a status, and some texts in their order.
func (s *site) shows(path string, status int, texts ...string) string {
	s.Helper()
	response := s.ask(http.MethodGet, path, nil)
	page := response.Body.String()
	if response.Code != status {
		s.Fatalf("%s has status %d:\n%s", path, response.Code, page)
	}
	rest := page
	for _, text := range texts {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		if !found {
			s.Fatalf("%s lacks %q, or has it too early:\n%s", path, text, page)
		}
	}
	return page
}

func (s *site) lacks(page string, texts ...string) {
	s.Helper()
	for _, text := range texts {
		if strings.Contains(page, text) {
			s.Errorf("%q is in\n%s", text, page)
		}
	}
}
