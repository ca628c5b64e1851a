package github_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"pablo/adapters/forge/github/githubtest"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

func TestAPollOfFiftyTakesAtMostFiveProcesses(t *testing.T) {
	w := standInWorld(t)
	pulls, refs := w.pulls(50)
	pulls[0].SetChecks(shards(8)...)
	var probes []forge.Probe
	var watches []tracker.Watch
	for _, ref := range refs {
		probes = append(probes, forge.Probe{Repo: ref.Repo, Number: ref.Number})
		watches = append(watches, tracker.Watch{Ref: issueRef(ref.Repo, w.app.AddIssue("Work", "").Number()), Since: w.Now()})
	}
	probed, err := w.Forge().Probe(t.Context(), githubtest.Host, probes)
	expect.OK(t, err)
	equal(t, "the processes of a probe", w.Requests(), 1)
	fetched, err := w.fetchAll(refs...)
	expect.OK(t, err)
	afterFetch := w.Requests()
	equal(t, "whether the fetch took at most three", afterFetch <= 4, true)
	observed, err := w.Tracker().Observe(t.Context(), watches)
	expect.OK(t, err)
	equal(t, "those of the issues", w.Requests()-afterFetch, 1)
	equal(t, "the failures", [][]int{failed(probed), failed(fetched), failed(observed)}, [][]int{nil, nil, nil})
}

func TestLaterPagesShareRequests(t *testing.T) {
	w := standInWorld(t)
	pulls, refs := w.pulls(5)
	pulls[0].SetChecks(shards(120)...)
	results, err := w.fetchAll(refs...)
	expect.OK(t, err)
	equal(t, "the last one's checks", len(results[4].Value.Checks), 120)
	equal(t, "the requests", w.Requests(), 2)
}

func TestChunksHalveUntilTheyPass(t *testing.T) {
	t.Parallel()
	for name, timeout := range map[string]githubtest.Fault{
		"502":            githubtest.BadGateway,
		"504":            reply(504, `{"message":"We couldn't respond to your request in time."}`),
		"resource limit": reply(200, `{"data":{"q0":null},"errors":[{"type":"RESOURCE_LIMITS_EXCEEDED","path":["q0","item"],"message":"Too much."}]}`),
		"said in words":  reply(200, `{"data":null,"errors":[{"message":"Something went wrong. This may be the result of a timeout."}]}`),
	} {
		t.Run(name, func(t *testing.T) {
			w := standInWorld(t)
			_, refs := w.pulls(6)
			w.Fail(githubtest.TooHeavy(1, timeout))
			results, err := w.fetchAll(refs...)
			expect.OK(t, err)
			equal(t, "the failures", failed(results), nil)
			equal(t, "the requests: of six, of three, and six of one", w.Requests(), 8)
		})
	}
}

func TestOneHeavyPullRequestFailsAlone(t *testing.T) {
	w := standInWorld(t)
	_, refs := w.pulls(12)
	w.Fail(githubtest.When(`_number":1,`, githubtest.BadGateway))
	results, err := w.fetchAll(refs...)
	expect.OK(t, err)
	equal(t, "the failures", failed(results), []int{0})
	equal(t, "the requests: of 12, 6, 3 and 1, then of 1 and the last 10", w.Requests(), 6)
}

func TestAHostThatIsDownIsNotHammered(t *testing.T) {
	w := standInWorld(t)
	_, refs := w.pulls(20)
	w.Fail(githubtest.BadGateway)
	_, err := w.fetchAll(refs...)
	expect.Fails(t, err, "HTTP 502")
	equal(t, "the requests: of 17, 8, 4, 2, 1 and 1", w.Requests(), 6)
}

func TestAHostThatHangsCostsTwoDeadlines(t *testing.T) {
	w := standInWorld(t)
	_, refs := w.pulls(20)
	w.options.Timeout = 100 * time.Millisecond
	w.Fail(githubtest.Hang)
	_, err := w.fetchAll(refs...)
	expect.Fails(t, err, "github.com did not answer within 100ms")
	if w.Requests() > 2 {
		t.Errorf("%d requests", w.Requests())
	}
}

