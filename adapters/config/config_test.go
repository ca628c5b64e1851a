package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/machine"
	"pablo/core/sandbox"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/plan"
	"pablo/core/workflow/rebase"
	guard "pablo/core/workflow/scope"
)

type fixture struct {
	*Config
	t testing.TB
}

func setUp(t testing.TB, content string) fixture {
	t.Helper()
	dir := t.TempDir()
	f := fixture{t: t, Config: New(Paths{Config: dir, Worktrees: "/trees", Home: "/home/dev"}, Choices{
		Forges:    []task.Forge{task.GitHub, "other"},
		Harnesses: []task.Harness{agent.OpenCode, "claude", agent.Command},
		Launchers: []agent.Launcher{"tmux"},
		Trackers:  []task.Tracker{task.GitHubTracker, "jira", "linear"},
	})}
	f.write("pablo.toml", content)
	return f
}

func (f fixture) at(name string) string { return filepath.Join(f.paths.Config, name) }

func (f fixture) write(name, content string) {
	f.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(f.at(name)), 0o700), os.WriteFile(f.at(name), []byte(content), 0o600)); err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) settings() settings.Settings {
	f.t.Helper()
	settings, err := f.Load()
	if err != nil {
		f.t.Fatal(err)
	}
	return settings
}

func (f fixture) project(name task.Project) settings.Project {
	f.t.Helper()
	project, configured := f.settings().Project(name)
	if !configured {
		f.t.Fatalf("no project %s", name)
	}
	return project
}

func (f fixture) refuses(file string, line int, want string) {
	f.t.Helper()
	_, err := f.Load()
	got, ok := errors.AsType[*fault.ConfigError](err)
	if !ok || got.File != f.at(file) || got.Line != line || !strings.Contains(got.Problem, want) {
		f.t.Errorf("got %v\nwant %s:%d: … %s …", err, file, line, want)
	}
}

func TestNoFileMeansTheDefaultsAndCreatesNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "absent")
	got, err := New(Paths{Config: dir}, Choices{}).Load()
	if _, statErr := os.Stat(dir); err != nil || statErr == nil {
		t.Fatal(err, statErr)
	}
	want := settings.Defaults()
	want.Folders.Config = dir
	expect.Equal(t, got, want)
}

const everything = `
poll.interval = "1m 30s"
notify = { enabled = false, command = "ring" }

[projects.app]
path = "~/code/app"
repo = "git.example.com/acme/app"
forge = "other"
base = "trunk"
tracker = "jira"
keys = "APP"
branch = "dev/{slug}"
worktrees = "../trees"
copy = [".env", "conf/**"]
setup = """
make
make seed"""
teardown = "make stop"
gates = ["make test"]
protect = "golden/**"
brief = "make notes"
hold_after = ["plan", "builder"]
bounds = [{ files = "auth/**", models = "large", effort = ["medium", "high"] }]
ci = { ignore_checks = "preview", settle = "0s", stuck_after = "1d12h", log_command = "logs" }
review = { allow_bots = ["lint[bot]"], ignore = ["@deployer"], min_approvals = 2, rerequest = false, nudge_after = "0.5d", compliance = false, compliance_model = "one", code = true, code_model = "two" }
merge.hold_labels = ["frozen"]
qa = { failed_label = "no", failed_comment = "KO", failed_status = "Rejected", passed_label = "yes", passed_status = ["Done", "Live"] }
sync = { every = "1h", auto_apply = true, only_conflicts = true }
autonomy = { write = "ask", act = "never", delete = "do" }
sandbox = { enabled = false, read = "~/data", write = ["/run/db"], env = ["NPM_*"] }

[projects.app.agents]
harness = "command"
command = ["~/bin/agent", "src/main", ""]
launcher = "tmux"
model = "large"
analyst_model = "small"
effort = "high"
max_parallel = 1
timeout = "1h"
silence = "2m"
max_steps = 0
max_tokens = 1_000
max_attempts = 5
budget_usd = { run = 1, day = 2.5 }
budget_tokens = { run = 7, day = 9 }

[projects.app.agents.writer]
prompt = "writer.md"
tools = ["read", "edit"]
writes = "docs/**"
`

