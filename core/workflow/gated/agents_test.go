package gated_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/workflow/gated"
	"pablo/core/workflow/scope"
)

func TestWhatCanBePutRightGoesBackToTheSameSession(t *testing.T) {
	t.Parallel()
	right := builds(files{"price.txt": "12", "broken": "", "lib": "", ".env": "", ".env.bak": ""})
	for name, test := range map[string]struct {
		workflow, agent task.Agent
		wrong           reply
		told            string
	}{
		"no envelope":        {"build", task.Builder, reply{text: "Done!"}, "The envelope is not valid"},
		"another's envelope": {"build", task.Builder, says("Built", `"files": []`, nil), `"changed" is missing`},
		"a red gate":         {"build", task.Builder, builds(files{"broken": "yes"}), "a line is too long"},
		"a repository":       {"build", task.Builder, builds(files{"lib": nested}), "lib is a repository of its own"},
		"a submodule's file": {"build", task.Builder, builds(files{"lib": unstorable}), "lib is in a submodule"},
		"a private file":     {"build", task.Builder, builds(files{".env": "TOKEN=local"}), ".env is one of the developer's private files"},
		"a copy of it":       {"build", task.Builder, builds(files{".env.bak": "TOKEN=local"}), ".env.bak is named like a file of secrets"},
		"a link":             {"build", task.Builder, builds(files{"lib": outsideLink}), "lib links to /opt/prices"},
		"a missing plan":     {"plan", task.Planner, says("Planned", `"spec": "specs/price.md"`, nil), "A declared file is missing"},
		"a garbled plan":     {"plan", task.Planner, plans("Just do it."), "does not pass `plan lint`"},
		"an impossible plan": {"plan", task.Planner, plans(strings.Replace(oneStep, "modify", "create", 1)), "creates price.txt, which exists"},
		"a missing test":     {"tdd", task.Tester, says("Tested", `"tests": ["tests/none"]`, nil), "tests/none"},
		"a missing document": {"sdlc", task.Documenter, says("Written", `"docs": ["docs/none.md"]`, nil), "docs/none.md"},
		"a bare rejection":   {"review", task.Reviewer, says("Read", `"verdict": "reject"`, nil), "needs at least one entry"},
	} {
		t.Run(name, func(t *testing.T) {
			w := setUp(t)
			w.gates, w.task.Copied = []string{lintGate, testGate}, task.Copies{".env": "digest"}
			w.agent(task.Planner, plans(oneStep))
			w.agent(task.Builder, right)
			if test.workflow == "tdd" {
				w.agent(task.Builder, builds(files{"tax.txt": "20%"}))
			}
			w.agent(test.agent, test.wrong, w.replies[test.agent][0])

			run := w.run(test.workflow)
			w.ends(run, task.RunDone)
			expect.Contains(t, w.told(test.agent, 2), test.told)
			phase := run.Phases[slices.IndexFunc(run.Phases, func(p task.Phase) bool { return p.Agent == test.agent })]
			expect.Same(t, len(phase.Attempts), 2)
			expect.Same(t, w.turnsOf(test.agent)[1].Session != "", true)
			expect.Same(t, w.turnsOf(test.agent)[1].Session, phase.Session)
		})
	}
}

func TestADeclaredSubmoduleCanBeCommitted(t *testing.T) {
	w := setUp(t)
	w.agent(task.Builder, builds(files{"lib": nested, ".gitmodules": "lib"}))
	w.ends(w.run("build"), task.RunDone)
	expect.Same(t, w.at(w.tip())["lib"], nested)
}

func TestAttemptsAreBounded(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		prices string
		turns  int
		want   string
	}{
		"each fails anew":     {"1 2 3 4 5 12", 5, "builder used up max_attempts (5): error: the price is 5"},
		"each fails the same": {"1", 3, "builder stagnated"},
		"headway, then none":  {"1 2 2 2 12", 4, "builder stagnated"},
	} {
		t.Run(name, func(t *testing.T) {
			w := setUp(t)
			w.gates, w.replies[task.Builder] = []string{priceGate}, nil
			w.maxAttempts(task.Builder, 5)
			prices := strings.Fields(test.prices)
			for _, price := range prices {
				w.replies[task.Builder] = append(w.replies[task.Builder], builds(files{"price.txt": price}))
			}
			run := w.run("build")
			w.ends(run, task.RunFailed, test.want, "The work is kept in "+w.scratch())
			expect.Same(t, phases(run), "setup, lint, brief, build (failed)")
			expect.Same(t, len(w.turns), test.turns)
			expect.Same(t, w.folders[w.scratch()]["price.txt"], prices[min(test.turns, len(prices))-1])
			expect.Same(t, w.tip(), w.base)
			expect.Same(t, w.teardowns, 1)
		})
	}
}

