package lookup

import (
	"testing"

	"pablo/core/task"
)

func namedTask() task.Task {
	repo := task.Repo{Host: "github.com", Owner: "acme", Name: "api"}
	return task.Task{
		ID: 3, Project: "backend", Title: "Page the orders",
		Workplace: task.Workplace{Branch: "7-page", Worktree: "/w/7-page", MadeWorktree: true, Remotes: task.Remotes{Push: task.Remote{Name: "origin"}}},
		Issue:     &task.Issue{Ref: task.IssueRef{Repo: repo, Key: "#7"}, URL: "https://github.com/acme/api/issues/7"},
		PR:        &task.PullRequest{PullSummary: task.PullSummary{Ref: task.PullRef{Repo: repo, Number: 13}, URL: "https://github.com/acme/api/pull/13", Branch: "7-page"}},
	}
}

func TestATaskAnswersToEachOfItsNames(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]bool{
		"#7": true, "#13": true, "api#13": true, "backend#7": true, "Acme/API#13": true, "7-page": true, "origin/7-page": true, "/w/7-page": true,
		"github.com/acme/api/pull/13": true, "http://www.github.com/acme/api/issues/7#issuecomment-1": true, "<https://github.com/acme/api/pull/13/files?w=1>": true,
		"13": false, "#1": false, "web#13": false, "page": false, "fork/7-page": false, "https://github.com/acme/api/pull/130": false, "https://github.com/acme/api": false,
	} {
		if got := AnswersTo(namedTask(), name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAnUnknownNameSaysWhatMayHaveBeenMeant(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"13":                     "there is no task with the id 13; for the issue or pull request, write '#13'",
		"Orders":                 `there is no task "Orders"; did you mean 3 (Page the orders)?`,
		"invoices":               "there is no task \"invoices\"; `pablo tasks` lists them",
		"https://f.test/pull/99": "no task has https://f.test/pull/99; `pablo start` makes one of an issue, and `pablo adopt` of a pull request",
	} {
		if got := noSuchTask([]task.Task{namedTask()}, name).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
