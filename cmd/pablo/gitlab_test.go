package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/adapters/forge/github/githubtest"
	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/core/task"
)

func TestGitLabStories(t *testing.T) {
	if testing.Short() {
		t.Skip("a process for each request is slow")
	}
	t.Parallel()
	tellGitLabStories(t, gitlabtest.StandIn(t))
}

type gitLabKey struct{}

// gitLab is a self-hosted server beside a story's GitHub, with the project shop. Only glab's login says what it is.
type gitLab struct {
	*gitlabtest.Server
	shop      *gitlabtest.Project
	callsSeen int
}

func tellGitLabStories(t *testing.T, glab string) {
	const path = "acme/platform/shop"
	tools, gh, commands := toolbox(t), githubtest.StandIn(t), vocabulary()
	commands["gitlab"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Value(gitLabKey{}).(*gitLab).play(ts, args[0], args[1:])
	}
	testscript.Run(t, testscript.Params{Dir: filepath.Join("testdata", "gitlab"), Cmds: commands, Setup: func(env *testscript.Env) error {
		if err := newWorld(env, tools, gh); err != nil {
			return err
		}
		w, lab := env.Values[worldKey{}].(*world), &gitLab{Server: gitlabtest.New(env.T().(testing.TB), "git.example.com/lab")}
		bare, clone := w.bare(string(lab.Host)+"/"+path), w.at("code", "shop")
		lab.shop = lab.AddProject(path, bare)
		env.Values[gitLabKey{}], env.Cd, env.Vars = lab, clone, append(env.Vars, lab.Env()...)
		w.env, w.settings["projects.shop.path"] = append(w.env, lab.Env()...), strconv.Quote(clone)
		return cmp.Or(os.Symlink(glab, w.at("bin", "glab")), w.saveSettings(), writeFile(filepath.Join(clone, "README.md"), "red\n"), w.runGit(clone,
			[]string{"init", "--bare", "--initial-branch", "main", bare},
			[]string{"init", "--initial-branch", "main"},
			[]string{"remote", "add", "origin", "https://" + string(lab.Host) + "/" + path + ".git"},
			[]string{"add", "--all"},
			[]string{"commit", "--message", "Begin"},
			[]string{"push", "--set-upstream", "origin", "main"},
		))
	}})
}

// play is the word "gitlab", which testdata/README.md explains.
func (g *gitLab) play(ts *testscript.TestScript, what string, args []string) {
	last := func() *gitlabtest.MergeRequest { return g.shop.MergeRequests[len(g.shop.MergeRequests)-1] }
	switch what {
	case "issue":
		ts.Setenv("ISSUE", g.shop.AddIssue(args[0], "").URL())
	case "open":
		g.shop.Push(task.Branch(args[0]))
		g.shop.Open(g.shop, task.Branch(args[0]), task.Login(args[1]))
	case "ask":
		last().Ask(last().Author, task.Login(args[0]))
	case "pipeline":
		var jobs []*gitlabtest.Job
		for _, job := range args {
			name, status, _ := strings.Cut(job, "=")
			status, mayFail := strings.CutSuffix(status, "?")
			jobs = append(jobs, &gitlabtest.Job{Name: name, Status: status, AllowFailure: mayFail, Log: "section_start:1:step_script\r\x1b[0K\n--- FAIL: the price is stale\n"})
		}
		g.shop.Run(last().Branch, jobs...)
	case "review":
		last().Review(task.Login(args[0]), task.ReviewState(args[1]), args[2], args[3:]...)
	case "thread":
		last().Thread(task.Login(args[0]), "", 0, args[1])
	case "log-out":
		g.LogIn("revoked")
	case "show":
		m, report := last(), ""
		for _, d := range m.Discussions {
			for _, note := range d.Notes {
				report += string(note.By) + ": " + note.Body + "\n"
			}
		}
		calls := len(g.Exchanges) - g.callsSeen
		g.callsSeen += calls
		_, _ = ts.Stdout().Write([]byte(m.Title + "\n" + m.Description + "\n" + report + "quick actions: " + strconv.Itoa(len(g.QuickActions)) + "\ncalls: " + strconv.Itoa(calls) + "\n"))
	default:
		ts.Fatalf("gitlab has no word %s", what)
	}
}
