package main

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/adapters/forge/github/githubtest"
	"pablo/adapters/tracker/jira/jiratest"
	"pablo/adapters/tracker/linear/lineartest"
	"pablo/adapters/tracker/trackertest"
	"pablo/core/task"
)

type trackerKey struct{}

// TestTrackerStories tells each story in testdata/trackers once for Jira and once for Linear.
func TestTrackerStories(t *testing.T) {
	if testing.Short() {
		t.Skip("the stories are slow")
	}
	t.Parallel()
	tools, gh := toolbox(t), githubtest.StandIn(t)
	words := vocabulary()
	words["tracker"] = func(ts *testscript.TestScript, _ bool, args []string) {
		story{ts, ts.Value(worldKey{}).(*world)}.useTracker(ts.Value(trackerKey{}).(*trackertest.Server), args[0], append(args, "")[1])
	}
	for name, kind := range map[task.Tracker]struct {
		start func(testing.TB) *trackertest.Server
		links string
	}{
		task.JiraTracker:   {jiratest.New, "https://" + jiratest.Site + "/browse/"},
		task.LinearTracker: {lineartest.New, "https://linear.app/" + lineartest.Workspace + "/issue/"},
	} {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{Dir: filepath.Join("testdata", "trackers"), Cmds: words, Setup: func(env *testscript.Env) error {
				if err := newWorld(env, tools, gh); err != nil {
					return err
				}
				w, fake := env.Values[worldKey{}].(*world), kind.start(env.T().(testing.TB))
				fake.Follow(w.forge.Now)
				cli := fake.Options()
				env.Values[trackerKey{}] = fake
				env.Vars = append(append(env.Vars, cli.Env...), "CLI="+filepath.Base(cli.Program), "LINKS="+kind.links)
				w.settings["projects.app.tracker"], w.settings["projects.app.keys"] = strconv.Quote(string(name)), `["`+trackertest.Prefix+`"]`
				return cmp.Or(w.saveSettings(), os.Symlink(cli.Program, w.at("bin", filepath.Base(cli.Program))))
			}})
		})
	}
}

func (s story) useTracker(fake *trackertest.Server, verb, text string) {
	issue := task.IssueRef{Key: task.IssueKey(path.Base(s.Getenv("ISSUE")))}
	s.choose(verb, map[string]func(){
		"issue": func() {
			title, body, _ := strings.Cut(text, ": ")
			s.Setenv("ISSUE", s.Getenv("LINKS")+string(fake.AddIssue(title, body).Key))
		},
		"comment":  func() { fake.Comment(issue, "tester", text) },
		"label":    func() { fake.Label(issue, "tester", text, true) },
		"status":   func() { fake.Enter(issue, "tester", text) },
		"moves":    func() { fake.Move(issue, task.IssueKey(text)) },
		"works":    func() { fake.Set(trackertest.Working) },
		"is-down":  func() { fake.Set(trackertest.Offline) },
		"logs-out": func() { fake.Set(trackertest.LoggedOut) },
		"entered": func() {
			if got := strings.Join(fake.Entered(issue), ", "); got != text {
				s.Fatalf("the issue has entered %s", got)
			}
		},
		"calls": func() {
			if most, err := strconv.Atoi(text); len(fake.Calls()) > most && err == nil {
				s.Fatalf("the tracker's CLI ran more than %d times", most)
			}
		},
	})
}

// board puts $ISSUE on a GitHub project, which the login may use, and moves it there.
func (s story) board(args []string) {
	if s.card == nil {
		number, err := strconv.Atoi(path.Base(s.Getenv("ISSUE")))
		s.Check(err)
		s.forge.AllowProjects(true)
		s.card = s.repo().Issue(number).AddCard(trackertest.Workflow()...)
	}
	s.card.Move(args[0])
}
