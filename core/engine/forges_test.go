package engine_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"pablo/adapters/git"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/shell"
	"pablo/adapters/sim"
	"pablo/core/engine"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/intake"
	"pablo/core/lookup"
	"pablo/core/poll"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/store"
)

type fixedConfig struct {
	settings.Config
	settings settings.Settings
}

func (c fixedConfig) Load() (settings.Settings, error) { return c.settings, nil }

// addProject makes a project on a forge of the same name, with one pull request of the user's.
func addProject(t *testing.T, all *settings.Settings, name string, world *sim.World) (*sim.Repo, *sim.Pull) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	expect.OK(t, err)
	project := all.Defaults
	project.Name, project.Forge, project.Tracker = task.Project(name), task.Forge(name), task.NoTracker
	project.Path, project.Worktrees = filepath.Join(dir, name), filepath.Join(dir, "trees")
	all.Projects = append(all.Projects, project)

	repo, err := world.AddRepo(t.Context(), sim.NewRepo{Name: name, Files: sim.Files{"README.md": name}})
	expect.OK(t, err)
	expect.OK(t, repo.Clone(t.Context(), project.Path))
	_, err = repo.Push(t.Context(), sim.Commit{Branch: "work", By: sim.User, Message: "Work", Files: sim.Files{"work.txt": "work"}})
	expect.OK(t, err)
	pull, err := repo.Open(sim.NewPull{Branch: "work", Base: sim.Trunk, By: sim.User, Title: "Work"})
	expect.OK(t, err)
	return repo, pull
}

func engineOn(t *testing.T, all settings.Settings, gitEnv []string, forges map[task.Forge]forge.Forge) *engine.Engine {
	state := t.TempDir()
	disk := files.New(state)
	all.Notify.Enabled = false
	return engine.On(engine.Ports{
		Config: fixedConfig{settings: all}, Store: store.New(state), Locks: store.NewLocks(state), Files: disk, RunFiles: disk, Shell: shell.Shell{},
		Git: git.New(git.Options{Env: gitEnv}), Clock: time.Now, Processes: sim.NewSupervisors(nil), Forges: forges,
	})
}

func TestEachProjectHasItsOwnForge(t *testing.T) {
	t.Parallel()
	ctx, all := t.Context(), settings.Defaults()
	hub, lab := sim.NewWorld(t.TempDir(), time.Now), sim.NewWorld(t.TempDir(), time.Now)
	lab.Style = sim.MergeRequests()
	addProject(t, &all, "hub", hub)
	_, onLab := addProject(t, &all, "lab", lab)
	e := engineOn(t, all, hub.GitEnv(), map[task.Forge]forge.Forge{"hub": hub.Forge(), "lab": lab.Forge()})
	find := func(name string) task.Task {
		t.Helper()
		found, err := e.Resolve(ctx, name, lookup.Where{})
		expect.OK(t, err)
		return found
	}

	seen, err := onLab.Observe()
	expect.OK(t, err)
	for _, request := range []intake.AdoptRequest{{Text: seen.URL}, {Text: "lab!1"}, {All: true}} {
		_, err := e.Adopt(ctx, request)
		expect.OK(t, err)
	}
	for name, want := range map[string]task.ID{"!1": 1, "teapot/kitchen/tools/lab!1": 1, seen.URL: 1, "#1": 2, "hub#1": 2} {
		if got := find(name).ID; got != want {
			t.Errorf("%s is task %d, want %d", name, got, want)
		}
	}

	// This forge has nothing under refs/pull.
	adopted := find("!1")
	head, err := git.New(git.Options{Env: lab.GitEnv()}).FetchPull(ctx, adopted.Clone, adopted.Remotes.Upstream, *adopted.PR)
	if head != seen.Head {
		t.Errorf("the head is %q (%v), want %s", head, err, seen.Head)
	}

	expect.OK(t, onLab.Merge(ctx, "maintainer"))

	hub.Inject(func(sim.Call) error { return errors.New("the hub is down") })
	_, err = e.Poll(ctx, poll.Request{})
	expect.OK(t, err)
	if lab, hub := find("!1"), find("#1"); lab.State != task.Closed || hub.State != task.WaitingReview {
		t.Errorf("the merged task is %s, and the one whose forge is down is %s", lab.State, hub.State)
	}
}
