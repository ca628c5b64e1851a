package sandbox_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pablo/core/sandbox"
)

func layout(policy sandbox.Policy, private sandbox.PrivateGit) sandbox.Layout {
	policy.Project, policy.State, policy.Worktree = "shop", "/home/dev/state", "/home/dev/state/scratch/1"
	policy.Evidence, policy.Hidden = "/home/dev/state/runs/7/evidence", []string{"/opt/shop"}
	return sandbox.Arrange(policy.Rules(sandbox.Machine{
		Getenv: func(name string) string { return map[string]string{"HOME": "/home/dev"}[name] }, Temporary: "/private",
		Tools:      []string{"/home/dev/bin", "/home/dev", "/opt/shop"},
		Repository: sandbox.Repository{Shared: "/opt/shop/.git", Own: "/opt/shop/.git/worktrees/1", Private: private},
	}))
}

// reach says what a program can do to what is really at a path.
func reach(l sandbox.Layout, path string) string {
	switch rule := l.At(path); {
	case !rule.Real():
		return "nothing"
	case rule.Access == sandbox.Write:
		return "write"
	}
	return "read"
}

func TestWhatEachPathIsToAWriter(t *testing.T) {
	t.Parallel()
	needs := sandbox.Needs{Homes: []string{"/home/dev/.ai"}, Settings: []string{"/home/dev/.ai/settings"}, Sessions: []string{"/home/dev/.ai/sessions"}}
	generous := sandbox.Settings{Write: []string{"/home/dev", "/home/dev/.ai", "/opt/shop", "/opt/shop/.git", "/opt/shop/.git/refs/heads"}}
	private := sandbox.PrivateGit{Own: "/p/git", Objects: "/p/objects", Config: "/p/config"}
	usual, opened := layout(sandbox.Policy{Role: sandbox.Writer, Harness: needs}, private), layout(sandbox.Policy{Role: sandbox.Writer, Harness: needs, Settings: generous}, private)
	for path, want := range map[string]string{
		"/usr/bin/git": "read read", "/home/dev/bin/tool": "read read", "/home/dev/.rustup/toolchains": "read read",
		"/home/dev/state/scratch/1/main.go": "write write", "/home/dev/state/scratch/1/.git": "read read", "/home/dev/state/runs/7/evidence/log": "read read",
		"/home/dev/state/pablo.db": "nothing nothing", "/home/dev/state/scratch/2": "nothing nothing", "/home/dev/.cache/go-build": "nothing nothing",
		"/home/dev/diary": "nothing write", "/opt/shop/main.go": "nothing write", "/home/dev/.ssh/id_rsa": "nothing nothing", "/run/docker.sock": "nothing nothing",
		"/home/dev/.config/glab-cli/config.yml": "nothing nothing", "/home/dev/.config/tea/config.yml": "nothing nothing",
		"/home/dev/.pyenv/shims/pip": "read read", "/home/dev/.pyenv/pyenv.d/exec/pip-rehash.bash": "nothing nothing",
		"/home/dev/.ai/settings": "read read", "/home/dev/.ai/sessions/1": "write write", "/home/dev/.ai/hooks": "nothing write",
		"/opt/shop/.git/refs/stash": "read read", "/opt/shop/.git/refs/heads/main": "read read", "/opt/shop/.git/hooks/pre-push": "read read",
		"/opt/shop/.git/config": "nothing nothing", "/opt/shop/.git/worktrees/1/commondir": "nothing nothing", "/opt/shop/.git/objects/ab": "nothing nothing",
	} {
		if got := reach(usual, path) + " " + reach(opened, path); got != want {
			t.Errorf("%s, as usual and with much opened: %s, want %s", path, got, want)
		}
	}
}

func TestWithoutMountsOnlyAWritersProgressIsWritable(t *testing.T) {
	t.Parallel()
	writer, gate := layout(sandbox.Policy{Role: sandbox.Writer}, sandbox.PrivateGit{}), layout(sandbox.Policy{Role: sandbox.Gate}, sandbox.PrivateGit{})
	for name, want := range map[string]string{
		"worktrees/1/index.lock": "write read", "worktrees/1/rebase-merge/done": "write read", "objects/ab": "write read",
		"worktrees/1/commondir": "read read", "worktrees/1/config.worktree": "read read", "config": "read read", "refs/stash": "read read", "packed-refs": "read read",
	} {
		if got := reach(writer, "/opt/shop/.git/"+name) + " " + reach(gate, "/opt/shop/.git/"+name); got != want {
			t.Errorf("%s, for a writer and a gate: %s, want %s", name, got, want)
		}
	}
}

