package rebase_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/adapters/sim"
	"pablo/core/expect"
	"pablo/core/handover"
	"pablo/core/task"
	"pablo/core/workflow"
)

// lastFile is written after all the others, and a move is cut off there.
const lastFile = "zz.txt"

// atLastFile runs a command in place of the filter that git runs before it writes lastFile in a task's worktree.
func (w *world) atLastFile(command string) (undo func()) {
	w.write(w.dir, content{"filter": "#!/bin/sh\ncase $PWD in */trees/*) " + command + ";; esac; cat\n"})
	w.git(w.clone, "config", "filter.cut.smudge", "exec "+w.dir+"/filter")
	w.write(w.clone, content{".git/info/attributes": lastFile + " filter=cut\n"})
	return func() { w.git(w.clone, "config", "--unset", "filter.cut.smudge") }
}

// cutOff leaves the worktree and its git folder as a power cut among the files of a move would, and kills pablo.
// The move is real: both are copied while it is under way, and put back afterwards.
func (w *world) cutOff(move workflow.Move, run func()) {
	folders := "trees app/.git/worktrees app/.git/refs/heads"
	undo := w.atLastFile("(cd " + w.dir + " && tar cf cut.tar " + folders + ")")
	run()
	undo()
	if w.read(w.dir, "cut.tar") == "" { // it did not get that far
		return
	}
	w.sh(w.dir, "rm -r %s && tar xf cut.tar && rm cut.tar && : > trees/%s/%s", folders, move.Branch, lastFile)
	w.step("amid move")
	panic(killed{})
}

var longText = strings.Repeat("a line that is long enough\n", 400)

// halfMoved is a task whose rebase is pushed, and whose worktree has all the new files but the last, which is empty.
func (w *world) halfMoved() (job task.Task, tip, trunk task.SHA) {
	job = w.drafted("Work", content{"work.txt": "work\n"})
	trunk = w.push(sim.Trunk, content{"notes.txt": theirs, "docs/long.txt": longText, lastFile: "whole\n"})
	w.cutting.Store(true)
	survive(func() { w.apply(job); w.Fatal("it was not cut off") })
	expect.Same(w, w.read(job.Worktree, "notes.txt"), theirs)
	return job, job.PR.Head, trunk
}

func TestAMoveThatIsCutOffAmongItsFiles(t *testing.T) {
	t.Parallel()
	t.Run("is finished by the next poll", func(t *testing.T) {
		w := setUp(t)
		job, _, trunk := w.halfMoved()
		w.must(os.Truncate(filepath.Join(job.Worktree, "docs/long.txt"), 4096))
		_, err := w.shell(t.Context(), job.Worktree, "git add -A")
		expect.Contains(t, errorText(err), "index.lock")
		w.poll(0)
		w.landed(job, trunk, "Work")
		expect.Same(t, w.read(job.Worktree, "docs/long.txt"), longText)
		expect.Same(t, w.flags(job), "")
		w.commit(job, "No lock is left", content{"more.txt": "more\n"})
	})
	t.Run("gives a draft only the user's edits", func(t *testing.T) {
		w := setUp(t)
		job, _, trunk := w.halfMoved()
		w.sh(job.Worktree, "rm %s/index.lock; echo typed >> work.txt; git add -A", w.gitDir(job))
		_, err := w.Draft(t.Context(), job.ID, handover.Request{Message: "More"})
		w.must(err)
		w.landed(job, trunk, "Work,More")
		expect.Same(t, w.git(job.Worktree, "diff", "--name-only", "HEAD^"), "work.txt")
	})
	for name, edit := range map[string]string{"added to": theirs + "typed\n", "shortened": "one\ntheirs\n"} {
		t.Run("is taken back around a file of its own that the user has "+name, func(t *testing.T) {
			w := setUp(t)
			job, tip, _ := w.halfMoved()
			w.write(job.Worktree, content{"notes.txt": edit})
			_, err := w.Draft(t.Context(), job.ID, handover.Request{Message: "More"})
			expect.Contains(t, errorText(err), "you changed notes.txt")
			expect.Same(t, w.head(job), tip)
			expect.Same(t, w.read(job.Worktree, "notes.txt"), edit)
			expect.Same(t, w.git(job.Worktree, "status", "--porcelain"), "M notes.txt")
		})
	}
	t.Run("is taken back after a commit by the user", func(t *testing.T) {
		w := setUp(t)
		job, _, _ := w.halfMoved()
		w.sh(job.Worktree, "find %s/.git -name '*.lock' -delete; echo typed >> work.txt; git commit -qm More work.txt", w.clone)
		w.poll(0)
		expect.Same(t, w.subjects(job, w.first), "Work,More")
		expect.Same(t, w.git(job.Worktree, "status", "--porcelain"), "")
	})
	t.Run("does not keep a merged task's worktree", func(t *testing.T) {
		w := setUp(t)
		job, _, _ := w.halfMoved()
		w.must(w.pull(job).Merge(t.Context(), "reviewer-a"))
		w.poll(0)
		expect.Same(t, w.read(job.Worktree, "work.txt"), "")
	})
}

