package gitlab_test

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/task"
)

func TestFailures(t *testing.T) {
	t.Parallel()
	runFailures(t, gitlabtest.StandIn)
}

func answering(status int, kind, body string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Type", kind)
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
}

func runFailures(t *testing.T, glab func(testing.TB) string) {
	const json, html = "application/json", "text/html"
	for name, c := range map[string]struct {
		arrange func(*world)
		want    string
		// certain is whether a comment was certainly not posted.
		certain bool
	}{
		"no glab":         {func(w *world) { w.options.Program = "no-such-glab" }, "install it from", true},
		"no token":        {func(w *world) { w.LogIn("") }, "glab is not logged in to git.example.com/lab; run `glab auth login", true},
		"a revoked token": {func(w *world) { w.LogIn("revoked") }, "refused glab's login", true},
		"the rate limit":  {func(w *world) { w.Fault = answering(429, "text/plain", "Retry later") }, "rate limit", true},
		"a scope": {func(w *world) {
			w.Fault = answering(403, json, `{"error":"insufficient_scope","error_description":"Needs more."}`)
		}, "Needs more (HTTP 403)", true},
		"a bad gateway":      {func(w *world) { w.Fault = answering(502, html, "<h1>Down</h1>") }, "having trouble", false},
		"a proxy's own page": {func(w *world) { w.Fault = answering(200, html, "<h1>Sign in</h1>") }, "no proxy is in the way", false},
		"a dropped connection": {func(w *world) {
			w.Fault = func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }
		}, "cannot reach git.example.com/lab", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := worldWith(t, glab(t))
			ref := w.own().Ref()
			c.arrange(w)
			_, err := task.Only(newForge(w).Fetch(t.Context(), host, []task.PullRef{ref}))
			expect.Fails(t, err, c.want)
			if limit, is := errors.AsType[*fault.RateLimitError](err); is != (name == "the rate limit") || is && time.Until(limit.Until) < 5*time.Minute {
				t.Errorf("%v does not wait as asked", err)
			}
			err = newForge(w).Comment(t.Context(), task.PullRequest{PullSummary: task.PullSummary{Ref: ref}}, "Hello.")
			equal(t, "a failure, and a refusal", []bool{err != nil, isRefusal(err)}, []bool{true, c.certain})
		})
	}
}

func TestAPartialAnswerFailsOnlyItsMergeRequest(t *testing.T) {
	w := newWorld(t)
	refs := []task.PullRef{w.open("one", gitlabtest.User).Ref(), w.open("two", gitlabtest.User).Ref()}
	timedOut := answering(200, "application/json", `{"data":{"user":{"username":"dev"},"q0":{"page":{"nodes":[{"iid":"1"}]}}},"errors":[{"message":"Timeout on CiJob.name","path":["q0","page"]}]}`)
	w.Fault = func(res http.ResponseWriter, req *http.Request) bool {
		return len(w.Exchanges) < 2 && timedOut(res, req)
	}
	results, err := w.forge.Fetch(t.Context(), host, refs)
	expect.OK(t, err)
	expect.Fails(t, errors.Join(results[0].Err, results[1].Err), "Timeout on CiJob.name")
	equal(t, "whether one was read", results[0].Err == nil || results[1].Err == nil, true)
}

func TestAGlabThatLosesTheRaceToRenewItsLoginIsRunAgain(t *testing.T) {
	w := worldWith(t, gitlabtest.StandIn(t)) // not in parallel: a fork would hold the new script open for writing
	script := filepath.Join(t.TempDir(), "renewing")
	lines := "#!/bin/sh\nmkdir \"$0.tried\" 2>/dev/null || exec '" + w.options.Program + "' \"$@\"\necho 'oauth2: \"invalid_grant\"' >&2\nexit 1\n"
	expect.OK(t, os.WriteFile(script, []byte(lines), 0o700))
	w.options.Program = script
	user, err := newForge(w).Login(t.Context(), host)
	expect.OK(t, err)
	equal(t, "the user", user, string(gitlabtest.User))
}

func TestDoctorLearnsOfAReadOnlyToken(t *testing.T) {
	w := newWorld(t)
	lack, err := w.forge.MissingAccess(t.Context(), w.app.Repo())
	expect.OK(t, err)
	equal(t, "what a full token lacks", lack, "")
	w.Scopes = []string{"read_api"}
	lack, err = w.forge.MissingAccess(t.Context(), w.app.Repo())
	expect.OK(t, err)
	expect.Fails(t, errors.New(lack), "without api pablo can only look")
}
