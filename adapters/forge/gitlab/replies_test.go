package gitlab_test

import (
	"testing"

	"pablo/adapters/contract"
	"pablo/adapters/forge/gitlab"
	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

func FuzzReplies(f *testing.F) {
	if testing.Short() {
		f.Skip("a process for each request is slow")
	}
	w := &world{Server: gitlabtest.New(f, host)}
	w.app = w.AddProject(group+"/app", "")
	options := gitlab.Options{Program: gitlabtest.StandIn(f), Env: append(w.Env(), "HOME="+f.TempDir())}

	m := w.open("work", gitlabtest.User, "a.go", "one\ntwo\n")
	m.Ask(gitlabtest.User, "ann")
	m.Review("ann", task.ReviewChangesRequested, "No")
	m.Review("bob", task.ReviewApproved, "")
	m.Reply(m.Thread("ann", "a.go", 2, "So:\n```suggestion:-1+0\nthree\n```"), gitlabtest.User, "Why?")
	m.Label("ann", "bug", true)
	w.app.Run("work", &job{Name: "unit", Status: "FAILED"})
	issue := w.app.AddIssue("Mend it", "It is broken")
	issue.Comment("ann", "Still")
	issue.Label("ann", "bug", true)

	contract.FuzzReplies(f, contract.Reading{
		Open: func() (forge.Forge, tracker.Tracker) { return gitlab.NewForge(options), gitlab.NewIssues(options) },
		Pull: m.Ref(), Issue: w.issueRef(issue.IID),
	})
}
