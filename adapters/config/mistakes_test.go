package config

import (
	"errors"
	"os"
	"strings"
	"testing"

	"pablo/core/fault"
)

const app = "[projects.app]\npath = '/app'\n"

var mistakes = []struct {
	content string
	line    int
	want    string
}{
	{app + "ci.ignore_check = ['x']", 3, `unknown key projects.app.ci.ignore_check: did you mean "ignore_checks"?`},
	{app + "Base = 'main'", 3, `did you mean "base"?`},
	{app + "ignore_checks = ['x']", 3, `did you mean "ci.ignore_checks"?`},
	{app + "theme = 'dark'", 3, "belongs at the top"},
	{app + "'ci.settle' = '1s'", 3, "takes no quotes"},
	{"\n[project.app]\npath = '/app'", 2, `did you mean "projects"?`},
	{"[poll]\nxyz = 1", 2, "use one of interval"},
	{"[agents]\nmax-parallel = 2", 2, `did you mean "max_parallel"?`},
	{"[agents]\nprompt = 'a.md'", 2, "belongs under [agents.NAME]"},
	{"[agents.ci-analyst]\nmax_parallel = 1", 2, "belongs under [agents]"},
	{"[agents.ci-analyst]\nbudget_tokens.day = 1", 2, "budget_tokens.day belongs under [agents]"},
	{"[agents]\nbudget_usd = {\n  run = 1,\n  dya = 2,\n}", 4, `did you mean "day"?`},
	{"# a = b\nnotify.command = '''\n[x]\ny = \"\n''''' # [\n[ci] # ]\nsetle = '1s'", 7, `"settle"`},
	{app + "setup = \"a \\\" = [\"\nbsae = ''", 4, `"base"`},

	{"poll = 30", 1, "expected a table with keys such as interval, but found the number 30"},
	{"keys = 3", 1, "expected a table"},
	{"[[projects]]\npath = '/app'", 1, "double brackets"},
	{"[projects]\napp = '/app'", 2, "keys such as path"},
	{"poll.interval = 30", 1, `write "30s"`},
	{"poll.interval = '30'", 1, "not a duration"},
	{"poll.interval = '0s'", 1, "too short"},
	{"ci.settle = '-1s'", 1, "not a duration"},
	{"ci.settle = '1d2'", 1, "not a duration"},
	{"ci.settle = '999999d'", 1, "not a duration"},
	{"ci.settle = 00:01:30", 1, "a date or time"},
	{"review.rerequest = 'yes'", 1, "true or false"},
	{"review.allow_bots = 'one, two'", 1, "write a list"},
	{"[ci]\nignore_checks = [\n  'a', # ,\n  '',\n]", 4, "cannot be empty"},
	{"[ci]\nignore_checks = [\n  'a',\n  ['b'],\n]", 4, "found a list"},
	{"autonomy.act = 'Ask'", 1, `did you mean "ask"?`},
	{"keys.quit = ['']", 1, "cannot be empty"},

	{"agents.harness = 'claude-code'", 1, `did you mean "claude"?`},
	{"agents.launcher = 'rocket'", 1, "not one of tmux, headless"},
	{"agents.max_parallel = 0", 1, "the least is 1"},
	{"agents.max_attempts = 6", 1, "the most is 5"},
	{"agents.max_steps = 1.5", 1, "a whole number"},
	{"agents.budget_usd.run = nan", 1, "not a budget"},
	{"agents.command = 'a | b'", 1, "no shell"},
	{"agents.command = ' '", 1, "names no program"},
	{app + "agents.pr-feedback.harness = 'command'", 3, "nothing to run for pr-feedback"},
	{"[agents.ci-analyst]\nwrites = '**'", 2, "always read-only"},
	{"\n[agents.ci-analist]\nmodel = 'm'", 2, `needs a prompt: add prompt = "FILE"; or did you mean "ci-analyst"?`},
	{"[agents.CI-Analyst]", 1, `did you mean "ci-analyst"?`},
	{"[agents.setup]", 1, "another name"},
	{"[agents.poet]\nprompt = '.'", 2, "not a regular file"},

	{app + "[projects.ap.ci]", 3, `add path = "~/code/ap"; or did you mean "app"?`},
	{"[projects.'a/b']", 1, "cannot be a project's name"},
	{app + "worktrees = '$HOME/trees'", 3, "not expanded"},
	{app + "worktrees = '~dev/trees'", 3, "your own home"},
	{app + "repo = 'app'", 3, "OWNER/NAME"},
	{app + "repo = 'https://example.com/acme'", 3, "OWNER/NAME"},
	{app + "base = '--force'", 3, "git allows no branch"},
	{app + "branch = '{title}'", 3, "unknown placeholder"},
	{app + "branch = 'work'", 3, "same for every task"},
	{app + "branch = '{key}: {slug}'", 3, "git allows no branch"},
	{app + "copy = '../.env'", 3, "outside the repository"},
	{app + "copy = '[a'", 3, "not a valid pattern"},

	{"[states.draft]\nchecks = [\n{ when = 'ci-red', goto = 'ci-rde' },\n{ when = 'ci-green', goto = 'ci-red' },\n]", 3, `unknown state "ci-rde": did you mean "ci-red"?`},
	{"[states.draft]\nchecks = [\n{ when = 'ci-red', goto = 'ci-red' },\n{ when = 'green', goto = 'ci-red' },\n]", 4, `did you mean "ci-green"?`},
	{"[[states.x.checks]]\nwhen = 'approved'\ngoto = 'ci-red'\n[[states.x.checks]]\nWhen = 'approved'\n[[states.x.checks]]\nWhen = 1", 5, `did you mean "when"?`},
	{"[[states.x.checks]]\nwhen = 'approved'\ngoto = 'draft'\n[[states.x.checks]]\nwhen = 'feedback'\ngoto = 'ci-red'", 3, "pablo draft"},
	{"states.x.checks = { when = 'approved' }", 1, "both when and goto"},
	{"states.x.checks = ['approved']", 1, "a check such as"},
	{"[states.x]\non_enter = [\n'notify',\n'agent:ci-analist',\n]", 4, `did you mean "ci-analyst"?`},
	{"[states.x]\non_enter = [\n'notify',\n'agent:fixer',\n]", 4, "a phase of a workflow"},
	{"states.x.on_enter = 'agent:rebase-conflict-resolver'", 1, "needs a rebase"},
	{"[states.a]\nthen = 'b'\n[states.b]\n" + app + "states.b.then = 'a'", 2, "a → b → a"},
	{"[states.waiting-reveiw]\nchecks = []", 1, `did you mean "waiting-review"?`},
	{"[states.'In Progress']", 1, `did you mean "in-progress"?`},
	{"states.x.emoji = ':rocket:'", 1, "paste the emoji"},
	{`states.x.emoji = "\u001b[2J"`, 1, "paste the emoji"},

	{"\ntheme = “dark”", 2, "curly quotes"},
	{"theme\u00a0= 'dark'", 1, "no-break"},
	{"[poll]\ninterval = 30s\n", 2, "go in quotes"},
	{"theme = \"dark\n[poll]\n", 1, "not valid TOML"},
	{"[poll\ninterval = '1s'", 1, "not valid TOML"},
	{"[ci]\n[poll]\n[ci]", 3, "Keep only one"},
	{"\xff\xfe[\x00c\x00i\x00]\x00", 0, "UTF-16"},
	{"\n# caf\xe9", 0, "line 2 is not UTF-8"},
}

func TestMistakesAreNamedWithTheirLineAndCure(t *testing.T) {
	t.Parallel()
	for _, m := range mistakes {
		setUp(t, m.content).refuses("pablo.toml", m.line, m.want)
	}
}

func TestFilesThatCannotBeTheConfiguration(t *testing.T) {
	t.Parallel()
	f := setUp(t, strings.Repeat("# padding\n", largestFile/8))
	f.refuses("pablo.toml", 0, "too large")
	if err := errors.Join(os.Remove(f.at("pablo.toml")), os.Symlink("dotfiles/gone.toml", f.at("pablo.toml"))); err != nil {
		t.Fatal(err)
	}
	f.refuses("pablo.toml", 0, "link to dotfiles/gone.toml")
}

func FuzzLoad(f *testing.F) {
	f.Add(everything)
	for _, m := range mistakes {
		f.Add(m.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		_, err := setUp(t, content).Load()
		if err == nil {
			return
		}
		mistake, ok := errors.AsType[*fault.ConfigError](err)
		if !ok || mistake.Problem == "" || hasControl(mistake.Problem) || mistake.Line > 1+strings.Count(content, "\n")+strings.Count(content, "\r") {
			t.Fatalf("got %#v", err)
		}
	})
}
