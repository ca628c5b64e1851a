package gated_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

func TestEachWorkflowsPhasesAndCommits(t *testing.T) {
	t.Parallel()
	const planned = "Add the plan specs/price.md"
	want := map[task.Agent]struct{ gate, phases, commits string }{
		"scout":  {"", "setup, scout", ""},
		"plan":   {"", "setup, scout, plan, land", planned},
		"build":  {priceGate, "setup, lint, brief, build, land", "Raise the price"},
		"tdd":    {testGate, "setup, lint, gates, test, brief, build, land", "Test: Raise the price, Raise the price"},
		"review": {"", "setup, review compliance, review code, verdict", ""},
		"sdlc": {
			priceGate, "setup, scout, plan, lint, brief 1, build 1, brief 2, build 2, review compliance, review code, verdict, document, land",
			planned + ", Raise it, Tax it, Document: Raise the price",
		},
		"fix":     {priceGate, "setup, observe, fix 1, land", "Set it to 12"},
		"address": {"", "threads, setup, brief, address, land, drafts", "Address the review"},
		"bench":   {priceGate, "default setup, default lint, default brief, default build, default shelve", ""},
	}
	for _, name := range gated.Names() {
		t.Run(string(name), func(t *testing.T) {
			w := setUp(t)
			w.gates = strings.Fields(want[name].gate)
			switch name {
			case "tdd":
				w.agent(task.Builder, builds(files{"tax.txt": "20%"}))
			case "sdlc":
				w.buildTwoSteps()
			case "address":
				w.reviewed("aaa")
				w.agent(task.Builder, answers(files{"price.txt": "12"}, "aaa"))
			default:
			}
			run := w.run(name)
			w.ends(run, task.RunDone)
			expect.Same(t, phases(run), want[name].phases)
			expect.Same(t, w.subjects(w.tip()), want[name].commits)
			expect.Lacks(t, fmt.Sprint(w.at(w.tip())), "litter")
			expect.Same(t, len(w.folders), 0)
		})
	}
}

func TestWhatCouldOnlyFailPaysNoAgent(t *testing.T) {
	t.Parallel()
	noGates := func(w *world) { w.gates = nil }
	for name, test := range map[string]struct {
		workflow task.Agent
		rosters  []task.Roster
		given    func(*world)
		want     string
	}{
		"build without gates": {"build", nil, noGates, "build needs gates"},
		"tdd without gates":   {"tdd", nil, noGates, "tdd needs gates"},
		"sdlc without gates":  {"sdlc", nil, noGates, "[projects.shop]"},
		"bench without gates": {"bench", nil, noGates, "bench needs gates"},
		"fix without gates":   {"fix", nil, noGates, "What should count as fixed?"},
		"fix without checks":  {"fix", nil, func(w *world) { w.gates = nil; w.openPull() }, "nothing objective"},
		"no review":           {"review", nil, func(w *world) { w.settings.Code.Enabled, w.settings.Compliance.Enabled = false, false }, "turn on review"},
		"an unknown roster":   {"build", []task.Roster{"lavish"}, func(w *world) { w.roster("eco") }, `no roster "lavish", only default and eco`},
		"two rosters":         {"build", []task.Roster{"eco", "default"}, func(w *world) { w.roster("eco") }, "takes one roster"},
		"a failed setup":      {"sdlc", nil, func(w *world) { w.setUpErr = errors.New("no such package") }, "no such package"},
		"a deleted branch":    {"build", nil, func(w *world) { clear(w.refs) }, "branch work is gone"},
		"tdd on a red gate":   {"tdd", nil, func(w *world) { w.gates = []string{priceGate} }, "must pass before tests are added"},
	} {
		t.Run(name, func(t *testing.T) {
			w := setUp(t)
			test.given(w)
			w.ends(w.runWith(test.workflow, task.Flow{Rosters: test.rosters}), task.RunFailed, test.want)
			expect.Same(t, len(w.turns), 0)
		})
	}
}

func TestAnUnknownWorkflowListsTheOthers(t *testing.T) {
	t.Parallel()
	_, err := gated.Find("bild")
	expect.Contains(t, fmt.Sprint(err), `no workflow "bild"`, "build, tdd")
}

func TestTheRequestIsTheRunsOrElseTheTasks(t *testing.T) {
	w := setUp(t)
	w.run("scout")
	w.task.Request = "The task's text"
	w.run("scout")
	w.runWith("scout", task.Flow{Request: "The run's text"})
	for i, request := range []string{w.task.Title, "The task's text", "The run's text"} {
		expect.Contains(t, w.told(task.Scout, i+1), request)
	}
}

func TestALongRequestFitsALogAndStaysWhole(t *testing.T) {
	w := setUp(t)
	request := strings.Repeat("Raise the price. ", 9) + "Really"
	w.runWith("build", task.Flow{Request: request})
	if subject := w.subjects(w.tip()); len([]rune(subject)) > 72 {
		t.Errorf("the subject is %q", subject)
	}
	expect.Contains(t, w.commits[w.tip()].message, request)
}

