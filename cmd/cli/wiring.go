package cli

import (
	"maps"
	"path/filepath"
	"slices"
	"time"

	"pablo/adapters/config"
	"pablo/adapters/doctor"
	"pablo/adapters/files"
	"pablo/adapters/git"
	"pablo/adapters/github"
	"pablo/adapters/harness/claude"
	"pablo/adapters/harness/codex"
	"pablo/adapters/harness/command"
	"pablo/adapters/harness/opencode"
	"pablo/adapters/harness/pi"
	"pablo/adapters/jira"
	"pablo/adapters/launcher/openchamber"
	"pablo/adapters/launcher/orca"
	"pablo/adapters/launcher/tmux"
	"pablo/adapters/linear"
	"pablo/adapters/notify"
	"pablo/adapters/shell"
	"pablo/adapters/supervisor"
	"pablo/adapters/tracker"
	"pablo/core/agent"
	"pablo/core/engine"
	"pablo/core/task"
	"pablo/store"
)

// world is one home with everything that is wired to it.
type world struct {
	paths  config.Paths
	config *config.Config
	ports  engine.Ports
}

// wire connects the real adapters. A new tracker, harness or launcher is one line here.
// Nothing is opened or started until it is used.
func wire(paths config.Paths, getenv func(string) string) *world {
	var sameHome []string
	if getenv("PABLO_HOME") != "" {
		sameHome = []string{"PABLO_HOME=" + paths.Config}
	}
	headless := supervisor.Headless{Env: sameHome}
	elsewhere := supervisor.Elsewhere{Dir: filepath.Join(paths.State, "launch"), Env: sameHome}
	disk := files.New(paths.State)
	ports := engine.Ports{
		Store: store.New(paths.State), Locks: store.NewLocks(paths.State),
		Files: disk, RunFiles: disk, Shell: shell.Shell{}, Processes: supervisor.Processes{},
		Notifier: notify.New(getenv), Clock: time.Now, CalledBy: task.Agent(getenv("PABLO_AGENT")),
		Git:   git.New(git.Options{}),
		Forge: github.NewForge(github.Options{}),
		Trackers: map[task.Tracker]engine.Tracker{
			task.GitHubTracker: github.NewIssues(github.Options{}),
			task.JiraTracker:   jira.New(tracker.Options{}),
			task.LinearTracker: linear.New(tracker.Options{}),
		},
		Harnesses: map[task.Harness]agent.Harness{
			agent.OpenCode: opencode.New(filepath.Join(paths.State, "opencode")),
			agent.Claude:   claude.New(),
			agent.Pi:       pi.New(filepath.Join(paths.State, "pi")),
			agent.Codex:    codex.New(),
			agent.Command:  command.New(),
		},
		Launchers: map[agent.Launcher]engine.Launcher{
			agent.Headless:    headless,
			agent.Tmux:        tmux.Launcher{Elsewhere: elsewhere},
			agent.Orca:        orca.Launcher{Elsewhere: elsewhere},
			agent.OpenChamber: openchamber.Launcher{Headless: headless, AgentsDir: opencode.AgentsDir(getenv), EvidenceRoot: disk.RunsDir()},
		},
	}
	configuration := config.New(paths, config.Choices{
		Trackers:  slices.Sorted(maps.Keys(ports.Trackers)),
		Harnesses: slices.Sorted(maps.Keys(ports.Harnesses)),
		Launchers: slices.Sorted(maps.Keys(ports.Launchers)),
	})
	ports.Config = configuration
	return &world{paths: paths, config: configuration, ports: ports}
}

// programs names the CLIs behind the adapters, for doctor and project add.
func programs() doctor.Programs {
	return doctor.Programs{
		Forge:     "gh",
		Trackers:  map[task.Tracker]string{task.JiraTracker: "acli", task.LinearTracker: "linear"},
		Launchers: map[agent.Launcher]string{agent.Tmux: "tmux", agent.Orca: orca.Program(), agent.OpenChamber: openchamber.Program},
		Harnesses: map[task.Harness]doctor.Program{
			agent.OpenCode: {Name: "opencode", Tested: "1.18"},
			agent.Claude:   {Name: "claude", Tested: "2.1"},
			agent.Pi:       {Name: "pi", Tested: "0.73"},
			agent.Codex:    {Name: "codex", Tested: "0.177"},
		},
	}
}

// unattended is an engine that never prompts, as polls and the cockpit need.
func (w *world) unattended() *engine.Engine { return engine.On(w.ports) }

// attended is an engine whose git may ask for a passphrase on the terminal.
func (w *world) attended() *engine.Engine {
	ports := w.ports
	ports.Git = git.New(git.Options{Interactive: true})
	return engine.On(ports)
}
