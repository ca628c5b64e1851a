package github_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"pablo/adapters/forge/github"
	"pablo/adapters/forge/github/githubtest"
	"pablo/adapters/machine/proc"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/task"
)

func reply(status int, body string, header ...string) githubtest.Fault {
	reply := githubtest.Reply{Status: status, Body: body, Header: http.Header{}}
	for _, line := range header {
		name, value, _ := strings.Cut(line, ": ")
		reply.Header.Set(name, value)
	}
	return githubtest.Always(reply)
}

func TestFailures(t *testing.T) { runFailures(t, githubtest.StandIn) }

// runFailures holds what depends on how gh passes a failure on.
func runFailures(t *testing.T, gh program) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T, *world){
		"the host's errors name their cure": hostErrors,
		"rate limits say how long to wait":  rateLimits,
		"no token":                          noToken,
		"offline":                           offline,
		"an Enterprise host":                enterprise,
		"a new base":                        retargeted,
		"logs":                              logs,
		"a renamed repository":              renamed,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, gh))
		})
	}
}

func hostErrors(t *testing.T, w *world) {
	_, refs := w.pulls(3)
	for _, c := range []struct {
		fault githubtest.Fault
		want  string
	}{
		{githubtest.Unauthorized, "run `gh auth login`"},
		{reply(403, `{"message":"Resource protected by organization SAML enforcement."}`), "single sign-on with `gh auth refresh`"},
		{reply(403, `{"message":"Forbidden"}`, "X-GitHub-SSO: required"), "single sign-on"},
		{reply(403, `{"message":"Your account was suspended."}`), "suspended"},
		{reply(404, "no such page"), "has no GitHub API"},
		{reply(503, "<html>Back soon</html>"), "is having trouble: (HTTP 503)"},
		{reply(200, "<html>Log in to the hotel's network</html>"), "hotel"},
		{reply(200, `{"errors":[{"message":"Field 'isInMergeQueue' doesn't exist on type 'PullRequest'"}]}`), "Enterprise Server 3.12"},
		{reply(200, `{}`), "no answer from github.com"},
		{reply(200, `{"data":null}`), "no answer from github.com"},
		{reply(200, `{"data":{"q0":{"it`), "github.com"},
		{reply(200, `{"errors":[{"message":"Odd\u0007 trouble"}]}`), "trouble"},
	} {
		before := w.Requests()
		w.Fail(c.fault)
		results, err := w.fetchAll(refs...)
		expect.Fails(t, err, c.want)
		if results != nil || errors.Is(err, fault.ErrNotFound) || w.Requests() != before+1 {
			t.Errorf("%q: got %d results from %d requests, and %v", c.want, len(results), w.Requests()-before, err)
		}
	}
}

func rateLimits(t *testing.T, w *world) {
	// The local clock is years out, and must not lengthen or shorten a wait.
	server := time.Date(2031, time.March, 3, 12, 0, 0, 0, time.UTC)
	date, reset := "Date: "+server.Format(http.TimeFormat), "X-Ratelimit-Reset: "+strconv.FormatInt(server.Add(20*time.Minute).Unix(), 10)
	const secondary = `{"message":"You have exceeded a secondary rate limit."}`
	ref := w.pull().Ref()
	for name, c := range map[string]struct {
		fault githubtest.Fault
		wait  time.Duration
	}{
		"primary":             {reply(200, `{"errors":[{"type":"RATE_LIMIT"}]}`, date, reset, "X-Ratelimit-Remaining: 0"), 20 * time.Minute},
		"its older name":      {reply(200, `{"errors":[{"type":"RATE_LIMITED"}]}`, date, reset), 20 * time.Minute},
		"with no headers":     {reply(200, `{"errors":[{"type":"RATE_LIMITED"}]}`), time.Minute},
		"with a reset passed": {githubtest.RateLimited(time.Unix(1, 0)), time.Minute},
		"with a reset far on": {githubtest.RateLimited(time.Now().Add(999 * time.Hour)), time.Hour},
		"primary, as a 403":   {reply(403, `{"message":"No."}`, date, reset, "X-Ratelimit-Remaining: 0"), 20 * time.Minute},
		"secondary":           {githubtest.Throttled(90 * time.Second), 90 * time.Second},
		"secondary, unsaid":   {reply(403, secondary, date, reset, "X-Ratelimit-Remaining: 4000"), time.Minute},
		"secondary, as a 200": {reply(200, secondary, date, reset), time.Minute},
		"a bare 429":          {reply(429, ""), time.Minute},
	} {
		w.Fail(c.fault)
		before := time.Now()
		_, err := w.fetchAll(ref)
		limit, is := errors.AsType[*fault.RateLimitError](err)
		if !is || limit.Source != "github.com" || limit.Until.Before(before.Add(c.wait)) || limit.Until.After(time.Now().Add(c.wait)) {
			t.Errorf("%s: got %v, want a wait of %s", name, err, c.wait)
		}
	}
}

