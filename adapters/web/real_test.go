//go:build realtools

package web_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pablo/adapters/sim"
	"pablo/core/storage"
	"pablo/core/task"
)

func TestRealBrowserKeepsTheReadersPlace(t *testing.T) {
	s, done := newSite(t).busy().crowded(), make(chan struct{})
	var stopped atomic.Bool
	change := func(write func(storage.Writer) error) http.HandlerFunc {
		return func(http.ResponseWriter, *http.Request) {
			if err := s.ports.Store.Update(write); err != nil {
				t.Error(err)
			}
		}
	}
	resumed, rewritten := parked(), delivery()
	resumed.State, resumed.Parked, rewritten.Report = task.InProgress, nil, "A second thought"

	mux := http.NewServeMux()
	mux.Handle("/test/resume", change(func(w storage.Writer) error { return w.PutTask(resumed) }))
	mux.Handle("/test/rewrite", change(func(w storage.Writer) error {
		return errors.Join(w.PutRun(rewritten), w.AddNote(1, task.Note{At: now, Text: "a later note"}))
	}))
	mux.Handle("/test/approve", change(func(w storage.Writer) error {
		return errors.Join(w.PutTask(approved(4)), w.PutTask(task.Task{ID: 5, Project: "api", State: task.Draft, Since: now}))
	}))
	mux.Handle("/test/assign", change(func(w storage.Writer) error {
		inbox, err := w.Inbox()
		inbox.Items = slices.Insert(inbox.Items, 0, task.InboxItem{Project: "api", Issue: &task.Issue{Title: "Newer work", URL: "https://tracker.example/10"}})
		return errors.Join(err, w.PutInbox(inbox))
	}))
	mux.Handle("/test/check", change(func(w storage.Writer) error {
		worse := red()
		worse.PR.Checks = slices.Insert(worse.PR.Checks, 0, task.Check{Name: "build", State: task.CheckFailure, URL: "https://ci.example/2"})
		return w.PutTask(worse)
	}))
	talk := discussion()
	talk.Threads[0].Comments[0].Body = "See the [spec](https://docs.example/spec)."
	s.write(func(w storage.Writer) error { return w.PutDiscussion(1, talk) })
	mux.Handle("/test/comment", change(func(w storage.Writer) error {
		talk.Threads[0].Comments[0].Body = "[An earlier link](https://docs.example/other).\n\n" + talk.Threads[0].Comments[0].Body
		return w.PutDiscussion(1, talk)
	}))
	var logged atomic.Int64
	log := func(http.ResponseWriter, *http.Request) {
		var lines strings.Builder
		for range 4000 {
			fmt.Fprintln(&lines, "line", logged.Add(1)-1)
		}
		s.log(9, lines.String())
	}
	log(nil, nil)
	mux.HandleFunc("/test/log", log)
	mend := make(chan func(), 1)
	mux.HandleFunc("/test/break", func(http.ResponseWriter, *http.Request) { mend <- s.breakStore() })
	mux.HandleFunc("/test/mend", func(http.ResponseWriter, *http.Request) { (<-mend)() })
	mux.HandleFunc("/test/stop", func(http.ResponseWriter, *http.Request) { stopped.Store(true) })
	mux.HandleFunc("/test/problem", func(_ http.ResponseWriter, r *http.Request) { t.Error(r.FormValue("problem")) })
	mux.HandleFunc("/test/done", func(http.ResponseWriter, *http.Request) { close(done) })
	mux.Handle("/favicon.ico", http.NotFoundHandler())
	mux.Handle("/testdata/", http.FileServer(http.Dir(".")))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if stopped.Load() {
			panic(http.ErrAbortHandler)
		}
		response := httptest.NewRecorder()
		s.ServeHTTP(response, r)
		maps.Copy(w.Header(), response.Header())
		w.Header().Del("Content-Length")
		page := strings.Replace(response.Body.String(), "</head>", `<script src="/testdata/reader.js" type="module"></script></head>`, 1)
		if r.URL.Query().Has("framed") {
			w.Header().Set("Content-Security-Policy", "script-src 'none'")
		} else {
			w.Header().Set("Content-Security-Policy", w.Header().Get("Content-Security-Policy")+"; frame-src 'self'")
		}
		w.WriteHeader(response.Code)
		_, _ = io.WriteString(w, page)
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	browser, output := chromium(ctx, t.TempDir(), server.URL), &strings.Builder{}
	browser.Stderr = output
	s.must(browser.Start())
	select {
	case <-done:
	case <-ctx.Done():
		defer func() { t.Errorf("the reader did not finish:\n%s", output) }()
	}
	cancel()
	_ = browser.Wait() // it was killed
}

// crowded adds a task and a run whose every name and figure is long.
func (s *site) crowded() *site {
	long, wide, run := strings.Repeat("averylongword", 8), red(), delivery()
	wide.ID, wide.Title, wide.Branch, wide.Worktree, wide.Issue.Ref.Key = 9, long, task.Branch(long), s.TempDir(), "WAREHOUSE-123456"
	wide.PR.Ref.Number, wide.PR.Checks[1].Name, wide.CI.Failures[0].Cause, wide.PR.Reviews[0].Author.Login = 12345, long, long, task.Login(long)
	run.ID, run.Task, run.Dir, run.Report = 9, 9, wide.Worktree, "| "+long+" | b |\n|---|---|\n| c | d |"
	run.Ended, run.Usage = run.Started.Add(123*time.Hour), task.Usage{Tokens: 123_456_789, Cost: 1234.56, Steps: 12345}
	run.Phases[0].Name = long
	for i := range run.Phases {
		run.Phases[i].Harness, run.Phases[i].Session = sim.HarnessName, "s-42"
	}
	run.Harness, run.Session = sim.HarnessName, "s-42"
	s.must(os.WriteFile(filepath.Join(wide.Worktree, ".git"), nil, 0o600))
	talk := discussion()
	talk.Threads[0].Path, talk.Threads[0].Code = long, "+"+long
	s.write(func(w storage.Writer) error {
		inbox, err := w.Inbox()
		inbox.Items[0].Issue.URL = "https://tracker.example/9"
		for i := range 120 {
			inbox.Items = append(inbox.Items, task.InboxItem{Project: "shop", Issue: &task.Issue{Ref: task.IssueRef{Key: task.IssueKey(fmt.Sprint("OLD-", i))}, Status: long}})
		}
		for id := range task.RunID(12) {
			queued := task.Run{Task: 9, Queued: now}
			queued.ID, queued.Name, queued.Status = 10+id, task.Agent(long), task.RunQueued
			err = errors.Join(err, w.PutRun(queued))
		}
		return errors.Join(err, w.PutTask(wide), w.PutRun(run), w.PutDiscussion(9, talk), w.PutInbox(inbox))
	})
	return s
}

func chromium(ctx context.Context, home, address string) *exec.Cmd {
	args := []string{
		"--headless", "--remote-debugging-port=0", "--window-size=500,600", "--user-data-dir=" + home, "--enable-logging=stderr",
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	browser := exec.CommandContext(ctx, "chromium", append(args, address)...)
	browser.Env, browser.SysProcAttr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}, &syscall.SysProcAttr{Setpgid: true}
	browser.Cancel = func() error { return syscall.Kill(-browser.Process.Pid, syscall.SIGKILL) }
	return browser
}
