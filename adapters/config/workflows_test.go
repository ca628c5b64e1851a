package config

import (
	"testing"

	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/workflow/plan"
)

func TestARosterIsLaidOverTheProjectsAgents(t *testing.T) {
	t.Parallel()
	f := setUp(t, `
rosters.eco.builder = { model = "small", writes = "src/**" }
[projects.app]
path = "/app"
agents = { model = "large", effort = "high" }
rosters.eco.scout.harness = "claude"
[projects.web]
path = "/web"
`)
	app := f.project("app")
	want := app.Agents.Profiles[task.Builder]
	expect.Equal(t, want.Model, "large")
	want.Model, want.Writes = "small", []string{"src/**"}
	expect.Equal(t, app.Workflows.Rosters["eco"][task.Builder], want)
	expect.Equal(t, app.Workflows.Rosters["eco"][task.Scout].Harness, "claude")
	expect.Equal(t, f.project("web").Workflows.Rosters["eco"][task.Scout], f.project("web").Agents.Profiles[task.Scout])
}

func TestAutoFixIsAnEffectOfItsProjectAlone(t *testing.T) {
	t.Parallel()
	f := setUp(t, "ci.auto_fix = true\nprojects.app.path = '/app'\nprojects.web = { path = '/web', ci.auto_fix = false }")
	for project, want := range map[task.Project]string{"app": "workflow:fix", "web": "agent:ci-analyst"} {
		row, _ := f.project(project).Rules.Table.Row(task.CIRed)
		expect.Equal(t, row.OnEnter[len(row.OnEnter)-1].String(), want)
	}
}

func TestARangeOfEffortsHasSeveralSpellings(t *testing.T) {
	t.Parallel()
	for _, written := range []string{`["low", "high"]`, `"low..high"`, `{ min = "low", max = "high" }`} {
		f := setUp(t, "[projects.app]\npath = '/app'\n[[projects.app.bounds]]\nfiles = 'a'\neffort = "+written)
		expect.Equal(t, f.project("app").Workflows.Bounds, []plan.Bound{{Files: []string{"a"}, Least: "low", Most: "high"}})
	}
}

func TestMistakesAboutWorkflowsAreNamed(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"rosters.eco.bilder.model = 'a'":                                 `did you mean "builder"`,
		"rosters.eco.builder.modle = 'a'":                                `did you mean "model"`,
		"rosters.eco.model = 'a'":                                        "expected a table",
		"rosters.default.builder.model = 'a'":                            "the default roster is [agents]",
		"rosters.eco.builder.harness = 'command'":                        "nothing to run",
		"states.draft.on_enter = 'workflow:sdcl'":                        `did you mean "sdlc"`,
		"projects.a.hold_after = 'plann'":                                `did you mean "plan"`,
		"projects.a.bounds = [{ files = 'a' }]":                          "needs files, and models or effort",
		"projects.a.bounds = [{ files = 'a', effort = ['max', 'low'] }]": "least effort first",
	} {
		setUp(t, "\n"+written).refuses("pablo.toml", 2, want)
	}
}
