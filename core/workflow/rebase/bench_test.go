package rebase_test

import (
	"fmt"
	"testing"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/adapters/sim"
	"pablo/core/command"
	"pablo/core/expect"
	"pablo/core/intake"
	"pablo/core/task"
)

// BenchmarkSyncDryRun sets a dry run over 50 tasks, all behind and every fifth conflicting, against the
// least that git could do: one fetch, and a merge-tree for each.
func BenchmarkSyncDryRun(b *testing.B) {
	const tasks = 50
	w := newWorld(b)
	var tips []task.SHA
	for i := range tasks {
		branch := task.Branch(fmt.Sprint("topic-", i))
		files := content{string(branch): "work\n"}
		if i%5 == 0 {
			files["notes.txt"] = mine
		}
		tips = append(tips, w.pushAs(sim.User, branch, files))
		_, err := w.repo.Open(sim.NewPull{Branch: branch, Base: sim.Trunk, By: sim.User, Title: string(branch)})
		w.must(err)
	}
	_, err := w.Adopt(b.Context(), intake.AdoptRequest{All: true})
	w.must(err)
	git := func(args ...string) {
		// A conflict is status 1.
		_ = proc.Command{Name: "git", Args: args, Dir: w.clone, Env: w.env()}.Run(b.Context())
	}
	var dryRun, bare time.Duration
	for b.Loop() {
		w.push(sim.Trunk, content{"notes.txt": theirs + dryRun.String()})
		began := time.Now()
		expect.Same(b, len(w.sync(command.SyncRequest{})), tasks)
		dryRun += time.Since(began)

		trunk := w.push(sim.Trunk, content{"notes.txt": theirs + bare.String()})
		began = time.Now()
		git("fetch", "--quiet", "origin")
		for _, tip := range tips {
			git("merge-tree", "--write-tree", "--name-only", string(trunk), string(tip))
		}
		bare += time.Since(began)
	}
	b.ReportMetric(dryRun.Seconds()*1000/float64(b.N), "dry-run-ms")
	b.ReportMetric(bare.Seconds()*1000/float64(b.N), "bare-git-ms")
	b.ReportMetric(float64(dryRun)/float64(bare), "ratio")
}
