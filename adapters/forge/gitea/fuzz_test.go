package gitea

import (
	"strings"
	"testing"

	"pablo/core/forge/asuser"
	"pablo/core/task"
	"pablo/core/text"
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
