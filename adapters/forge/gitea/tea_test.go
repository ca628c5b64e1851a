package gitea

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/task"
	"pablo/core/tracker"
)

const host task.Host = "git.example.com:3000/forge"

var (
	shop = task.Repo{Host: host, Owner: "acme", Name: "shop"}
	pull = task.PullRequest{
		PullSummary: task.PullSummary{Ref: task.PullRef{Repo: shop, Number: 7}, State: task.PullOpen},
		Discussion:  &task.Discussion{Threads: []task.Thread{{ID: "31", Path: "a.go", Line: 2, Comments: []task.Comment{{ID: "31"}}}}},
	}
)

// standIn is a tea that answers by the cases of a shell script, and logs its changes.
func standIn(t *testing.T, cases string, env ...string) (f *Forge, changes func() string) {
	t.Helper()
	home := t.TempDir()
	script := `#!/bin/sh
answer() { printf 'HTTP/1.1 %s\n%s\n' "$1" "$3" >&2; printf %s "$2"; }
[ $1 = logins ] && exec echo '[{"name":"old","url":"https://` + string(host) + `/","default":"false"},{"name":"work","url":"https://` + string(host) + `","default":"true"}]'
for path; do :; done
[ $4 = GET ] || echo "$4 $6 $path $(cat body 2>/dev/null; cat)" >>$HOME/changes
case "$4 $path" in
` + cases + `
"GET repos/acme/shop") answer 200 '{"full_name":"acme/shop"}' ;;
*) answer 404 '{}' ;;
esac
`
	config := filepath.Join(home, ".config", "tea")
	if err := errors.Join(os.WriteFile(filepath.Join(home, "tea"), []byte(script), 0o755), os.MkdirAll(config, 0o755), os.WriteFile(filepath.Join(config, "config.yml"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	return NewForge(Options{Program: filepath.Join(home, "tea"), Env: append([]string{"HOME=" + home, "XDG_CONFIG_HOME=", "GITEA_TOKEN="}, env...)}), func() string {
		log, _ := os.ReadFile(filepath.Join(home, "changes"))
		return strings.TrimSpace(string(log))
	}
}

func TestFailuresNameTheirCure(t *testing.T) {
	for reply, want := range map[string]struct {
		says            string
		outage, refused bool
	}{
		`answer 401 '{"message":"token is required"}'`:                                       {"delete work` and `tea login add --url https://" + string(host), true, true},
		`answer 403 '{"message":"lacks write:issue"}'`:                                       {"lacks write:issue", false, true},
		`answer 429 '' 'Retry-After: 5` + "\n'":                                              {"rate limit", true, true},
		`answer 500 '{"message":"oops"}'`:                                                    {"having trouble: oops", false, false},
		`answer 502 '<html>'`:                                                                {"is down (HTTP 502)", true, false},
		`answer 200 '<html>'`:                                                                {"no answer from", false, false},
		`echo 'No help topic for api' >&2; exit 3`:                                           {"too old", true, true},
		`echo '2026/01/02 03:04:05 request failed: Post "x": dial tcp: refused' >&2; exit 1`: {"(dial tcp: refused)", true, true},
		`echo 'request failed: Post "x": EOF' >&2; exit 1`:                                   {"cannot reach", true, false},
	} {
		f, _ := standIn(t, `POST*) `+reply+` ;;`)
		err := f.Comment(t.Context(), pull, "Hello.")
		_, refused := errors.AsType[*asuser.RefusedError](err)
		if err == nil || !strings.Contains(err.Error(), want.says) || fault.IsOutage(err) != want.outage || refused != want.refused {
			t.Errorf("%s gives %v (outage %t, refused %t), want %+v", reply, err, fault.IsOutage(err), refused, want)
		}
	}
}

func TestARateLimitIsTheErrorOfTheWholeBatch(t *testing.T) {
	f, _ := standIn(t, "GET*) echo 'NOTE: a notice' >&2; answer 429 '' 'Retry-After: 600\n' ;;")
	_, err := f.Fetch(t.Context(), host, []task.PullRef{pull.Ref, pull.Ref})
	if limit, is := errors.AsType[*fault.RateLimitError](err); !is || time.Until(limit.Until) < 5*time.Minute {
		t.Errorf("got %v", err)
	}
}

func TestNoOtherLoginIsTried(t *testing.T) {
	f, _ := standIn(t, `*) answer 200 '{"login":"dev"}' ;;`)
	if _, err := f.Login(t.Context(), "git.example.com"); err == nil || !strings.Contains(err.Error(), "not logged in to git.example.com;") {
		t.Errorf("got %v", err)
	}
	f, _ = standIn(t, `*) [ $5 = user ] && answer 200 '{"login":"dev"}' ;;`, "GITEA_INSTANCE_URL=https://git.example.com", "GITEA_TOKEN=made-up")
	if user, err := f.Login(t.Context(), "git.example.com"); user != "dev" {
		t.Errorf("the environment's login is %q (%v)", user, err)
	}
}

func TestNewerServersAndTeasAreUsed(t *testing.T) {
	f, changes := standIn(t, `POST*) answer 201 '{"id":32}' ;;
"GET repos/acme/shop/actions/runs/9") answer 200 '{"id":9,"html_url":"https://x/acme/shop/actions/runs/9"}' ;;`)
	posted, err := f.Reply(t.Context(), pull, "31", "Yes, a=b.")
	review := asuser.Review{Commit: "abc", Verdict: task.ReviewApproved, Lines: []asuser.LineComment{{Path: "a.go", Line: 2, Body: "Nice."}, {Path: "a.go", Line: 3, OnBase: true, Body: "Why?"}}}
	if err := errors.Join(err, f.Resolve(t.Context(), pull, "31"), f.Rerun(t.Context(), shop, 9), f.Review(t.Context(), pull, review)); err != nil || posted != "32" {
		t.Fatal(posted, err)
	}
	const want = `POST work repos/acme/shop/pulls/7/comments/31/replies Yes, a=b.
POST work repos/acme/shop/pulls/comments/31/resolve 
POST work repos/acme/shop/actions/runs/9/rerun-failed-jobs 
POST work repos/acme/shop/pulls/7/reviews {"body":"","comments":[{"body":"Nice.","new_position":2,"path":"a.go"},{"body":"Why?","old_position":3,"path":"a.go"}],"commit_id":"abc","event":"APPROVED"}`
	if changes() != want {
		t.Errorf("the changes were\n%s", changes())
	}
}

func TestAPendingReviewIsNotSubmittedAlong(t *testing.T) {
	f, changes := standIn(t, "")
	begun := pull
	begun.Discussion = &task.Discussion{PendingReview: true}
	err := f.Review(t.Context(), begun, asuser.Review{Verdict: task.ReviewApproved})
	if _, refused := errors.AsType[*asuser.RefusedError](err); !refused || changes() != "" {
		t.Errorf("got %v, after %q", err, changes())
	}
}

func TestOnlyJobsOnTheHostHaveLogs(t *testing.T) {
	f, _ := standIn(t, `*) answer 500 '{}' ;;`)
	for _, address := range []string{"https://ci.example.com/acme/shop/actions/runs/1/jobs/0", "//ci.example.com/acme/shop/actions/runs/1/jobs/0"} {
		check := f.tea.checks(host, []statusNode{{Context: "CI / unit (push)", Status: "failure", URL: address}})[0]
		if err := f.CheckLog(t.Context(), shop, check, nil); !errors.Is(err, forge.ErrNoLog) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestReferences(t *testing.T) {
	f, _ := standIn(t, "")
	for text, want := range map[string]string{
		"12": "acme/shop#12", "#12": "acme/shop#12", "acme/api#3": "acme/api#3",
		"https://git.example.com:3000/forge/acme/api/issues/4#issuecomment-9": "acme/api#4",
		"GIT.example.com:3000/forge/ACME/shop/issues/4/":                      "acme/shop#4",
		"https://git.example.com/acme/shop/issues/4":                          "/",
		"https://github.com/acme/shop/issues/4":                               "/",
		"../..#1":                                                             "/",
	} {
		if ref, _ := (&Issues{tea: f.tea}).Parse(text, tracker.Scope{Repo: shop}); ref.Repo.String()+string(ref.Key) != want {
			t.Errorf("%s is %+v, want %s", text, ref, want)
		}
	}
	if ref, _ := f.ParsePull("https://" + string(host) + "/acme/shop/pulls/7/files"); ref != pull.Ref {
		t.Errorf("the tab of a pull request is %+v", ref)
	}
}

func TestRequiredChecksArePatterns(t *testing.T) {
	statuses := []statusNode{{Context: "CI / unit (push)"}, {Context: "deploy/eu [1]"}}
	found := []task.Check{{Name: "unit"}, {Name: "deploy/eu [1]"}}
	for patterns, want := range map[string]string{"CI*": "unit", "deploy/eu [1],lint*": "deploy/eu [1],lint*", "": "unit,deploy/eu [1]"} {
		if got := requiredChecks(strings.FieldsFunc(patterns, func(r rune) bool { return r == ',' }), statuses, found); strings.Join(got, ",") != want {
			t.Errorf("%q requires %q, want %s", patterns, got, want)
		}
	}
}

func TestANewRemarkIsNotHiddenInAResolvedThread(t *testing.T) {
	on := func(id int64, review task.ReviewID, resolver *userNode) inlineNode {
		return inlineNode{ID: id, Path: "a.go", Line: 2, Resolver: resolver, review: task.WrittenReview{Review: task.Review{ID: review}}}
	}
	got := threads([]inlineNode{on(4, "c", nil), on(3, "b", nil), on(2, "a", nil), on(1, "a", &userNode{})})
	if len(got) != 2 || !got[0].Resolved || len(got[0].Comments) != 2 || got[1].Resolved || len(got[1].Comments) != 2 {
		t.Errorf("the threads are %+v", got)
	}
}

func TestTheWordsOfActionsInEachVersion(t *testing.T) {
	for status, want := range map[statusNode]task.CheckState{
		{Status: "failure", Description: "Has been cancelled"}:  task.CheckCancelled,
		{Status: "failure", Description: "Canceled after 12s"}:  task.CheckCancelled,
		{Status: "failure", Description: "Failing after 12s"}:   task.CheckFailure,
		{Status: "pending", Description: "Has started running"}: task.CheckInProgress,
		{Status: "pending", Description: "In progress"}:         task.CheckInProgress,
	} {
		if got := status.state(); got != want {
			t.Errorf("%q is %s, want %s", status.Description, got, want)
		}
	}
}

func TestAJobOnALaterPageHasItsLog(t *testing.T) {
	f, _ := standIn(t, `"GET repos/acme/shop/actions/runs/9") answer 200 '{"id":9,"html_url":"https://x/acme/shop/actions/runs/9"}' ;;
*runs/9/jobs*page=2) answer 200 '{"jobs":[{"id":61,"html_url":"https://x/acme/shop/actions/runs/9/jobs/61"}]}' ;;
*runs/9/jobs*) answer 200 '{"jobs":[{"id":1,"html_url":"https://x/acme/shop/actions/runs/9/jobs/1"}]}' ;;
*actions/jobs/61/logs) answer 200 'want 3' ;;`)
	check := f.tea.checks(host, []statusNode{{Context: "CI / unit (push)", Status: "failure", URL: "/forge/acme/shop/actions/runs/9/jobs/61"}})[0]
	var log strings.Builder
	if err := f.CheckLog(t.Context(), shop, check, &log); err != nil || log.String() != "want 3" {
		t.Errorf("the log is %q (%v)", log.String(), err)
	}
}