func TestEveryKeyReachesItsSetting(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{"plain": everything, "from Windows": "\ufeff" + strings.ReplaceAll(everything, "\n", "\r\n")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, content)
			f.write("writer.md", "\ufeffWrite.\r\n")
			base := agent.Profile{
				Harness: agent.Command, Launcher: "tmux", Model: "large", Effort: "high", Command: []string{"/home/dev/bin/agent", "src/main", ""},
				Limits: agent.Limits{Timeout: time.Hour, Silence: 2 * time.Minute, MaxTokens: 1000, Budget: 1, TokenBudget: 7, MaxAttempts: 5},
			}
			analyst, writer := base, base
			analyst.Model = "small"
			writer.Instructions, writer.Tools, writer.Writes = "Write.\n", []string{"read", "edit"}, []string{"docs/**"}

			got := f.project("app")
			expect.Equal(t, got.Agents.Profiles[task.CIAnalyst], analyst)
			expect.Equal(t, got.Agents.Profiles["writer"], writer)
			got.Agents.Profiles = nil
			expect.Equal(t, got, settings.Project{
				Name: "app", Path: "/home/dev/code/app", Forge: "other", Repo: task.Repo{Host: "git.example.com", Owner: "acme", Name: "app"},
				Base: "trunk", Tracker: "jira", Keys: []string{"APP"}, BranchPattern: "dev/{slug}", Worktrees: f.at("../trees"),
				Copy: []string{".env", "conf/**"}, Setup: "make\nmake seed", Teardown: "make stop", LogCommand: "logs", Gates: []string{"make test"},
				Rules: lifecycle.Rules{
					Table:  lifecycle.BuiltIn(),
					CI:     lifecycle.CIRules{IgnoreChecks: []string{"preview"}, StuckAfter: 36 * time.Hour},
					Review: lifecycle.ReviewRules{AllowBots: []string{"lint[bot]"}, Ignore: []string{"deployer"}, MinApprovals: 2, NudgeAfter: 12 * time.Hour},
					QA: lifecycle.QARules{Configured: true, FailedLabel: "no", FailedComment: "KO", FailedStatus: []string{"Rejected"},
						PassedLabel: "yes", PassedStatus: []string{"Done", "Live"}},
					Merge:    lifecycle.MergeRules{HoldLabels: []string{"frozen"}},
					Autonomy: lifecycle.Autonomy{Write: lifecycle.Ask, Act: lifecycle.Never, Delete: lifecycle.Do},
				},
				Agents:  agent.Settings{Default: base, MaxParallel: 1, DayBudget: 2.5, DayTokens: 9},
				Sandbox: sandbox.Settings{Read: []string{"/home/dev/data"}, Write: []string{"/run/db"}, Env: []string{"NPM_*"}},
				Sync:    rebase.Settings{Every: time.Hour, AutoApply: true, OnlyConflicts: true},
				Workflows: gated.Settings{
					Protect: guard.Protection{Always: []string{"golden/**"}}, Brief: "make notes", HoldAfter: []string{"plan", "builder"},
					Bounds:     []plan.Bound{{Files: []string{"auth/**"}, Models: []string{"large"}, Least: "medium", Most: "high"}},
					Compliance: gated.Review{Model: "one"}, Code: gated.Review{Enabled: true, Model: "two"},
				},
			})
			expect.Equal(t, f.settings().PollInterval, 90*time.Second)
			expect.Equal(t, f.settings().Notify, machine.NotifySettings{Command: "ring"})
			expect.Equal(t, f.settings().Defaults, defaults(f.paths).settings.Defaults)
		})
	}
}

func TestProjectsOverrideTheTopKeyByKey(t *testing.T) {
	t.Parallel()
	f := setUp(t, `
[projects.b]
ci.settle = "1s"
base = "first"
[projects.a]
path = "/a"
[ci]
settle = "5s"
ignore_checks = ["slow"]
[qa]
`)
	f.write("projects/b.toml", "[projects.b]\npath = 'b'\nbase = 'second'\nqa.failed_label = 'qa-failed'")
	f.write("projects/.#b.toml", "an editor's lock")
	f.write("projects/b.toml~", "an editor's backup")

	projects := f.settings().Projects
	a, b := projects[0], projects[1]
	expect.Equal(t, a.Rules.CI, lifecycle.CIRules{IgnoreChecks: []string{"slow"}, Settle: 5 * time.Second, StuckAfter: 2 * time.Hour})
	expect.Equal(t, b.Rules.CI, lifecycle.CIRules{IgnoreChecks: []string{"slow"}, Settle: time.Second, StuckAfter: 2 * time.Hour})
	expect.Equal(t, []string{a.Worktrees, b.Path, string(b.Base)}, []string{"/trees/a", f.at("projects/b"), "second"})
	expect.Equal(t, []bool{a.Rules.QA.Configured, b.Rules.QA.Configured}, []bool{false, true})
}

