//go:build realtools

package slash_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/adapters/github/githubtest"
	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/harness/slash"
	"pablo/adapters/proc"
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

func TestRealCommandOpensThePullRequest(t *testing.T) {
	bin := t.TempDir()
	run(t, "", "go", "build", "-o", bin, "pablo/cmd/pablo")
	for _, c := range []struct {
		tool  harnesstest.Tool
		shell string
		words []string
	}{
		{harnesstest.OpenCode, "bash", []string{"opencode", "run", "--title", "Hand over", "--command", slash.Name, "mind-the-lid"}},
		// Without the user's settings, only the command itself can have allowed its calls.
		{harnesstest.Claude, "Bash", []string{"claude", "--print", "--permission-mode", "dontAsk", "/" + slash.Name + " mind-the-lid"}},
	} {
		t.Run(c.words[0], func(t *testing.T) {
			shell := func(line string) harnesstest.Reply {
				return harnesstest.Reply{Calls: []harnesstest.Call{harnesstest.Calling(c.shell, "command", line, "description", "Hand over")}}
			}
			model := c.tool.Offline(t, shell("pablo show --json"), shell(draft), harnesstest.Reply{Text: "Handed over."})
			harnesstest.Write(t, os.Getenv("HOME"), map[string]string{".claude/settings.json": "{}"})
			for _, file := range slash.Files(os.Getenv) {
				harnesstest.Write(t, "/", map[string]string{file.Path: file.Content})
			}
			repo, worktree := startTask(t, bin)

			harnesstest.Contains(t, run(t, worktree, c.words...), "Handed over.")
			requests, pulls := model.Requests(), repo.Pulls()
			last := requests[len(requests)-1]
			if len(pulls) != 1 || !pulls[0].IsDraft() {
				t.Fatalf("%d pull requests after:\n%s", len(pulls), last[max(0, strings.Index(last, "It isn")):])
			}
			harnesstest.Contains(t, requests[0], "advice on style below: mind-the-lid", "Never push by yourself")
			harnesstest.Lacks(t, requests[0], slash.Marker)
			harnesstest.Contains(t, last, "Slow kettle", pulls[0].URL())
			if title, body := pulls[0].Text(); title != "Speed the kettle up" || body != "## Why\nTea costs $5 and `time`." {
				t.Errorf("the pull request is %q: %q", title, body)
			}
			harnesstest.Contains(t, harnesstest.Git(t, repo.Dir(), "show", "--format=%B", string(pulls[0].Head())), "Boil faster\n\nIt isn't quick.", "+fast")
		})
	}
}
