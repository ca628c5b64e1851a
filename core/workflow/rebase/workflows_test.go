package rebase_test

import (
	"context"
	"fmt"
	"testing"

	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/settings"
	"pablo/core/task"
)

// The workflows land through the same code as a sync, so what needs to act between their steps is tested in its world.

const done = `echo '{"status": "ok", "summary": "Done", "changed": []}'`

// staff gives the workflows' agents the world's script, and the project a gate.
func (w *world) staff(gate string) {
	w.configure(func(p *settings.Project) {
		p.Gates = []string{gate}
		for _, name := range agent.PhaseAgents() {
			profile := p.Agents.Profiles[name]
			profile.Harness = sim.HarnessName
			p.Agents.Profiles[name] = profile
		}
	})
}

func (w *world) run(t task.Task, workflow task.Agent) query.RunView {
	w.Helper()
	_, _, err := w.LaunchWorkflow(w.Context(), t.ID, workflow, task.Flow{})
	w.must(err)
	w.must(w.supervisors.Wait())
	return w.lastRun(t)
}

// fixOnRed has red CI start the fix loop.
func (w *world) fixOnRed() {
	w.configure(func(p *settings.Project) {
		row, _ := p.Rules.Table.Row(task.CIRed)
		row.OnEnter = []task.Action{{Verb: task.LaunchWorkflow, Arg: "fix"}}
		p.Sync.Every, p.Rules.Table = 0, p.Rules.Table.With(row)
	})
}

func (w *world) ci(t task.Task, unit, lint task.CheckState) {
	w.repo.SetChecks(w.repo.Tip(t.Branch), sim.Job{Name: "unit", State: unit}, sim.Job{Name: "lint", State: lint})
}

func TestWhatWouldSpoilACommitGoesBackToTheAgent(t *testing.T) {
	w := setUp(t)
	w.staff("true")
	w.write(w.clone, content{".env": "TOKEN=local\n"})
	w.configure(func(p *settings.Project) { p.Copy = []string{".env"} })
	job := w.start("Work", "")
	start := w.head(job)
	w.agent(`case $TURN in
		1) echo out > .gitignore; git init -q lib; git -C lib commit -q --allow-empty -m Begin ;;
		2) echo .env >> .gitignore; rm -rf lib/.git; touch lib/file ;;
		esac; ` + done)
	equal(t, w.run(job, "build").Status, task.RunDone)
	contains(t, w.turns()[1].Prompt.Material, ".env is one of the developer's private files", "lib is a repository of its own")
	equal(t, w.sh(job.Worktree, "git diff --name-only %s", start), ".gitignore\nlib/file")
}

func TestOnlyWhatTheUserDidMeanwhileKeepsAResultWaiting(t *testing.T) {
	w := setUp(t)
	w.staff("true")
	job := w.drafted("Work", content{"work.txt": "work\n"})
	w.sh(job.Worktree, "touch -t 202001010000 from-setup")
	w.agent("echo $TURN > built.txt; " + done)
	contains(t, w.run(job, "build").Report, "Fast-forwarded")

	// A kill between making the branch and saying so leaves one branch.
	w.sh(w.clone, "git branch pablo-build-2")
	w.agent("echo $TURN > built.txt; touch " + job.Worktree + "/typed; " + done)
	kept := 0
	w.onStep(func(step string) {
		if step == "after backup" {
			kept++
			if kept == 2 {
				panic(killed{})
			}
		}
	})
	w.run(job, "build")
	contains(t, w.run(job, "build").Report, "waits on branch pablo-build-2-2,", "changes to typed")
	equal(t, len(w.turns()), 2)
	equal(t, w.read(job.Worktree, "built.txt"), "1\n")
}

func TestAPersonsAnswerToABlockedAgentIsNoBreach(t *testing.T) {
	w := setUp(t)
	w.staff("true")
	job := w.drafted("Work", content{"work.txt": "work\n"})
	for _, next := range []struct {
		script string
		status task.RunStatus
	}{{"echo sneaky > .ci/run", task.RunFailed}, {"touch built.txt", task.RunDone}} {
		w.agent(`echo '{"status": "blocked", "summary": "CI is set up wrong"}'`)
		scratch := w.run(job, "build").Dir
		w.write(scratch, content{".ci/run": "mended\n"})
		w.agent(next.script + "; " + done)
		w.answer(job, true)
		equal(t, w.lastRun(job).Status, next.status)
		equal(t, w.read(scratch, ".ci/run")+w.read(job.Worktree, ".ci/run"), "mended\n")
	}
}