func TestTheNearerTableChoosesAnAgentsModel(t *testing.T) {
	t.Parallel()
	f := setUp(t, `
[agents.ci-analyst]
model = "top-own"
[agents.poet]
prompt = "poet.md"
[agents]
analyst_model = "top-analyst"
model = "top"
[projects.plain]
path = "/plain"
[projects.private]
path = "/private"
agents.model = "local"
agents.poet.model = "local-own"
`)
	f.write("poet.md", "Rhyme.")
	models := func(project task.Project) []string {
		profiles := f.project(project).Agents.Profiles
		return []string{profiles[task.CIAnalyst].Model, profiles[task.TaskAnalyst].Model, profiles["poet"].Model}
	}
	expect.Equal(t, models("plain"), []string{"top-own", "top-analyst", "top"})
	expect.Equal(t, models("private"), []string{"local", "local", "local-own"})
}

func TestStatesChangeAndAddRows(t *testing.T) {
	t.Parallel()
	f := setUp(t, `
[states.zebra]
then = "apple"
[states.apple]
emoji = "🍎"
[states.ci-red]
your_turn = false
[projects.app]
path = "/app"
states.apple.on_enter = "tracker-status: In review"
states.mango = {}
[[projects.app.states.ready-to-review.checks]]
when = "label:urgent"
goto = "zebra"
`)
	row := func(table lifecycle.Table, state task.State) lifecycle.Row { r, _ := table.Row(state); return r }
	top, app := f.settings().Defaults.Rules.Table, f.project("app").Rules.Table
	expect.Equal(t, app[len(app)-4:], lifecycle.Table{
		{State: "zebra", Emoji: newStateEmoji, Then: "apple"},
		{State: "apple", Emoji: "🍎", OnEnter: []task.Action{{Verb: task.TrackerStatus, Arg: "In review"}}},
		{State: "mango", Emoji: newStateEmoji},
		row(lifecycle.BuiltIn(), task.Closed),
	})
	quiet := row(lifecycle.BuiltIn(), task.CIRed)
	quiet.YourTurn = false
	expect.Equal(t, row(app, task.CIRed), quiet)
	expect.Equal(t, app.ChecksIn(task.ReadyToReview), []lifecycle.Check{{When: lifecycle.Condition{Fact: lifecycle.HasLabel, Arg: "urgent"}, Goto: "zebra"}})
	expect.Equal(t, top.ChecksIn(task.ReadyToReview), top.ChecksIn(task.WaitingReview))
	expect.Equal(t, row(top, "apple"), lifecycle.Row{State: "apple", Emoji: "🍎"})
}

func TestSpellingsOfARepository(t *testing.T) {
	t.Parallel()
	for written, host := range map[string]task.Host{
		"acme/app":                              "",
		"https://GitHub.com/acme/app/":          "github.com",
		"git@github.com:acme/app.git":           "github.com",
		"ssh://git@git.example.com:22/acme/app": "git.example.com",
	} {
		got := setUp(t, "[projects.app]\npath = '/app'\nrepo = '"+written+"'").project("app").Repo
		expect.Equal(t, got, task.Repo{Host: host, Owner: "acme", Name: "app"})
	}
}

func TestACommandAsOneString(t *testing.T) {
	t.Parallel()
	f := setUp(t, `agents.command = "my tools/agent"`)
	f.write("my tools/agent", "")
	expect.Equal(t, f.settings().Defaults.Agents.Default.Command, []string{f.at("my tools/agent")})
	f.write("pablo.toml", `agents.command = "python3 ~/agent.py"`)
	expect.Equal(t, f.settings().Defaults.Agents.Default.Command, []string{"python3", "/home/dev/agent.py"})
}

func TestTheNotifyCommandAsAList(t *testing.T) {
	expect.Equal(t, setUp(t, `notify.command = ["ring", "the bell"]`).settings().Notify.Command, "ring 'the bell'")
}

