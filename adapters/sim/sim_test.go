package sim_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/adapters/git"
	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/machine/proc"
	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
)

func TestACloneSeesTheForgeAsARealRemote(t *testing.T) {
	t.Parallel()
	ctx, w, clone := t.Context(), newForgeWorld(t), filepath.Join(t.TempDir(), "clone")
	repo, client := w.AddRepo("app", true), git.New(git.Options{Env: w.world.GitEnv()})
	expect.OK(t, w.repos[repo].Clone(ctx, clone))
	remotes, err := client.Remotes(ctx, clone, task.Repo{})
	if err != nil || remotes.Upstream.Repo != repo {
		t.Fatalf("the remotes are %v, %v", remotes, err)
	}
	run := func(args ...string) {
		_, err := client.Run(ctx, clone, args...)
		expect.OK(t, err)
	}
	w.Push(repo, "work")
	pull := w.pull(w.Open(repo, "work", sim.User))
	shows := func(want task.Mergeability) task.SHA {
		t.Helper()
		seen, err := pull.Observe()
		if err != nil || seen.Mergeability != want {
			t.Fatalf("it is %q, not %q: %v", seen.Mergeability, want, err)
		}
		return seen.Head
	}

	w.Push(repo, sim.Trunk)
	expect.OK(t, pull.Conflict())
	w.Push(repo, "work")
	shows(task.Conflicting)
	run("pull", "--no-rebase", "origin", "work")
	run("pull", "--no-rebase", "--no-edit", "origin", "main")
	run("rm", "README.md")
	run("commit", "--message", "Drop the readme")
	run("push", "origin", "HEAD:work")
	head := shows(task.Mergeable)

	expect.OK(t, pull.Merge(ctx, "maintainer"))
	merged, err := pull.Observe()
	expect.OK(t, err)
	if fetched, err := client.FetchPull(ctx, clone, remotes.Upstream, merged); fetched != head {
		t.Errorf("the pull request's ref is at %s, not %s: %v", fetched, head, err)
	}
	run("fetch")
	run("diff", "--exit-code", "HEAD", "origin/main")
}

func TestAFaultFailsOnlyItsCall(t *testing.T) {
	t.Parallel()
	w, offline := newForgeWorld(t), errors.New("offline")
	repo := w.AddRepo("app", true)
	w.Push(repo, "work")
	ref := w.Open(repo, "work", sim.User)
	ask := func() error { return w.Forge().RequestReviews(t.Context(), ref, []task.Login{"reviewer-a"}) }
	w.world.Inject(func(call sim.Call) error { return map[sim.Call]error{"RequestReviews": offline}[call] })
	if err := ask(); !errors.Is(err, offline) || len(w.Requested(ref)) > 0 {
		t.Errorf("got %v, and asked %v", err, w.Requested(ref))
	}
	_, err := w.Forge().Mine(t.Context(), sim.Host, []task.Repo{repo})
	expect.OK(t, err)
	w.world.Inject(nil)
	expect.OK(t, ask())
}

const report = "It is the kettle.\n\n## Fix\nDescale it."

func newHarness() sim.Harness {
	return sim.Harness{
		Script: func(context.Context, agent.Request) (sim.Script, error) {
			return sim.Script{Calls: []agent.ToolUsed{{Tool: "read", Input: "kettle.go"}}, Report: report}, nil
		},
		Sleep: func(ctx context.Context, _ time.Duration) error { return context.Cause(ctx) },
	}
}

func TestTheHarnessAnswersWithinItsRails(t *testing.T) {
	t.Parallel()
	result := harnesstest.Run(t.Context(), newHarness(), harnesstest.NewRequest(t, agent.DefaultSettings().Default))
	expect.OK(t, result.Err)
	if usage := result.Usage(); result.Report() != report || result.Session() == "" || !result.Answered() || usage.Steps != 2 || usage.Cost <= 0 {
		t.Errorf("report %q, session %q, usage %+v", result.Report(), result.Session(), usage)
	}
	expect.Contains(t, result.Log, "read kettle.go")
}

func TestTheHarnessStopsMidReport(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	reason, said := errors.New("enough"), ""
	err := newHarness().Run(ctx, agent.Request{}, func(event agent.Event) {
		if words, is := event.(agent.Said); is {
			said += words.Text
			cancel(reason)
		}
	})
	if !errors.Is(err, reason) || said != "It is the kettle.\n" {
		t.Errorf("got %v after %q", err, said)
	}
}

func TestReopeningSaysThatItIsSimulated(t *testing.T) {
	t.Parallel()
	for session, want := range map[task.Session]string{"earlier": "earlier", "": "a new session"} {
		words := newHarness().Reopen(agent.Profile{}, t.TempDir(), session)
		out, err := proc.Command{Name: words[0], Args: words[1:]}.Output(t.Context())
		expect.OK(t, err)
		expect.Contains(t, string(out), "simulated", want)
	}
}

func TestSupervisorsEndOneByOneOrAllAtOnce(t *testing.T) {
	t.Parallel()
	ended := make(chan task.RunID, 2)
	supervisors := sim.NewSupervisors(func(ctx context.Context, id task.RunID) error {
		<-ctx.Done()
		ended <- id
		return nil
	})
	run := func(id task.RunID) task.Run { return task.Run{RunSummary: task.RunSummary{ID: id}} }
	launching, cancel := context.WithCancel(t.Context())
	expect.OK(t, errors.Join(supervisors.Launch(launching, run(1)), supervisors.Launch(launching, run(2))))
	cancel()

	expect.OK(t, supervisors.Interrupt(run(2)))
	first := <-ended
	supervisors.Close()
	if first != 2 || len(ended) != 1 {
		t.Errorf("run %d ended first, and then %d more", first, len(ended))
	}
	if err := supervisors.Launch(t.Context(), run(3)); err == nil || !strings.Contains(err.Error(), "ended") {
		t.Errorf("launching after the end gave %v", err)
	}
}