func TestAnswersAreKeptWhenALaterChunkFails(t *testing.T) {
	w := standInWorld(t)
	_, refs := w.pulls(19)
	w.Fail(githubtest.When(`_number":18,`, githubtest.Throttled(time.Minute)))
	results, err := w.fetchAll(refs...)
	expect.OK(t, err)
	equal(t, "the failures", failed(results), []int{17, 18})
	_, limited := errors.AsType[*fault.RateLimitError](results[18].Err)
	equal(t, "whether they carry the limit", limited, true)
}

func TestAChangeIsNeverSentTwice(t *testing.T) {
	w := standInWorld(t)
	pull := w.fetch(w.pull().Ref())
	w.Fail(githubtest.BadGateway)
	_, err := w.Forge().SetDraft(t.Context(), pull, true)
	expect.Fails(t, err, "HTTP 502")
	equal(t, "the requests, with the fetch", w.Requests(), 2)
}

// rewrite changes the first match in each answer.
func rewrite(pattern, replacement string) githubtest.Fault {
	return func(_ githubtest.Request, answer func() githubtest.Reply) githubtest.Reply {
		reply := answer()
		reply.Body = strings.Replace(reply.Body, regexp.MustCompile(pattern).FindString(reply.Body), replacement, 1)
		return reply
	}
}

// nullify makes the first field of that name null, and moves its value out of the way.
func nullify(field string) githubtest.Fault {
	return rewrite(fmt.Sprintf(`"%s":`, field), fmt.Sprintf(`"%s":null,"unasked":`, field))
}

func TestAPartialAnswerIsThatItemsError(t *testing.T) {
	w := standInWorld(t)
	pulls, refs := w.pulls(2)
	pulls[0].SetChecks(shards(1)...)
	pulls[0].Review("reviewer-a", task.ReviewApproved, "")
	pulls[0].Label("tester", "tested")
	faults := map[string]githubtest.Fault{
		"an empty check":  rewrite(`"statusCheckRollup":\{"contexts":\{"nodes":\[`, `"statusCheckRollup":{"contexts":{"nodes":[{},`),
		"no rollup field": rewrite(`"statusCheckRollup":`, `"unasked":`),
		"no alias":        rewrite(`"q0":`, `"unasked":`),
		"a wrong type":    rewrite(`"isDraft":false`, `"isDraft":"no"`),
		"an odd state":    rewrite(`"state":"OPEN"`, `"state":"LIMBO"`),
		"an error beside a null rollup": rewrite(`^\{`,
			`{"errors":[{"type":"NOT_FOUND","message":"Gone.","path":["q0","item","commits","nodes",0,"commit","statusCheckRollup"]}],`),
	}
	for _, field := range []string{"q0", "item", "commit", "contexts", "pageInfo", "checkSuite", "reviews", "submittedAt", "ready", "headRefOid"} {
		faults["null "+field] = nullify(field)
	}
	for name, harm := range faults {
		w.Fail(harm)
		results, err := w.fetchAll(refs...)
		expect.OK(t, err)
		equal(t, "the failures with "+name, failed(results), []int{0})
		expect.Fails(t, results[0].Err, "acme/main#1")
		equal(t, "whether "+name+" means that it does not exist", errors.Is(results[0].Err, fault.ErrNotFound), false)
	}
}

func TestAHeadThatMovesBetweenPagesKeepsItsOwnChecks(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	pull.SetChecks(shards(101)...)
	head := pull.Head()
	w.Fail(githubtest.When(`_after":`, func(_ githubtest.Request, answer func() githubtest.Reply) githubtest.Reply {
		w.app.Push("work")
		w.app.SetChecks("work", shards(105)...)
		return answer()
	}))
	got := w.fetch(pull.Ref())
	equal(t, "the head and its checks", []any{got.Head, len(got.Checks)}, []any{head, 101})
}

func TestALaterPageThatIsLostIsAnError(t *testing.T) {
	w := standInWorld(t)
	pull := w.pull()
	pull.SetChecks(shards(101)...)
	for want, fault := range map[string]githubtest.Fault{
		"lacks statusCheckRollup": nullify("statusCheckRollup"),
		"do not come to an end":   rewrite(`"endCursor":"101","hasNextPage":false`, `"endCursor":"100","hasNextPage":true`),
		"HTTP 502":                githubtest.BadGateway,
	} {
		w.Fail(githubtest.When(`_after":`, fault))
		_, err := w.tryFetch(pull.Ref())
		expect.Fails(t, err, want)
	}
}