func TestScreenKnowsItsLines(t *testing.T) {
	t.Parallel()
	f := setUp(t, "\ntheme = 'looks/mine.toml'\n[keys]\nquit = ['q', 'Q']\nnext = ' '\nhelp = []")
	got, err := f.Screen()
	if err != nil {
		t.Fatal(err)
	}
	at := func(line int) Place { return Place{File: f.at("pablo.toml"), Line: line} }
	expect.Equal(t, got, Screen{
		Theme: f.at("looks/mine.toml"), ThemeAt: at(2),
		Keys:   map[string][]string{"quit": {"q", "Q"}, "next": {" "}, "help": nil},
		KeysAt: map[string]Place{"quit": at(4), "next": at(5), "help": at(6)},
	})
}

func TestLoadFollowsEveryFileAndKeepsTheLastGoodSettings(t *testing.T) {
	t.Parallel()
	f := setUp(t, "[agents.poet]\nprompt = 'poet.md'")
	f.refuses("pablo.toml", 2, "no such file")
	if got, _ := f.Load(); got.PollInterval != settings.Defaults().PollInterval {
		t.Errorf("got %+v before any good load", got)
	}
	for _, prompt := range []string{"one", "two"} {
		f.write("poet.md", prompt)
		expect.Equal(t, f.settings().Defaults.Agents.Profiles["poet"].Instructions, prompt)
	}
	f.write("projects/app.toml", "projects.app.path = '/app'")
	good := f.settings()
	if again := f.settings(); &again.Projects[0] != &good.Projects[0] {
		t.Error("parsed again though nothing changed")
	}

	f.write("projects/app.toml", "path = '/app'")
	f.refuses("projects/app.toml", 1, "under [projects.app]")
	kept, _ := f.Load()
	expect.Equal(t, kept, good)

	if err := os.Remove(f.at("projects/app.toml")); err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, len(f.settings().Projects), 0)
}

func TestRegister(t *testing.T) {
	t.Parallel()
	f := setUp(t, "[projects.mine]\npath = '/mine'")
	const odd = `/code/it's "ü" \ `
	var racers sync.WaitGroup
	for range 6 {
		racers.Go(func() {
			if err := errors.Join(New(f.paths, f.choices).Register(".my.app", odd), f.Register("mine", "/mine")); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	expect.Equal(t, f.project(".my.app").Path, odd)
	files, _ := filepath.Glob(f.at("projects/*"))
	expect.Equal(t, files, []string{f.at("projects/.my.app.toml")})

	f.write("projects/notes.toml", "# to do")
	for name, want := range map[task.Project]string{"mine": "already", ".my.app": "already", "notes": "exists", "../up": "cannot be", "": "cannot be"} {
		if err := f.Register(name, "/elsewhere"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", name, err, want)
		}
	}
	notes, _ := os.ReadFile(f.at("projects/notes.toml"))
	expect.Equal(t, string(notes), "# to do")
}

func TestLocate(t *testing.T) {
	t.Parallel()
	here, _ := os.Getwd()
	for _, c := range []struct {
		env  map[string]string
		want Paths
	}{
		{map[string]string{"HOME": "/h", "XDG_CONFIG_HOME": "relative"}, Paths{"/h/.config/pablo", "/h/.local/state/pablo", "/h/.local/share/pablo/worktrees", "/h"}},
		{map[string]string{"XDG_CONFIG_HOME": "/c", "XDG_STATE_HOME": "/s", "XDG_DATA_HOME": "/d"}, Paths{"/c/pablo", "/s/pablo", "/d/pablo/worktrees", ""}},
		{map[string]string{"HOME": "/h", "PABLO_HOME": "~/p", "XDG_STATE_HOME": "/s"}, Paths{"/h/p", "/h/p/state", "/h/p/worktrees", "/h"}},
		{map[string]string{"PABLO_HOME": "p"}, Paths{here + "/p", here + "/p/state", here + "/p/worktrees", ""}},
		{map[string]string{"XDG_CONFIG_HOME": "/c"}, Paths{}},
	} {
		got, err := Locate(func(name string) string { return c.env[name] })
		expect.Equal(t, got, c.want)
		expect.Equal(t, err != nil, c.want == Paths{})
	}
}

func BenchmarkFirstLoad(b *testing.B) {
	f := setUp(b, everything)
	f.write("writer.md", "Write.")
	for _, name := range []task.Project{"a", "b", "c", "d"} {
		if err := f.Register(name, "/code/"+string(name)); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		fixture{New(f.paths, f.choices), b}.settings()
	}
}
