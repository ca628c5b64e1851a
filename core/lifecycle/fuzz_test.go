package lifecycle

import (
	"slices"
	"strings"
	"testing"

	"pablo/core/task"
)

func FuzzComment(f *testing.F) {
	f.Add("> @quoted\ncc @ada, @acme/web is this right?\n```\n@code\n```")
	f.Add("/retest")
	f.Fuzz(func(t *testing.T, body string) {
		comment := parseComment(task.Comment{Body: body})
		comment.addressesPeople([]string{"ada"})
		comment.onlyPointsToThreads()
		if strings.Contains(comment.firstLine, "\n") || slices.ContainsFunc(comment.mentions, func(name string) bool { return !strings.Contains(body, "@"+name) }) {
			t.Errorf("it is read as %+v", comment)
		}
		if quoted := parseComment(task.Comment{Body: "> " + strings.ReplaceAll(body, "\n", "\n> ")}); quoted.command || quoted.mentions != nil {
			t.Errorf("quoted, it is read as %+v", quoted)
		}
	})
}
