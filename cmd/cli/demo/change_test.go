package demo

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/core/query"
	"pablo/core/task"
)

// It is a pull request with a review, whose author has since committed, and edited more.
func TestEachRangeOfAChangeKnowsItsLines(t *testing.T) {
	v := open(t)
	ctx, own := t.Context(), v.detail(v.id("DEPOT-79"))
	threads, err := v.engine.Threads(ctx, own.ID)
	v.must(err)
	var thread task.ThreadView
	for _, candidate := range threads {
		if candidate.Line > 0 {
			thread = candidate
		}
	}
	prepend := func(name, line string) {
		file := filepath.Join(own.Worktree, name)
		old, _ := os.ReadFile(file)
		v.must(os.WriteFile(file, append([]byte(line+"\n"), old...), 0o600))
	}
	git := func(args ...string) string {
		out, err := v.git.Run(ctx, own.Worktree, args...)
		v.must(err)
		return out
	}
	prepend(thread.Path, "// pushed")
	git("commit", "--all", "--message", "Push this")
	git("push", "origin", "HEAD")
	prepend(thread.Path, "// committed")
	git("commit", "--all", "--message", "Keep this")
	prepend(thread.Path, "// edited")
	prepend("z.txt", "// untracked")

	var change query.Change
	for within, want := range map[query.Range]string{
		query.NotPushed:   "1 edited 2 committed 1 untracked",
		query.SinceReview: "1 edited 2 committed 3 pushed 1 untracked",
	} {
		change, err = v.engine.Change(ctx, own.ID, within, func(query.Change) { t.Error("a short change came in parts") })
		v.must(err)
		var added []string
		for _, file := range change.Files {
			for _, line := range file.Lines {
				if line.Text[0] == '+' {
					added = append(added, fmt.Sprint(line.New, strings.TrimPrefix(line.Text, "+//")))
				}
			}
		}
		equal(t, "what is "+string(within), strings.Join(added, " "), want)
	}
	_, line := change.Place(thread)
	equal(t, "the thread's line", line, thread.Line+3)
	draft, _ := change.CommentOn(thread.Path, 0, 3)
	equal(t, "a draft", draft, task.DraftComment{Path: thread.Path, Line: 2, Commit: task.SHA(git("rev-parse", "HEAD"))})
	_, err = change.CommentOn(thread.Path, 0, 1)
	equal(t, "whether an edit can have a comment", err == nil, false)

	prepend("z.txt", strings.Repeat("token = ghp_"+strings.Repeat("aB3x", 9)+"\n", 20_000))
	var starts []query.Change
	change, err = v.engine.Change(ctx, own.ID, query.NotPushed, func(start query.Change) { starts = append(starts, start) })
	v.must(err)
	equal(t, "the starts of a long change", len(starts), 1)
	first, all := starts[0].Files[1].Lines, change.Files[1].Lines
	equal(t, "its first lines", first, all[:len(first)])
	equal(t, "whether they are few, and masked", len(first) < len(all)/4 && !strings.Contains(first[1].Text, "aB3x"), true)
}
