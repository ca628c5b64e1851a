//go:build linux

package chaos

import (
	"fmt"
	"os"
	"testing"
	"time"

	"pablo/adapters/forge/github/githubtest"
	"pablo/core/storage"
	"pablo/core/task"
)

// needsForge is false for the steps that ask only git.
func (s step) needsForge() bool { return s.name != "path" && s.name != "close" }

// withGH runs a step while gh is a script.
func (m *machine) withGH(script string, s step) outcome {
	m.must(os.Rename(m.gh(), m.gh()+".aside"))
	defer func() { m.must(os.Rename(m.gh()+".aside", m.gh())) }()
	m.write(m.gh(), "#!/bin/sh\n"+script+"\n")
	m.notef("gh is %q", script)
	return m.pablo(s.args...)
}

func TestAForgeThatMakesNoSense(t *testing.T) {
	t.Parallel()
	const head = `printf 'HTTP/2.0 200 OK\nContent-Type: application/json\r\n\r\n'; `
	garbage := []string{
		`printf '\033[2J\377\376 <html>Log in to the hotel</html>'`,
		`true`,
		`kill -KILL $$`,
		head + `printf '{"data":{"r0":{"p'`,
		head + `printf '{"data":{}}'`,
		head + `printf '{"data":[1,2]}'`,
	}
	m := newMachine(t, t.TempDir())
	turn := 0
	m.live(merged, func(s step) {
		if !s.needsForge() {
			return
		}
		for range 2 {
			m.blames(m.withGH(garbage[turn%len(garbage)], s), "github.com")
			turn++
		}
		m.repo.SetGone(true)
		m.blames(m.pablo(s.args...), "acme/app")
		m.repo.SetGone(false)
	})
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	m := newMachine(t, t.TempDir())
	m.live(merged, func(s step) {
		if s.name != "green" {
			return
		}
		// The limit strikes between the transition and its effect.
		m.forge.Fail(githubtest.When("markPullRequestReadyForReview", githubtest.Throttled(time.Second)))
		m.blames(m.pablo(s.args...), "rate limit")
		m.forge.Fail(nil)
		time.Sleep(time.Until(stored(m, storage.Reader.Tasks)[0].Effects[0].RetryAt))
	})

	m.succeeds("start", "Something else")
	m.forge.Fail(githubtest.RateLimited(time.Now().Add(time.Hour)))
	m.blames(m.pablo("--once"), "rate limit")
	before := m.forge.Requests()
	for range 3 {
		m.blames(m.pablo("--once"), "rate limit")
	}
	m.same("the requests during the wait", m.forge.Requests()-before, 0)
}

func TestQueriesThatTimeOutAreSplit(t *testing.T) {
	t.Parallel()
	heavyQueries(t, 6, githubtest.TooHeavy(2, githubtest.BadGateway))
}

// heavyQueries has every pull request turn red at once, and wants all of them seen in one poll.
func heavyQueries(t *testing.T, pulls int, fault githubtest.Fault) {
	m := newMachine(t, t.TempDir())
	m.write(m.at("pablo", "pablo.toml"), fmt.Sprintf("notify.enabled = false\nagents.harness = \"none\"\nprojects.app.path = %q\n", m.clone()))
	for n := range pulls {
		branch := task.Branch(fmt.Sprint("topic-", n))
		m.repo.Push(branch)
		m.repo.AddPull(githubtest.NewPull{Branch: branch})
	}
	m.succeeds("adopt", "--all")
	for _, pull := range m.repo.Pulls() {
		pull.SetChecks(githubtest.Check{Name: "unit", State: task.CheckFailure})
	}
	m.forge.Fail(fault)
	m.succeeds("--once")
	tasks := stored(m, storage.Reader.Tasks)
	m.same("the tasks", len(tasks), pulls)
	for _, t := range tasks {
		m.same("the state of "+string(t.Branch), t.State, task.CIRed)
	}
}
