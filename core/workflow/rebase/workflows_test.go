package rebase_test

import (
	"context"
	"fmt"
	"testing"

	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/settings"
	"pablo/core/task"
)

// A workflow's rules are tested in package gated. These need real git or the engine, which this world has.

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

func TestOnlyWhatTheUserDidMeanwhileKeepsAResultWaiting(t *testing.T) {
	w := setUp(t)
	w.staff("true")
	job := w.drafted("Work", content{"work.txt": "work\n"})
	w.sh(job.Worktree, "touch -t 202001010000 from-setup")
	w.agent("echo $TURN > built.txt; " + done)
	expect.Contains(t, w.run(job, "build").Report, "Fast-forwarded")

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
	expect.Contains(t, w.run(job, "build").Report, "waits on branch pablo-build-2-2,", "changes to typed")
	expect.Same(t, len(w.turns()), 2)
	expect.Same(t, w.read(job.Worktree, "built.txt"), "1\n")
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
	expect.Same(t, len(w.detail(job).Runs), 0)

	// Resuming makes the launch that was left undone. Parked again, the loop pushes nothing.
	w.at("agent", park)
	_, err := w.Resume(t.Context(), job.ID)
	w.must(err)
	w.must(w.supervisors.Wait())
	expect.Same(t, fmt.Sprint(len(w.detail(job).Runs), len(w.turns())), "1 1")
	expect.Contains(t, w.lastRun(job).Error, "parked")
	w.stands(job, job.PR.Head)
}