func TestAnAnalystWritesToNothingThatLasts(t *testing.T) {
	t.Parallel()
	for _, rule := range layout(sandbox.Policy{Role: sandbox.Analyst}, sandbox.PrivateGit{}) {
		if rule.Access == sandbox.Write && rule.From != "/private" {
			t.Errorf("it may write to %+v", rule)
		}
	}
}

func TestLoginsAreWithheld(t *testing.T) {
	t.Parallel()
	withheld := strings.Fields(`GH_TOKEN=x GITLAB_TOKEN=x GITLAB_ACCESS_TOKEN=x OAUTH_TOKEN=x GITEA_SERVER_TOKEN=x NPM_TOKEN=x STRIPE_SECRET_KEY=x PGPASSWORD=x AWS_PROFILE=live SSH_AUTH_SOCK=/s DBUS_SESSION_BUS_ADDRESS=x
		OPENAI_API_KEY=x npm_config__authToken=x DATABASE_URL=postgres://app:Tr0ub4dor3xyz@db.example.com/live GOCACHE=/c`)
	passed := strings.Fields(`PATH=/bin LANG=C GIT_AUTHOR_NAME=Dev GIT_CONFIG_KEY_0=a.b KEYBOARD=us TOKENIZERS_PARALLELISM=false ANTHROPIC_API_KEY=x WANTED_TOKEN=x
		HTTPS_PROXY=http://dev:Tr0ub4dor3xyz@proxy.example.com TEST_DB=postgres://app:Tr0ub4dor3xyz@localhost/test PWD=/code KUBECONFIG=/opened`)
	policy := sandbox.Policy{Settings: sandbox.Settings{Env: []string{"WANTED_TOKEN"}, Read: []string{"/opened"}}, Harness: sandbox.Needs{Variables: []string{"ANTHROPIC_*"}}}
	got := policy.Withheld(slices.Concat(withheld, passed))
	for i, pair := range withheld {
		withheld[i], _, _ = strings.Cut(pair, "=")
	}
	if diff := cmp.Diff(withheld, got); diff != "" {
		t.Error(diff)
	}
}

func TestSettingsLoseTheirLogins(t *testing.T) {
	t.Parallel()
	npmrc := "registry=https://dev:made-up@npm.example.com/\n//npm.example.com/:_authToken=made-up\n_auth=made-up\nnpmAuthToken: made-up\nfund=false\n"
	if got := sandbox.WithoutLogins(npmrc); got != "registry=https://npm.example.com/\nfund=false\n" {
		t.Errorf("%q", got)
	}
	got := sandbox.GitConfig([]sandbox.GitSetting{
		{"user.name", `Dev "D" Doe`}, {"github.token", "made-up"}, {"credential.helper", "store"}, {"include.path", "work"},
		{"http.https://example.com/.extraheader", "made-up"}, {"remote.my.fork.url", "https://made-up@example.com/a@b"},
	})
	if want := "[user]\n\tname = \"Dev \\\"D\\\" Doe\"\n[remote \"my.fork\"]\n\turl = \"https://example.com/a@b\"\n"; got != want {
		t.Errorf("%q", got)
	}
}

func TestARenewedLoginIsNoCommand(t *testing.T) {
	t.Parallel()
	before := []byte(`{"a": {"type": "oauth", "refresh": "1"}, "b": {"type": "api_key", "key": "!pass b"}}`)
	for after, want := range map[string]bool{
		`{"a": {"type": "oauth", "refresh": "2"}, "b": {"type": "api_key", "key": "!pass b"}}`: false,
		`{"a": 1, "b": {"type": "api_key", "key": "\u0021touch x"}}`:                           true,
		`{"https://example.com": {"type": "wellknown"}}`:                                       true,
	} {
		if sandbox.GainsCommand(before, []byte(after)) != want {
			t.Errorf("%s: want %v", after, want)
		}
	}
}

func TestComplaintsAndTheirHint(t *testing.T) {
	t.Parallel()
	found := sandbox.Complaints("reading /data/failed\ncat: /writer/my sets/a.csv: No such file or directory\nError: EROFS: read-only file system, open '~/sdk/x'\n", "/home/dev")
	for _, want := range []sandbox.Blocked{{Path: "/writer/my sets/a.csv"}, {Path: "/home/dev/sdk/x", Writing: true}} {
		if !slices.Contains(found, want) || slices.Contains(found, sandbox.Blocked{Path: "/data/failed"}) {
			t.Errorf("%v, want %v among them", found, want)
		}
	}
	policy := sandbox.Policy{Project: "my.app", Settings: sandbox.Settings{Read: []string{"/data"}}}
	if got := policy.Hint(sandbox.Blocked{Path: "/home/dev/sets"}, "/home/dev"); !strings.Contains(got, "`read = [\"/data\", \"~/sets\"]` under [projects.\"my.app\".sandbox]") {
		t.Error(got)
	}
}
