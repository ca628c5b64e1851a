package engine_test

import (
	"testing"
	"time"

	"pablo/adapters/sim"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/intake"
	"pablo/core/lookup"
	"pablo/core/poll"
	"pablo/core/settings"
	"pablo/core/task"
)

func TestAQuickPollAsksOnlyAboutRunningChecks(t *testing.T) {
	t.Parallel()
	for _, exact := range []bool{false, true} {
		ctx, all := t.Context(), settings.Defaults()
		all.ExactInterval = exact
		world := sim.NewWorld(t.TempDir(), time.Now)
		repo, running := addProject(t, &all, "running", world)
		calmRepo, calm := addProject(t, &all, "calm", world)
		setCheck := func(repo *sim.Repo, pull *sim.Pull, state task.CheckState) {
			seen, err := pull.Observe()
			expect.OK(t, err)
			repo.SetChecks(seen.Head, sim.Job{Name: "unit", State: state})
		}
		setCheck(repo, running, task.CheckInProgress)
		setCheck(calmRepo, calm, task.CheckFailure)
		e := engineOn(t, all, world.GitEnv(), map[task.Forge]forge.Forge{"running": world.Forge(), "calm": world.Forge()})
		_, err := e.Adopt(ctx, intake.AdoptRequest{All: true})
		expect.OK(t, err)
		report, err := e.Poll(ctx, poll.Request{})
		expect.OK(t, err)
		if report.ChecksRunning == exact {
			t.Errorf("with an exact interval %v, a quick poll is proposed: %v", exact, report.ChecksRunning)
		}

		setCheck(repo, running, task.CheckFailure)
		expect.OK(t, calm.Close())
		report, err = e.Poll(ctx, poll.Request{Quick: true})
		expect.OK(t, err)
		asked, err := e.Resolve(ctx, "running#1", lookup.Where{})
		expect.OK(t, err)
		passedBy, err := e.Resolve(ctx, "calm#1", lookup.Where{})
		expect.OK(t, err)
		if asked.CI.Verdict != task.Red || !passedBy.HasOpenPR() || report.ChecksRunning {
			t.Errorf("CI is %s, the other pull request is %s, and checks run: %v", asked.CI.Verdict, passedBy.PR.State, report.ChecksRunning)
		}
	}
}
