package sim_test

import (
	"fmt"
	"testing"
	"time"

	"pablo/adapters/contract"
	"pablo/adapters/sim"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/task"
	"pablo/core/tracker"
)

// newWorld has a clock that stands still, which is the hardest case for the order of events.
func newWorld(t *testing.T) *sim.World {
	return sim.NewWorld(t.TempDir(), func() time.Time { return time.Date(2030, time.March, 5, 9, 0, 0, 0, time.UTC) })
}

func TestForgeContract(t *testing.T) {
	t.Parallel()
	contract.Forge(t, func(t *testing.T) contract.ForgeWorld { return newForgeWorld(t) })
}

func TestForgeContractInAnotherStyle(t *testing.T) {
	t.Parallel()
	contract.Forge(t, func(t *testing.T) contract.ForgeWorld {
		w := newForgeWorld(t)
		w.world.Style = sim.MergeRequests()
		return w
	})
}

func TestTrackerContract(t *testing.T) {
	t.Parallel()
	contract.Tracker(t, func(t *testing.T) contract.TrackerWorld { return &trackerWorld{t: t, world: newWorld(t)} })
}

type forgeWorld struct {
	t     *testing.T
	world *sim.World
	repos map[task.Repo]*sim.Repo
}

func newForgeWorld(t *testing.T) forgeWorld {
	return forgeWorld{t, newWorld(t), map[task.Repo]*sim.Repo{}}
}

func (w forgeWorld) Forge() forge.Forge { return w.world.Forge() }

func (w forgeWorld) User() task.Login { return sim.User }

func (w forgeWorld) AddRepo(name string, drafts bool) task.Repo {
	repo, err := w.world.AddRepo(w.t.Context(), sim.NewRepo{Name: name, NoDrafts: !drafts, Files: sim.Files{"README.md": name}})
	expect.OK(w.t, err)
	w.repos[repo.Ref] = repo
	return repo.Ref
}

func (w forgeWorld) Push(repo task.Repo, branch task.Branch) task.SHA {
	head, err := w.repos[repo].Push(w.t.Context(), sim.Commit{Branch: branch, By: sim.User, Message: "Work", Files: sim.Files{string(branch) + ".txt": "work"}})
	expect.OK(w.t, err)
	return head
}

func (w forgeWorld) Dir(repo task.Repo) string { return w.repos[repo].Dir() }

func (w forgeWorld) Open(repo task.Repo, branch task.Branch, by task.Login) task.PullRef {
	pull, err := w.repos[repo].Open(sim.NewPull{Branch: branch, Base: sim.Trunk, By: by, Title: "Work"})
	expect.OK(w.t, err)
	return pull.Ref
}

func (w forgeWorld) SetChecks(repo task.Repo, branch task.Branch, jobs ...contract.Job) {
	var converted []sim.Job
	for _, job := range jobs {
		converted = append(converted, sim.Job(job))
	}
	w.repos[repo].SetChecks(w.repos[repo].Tip(branch), converted...)
}

func (w forgeWorld) pull(ref task.PullRef) *sim.Pull {
	pull, err := w.world.Pull(ref)
	expect.OK(w.t, err)
	return pull
}

func (w forgeWorld) Review(ref task.PullRef, by task.Login, state task.ReviewState, body string, files ...string) {
	var remarks []sim.Remark
	for _, file := range files {
		remarks = append(remarks, sim.Remark{Path: file, Line: 1, Body: "Here."})
	}
	w.pull(ref).Review(by, state, body, remarks...)
}

func (w forgeWorld) Comment(ref task.PullRef, by task.Login, body string) {
	w.pull(ref).Comment(by, body)
}

func (w forgeWorld) Label(ref task.PullRef, by task.Login, name string, on bool) {
	w.pull(ref).Label(by, name, on)
}

func (w forgeWorld) Conflict(ref task.PullRef) { expect.OK(w.t, w.pull(ref).Conflict()) }

func (w forgeWorld) Requested(ref task.PullRef) []task.Login { return w.pull(ref).Requested() }

func (w forgeWorld) AskUser(ref task.PullRef) { w.pull(ref).AskUser() }

func (w forgeWorld) End(ref task.PullRef, state task.PullState) {
	if state == task.PullMerged {
		expect.OK(w.t, w.pull(ref).Merge(w.t.Context(), "maintainer"))
	} else {
		expect.OK(w.t, w.pull(ref).Close())
	}
}

type trackerWorld struct {
	t     *testing.T
	world *sim.World
	added int
}

func (w *trackerWorld) Tracker() tracker.Tracker { return w.world.Tracker() }

func (w *trackerWorld) Scope() tracker.Scope { return tracker.Scope{Keys: []string{"APP"}} }

func (w *trackerWorld) Statuses() (fresh, finished string) { return sim.ToDo, sim.Done }

func (w *trackerWorld) Reassign(ref task.IssueRef) { w.issue(ref).Assign("colleague") }

func (w *trackerWorld) SetParent(ref, up task.IssueRef) { w.issue(ref).SetParent(w.issue(up)) }

func (w *trackerWorld) Unused() task.IssueRef {
	return task.IssueRef{Tracker: sim.TrackerName, Key: "APP-9999"}
}

func (w *trackerWorld) AddIssue(title, body string) task.IssueRef {
	w.added++
	return w.world.AddIssue(task.IssueKey(fmt.Sprint("APP-", w.added)), title, body).Ref
}

func (w *trackerWorld) issue(ref task.IssueRef) *sim.Issue {
	issue, err := w.world.Issue(ref)
	expect.OK(w.t, err)
	return issue
}

func (w *trackerWorld) Comment(ref task.IssueRef, by task.Login, body string) {
	w.issue(ref).Comment(by, body)
}

func (w *trackerWorld) Label(ref task.IssueRef, by task.Login, name string, on bool) {
	w.issue(ref).Label(by, name, on)
}