func TestAnInterruptedBenchGoesOnWithItsRoster(t *testing.T) {
	w := setUp(t)
	w.staff("test -e built.txt")
	w.configure(func(p *settings.Project) {
		p.Workflows.Rosters = map[task.Roster]map[task.Agent]agent.Profile{"eco": p.Agents.Profiles}
	})
	job := w.drafted("Work", content{"work.txt": "work\n"})
	w.agent("echo $TURN > built.txt; " + done)
	w.onStep(func(step string) {
		if step == "agent" && len(w.turns()) == 2 {
			panic(killed{})
		}
	})
	w.run(job, "bench")
	later := w.commit(job, "Later", content{"later.txt": "later\n"})

	run := w.run(job, "bench")
	equal(t, run.ID, 1)
	contains(t, run.Report, "| default | green | 1 |", "| eco | green | 2 |")
	equal(t, w.sh(w.clone, "git show refs/pablo/tasks/1/bench/1/default:built.txt refs/pablo/tasks/1/bench/1/eco:built.txt"), "1\n3")
	equal(t, task.SHA(w.sh(w.clone, "git rev-parse refs/pablo/tasks/1/bench/1/eco^")), job.PR.Head)
	equal(t, w.head(job), later)
	equal(t, len(w.detail(job).Scratches), 0)
}

func TestTheFixLoopNeverPushesTheUsersCommits(t *testing.T) {
	w := setUp(t)
	w.staff("test -e fixed.txt")
	w.fixOnRed()
	job := w.drafted("Work", content{"work.txt": "work\n"})
	w.commit(job, "Not ready", content{"work.txt": "half done\n"})
	w.agent("touch fixed.txt; " + done)
	w.ci(job, task.CheckFailure, task.CheckSuccess)
	w.poll(0)
	contains(t, w.lastRun(job).Error, "has commits that CI has not seen")
	equal(t, len(w.turns()), 0)

	// Asked by the user, it mends the gates here, and has nothing to go by once they pass.
	contains(t, w.run(job, "fix").Report, "Fixed: the gates pass.")
	contains(t, w.run(job, "fix").Error, "the gates pass and CI is red")
	equal(t, w.repo.Tip(job.Branch), job.PR.Head)
}

func TestTheFixLoopRemembersACheckThatWasSlowToReport(t *testing.T) {
	w := setUp(t)
	w.staff("true")
	w.fixOnRed()
	job := w.drafted("Work", content{"work.txt": "work\n"})
	w.agent("touch guess-$TURN; " + done)
	for _, lint := range []task.CheckState{task.CheckSuccess, task.CheckQueued, task.CheckFailure} {
		w.ci(job, task.CheckFailure, lint)
		w.poll(0)
	}
	contains(t, w.subjects(job, job.PR.Head), "Done,Done,Revert the fix")
}

// parkingForge parks a task while pablo asks whether its base fails too, which is the last thing before a launch.
type parkingForge struct {
	forge.Forge
	w *world
}

func (f parkingForge) BranchChecks(ctx context.Context, repo task.Repo, branch task.Branch) ([]task.Check, error) {
	f.w.step("launch")
	return f.Forge.BranchChecks(ctx, repo, branch)
}

func TestParkingKeepsTheFixLoopFromActing(t *testing.T) {
	w := newWorldOn(t, func(w *world, forge forge.Forge) forge.Forge { return parkingForge{forge, w} })
	t.Parallel()
	w.staff("true")
	w.fixOnRed()
	job := w.drafted("Work", content{"work.txt": "work\n"})
	park := func() {
		w.change(job.ID, func(s *lifecycle.Step) error { return s.Park() })
	}
	w.agent("touch fixed.txt; " + done)
	w.ci(job, task.CheckFailure, task.CheckSuccess)
	w.at("launch", park)
	w.poll(0)
	equal(t, len(w.detail(job).Runs), 0)

	// Resuming makes the launch that was left undone. Parked again, the loop pushes nothing.
	w.at("agent", park)
	_, err := w.Resume(t.Context(), job.ID)
	w.must(err)
	w.must(w.supervisors.Wait())
	equal(t, fmt.Sprint(len(w.detail(job).Runs), len(w.turns())), "1 1")
	contains(t, w.lastRun(job).Error, "parked")
	w.stands(job, job.PR.Head)
}