func noToken(t *testing.T, w *world) {
	w.LogOut()
	_, err := w.tryFetch(w.pull().Ref())
	expect.Fails(t, err, "not logged in", "`gh auth login`")
}

func offline(t *testing.T, w *world) {
	settings := "version: \"1\"\nhttp_unix_socket: " + filepath.Join(w.ConfigDir(), "unplugged") + "\n"
	expect.OK(t, os.WriteFile(filepath.Join(w.ConfigDir(), "config.yml"), []byte(settings), 0o600))
	_, err := w.tryFetch(w.pull().Ref())
	expect.Fails(t, err, "cannot reach github.com", "check the network")
}

func enterprise(t *testing.T, w *world) {
	w.app = w.AddRepo("git.example.com/acme/inside", "")
	pull := w.pull()
	equal(t, "the URL", w.fetch(pull.Ref()).URL, "https://git.example.com/acme/inside/pull/1")
	expect.OK(t, w.Forge().RequestReviews(t.Context(), pull.Ref(), []task.Login{"reviewer-a"}))
	w.Fail(githubtest.Unauthorized)
	_, err := w.tryFetch(pull.Ref())
	expect.Fails(t, err, "`gh auth login --hostname git.example.com`")
}

func retargeted(t *testing.T, w *world) {
	pull, forge := w.fetch(w.pull().Ref()), github.NewForge(w.options)
	expect.Fails(t, forge.Retarget(t.Context(), pull, "trunk"), "trunk")
	w.app.Push("trunk")
	expect.OK(t, forge.Retarget(t.Context(), pull, "trunk"))
	equal(t, "the base", w.fetch(pull.Ref).Base, "trunk")
}

func logs(t *testing.T, w *world) {
	pull := w.pull()
	long := strings.Repeat("\x1b[32mok\x1b[0m\n", 20000)
	pull.SetChecks(githubtest.Check{Name: "unit", State: task.CheckFailure, Log: long + "the end", Annotation: "No \x1b[31mlid^[[0m"}, githubtest.Check{Name: "slow", State: task.CheckInProgress})
	checks := w.fetch(pull.Ref()).Checks
	var log strings.Builder
	expect.OK(t, w.Forge().CheckLog(t.Context(), w.app.Name(), checks[0], &log))
	equal(t, "the lines of a log read mid-run", strings.Count(log.String(), "\n"), 20001)
	if !strings.HasPrefix(log.String(), "20") || !strings.HasSuffix(log.String(), "the end\n") {
		t.Errorf("the log has more than its own lines: %.60q", log.String())
	}

	notes, err := github.NewForge(w.options).Annotations(t.Context(), w.app.Name(), checks[0])
	expect.OK(t, err)
	equal(t, "the annotations", notes, []task.Annotation{{Message: "No lid"}})

	log.Reset()
	if err := w.Forge().CheckLog(t.Context(), w.app.Name(), checks[1], &log); !errors.Is(err, forge.ErrNoLog) {
		t.Errorf("a running job's log: %v", err)
	}
	equal(t, "whether a re-run must wait", errors.Is(w.Forge().Rerun(t.Context(), w.app.Name(), checks[0].WorkflowRun), forge.ErrStillRunning), true)
	w.Fail(githubtest.Unauthorized)
	expect.Fails(t, w.Forge().CheckLog(t.Context(), w.app.Name(), checks[0], &log), "gh auth login")
	equal(t, "what failures wrote", log.String(), "")
	w.Fail(nil)

	// An older gh refuses the flag, and prints colours unasked.
	w.wrap(`case "$*" in *--allow-escape*) exec "$gh" "$@" --newer-than-this-gh;; esac
		"$gh" "$@" --allow-escape-sequences 2>/dev/null || exec "$gh" "$@"`)
	expect.OK(t, w.Forge().CheckLog(t.Context(), w.app.Name(), checks[0], &log))
	equal(t, "the lines through an older gh", strings.Count(log.String(), "\n"), 20001)
}

