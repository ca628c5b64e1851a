//go:build realtools

package web_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pablo/core/storage"
	"pablo/core/task"
)

func TestRealBrowserKeepsTheReadersPlace(t *testing.T) {
	s, done := newSite(t).busy(), make(chan struct{})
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
	mux.HandleFunc("/test/stop", func(http.ResponseWriter, *http.Request) { stopped.Store(true) })
	mux.HandleFunc("/test/problem", func(_ http.ResponseWriter, r *http.Request) { t.Error(r.FormValue("problem")) })
	mux.HandleFunc("/test/done", func(http.ResponseWriter, *http.Request) { close(done) })
	mux.Handle("/testdata/", http.FileServer(http.Dir(".")))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if stopped.Load() {
			panic(http.ErrAbortHandler)
		}
		response := httptest.NewRecorder()
		s.ServeHTTP(response, r)
		maps.Copy(w.Header(), response.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(response.Code)
		_, _ = io.WriteString(w, strings.Replace(response.Body.String(), "</head>", `<script src="/testdata/reader.js" type="module"></script></head>`, 1))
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
