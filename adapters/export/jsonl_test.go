package export_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pablo/adapters/export"
	"pablo/core/board"
	"pablo/core/expect"
	"pablo/core/query"
	"pablo/core/task"
)

func TestRunsAndTransitionsAreLinesInTheOrderOfTime(t *testing.T) {
	t.Parallel()
	queued := query.RunView{Run: task.Run{RunSummary: task.RunSummary{ID: 3, Name: "scout", Status: task.RunQueued}, Queued: start.Add(time.Hour)}}
	tasks := []query.Detail{
		{Card: board.Card{Task: task.Task{ID: 1, Project: "shop"}}, Runs: []query.RunView{delivery(), queued}},
		{Card: board.Card{Task: task.Task{ID: 2, Project: "api"}}, History: []task.Transition{
			{At: start.Add(time.Minute).In(time.FixedZone("east", 3600)), To: task.InProgress, By: task.ByUser, Why: "two\nlines"},
		}},
	}
	var out strings.Builder
	expect.OK(t, export.JSONL(&out, tasks, start))
	lines := strings.Split(out.String(), "\n")
	want := []string{
		`{"type":"transition","at":"2030-03-04T12:01:00Z","project":"api","task":2,"label":"2","by":"user","why":"two\nlines","from":"","to":"in-progress"}`,
		`{"type":"run","at":"2030-03-04T13:00:00Z","project":"shop","task":1,"label":"1","by":"","why":"","id":3,"name":"scout","status":"queued",` +
			`"error":"","harness":"","model":"","started":null,"ended":null,"seconds":0,"steps":0,"tokens":0,"cost_usd":0,"report":"","phases":[]}`,
		"",
	}
	if diff := cmp.Diff(want, lines[1:]); diff != "" {
		t.Error(diff)
	}
	for _, part := range []string{`"seconds":300,`, `"name":"build 1",`, `{"command":"go test ./...","passed":false,"seconds":8,"output":"--- FAIL`, `"attempts":[]`} {
		if !strings.Contains(lines[0], part) {
			t.Errorf("%s is not in %s", part, lines[0])
		}
	}
}