func TestAMoveThatFailsIsTakenBackAndHoldsUpADraft(t *testing.T) {
	w := setUp(t)
	job := w.drafted("Work", content{"work.txt": "work\n"})
	trunk := w.push(sim.Trunk, content{"notes.txt": theirs, lastFile: "whole\n"})
	undo := w.atLastFile("kill -9 $PPID")
	expect.Same(t, w.apply(job).Action, task.SyncFailed)
	expect.Same(t, w.git(job.Worktree, "status", "--porcelain"), "")
	expect.Contains(t, w.flags(job), "could not finish moving work")
	_, err := w.Draft(t.Context(), job.ID, handover.Request{Message: "More"})
	expect.Contains(t, errorText(err), "read-tree")
	undo()
	w.poll(day)
	w.landed(job, trunk, "Work")
}

func TestAnAgentsWorkWhoseLandingIsGivenUpAfterACrashWaitsOnABranch(t *testing.T) {
	w := setUp(t)
	job := w.drafted("Work", content{"work.txt": "work\n"})
	work := task.SHA(w.git(job.Worktree, "commit-tree", "-p", "HEAD", "-m", "By an agent", "HEAD^^{tree}"))
	w.record(job, task.Landing{Kind: task.LandForward, From: job.PR.Head, To: work})
	w.commit(job, "More", content{"more.txt": "more\n"})
	w.poll(0)
	expect.Contains(t, w.detail(job).Attention.Unread, "git merge pablo-work-"+work.Short())
	expect.Same(t, task.SHA(w.git(w.clone, "rev-parse", "pablo-work-"+work.Short())), work)
}

func TestABranchIsNotMovedUnderAWorktreeThatWasMoved(t *testing.T) {
	w := setUp(t)
	job, _, trunk := w.behind()
	moved := filepath.Join(w.dir, "moved")
	w.at("after rebase", func() { w.must(os.Rename(job.Worktree, moved)) })
	w.rebased(job)
	expect.Same(t, w.git(moved, "status", "--porcelain"), "")
	expect.Contains(t, w.detail(job).Attention.Unread, "git worktree repair")
	w.must(os.Rename(moved, job.Worktree))
	w.apply(job)
	w.landed(job, trunk, "Work")
}

func TestABranchThatCanBeNeitherPushedNorMovedIsNotRebased(t *testing.T) {
	w := setUp(t)
	job := w.start("Unpushed", "")
	w.commit(job, "Work", content{"work.txt": "work\n"})
	w.push("main", content{"other.txt": "other\n"})
	w.must(os.RemoveAll(job.Worktree))
	w.skipped(job, "git worktree prune")
	if notes := w.notes(job); strings.Contains(notes, "did not move") {
		t.Errorf("it was rebased in vain: %s", notes)
	}
}
