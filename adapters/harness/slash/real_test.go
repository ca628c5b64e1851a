//go:build realtools

package slash_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/adapters/forge/github/githubtest"
	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/slash"
	"pablo/adapters/machine/proc"
	"pablo/core/expect"
)

const draft = `pablo draft -m 'Boil faster' -m 'It isn'\''t quick.' --title 'Speed the kettle up' --body-file - <<'PABLO_DESCRIPTION'
## Why
Tea costs $5 and ` + "`time`" + `.
PABLO_DESCRIPTION`

func run(t *testing.T, dir string, words ...string) string {
	t.Helper()
	out, err := proc.Command{Name: words[0], Args: words[1:], Dir: dir, Timeout: 10 * time.Minute}.Output(t.Context())
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// startTask gives the user pablo, a project on a fake forge, and a task with a change in its worktree.
func startTask(t *testing.T, bin string) (repo *githubtest.Repo, worktree string) {
	forge, clone, bare, pabloHome := githubtest.New(t), t.TempDir(), t.TempDir(), t.TempDir()
	for _, pair := range append(forge.Env(), "PATH="+bin+":"+os.Getenv("PATH"), "PABLO_HOME="+pabloHome, "GIT_ALLOW_PROTOCOL=file") {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	const address = "https://github.com/acme/app.git"
	harnesstest.Git(t, bare, "config", "--global", "init.defaultBranch", "main")
	harnesstest.Git(t, bare, "config", "--global", "url."+bare+".insteadOf", address)
	harnesstest.Git(t, bare, "init", "--quiet", "--bare")
	harnesstest.Commit(t, clone, map[string]string{".github/pull_request_template.md": "## Why\n"})
	harnesstest.Git(t, clone, "remote", "add", "origin", address)
	harnesstest.Git(t, clone, "push", "--quiet", "--set-upstream", "origin", "main")
	repo = forge.AddRepo("acme/app", bare)
	harnesstest.Write(t, pabloHome, map[string]string{"pablo.toml": "agents.harness = 'none'\nnotify.enabled = false\nprojects.app.path = '" + clone + "'\n"})

	run(t, clone, filepath.Join(bin, "pablo"), "start", "Slow kettle")
	worktree = run(t, clone, filepath.Join(bin, "pablo"), "path", "1")
	harnesstest.Write(t, worktree, map[string]string{"kettle.txt": "fast\n"})
	return repo, worktree
}

// typeIntoOpenCode2 goes through a terminal, since its `run` takes no commands. It returns the last screen.
func typeIntoOpenCode2(t *testing.T, dir string) string {
	private := t.TempDir()
	// Naming the session would use up a reply of the model's.
	harnesstest.Write(t, private, map[string]string{"untitled.json": `{"agent": {"title": {"disable": true}}}`})
	t.Setenv("OPENCODE_CONFIG", filepath.Join(private, "untitled.json"))
	// The socket's path is relative, since the whole of it can be too long.
	tmux := func(args ...string) string {
		return run(t, private, append([]string{"tmux", "-S", "socket"}, args...)...)
	}
	await := func(words string) (screen string) {
		for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(screen, words); time.Sleep(200 * time.Millisecond) {
			screen = tmux("capture-pane", "-p")
			if time.Now().After(deadline) {
				t.Fatalf("no %q on the screen:\n%s", words, screen)
			}
		}
		return screen
	}
	tag := rand.Text()
	start := proc.Command{Name: "tmux", Args: []string{"-S", "socket", "new-session", "-d", "-x", "120", "-y", "50", "-c", dir, "opencode --standalone"}, Dir: private, Tag: tag}
	if err := start.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = proc.KillTagged(tag) }()
	await("small")
	tmux("send-keys", "-l", "/"+slash.Name)
	await("Write the commit message")
	tmux("send-keys", "-l", " mind-the-lid")
	await("mind-the-lid")
	tmux("send-keys", "Enter")
	return await("Handed over.")
}

func TestRealCommandOpensThePullRequest(t *testing.T) {
	bin := t.TempDir()
	run(t, "", "go", "build", "-o", bin, "pablo/cmd/pablo")
	command := func(words ...string) func(*testing.T, string) string {
		return func(t *testing.T, dir string) string { return run(t, dir, words...) }
	}
	for name, c := range map[string]struct {
		tool  harnesstest.Tool
		shell string
		use   func(t *testing.T, dir string) string
	}{
		"OpenCode 1": {harnesstest.OpenCode, "bash", command("opencode", "run", "--title", "Hand over", "--command", slash.Name, "mind-the-lid")},
		"OpenCode 2": {harnesstest.OpenCode2, "shell", typeIntoOpenCode2},
		// Without the user's settings, only the command itself can have allowed its calls.
		"Claude Code": {harnesstest.Claude, "Bash", command("claude", "--print", "--permission-mode", "dontAsk", "/"+slash.Name+" mind-the-lid")},
	} {
		t.Run(name, func(t *testing.T) {
			shell := func(line string) harnesstest.Reply {
				return harnesstest.Reply{Calls: []harnesstest.Call{harnesstest.Calling(c.shell, "command", line, "description", "Hand over")}}
			}
			model := c.tool.Offline(t, shell("pablo show --json"), shell(draft), harnesstest.Reply{Text: "Handed over."})
			harnesstest.Write(t, os.Getenv("HOME"), map[string]string{".claude/settings.json": "{}"})
			for _, file := range commandFiles(os.Getenv) {
				harnesstest.Write(t, "/", map[string]string{file.Path: file.Content})
			}
			repo, worktree := startTask(t, bin)

			expect.Contains(t, c.use(t, worktree), "Handed over.")
			requests, pulls := model.Requests(), repo.Pulls()
			last := requests[len(requests)-1]
			if len(pulls) != 1 || !pulls[0].IsDraft() {
				t.Fatalf("%d pull requests after:\n%s", len(pulls), last[max(0, strings.Index(last, "It isn")):])
			}
			expect.Contains(t, requests[0], "advice on style below: mind-the-lid", "Never push by yourself")
			expect.Lacks(t, requests[0], slash.Marker)
			expect.Contains(t, last, "Slow kettle", pulls[0].URL())
			if title, body := pulls[0].Text(); title != "Speed the kettle up" || body != "## Why\nTea costs $5 and `time`." {
				t.Errorf("the pull request is %q: %q", title, body)
			}
			expect.Contains(t, harnesstest.Git(t, repo.Dir(), "show", "--format=%B", string(pulls[0].Head())), "Boil faster\n\nIt isn't quick.", "+fast")
		})
	}
}
