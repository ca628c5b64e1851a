package cli

import (
	"maps"
	"slices"
	"time"

	"pablo/adapters/catalog"
	"pablo/adapters/config"
	"pablo/adapters/forge/gitea"
	"pablo/adapters/forge/github"
	"pablo/adapters/forge/gitlab"
	"pablo/adapters/git"
	"pablo/adapters/harness/claude"
	"pablo/adapters/harness/codex"
	"pablo/adapters/harness/command"
	"pablo/adapters/harness/opencode"
	"pablo/adapters/harness/pi"
	"pablo/adapters/launcher/openchamber"
	"pablo/adapters/launcher/orca"
	"pablo/adapters/launcher/tmux"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/notify"
	"pablo/adapters/machine/shell"
	"pablo/adapters/machine/supervisor"
	"pablo/adapters/setup/doctor"
	"pablo/adapters/tracker/jira"
	"pablo/adapters/tracker/linear"
	"pablo/core/engine"
	"pablo/core/task"
	"pablo/store"
)

// adapters is the one list: a new forge, tracker, harness or launcher is a folder, and a line here.
var adapters = catalog.Catalog{
	Forges: []catalog.Forge{
		github.DescribeForge(),
		gitea.DescribeForge(),
		gitlab.DescribeForge(),
	},
	Trackers: []catalog.Tracker{
		github.DescribeTracker(),
		gitea.DescribeTracker(),
		gitlab.DescribeTracker(),
		jira.Describe(),
		linear.Describe(),
	},
	Harnesses: []catalog.Harness{
		opencode.Describe(),
		claude.Describe(),
		pi.Describe(),
		codex.Describe(),
		command.Describe(),
	},
	Launchers: []catalog.Launcher{
		tmux.Describe(),
		orca.Describe(),
		openchamber.Describe(),
	},
}

// world is one home with everything that is wired to it.
type world struct {
	paths  config.Paths
	home   catalog.Home
	config *config.Config
	ports  engine.Ports
}

// wire connects the real adapters. Nothing is opened or started until it is used.
func wire(paths config.Paths, getenv func(string) string) *world {
	disk := files.New(paths.State)
	home := catalog.Home{Getenv: getenv, State: paths.State, Runs: disk.RunsDir()}
	if getenv("PABLO_HOME") != "" {
		home.Env = []string{"PABLO_HOME=" + paths.Config}
	}
	opened := adapters.Open(home)
	ports := engine.Ports{
		Forges: opened.Forges, ForgeAt: adapters.ForgeAt, Trackers: opened.Trackers, Harnesses: opened.Harnesses, Launchers: opened.Launchers,
		Store: store.New(paths.State), Locks: store.NewLocks(paths.State),
		Files: disk, RunFiles: disk, Shell: shell.Shell{}, Processes: supervisor.Processes{},
		Notifier: notify.New(getenv), Clock: time.Now, CalledBy: task.Agent(getenv("PABLO_AGENT")), InScript: getenv("PABLO_TASK") != "" && getenv("PABLO_BY") != "user",
		Git: newGit(false), OpenSessions: func() []task.OpenSession { return adapters.OpenSessions(home) },
	}
	configuration := config.New(paths, config.Choices{
		Forges:    slices.Sorted(maps.Keys(ports.Forges)),
		Trackers:  slices.Sorted(maps.Keys(ports.Trackers)),
		Harnesses: slices.Sorted(maps.Keys(ports.Harnesses)),
		Launchers: slices.Sorted(maps.Keys(ports.Launchers)),
	})
	ports.Config = configuration
	return &world{paths: paths, home: home, config: configuration, ports: ports}
}

func newGit(interactive bool) *git.Client {
	return git.New(git.Options{Interactive: interactive, Sites: adapters.Sites})
}

func programs() doctor.Programs { return doctor.ProgramsOf(adapters) }

// unattended is an engine that never prompts, as polls and the cockpit need.
func (w *world) unattended() *engine.Engine { return engine.On(w.ports) }

// attended is an engine whose git may ask for a passphrase on the terminal.
func (w *world) attended() *engine.Engine {
	ports := w.ports
	ports.Git = newGit(true)
	return engine.On(ports)
}
