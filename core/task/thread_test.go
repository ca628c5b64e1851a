package task_test

import (
	"slices"
	"strings"
	"testing"

	"pablo/core/task"
)

// Users have these in scripts, and stores have them in drafts.
func TestAShortIDNeverChanges(t *testing.T) {
	t.Parallel()
	first := task.NewShortID("abc", func(task.ShortID) bool { return false })
	second := task.NewShortID("abc", func(id task.ShortID) bool { return id == first })
	if first != "xj4bnp" || second != "xj4bnp4" {
		t.Errorf("the id is %s, and %s if that is taken", first, second)
	}
}

func TestSuggestionDiff(t *testing.T) {
	t.Parallel()
	thread := task.Thread{StartLine: 2, Line: 3, Code: " one\n two\n-gone\n+three"}
	for body, want := range map[string]string{
		"So:\n```suggestion\n\tx\n\ny\n```\nthanks":    "-two|-three|+\tx|+|+y",
		"- So:\n  ```suggestion\n  a\n    b\n\n  ```":  "-two|-three|+a|+  b|+",
		"```suggestion\n```":                           "-two|-three",
		"````suggestion\n```go\n```\n````":             "-two|-three|+```go|+```",
		"```go\na\n```\n```suggestion\nb\n```":         "-two|-three|+b",
		"````md\n```suggestion\nan example\n```\n````": "",
		"> ```suggestion\n> quoted\n> ```":             "",
		"~~~suggestion\n```\n~~~":                      "-two|-three|+```",
		"~~~\n```suggestion\nan example\n```\n~~~":     "",
		"```suggestion\nnever closed":                  "",
	} {
		got, found := thread.SuggestionDiff(task.Comment{Body: body})
		if found != (want != "") || found && !slices.Equal(got, strings.Split(want, "|")) {
			t.Errorf("%q gives %q, want %q", body, got, want)
		}
	}
}