func TestAnAgentThatFailsIsNotAskedAgain(t *testing.T) {
	w := setUp(t)
	w.agent(task.Builder, reply{err: errors.New("it ran out of steps")})
	w.ends(w.run("build"), task.RunFailed, "builder failed: it ran out of steps", "1 turn and 100 tokens, and cost $0.25")
	expect.Same(t, len(w.turns), 1)
}

func TestEveryGateRunsAndEachRedOneIsShown(t *testing.T) {
	w := setUp(t)
	w.gates = []string{priceGate, testGate, lintGate}
	w.agent(task.Builder, builds(files{"broken": "yes"}), builds(files{"broken": "", "price.txt": "12"}))
	w.ends(w.run("build"), task.RunDone)
	expect.Contains(t, w.told(task.Builder, 2), "the price is 11", "a line is too long")
	expect.Lacks(t, w.told(task.Builder, 2), testGate)

	var seen []string
	for _, event := range w.events {
		if event.Kind == gated.GateRan && event.Phase == "build" {
			seen = append(seen, fmt.Sprint(event.Attempt, event.Gate.Passed))
		}
	}
	expect.Same(t, strings.Join(seen, ", "), "1 false, 1 true, 1 false, 2 true, 2 true, 2 true")
}

func TestAGateIsStoppedAtTheBuildersTimeout(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.gates = []string{slowGate}
		w.agent(task.Planner, plans(oneStep))
		w.profile(task.Builder, func(p *agent.Profile) { p.Limits.Timeout = 7 * time.Minute })
		w.ends(w.run("sdlc"), task.RunFailed, "stopped at the timeout of 7m0s")
	})
}

func TestABreachEndsTheRunAndRestoresTheFiles(t *testing.T) {
	t.Parallel()
	many := files{}
	for i := range 12 {
		many[fmt.Sprint(".ci/", i)] = "new"
	}
	for name, test := range map[string]struct {
		workflow, agent task.Agent
		edits           files
		want            string
	}{
		"a scout writes":          {"scout", task.Scout, files{"README.md": ""}, "scout deleted README.md, though it is read-only"},
		"a reviewer writes":       {"review", task.Reviewer, files{"price.txt": "12"}, "read-only"},
		"a planner builds":        {"plan", task.Planner, files{"price.txt": "12"}, "outside its `writes`"},
		"a documenter builds":     {"sdlc", task.Documenter, files{"tax.txt": "20%"}, "outside its `writes`"},
		"a builder edits a test":  {"build", task.Builder, files{"price.txt": "12", "price_test.sh": "exit"}, "modified price_test.sh, which `protect` covers"},
		"a builder adds CI files": {"build", task.Builder, many, "and 2 more"},
		"a fixer deletes a test":  {"fix", task.Fixer, files{"price.txt": "12", "price_test.sh": ""}, "deleted price_test.sh, which `protect` covers"},
	} {
		t.Run(name, func(t *testing.T) {
			w := setUp(t)
			w.gates = []string{priceGate}
			w.agent(task.Planner, plans(oneStep))
			// Not even a blocked agent gets away with it.
			w.agent(test.agent, blocked(test.edits))
			w.ends(w.run(test.workflow), task.RunFailed, "breach: ", test.want)
			expect.Same(t, len(w.turnsOf(test.agent)), 1)
			for path := range test.edits {
				expect.Same(t, w.folders[w.scratch()][path], w.at(w.base)[path])
			}
			expect.Same(t, w.tip(), w.base)
		})
	}
}

func TestProtectAllowsNewTestsAndWhatTheStepNames(t *testing.T) {
	w := setUp(t)
	w.agent(task.Builder, builds(files{"tax_test.sh": "true"}))
	w.ends(w.run("build"), task.RunDone)

	w.commit(files{"specs/price.md": strings.Replace(oneStep, "price.txt", "price_test.sh", 1)})
	w.agent(task.Builder, builds(files{"price_test.sh": "stricter"}))
	w.ends(w.run("build"), task.RunDone)

	// The project's own globs replace the default ones.
	w.settings.Protect = scope.Protection{Always: []string{"billing"}}
	w.agent(task.Builder, builds(files{"tax_test.sh": "exit", "billing/new.txt": "new"}))
	run := w.run("build")
	w.ends(run, task.RunFailed, "created billing/new.txt")
	expect.Lacks(t, run.Error, "tax_test.sh")
	expect.Contains(t, w.told(task.Builder, 3), "billing")
}
