package github

import (
	"errors"
	"strings"
	"testing"

	"pablo/adapters/forge/forgekit"
	"pablo/core/task"
	"pablo/core/tracker"
)

var fuzzedRepo = task.Repo{Host: publicHost, Owner: "acme", Name: "app"}

func FuzzResponse(f *testing.F) {
	f.Add("HTTP/2.0 403 Forbidden\nRetry-After: 99999999999\r\nX-Ratelimit-Reset: -1\r\n\r\n{\"message\":\"rate limit\"}", uint(9))
	f.Add("<html>", uint(0))
	f.Fuzz(func(t *testing.T, output string, split uint) {
		var whole, pieces forgekit.Response
		split %= uint(len(output) + 1)
		_, _ = whole.Write([]byte(output))
		_, _ = pieces.Write([]byte(output[:split]))
		_, _ = pieces.Write([]byte(output[split:]))
		if whole.Status != pieces.Status || whole.Body.String() != pieces.Body.String() {
			t.Errorf("split at %d, it reads as %d %q, and whole as %d %q", split, pieces.Status, &pieces.Body, whole.Status, &whole.Body)
		}
		if said := statusFailure(publicHost, &whole).Error(); strings.ContainsAny(said, "\x1b\n") {
			t.Errorf("the error is %q", said)
		}
	})
}

func FuzzPullReply(f *testing.F) {
	const (
		at   = `"2026-01-02T03:04:05Z"`
		last = `"pageInfo":{"hasNextPage":false,"endCursor":"x"}`
		seed = `{"item":{"id":"P","number":1,"url":"u","title":"T","state":"OPEN","isDraft":false,"createdAt":` + at + `,"updatedAt":` + at + `,
"author":null,"viewerDidAuthor":true,"isCrossRepository":false,"headRepositoryOwner":null,"headRefName":"b","headRefOid":"a1","baseRefName":"main","mergeable":"MERGEABLE","isInMergeQueue":false,
"mergeStateStatus":"CLEAN","autoMergeRequest":null,"baseRepository":null,"baseRef":{"refUpdateRule":null,"rules":{"nodes":[null]}},
"body":"","reviewThreads":{"nodes":[],` + last + `},"labels":{"nodes":[{"name":"bug"}]},
"ready":{"nodes":[{"createdAt":` + at + `}]},"drafted":{"nodes":[]},"labeled":{"nodes":[]},"comments":{"nodes":[],` + last + `},"reviews":{"nodes":[],` + last + `},
"commits":{"nodes":[{"commit":{"oid":"a1","counts":null,"statusCheckRollup":{"contexts":{"nodes":[
{"__typename":"StatusContext","context":"unit","state":"FAILURE","createdAt":` + at + `}],` + last + `}}}}]}}}`
	)
	read := func(reply string) (pull task.PullRequest, _ error) {
		in := &inquiry{}
		client{}.askPull(in, 0, variables{}, fuzzedRepo, &pull)
		err := in.unasked[0].take([]byte(reply))
		in.unasked = in.unasked[1:]
		if err == nil && len(refill(nil, []*inquiry{in})) > 0 {
			err = errors.New("it asks for more")
		}
		return pull, err
	}
	if pull, err := read(seed); err != nil || len(pull.Checks) != 1 {
		f.Fatalf("the seed no longer gets through: %v", err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, reply string) {
		_, _ = decode[item[issueNode]]([]byte(reply))
		pull, err := read(reply)
		if err != nil {
			return
		}
		shown := pull.Title + pull.URL + string(pull.Branch) + string(pull.Base) + string(pull.Head) + strings.Join(pull.Labels, "")
		for _, check := range pull.Checks {
			shown += check.Name
		}
		if strings.ContainsAny(shown, "\x1b\n\r") || !strings.Contains(strings.ToLower(reply), "statuscheckrollup") {
			t.Errorf("accepted as %+v", pull)
		}
	})
}

func FuzzReferences(f *testing.F) {
	for _, seed := range []string{"#12", "acme/app#3", "https://github.com/acme/app/pull/4/files", "Fixes https://elsewhere.example/a/b/issues/1", "github.com/orgs/a/projects/1?issue=a|b|7"} {
		f.Add(seed)
	}
	issues, scope := NewIssues(Options{}), tracker.Scope{Repo: fuzzedRepo}
	f.Fuzz(func(t *testing.T, words string) {
		if ref, is := issues.Parse(words, scope); is && strings.ContainsAny(string(ref.Repo.Host)+ref.Repo.Owner+ref.Repo.Name, " /\"\\?#\n") {
			t.Errorf("%q is read as %+v", words, ref)
		}
		for _, ref := range issues.Mentioned(task.Branch(words), words, words, scope) {
			if ref.Repo.Host != publicHost {
				t.Errorf("%q leads to %s", words, ref.Repo.Host)
			}
		}
	})
}
