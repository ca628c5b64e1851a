package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/adapters/forge/github/githubtest"
	"pablo/adapters/forge/gitlab/gitlabtest"
	"pablo/adapters/tracker/jira/jiratest"
	"pablo/adapters/tracker/linear/lineartest"
)

func TestMain(m *testing.M) {
	githubtest.RunAsStandIn()
	gitlabtest.RunAsStandIn()
	jiratest.RunAsStandIn()
	lineartest.RunAsStandIn()
	testscript.Main(m, map[string]func(){"pablo": main})
}

func TestStories(t *testing.T) {
	t.Parallel()
	tellStories(t, githubtest.StandIn(t))
}

// tellStories runs every script in a world of its own. testdata/README.md explains their words.
func tellStories(t *testing.T, gh string) {
	tools := toolbox(t)
	params := testscript.Params{
		Dir:                filepath.Join("testdata", "stories"),
		Setup:              func(env *testscript.Env) error { return newWorld(env, tools, gh) },
		Cmds:               vocabulary(),
		RequireUniqueNames: true,
	}
	if testing.Short() {
		params.Dir, params.Files = "", []string{filepath.Join(params.Dir, "life.txtar")}
	}
	testscript.Run(t, params)
}

// toolbox is a folder with all that a story may run, so that none reaches an agent, a desktop or a
// timer of the person who runs the tests.
func toolbox(t *testing.T) string {
	const names = "pablo git sh awk basename cat chmod cp cut dirname echo env expr false grep head ln ls mkdir mv " +
		"printf ps rm sed sleep sort tail test touch tr true uname wc"
	dir := t.TempDir()
	for name := range strings.FieldsSeq(names) {
		if path, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir
}

func vocabulary() map[string]func(*testscript.TestScript, bool, []string) {
	words := map[string]word{
		// The user.
		"config":  {1, 2, story.config},
		"given":   {1, 2, story.given},
		"focus":   {1, 1, story.focus},
		"poll":    {1, many, story.poll},
		"exits":   {2, many, story.exits},
		"answer":  {2, many, story.answer},
		"git":     {1, many, story.git},
		"sh":      {1, 1, story.sh},
		"write":   {2, many, story.write},
		"commit":  {1, many, story.commit},
		"hook":    {2, 2, story.hook},
		"capture": {2, 2, story.capture},
		// Other people, and the forge.
		"repo":    {1, 2, story.addRepo},
		"fork":    {1, 1, story.fork},
		"issue":   {1, 2, story.addIssue},
		"push":    {1, many, story.push},
		"open-pr": {1, many, story.openPull},
		"crowd":   {1, 2, story.crowd},
		"pr":      {1, 1, story.changePull},
		"ci":      {0, many, story.ci},
		"base-ci": {1, many, story.baseCI},
		"review":  {2, many, story.review},
		"comment": {2, 2, story.comment},
		"label":   {2, 2, story.label},
		"unlabel": {2, 2, story.unlabel},
		"labels":  {1, many, func(s story, names []string) { s.repo().AddLabels(names...) }},
		"protect": {1, many, story.protect},
		"reply":   {1, 1, story.reply},
		"board":   {1, 1, story.board},
		"forge":   {1, 2, story.changeForge},
		// What should be so.
		"task":     {1, many, story.expectTask},
		"json":     {1, many, story.expectJSON},
		"pr-is":    {1, many, story.expectPull},
		"changed":  {0, many, story.expectChanges},
		"gh-calls": {0, 1, story.expectCalls},
		"launched": {2, 2, story.expectLaunches},
		"idle":     {0, 0, story.idle},
		"runs":     {1, many, story.awaitRuns},
		"await":    {1, 1, story.awaitFile},
		"ended":    {1, 1, story.awaitExit},
	}
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, w := range words {
		commands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated || len(args) < w.least || len(args) > w.most {
				ts.Fatalf("%s is not used like that; see testdata/README.md", name)
			}
			w.do(story{ts, ts.Value(worldKey{}).(*world)}, args)
		}
	}
	return commands
}

// word is a script command that takes from least to most arguments.
type word struct {
	least, most int
	do          func(story, []string)
}

const many = 1000

// story is a script under way.
type story struct {
	*testscript.TestScript
	*world
}