func TestTheResultWaitsOnABranchIfTheUserHasMovedOn(t *testing.T) {
	w := setUp(t)
	var mine task.SHA
	w.agent(task.Builder, builds(files{"price.txt": "12"}).while(func() { mine = w.commit(files{"mine.txt": "mine"}) }))
	w.ends(w.run("build"), task.RunDone, "waits on branch pablo-build-1")
	expect.Same(t, w.tip(), mine)
	expect.Same(t, w.at(w.refs["refs/heads/pablo-build-1"])["price.txt"], "12")
}

func TestNoChangeLandsNothing(t *testing.T) {
	w := setUp(t)
	w.agent(task.Builder, builds(nil))
	w.ends(w.run("build"), task.RunDone, "nothing to land")
	expect.Same(t, w.tip(), w.base)
}

func TestEitherReviewCanReject(t *testing.T) {
	t.Parallel()
	const finding = `, "findings": [{"name": "bare-rate", "file": "tax.txt", "detail": "Which country?"}]`
	approve, remark, reject := says("Read", `"verdict": "approve"`, nil), says("Read", `"verdict": "approve"`+finding, nil), says("Read", `"verdict": "reject"`+finding, nil)
	for name, test := range map[string]struct {
		reviews []reply
		status  task.RunStatus
		want    string
	}{
		"neither":       {[]reply{approve}, task.RunDone, "The review approves."},
		"the same note": {[]reply{remark}, task.RunDone, "approves, with 1 remark"},
		"compliance":    {[]reply{reject, approve}, task.RunFailed, "rejects the change: bare-rate"},
		"code":          {[]reply{approve, reject}, task.RunFailed, "Which country?"},
	} {
		t.Run(name, func(t *testing.T) {
			w := setUp(t)
			w.buildTwoSteps()
			w.agent(task.Reviewer, test.reviews...)
			w.ends(w.run("sdlc"), test.status, test.want)
			expect.Same(t, w.tip() != w.base, test.status == task.RunDone)
			expect.Same(t, len(w.turnsOf(task.Documenter)) > 0, test.status == task.RunDone)
		})
	}
}

func TestEachReviewHasItsSwitchAndItsModel(t *testing.T) {
	w := setUp(t)
	w.commit(files{"tax.txt": "20%"})
	w.profile(task.Reviewer, func(p *agent.Profile) { p.Model = "usual" })
	w.settings.Code.Model = "sharp"
	w.run("review")
	expect.Same(t, w.turns[0].Profile.Model+" "+w.turns[1].Profile.Model, "usual sharp")
	expect.Contains(t, w.told(task.Reviewer, 2), "code review", "+++ tax.txt")
	expect.Same(t, w.turns[1].Session, "")

	w.settings.Compliance.Enabled = false
	expect.Same(t, phases(w.run("review")), "setup, review code, verdict")

	w.settings.Code.Enabled = false
	w.agent(task.Builder, builds(files{"price.txt": "12"}))
	w.agent(task.Planner, plans(oneStep))
	w.ends(w.run("sdlc"), task.RunDone, "Both reviews are turned off")
}

func TestAcceptanceTestsMustFailFirstAndAreThenFrozen(t *testing.T) {
	w := setUp(t)
	w.gates = []string{testGate}
	w.agent(task.Tester,
		says("Tested", `"tests": ["tests/price.txt"]`, files{"tests/price.txt": "passes already"}),
		says("Tested", `"tests": ["tests/tax.txt"]`, files{"tests/tax.txt": "fails", "helper.sh": "not declared"}))
	w.agent(task.Builder, builds(files{"tax.txt": "20%", "helper.sh": "exit"}))
	w.ends(w.run("tdd"), task.RunFailed, "modified helper.sh, which belongs to the acceptance tests")
	expect.Contains(t, w.told(task.Tester, 2), "every gate passes with them")
	expect.Same(t, w.tip(), w.base)
}

func TestAnAgentOfTheUsersOwnNeedsNoEnvelope(t *testing.T) {
	w := setUp(t)
	const scribe task.Agent = "scribe"
	w.gates, w.agents.Profiles[scribe] = []string{priceGate}, w.agents.Default
	w.profile(scribe, func(p *agent.Profile) { p.Writes = []string{"price.txt"} })

	// With nothing changed, a red gate is not its doing.
	w.agent(scribe, reply{text: "All is well."})
	w.ends(w.start(gated.Writer(scribe), task.Flow{}), task.RunDone, "All is well.", "nothing to land")
	expect.Lacks(t, w.told(scribe, 1), "JSON")

	w.agent(scribe, reply{text: "Almost.", edits: files{"price.txt": "13"}}, reply{text: "Now.", edits: files{"price.txt": "12"}})
	w.ends(w.start(gated.Writer(scribe), task.Flow{}), task.RunDone, "Now.", "Fast-forwarded")
	expect.Contains(t, w.told(scribe, 3), "the price is 13")
	expect.Same(t, w.subjects(w.tip()), "Apply the changes of scribe")
}
