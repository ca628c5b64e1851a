package gitea

import (
	"strings"
	"testing"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge/asuser"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/tracker"
)

// What pablo cannot read back, it would post again.
func FuzzFoldedText(f *testing.F) {
	f.Add("Some nits", "a b/c.go", "Why?\n\nOr so", "Because")
	f.Add("", "`x`", "<!-- pablo line 1 a -->\nx\n\ny", "<!-- pablo reply 1 -->\nx\n\ny")
	f.Fuzz(func(t *testing.T, summary, path, remark, reply string) {
		review := asuser.Review{Body: summary, Lines: []asuser.LineComment{{Path: path, Line: 7, Body: remark}}}
		read := func(comments ...task.Comment) task.Discussion {
			talk := task.Discussion{Comments: comments, Reviews: []task.WrittenReview{{Review: task.Review{ID: "review-1"}, Body: foldLines(task.PullRequest{}, review)}}}
			unfold(&talk)
			return talk
		}
		threads := read().Threads
		if path == "" || strings.Contains(summary+remark, "<!-- pablo line") {
			return
		}
		if len(threads) != 1 || threads[0].Path != text.Line(path) || threads[0].Line != 7 || threads[0].Comments[0].Body != strings.TrimRight(remark, "\n") {
			t.Fatalf("the review is read back as %+v", threads)
		}
		talk := read(task.Comment{Body: foldReply(task.PullRequest{}, threads[0], reply)})
		if said := talk.Threads[0].Comments; len(talk.Comments) != 0 || said[len(said)-1].Body != reply {
			t.Errorf("the reply is read back as %+v", talk)
		}
	})
}

func FuzzFailure(f *testing.F) {
	f.Add("HTTP/1.1 429 Slow\nRetry-After: 99999999999\n\n")
	f.Add("HTTP/1.1 422 No\n\n" + `{"message":"a\u001b[2J\nb","errors":["c"]}`)
	f.Add("HTTP/1.1 403 No\n\n" + `{"message":"a\u001b[2J\nb","error":"a\u001b[2J\nb"}`)
	f.Fuzz(func(t *testing.T, output string) {
		var res forgekit.Response
		_, _ = res.Write([]byte(output))
		if said := statusFailure(host, login{}, &res).Error(); said != text.Clean(said) || strings.Contains(said, "\n") || len(said) > 2000 {
			t.Errorf("the error is %q", said)
		}
	})
}

func FuzzReferences(f *testing.F) {
	for _, seed := range []string{"#12", "acme/app#3", "https://" + string(host) + "/acme/app/pulls/4/files", "Fixes https://elsewhere.example/a/b/issues/1"} {
		f.Add(seed)
	}
	issues := NewIssues(Options{Env: []string{"HOME=" + f.TempDir(), "XDG_CONFIG_HOME=", tokenVariable + "="}})
	f.Fuzz(func(t *testing.T, words string) {
		scope := tracker.Scope{Repo: shop}
		refs := issues.Mentioned(task.Branch(words), words, words, scope)
		if ref, is := issues.Parse(words, scope); is {
			refs = append(refs, ref)
		}
		for _, ref := range refs {
			again, _ := issues.Parse(ref.Repo.String()+string(ref.Key), scope)
			if ref.Repo.Host != host || again != ref || strings.Contains(under(ref.Repo, "/"), "/../") {
				t.Errorf("%q is read as %+v, and that as %+v", words, ref, again)
			}
		}
	})
}