func renamed(t *testing.T, w *world) {
	pull := w.pull()
	pull.SetChecks(githubtest.Check{Name: "unit", State: task.CheckFailure})
	ref := pull.Ref()
	w.app.Rename("newco/renamed")
	fetched := w.fetch(ref)
	equal(t, "the ref", fetched.Ref, ref)
	mine, err := w.Forge().Mine(t.Context(), githubtest.Host, []task.Repo{ref.Repo})
	expect.OK(t, err)
	equal(t, "the user's own", mine, []task.PullSummary{fetched.PullSummary})
	expect.OK(t, w.Forge().RequestReviews(t.Context(), ref, []task.Login{"reviewer-a"}))
	expect.OK(t, w.Forge().Rerun(t.Context(), ref.Repo, fetched.Checks[0].WorkflowRun))
	equal(t, "the changes", w.Mutations(), []githubtest.Mutation{githubtest.AskedReviewers, githubtest.Reran})
}

func TestTheUsersDebugSettingsStayAwayFromGh(t *testing.T) {
	for _, name := range []string{"GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GH_REPO"} {
		t.Setenv(name, "1")
	}
	w := newWorld(t, githubtest.StandIn)
	w.wrap(`[ "$GH_FORCE_TTY$CLICOLOR_FORCE$GH_DEBUG$DEBUG$GH_REPO|$GH_PROMPT_DISABLED$NO_COLOR$GH_PAGER" = "|11cat" ] && exec "$gh" "$@"`)
	pull := w.pull()
	equal(t, "the head", w.fetch(pull.Ref()).Head, pull.Head())
}

func TestAGhThatIsMissingOrBroken(t *testing.T) {
	w := standInWorld(t)
	ref := w.pull().Ref()
	for shell, want := range map[string]string{
		"echo hello":                   `gh printed "hello"`,
		"true":                         "no answer from github.com",
		"echo panic: oops >&2; exit 2": "panic: oops",
	} {
		w.wrap(shell)
		_, err := w.tryFetch(ref)
		expect.Fails(t, err, want)
	}
	w.options.Program = filepath.Join(t.TempDir(), "gh")
	_, err := w.tryFetch(ref)
	expect.Fails(t, err, "install it from https://cli.github.com")
	equal(t, "whether it is not installed", errors.Is(err, proc.ErrNotInstalled), true)
}

func TestCancellingEndsARequest(t *testing.T) {
	w := standInWorld(t)
	_, refs := w.pulls(2)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.Fail(func(req githubtest.Request, answer func() githubtest.Reply) githubtest.Reply {
		cancel()
		return githubtest.Hang(req, answer)
	})
	_, err := w.Forge().Fetch(ctx, githubtest.Host, refs)
	equal(t, "whether it was cancelled", errors.Is(err, context.Canceled), true)
	equal(t, "the requests", w.Requests(), 1)
}

func TestAHostThatMayBeNoGitHubNamesEachForgesLogin(t *testing.T) {
	w := standInWorld(t)
	login := func(host task.Host) error {
		_, err := github.NewForge(w.options).Login(t.Context(), host)
		return err
	}
	fails := func(cause string) {
		t.Helper()
		expect.Fails(t, login("git.example.com"), "no forge's CLI is logged in to git.example.com ("+cause, "`gh auth login", "`glab auth login", "`tea login add")
	}
	w.Fail(reply(404, "404 page not found"))
	fails("git.example.com has no GitHub API)")
	w.Fail(reply(200, `{"errors":[{"message":"Field 'viewer' doesn't exist on type 'Query'"}]}`))
	fails("git.example.com has no GitHub API)")
	w.LogOut()
	fails("gh is not logged in")
	w.options.Program = filepath.Join(t.TempDir(), "gh")
	fails("gh is not installed")
	expect.Fails(t, login("acme.ghe.com"), "install it from https://cli.github.com")
}
