package simulation

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/engine"
	"pablo/core/forge"
	"pablo/core/machine"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/tracker"
)

// ports is the world as one process sees it. The fakes embed their interfaces, and so hold only the
// methods that the simulated commands reach.
func (p *process) ports() engine.Ports {
	m := simMachine{p: p}
	ports := engine.Ports{
		Config: m, Files: m, Shell: m, RunFiles: m, Processes: m, Notifier: m,
		Store: watchedStore{p.world.store, p}, Locks: locks{p}, Git: simGit{p: p, repository: &p.world.repo}, Forges: map[task.Forge]forge.Forge{task.GitHub: simForge{p: p}},
		Trackers:  map[task.Tracker]tracker.Tracker{task.JiraTracker: simTracker{p: p}},
		Harnesses: map[task.Harness]agent.Harness{agent.OpenCode: harness{p: p}},
		Launchers: map[agent.Launcher]machine.Launcher{agent.Headless: m},
		Clock:     p.world.localTime,
	}
	if p.world.plant != nil {
		p.world.plant(&ports)
	}
	return ports
}

var errInjected = errors.New("it failed by the seed's choice")

// try is the start of a call that may fail.
func (p *process) try(name string) error {
	p.enter(name)
	return p.mayFail()
}

func (p *process) mayFail() error {
	if !p.world.chance(p.world.odds.failure / 4) {
		return nil
	}
	p.world.logf("    FAILS")
	return errInjected
}

type simMachine struct {
	settings.Config
	machine.Files
	machine.Shell
	machine.RunFiles
	machine.Processes
	p *process
}

func (m simMachine) Load() (settings.Settings, error) { return m.p.world.settings, nil }

func (m simMachine) Exists(path string) bool {
	tree := m.p.world.repo.worktreeAt(strings.TrimSuffix(path, "/.git"))
	return path == clone || m.p.world.repo.scratches[strings.TrimSuffix(path, "/.git")] != nil || tree != nil && !tree.missing
}

func (m simMachine) Copy(string, string, []string) (task.Copies, error) { return nil, m.p.try("Copy") }

func (simMachine) CopyStates(string, task.Copies) task.CopyStates { return nil }

func (m simMachine) SetAside(id task.ID, path string, names []string) (task.Saved, error) {
	if err := m.p.try("SetAside"); err != nil {
		return task.Saved{}, err
	}
	r := &m.p.world.repo
	if tree := r.worktreeAt(path); tree != nil {
		r.rescued, tree.ignored = r.rescued|tree.ignored, 0
	}
	return task.Saved{Task: id, Files: names}, nil
}

func (simMachine) PullTemplate(string) (string, error) { return "", nil }

func (simMachine) CheckSandbox(context.Context) error { return nil }

func (m simMachine) Run(_ context.Context, script machine.Script) error {
	err := m.p.try(script.Text)
	if w := m.p.world; script.Text == gate && (w.gateIsRed || w.chance(w.odds.blunder)) {
		w.logf("    is red")
		return errInjected
	}
	return err
}

func (simMachine) Line(string, []string) string { return "" }

type discard struct{ io.Writer }

func (discard) Close() error { return nil }

func (simMachine) AppendLog(task.RunID) (io.WriteCloser, error) { return discard{io.Discard}, nil }

func (simMachine) EvidenceDir(task.RunID) (string, error) { return "/evidence", nil }

func (simMachine) CreateEvidence(_ task.RunID, name string) (io.WriteCloser, string, error) {
	return discard{io.Discard}, "/evidence/" + name, nil
}

func (simMachine) CreateCheckLog(task.ID, task.FailureID) (io.WriteCloser, error) {
	return discard{io.Discard}, nil
}

func (simMachine) PruneCheckLogs() error { return nil }

func (simMachine) Prune([]task.RunID) error { return nil }

func (m simMachine) Launch(_ context.Context, run task.Run) error {
	if err := m.p.try("Launch"); err != nil {
		return err
	}
	m.p.world.spawn(intent{role: supervising, run: run.ID}, func(ctx context.Context, e *engine.Engine) error {
		return e.Supervise(ctx, run.ID, nil)
	})
	return nil
}

func (m simMachine) Self() int { return m.p.id }

func (m simMachine) Interrupt(run task.Run) error {
	m.p.enter("Interrupt")
	all := m.p.world.processes
	if i := slices.IndexFunc(all, func(p *process) bool { return p.id == run.Supervisor }); i >= 0 {
		all[i].stalledUntil = 0
		all[i].interrupt()
	}
	return nil
}

func (m simMachine) KillTagged(string) error {
	m.p.enter("KillTagged")
	return nil
}

func (m simMachine) Notify(_ context.Context, _ machine.NotifySettings, alert machine.Alert) error {
	m.p.enter("Notify: " + alert.Text)
	m.p.world.model.alerted(alert)
	return nil
}
