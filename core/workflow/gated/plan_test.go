package gated_test

import (
	"strings"
	"testing"

	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/workflow/plan"
)

const (
	raiseStep = "[[step]]\ntitle = \"Raise it\"\nmodify = [\"price.txt\"]\n"
	taxStep   = "[[step]]\ntitle = \"Tax it\"\ncreate = [\"tax.txt\"]\n"
	oneStep   = "+++\n" + raiseStep + "+++\nPrices go up.\n"
	twoSteps  = "+++\n" + raiseStep + taxStep + "+++\nPrices gain tax.\n"
)

func (w *world) buildTwoSteps() {
	w.agent(task.Builder, builds(files{"price.txt": "12"}), builds(files{"tax.txt": "20%"}))
}

func TestOnlyTheEnvelopeReachesTheNextAgent(t *testing.T) {
	w := setUp(t)
	w.ends(w.run("plan"), task.RunDone, "The plan is specs/price.md.")
	expect.Contains(t, w.told(task.Planner, 1), "Prices are at the root", "price.txt", lintGate)
	expect.Lacks(t, w.told(task.Planner, 1), "Thinking aloud")
}

func TestWhichPlanIsBuilt(t *testing.T) {
	t.Parallel()
	const none, found = "there is no plan, so the request is one step", "specs/price.md passes, with 1 step"
	committed := func(w *world) { w.commit(files{"specs/price.md": oneStep}) }
	planned := func(w *world) { w.runWith("plan", task.Flow{Request: "Go up"}) }
	inBase := func(w *world) { committed(w); w.base = w.tip() }
	built := func(w *world) { planned(w); w.run("build") }
	for name, test := range map[string]struct {
		given         func(*world)
		request, want string
	}{
		"the branch's own":                 {committed, "", found},
		"not the base's":                   {inBase, "", none},
		"one that is named":                {inBase, "Follow `specs/price.md`.", found},
		"not a document that is named":     {inBase, "Update README.md", none},
		"the one planned for this request": {planned, "Go up", found},
		"not one for another request":      {planned, "Go down", none},
		"not one that has been built":      {built, "", none},
		"one that has been planned again":  {func(w *world) { built(w); planned(w) }, "", found},
		"one whose build was red":          {func(w *world) { planned(w); w.agent(task.Builder, builds(nil)); w.run("build") }, "", found},
		"one that has only been benched":   {func(w *world) { planned(w); w.run("bench") }, "", found},
		"a missing one is refused":         {committed, "specs/none.md", "there is no plan specs/none.md on work; commit it first"},
		"one without steps is refused":     {func(w *world) { w.commit(files{"specs/a.md": "Words"}) }, "specs/a.md", "specs/a.md does not pass `plan lint`"},
	} {
		t.Run(name, func(t *testing.T) {
			w := setUp(t)
			w.agent(task.Planner, plans(oneStep))
			test.given(w)
			expect.Contains(t, w.runWith("build", task.Flow{Request: test.request}).Phases[1].Summary, test.want)
		})
	}
}

func TestABadPlanPaysNoAgent(t *testing.T) {
	w := setUp(t)
	w.commit(files{"specs/price.md": strings.Replace(oneStep, "price.txt", "specs", 1)})
	w.ends(w.run("build"), task.RunFailed, "specs/price.md does not pass `plan lint`", "step 1 (Raise it)", "folder")
	expect.Same(t, len(w.turns), 0)
}

func TestEachStepHasItsOwnSessionAndWorker(t *testing.T) {
	w := setUp(t)
	w.commit(files{"specs/price.md": strings.Replace(twoSteps, "modify", "model = \"small\"\nmodify", 1)})
	w.settings.Bounds = []plan.Bound{{Files: []string{"tax.*"}, Models: []string{"large"}, Least: "high"}}
	w.buildTwoSteps()
	w.ends(w.run("build"), task.RunDone)
	first, second := w.turns[0], w.turns[1]
	expect.Same(t, first.Profile.Model+"/"+first.Profile.Effort, "small/")
	expect.Same(t, second.Profile.Model+"/"+second.Profile.Effort, "large/high")
	expect.Same(t, second.Session, "")
	expect.Contains(t, w.told(task.Builder, 2), "Your step", "`tax.txt` (new)", "Prices gain tax.")

	w.commit(files{"specs/more.md": strings.Replace(oneStep, "price.txt", "tax.txt", 1)})
	w.profile(task.Builder, func(p *agent.Profile) { p.Model = "small" })
	w.ends(w.run("build"), task.RunFailed, "tax.txt is bound to large")
}

func TestADifferenceFromTheStepNeedsAReason(t *testing.T) {
	w := setUp(t)
	w.commit(files{"specs/price.md": oneStep})
	w.agent(task.Builder, builds(files{"price.txt": "12", "rates.txt": "5%"}),
		says("Built", `"changed": [], "deviations": {"rates.txt": "Rates change often"}`, nil))
	const difference = "rates.txt was created but not planned"
	w.ends(w.run("build"), task.RunDone, difference)
	expect.Contains(t, w.told(task.Builder, 2), difference)
	expect.Contains(t, w.commits[w.tip()].message, difference+": Rates change often")
}

func TestTheReviewerGetsThePlanAsItWasLinted(t *testing.T) {
	w := setUp(t)
	w.agent(task.Planner, plans(oneStep))
	w.agent(task.Builder, says("Built", `"changed": [], "deviations": {"specs/price.md": "It was too hard"}`,
		files{"price.txt": "12", "specs/price.md": strings.Replace(oneStep, "Prices go up.", "Anything goes.", 1)}))
	w.settings.HoldAfter = []string{"build"}
	w.ends(w.run("sdlc"), task.RunHeld)
	w.ends(w.goOn(), task.RunDone)
	expect.Contains(t, w.told(task.Reviewer, 1), "Prices go up.")
	expect.Lacks(t, w.told(task.Reviewer, 1), "Anything goes.")
}

func TestAReviewFindsThePlanThatWasBuilt(t *testing.T) {
	w := setUp(t)
	w.buildTwoSteps()
	w.run("plan")
	w.run("build")
	w.ends(w.run("review"), task.RunDone)
	expect.Contains(t, w.told(task.Reviewer, 1), "Prices gain tax.")
}

func TestTDDBuildsAPlanAsOneStepWithoutItsTests(t *testing.T) {
	w := setUp(t)
	w.gates = []string{testGate}
	w.commit(files{"specs/price.md": strings.Replace(twoSteps, `"tax.txt"`, `"tax.txt", "tests/tax.txt"`, 1)})
	w.agent(task.Builder, builds(files{"price.txt": "12", "tax.txt": "20%"}))
	w.ends(w.run("tdd"), task.RunDone)
	expect.Same(t, len(w.turnsOf(task.Builder)), 1)
}
