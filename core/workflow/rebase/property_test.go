package rebase_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/sim"
	"pablo/core/command"
	"pablo/core/expect"
	"pablo/core/task"
)

var seeds = flag.Int("seeds", 10, "how many interleavings to try")

var steps = []string{
	"after fetch", "before checkout", "after checkout", "after rebase", "after backup",
	"before push", "after push", "before move", "after move", "before removal",
}

func TestAKillAtAnyStepIsRecoveredFrom(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	job := w.drafted("Work", content{"work.txt": "work\n"})
	w.poll(0)
	for i, step := range steps {
		before, trunk := w.head(job), w.push(sim.Trunk, content{"new.txt": step})
		w.at(step, func() { panic(killed{}) })
		survive(func() { w.apply(job); t.Errorf("it never came to %s", step) })

		// Once the landing is on record, a poll finishes it. Before that, nothing has changed.
		w.poll(0)
		if i < 5 {
			w.stands(job, before)
			w.rebased(job)
		}
		w.landed(job, trunk, "Work")
		expect.Same(t, w.flags(job), "")
		if len(w.detail(job).Scratches) > 0 {
			w.dryRun(job)
		}
		expect.Same(t, w.sh(w.clone, "git worktree list | grep -c ."), "2")
	}
}

func TestAMoveThatWasCutShortIsFinishedAroundLaterEdits(t *testing.T) {
	w := setUp(t)
	job, tip, trunk := w.behind()
	w.at("before move", func() {
		w.sh(job.Worktree, "git read-tree -m -u %s %s", tip, w.repo.Tip(job.Branch))
		panic(killed{})
	})
	survive(func() { w.apply(job) })
	w.write(job.Worktree, content{"work.txt": "typed since\n"})
	w.poll(0)
	expect.Same(t, w.subjects(job, trunk), "Work")
	expect.Same(t, w.sh(job.Worktree, "git status --porcelain"), "M work.txt")
}

// people act on a task, and remember all that they have made.
type people struct {
	*world
	job               task.Task
	random            *rand.Rand
	seed, acted, made int
	// typed are the user's files, committed or not, and pushed the files that have reached the forge.
	typed, pushed []string
	commits       []task.SHA
	// builtOn is the branch's tip when a colleague opened a pull request onto it.
	builtOn task.SHA
}

func (p *people) newFile(by string) (string, content) {
	p.made++
	name := fmt.Sprintf("%s-%d.txt", by, p.made)
	return name, content{name: name}
}

func (p *people) act(step string) {
	const deeds = 6
	deed := p.random.IntN(deeds)
	p.acted++
	if p.acted == 1 { // the seeds take the first deed in turn
		deed = (p.seed + 2) % deeds
	}
	switch deed {
	case 0:
		name, file := p.newFile("edit")
		p.write(p.job.Worktree, file)
		p.typed = append(p.typed, name)
	case 1:
		// The base changes this file too, so a move would have to write it.
		name, _ := p.newFile("line")
		p.sh(p.job.Worktree, "echo %s >> other.txt", name)
		p.typed = append(p.typed, name)
	case 2:
		p.commitAll()
	case 3:
		p.commitAll()
		if _, err := p.shell(p.Context(), p.job.Worktree, "git push -q origin HEAD"); err == nil {
			p.pushed = append(p.pushed, p.typed...)
		}
	case 4:
		name, file := p.newFile("colleague")
		p.push(p.job.Branch, file)
		p.sh(p.clone, "git fetch -q")
		p.pushed = append(p.pushed, name)
	case 5:
		// Nothing can stop a push that is under way.
		if p.builtOn == "" && step != "before push" {
			p.builtOn = p.repo.Tip(p.job.Branch)
			p.openOnto(p.job.Branch)
		}
	}
}

func (p *people) commitAll() {
	name, file := p.newFile("commit")
	p.write(p.job.Worktree, file)
	p.typed = append(p.typed, name)
	// Git refuses while the worktree is half moved.
	if p.read(p.gitDir(p.job), "index.lock") == "" {
		p.commits = append(p.commits, p.commit(p.job, name, nil))
	}
}

func (p *people) check() {
	p.Helper()
	p.head(p.job)
	expect.Same(p, p.read(p.gitDir(p.job), "rebase-merge/onto"), "")
	for _, typed := range p.typed {
		expect.Contains(p, p.read(p.job.Worktree, typed)+p.read(p.job.Worktree, "other.txt"), typed)
	}
	if len(p.pushed) > 0 {
		expect.Contains(p, p.git(p.dir+"/forge/app.git", "grep", "-h", ".", string(p.job.Branch)), p.pushed...)
	}
	if p.builtOn != "" {
		expect.Same(p, task.SHA(p.git(p.dir+"/forge/app.git", "merge-base", string(p.builtOn), string(p.job.Branch))), p.builtOn)
	}
	if len(p.commits) == 0 {
		return
	}
	reachable := p.git(p.clone, "rev-list", "--all")
	for _, commit := range p.commits {
		expect.Contains(p, reachable, string(commit))
	}
}

func TestNoInterleavingLosesWork(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := setUp(t)
			p := &people{world: w, seed: seed, random: rand.New(rand.NewPCG(uint64(seed), 1))}
			p.job = w.drafted("Work", content{"notes.txt": mine})
			base := content{"other.txt": "zero\n" + original, "added.txt": "whole\n", lastFile: "whole\n"}
			w.cutting.Store(seed%4 < 2)
			if seed%3 == 2 {
				base["notes.txt"] = theirs
			}
			w.push(sim.Trunk, base)
			w.agent(resolve)

			// The seeds take the steps in turn, so that a few of them cover all.
			acting, dying := steps[seed%len(steps)], steps[p.random.IntN(len(steps))]
			var seen []string
			w.onStep(func(step string) {
				seen = append(seen, step)
				// People wait for the seed's step, since nearly anything that they do ends the sync.
				if step == acting || step == "amid move" || slices.Contains(seen, acting) && p.random.IntN(12) == 0 {
					p.act(step)
				}
				if step == dying && seed%2 == 1 {
					dying = ""
					panic(killed{})
				}
			})
			defer func() { t.Log(strings.Join(seen, ", ")) }()
			// The resolver starts only once the sync has ended, so that a seed always plays the same.
			w.must(w.PauseAgents(t.Context(), true))
			for _, run := range []func(){
				func() { w.apply(p.job) },
				func() { w.must(w.PauseAgents(t.Context(), false)); w.must(w.supervisors.Wait()) },
				func() { w.must(w.PauseAgents(t.Context(), true)); w.poll(0) },
				func() { w.sync(command.SyncRequest{Apply: true}) },
				func() { _, _ = w.UndoSync(t.Context(), p.job.ID) },
			} {
				survive(run)
				p.check()
			}
			w.onStep(nil)
			w.poll(0)
			p.check()
			expect.Same(t, w.git(p.job.Worktree, "status", "--porcelain", "added.txt", lastFile), "")
			if got := w.read(p.job.Worktree, "added.txt") + w.read(p.job.Worktree, lastFile); got != "" {
				expect.Same(t, got, "whole\nwhole\n")
			}
			if landing := w.detail(p.job).Landing; landing != nil {
				t.Errorf("a landing is left unfinished: %+v", landing)
			}
		})
	}
}
