// Package demo is a throw-away world for the real engine: temporary repositories, the simulated
// adapters of package sim, and made-up people who follow a story and answer what the user does.
package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"pablo/adapters/config"
	"pablo/adapters/git"
	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/engine"
	"pablo/core/forge"
	"pablo/core/machine"
	"pablo/core/task"
	"pablo/core/tracker"
)

// configuration is the demo's pablo.toml. Its paths start from the home.
const configuration = `poll.interval = "1s"
notify.enabled = false
sandbox.enabled = false
ci.settle = "5s"
qa = { failed_label = "qa-failed", passed_label = "qa-passed" }
agents = { harness = "simulated", model = "no-model" }
states.closed.on_enter = ["tracker-status:Done"]

[projects.depot]
path = "code/depot"
tracker = "simulated"
keys = ["DEPOT"]
gates = ["! git grep -n --untracked FIXME"]

[projects.shop]
path = "code/shop"
tracker = "simulated"
keys = ["SHOP"]
gates = ["! git grep -n --untracked FIXME"]
review.min_approvals = 2
`

// Demo is one temporary home and the world around it. Call Simulate, and then either Open and Play, or Narrate.
type Demo struct {
	home        string
	clock       clock
	world       *sim.World
	git         *quickGit
	supervisors *sim.Supervisors
	ports       engine.Ports
	engine      *engine.Engine
	// past is the engine's git while Open plays the past, and otherwise nil.
	past     *pastGit
	projects []*project
	// tell hears of all that happens.
	tell func(Moment)
	// heard is the last run whose report was told.
	heard task.RunID

	// mu guards progress, which the agents read too.
	mu       sync.Mutex
	progress map[task.ID]*progress
}

// New makes the home with its repositories. Close removes it.
func New(ctx context.Context) (*Demo, error) {
	projects, err := readStory()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "pablo-demo-")
	if err != nil {
		return nil, fmt.Errorf("the demo needs a temporary folder; set TMPDIR to one that you can write in: %w", err)
	}
	d := &Demo{home: dir, projects: projects, tell: func(Moment) {}, progress: map[task.ID]*progress{}}
	d.supervisors = sim.NewSupervisors(func(ctx context.Context, id task.RunID) error { return d.engine.Supervise(ctx, id, nil) })
	if err := d.populate(ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Demo) populate(ctx context.Context) error {
	home, err := filepath.Abs(d.home)
	if err == nil {
		home, err = filepath.EvalSymlinks(home) // as git spells it
	}
	if err != nil {
		return err
	}
	d.home = home
	d.clock.setBack(beginning)
	d.world = sim.NewWorld(filepath.Join(home, "forge"), d.clock.now)
	d.git = &quickGit{Client: git.New(git.Options{Env: d.world.GitEnv()}), forges: map[string]*sim.Repo{}, remotes: map[string]task.Remotes{}}
	for _, p := range d.projects {
		p.repo, err = d.world.AddRepo(ctx, sim.NewRepo{Name: string(p.Name), Files: p.Files, LastNumber: p.LastPull})
		if err != nil {
			return err
		}
		p.repo.AddLabels(p.Labels...)
		clone := filepath.Join(home, "code", string(p.Name))
		if err := p.repo.Clone(ctx, clone); err != nil {
			return err
		}
		d.git.forges[clone] = p.repo
		for _, plot := range p.Plots {
			if err := d.publish(ctx, plot); err != nil {
				return err
			}
		}
	}
	return errors.Join(os.WriteFile(filepath.Join(home, "pablo.toml"), []byte(configuration), 0o600), os.WriteFile(filepath.Join(home, marker), []byte(markerWords), 0o600))
}

// publish puts a plot's issue in the tracker, or its pull request on the forge.
func (d *Demo) publish(ctx context.Context, plot *plot) error {
	if plot.Key != "" {
		d.world.AddIssue(plot.Key, plot.Title, plot.Issue)
	}
	if plot.Branch == "" || plot.Theirs {
		return nil
	}
	_, err := openPull(ctx, plot, sim.User)
	return err
}

func openPull(ctx context.Context, plot *plot, by task.Login) (*sim.Pull, error) {
	p := plot.project
	head, err := p.repo.Push(ctx, p.commit(plot.Rounds[0].change, plot.Branch, by))
	if err != nil {
		return nil, err
	}
	p.repo.SetChecks(head, p.jobs(task.CheckSuccess)...)
	return p.repo.Open(sim.NewPull{Branch: plot.Branch, Base: sim.Trunk, By: by, Title: plot.Title, Body: plot.Issue})
}

// Home is what PABLO_HOME would name.
func (d *Demo) Home() string { return d.home }

// Simulate takes the ports of the demo's home, and replaces each that reaches beyond it.
// It returns the configuration that they then have.
func (d *Demo) Simulate(paths config.Paths, ports *engine.Ports) *config.Config {
	settings := simulate(paths, ports, d.world, sim.Harness{Script: d.script, Sleep: d.clock.sleep})
	ports.Git, ports.Clock, ports.CalledBy = d.git, d.clock.now, ""
	ports.Launchers, ports.Processes = map[agent.Launcher]machine.Launcher{agent.Headless: d.supervisors}, d.supervisors
	d.ports, d.engine = *ports, engine.On(*ports)
	return settings
}

func simulate(paths config.Paths, ports *engine.Ports, world *sim.World, harness sim.Harness) *config.Config {
	settings := config.New(paths, config.Choices{Trackers: []task.Tracker{sim.TrackerName}, Harnesses: []task.Harness{sim.HarnessName}})
	ports.Forges, ports.ForgeAt = map[task.Forge]forge.Forge{task.GitHub: world.Forge()}, nil
	ports.Trackers = map[task.Tracker]tracker.Tracker{sim.TrackerName: world.Tracker()}
	ports.Harnesses = map[task.Harness]agent.Harness{sim.HarnessName: harness}
	ports.Notifier, ports.Config = noDesktop{}, settings
	return settings
}

// Close stops the agents and removes the home.
func (d *Demo) Close() error {
	d.supervisors.Close()
	return os.RemoveAll(d.home)
}

type noDesktop struct{}

func (noDesktop) Notify(context.Context, machine.NotifySettings, machine.Alert) error {
	return machine.ErrNoDesktop
}

// progressOf is nil for a task in a project that the user has added.
func (d *Demo) progressOf(t task.Task) *progress {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.projects, func(p *project) bool { return p.Name == t.Project }); i >= 0 && d.progress[t.ID] == nil {
		d.progress[t.ID] = newProgress(d.projects[i].plotOf(t))
	}
	return d.progress[t.ID]
}
