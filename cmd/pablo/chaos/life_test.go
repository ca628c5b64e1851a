//go:build linux

package chaos

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pablo/adapters/forge/github/githubtest"
	"pablo/core/storage"
	"pablo/core/task"
)

// step is one command in a task's life.
type step struct {
	name string
	args []string
}

// ordeal runs a step, any number of times, while something is wrong. It puts the machine right before it returns.
type ordeal func(step)

// ending is how a life ends.
type ending int

const (
	merged ending = iota
	// droppedWithWork is closed by force with work in the worktree, which must be saved.
	droppedWithWork
	// mergedWithWork must keep its worktree.
	mergedWithWork
	endings
)

// life is one task on its way, with all that should have come of it so far.
type life struct {
	*machine
	suffer ordeal
	task   task.Task
	pull   *githubtest.Pull

	states  []task.State
	agents  []task.Agent
	changes []githubtest.Mutation
}

// live takes a new issue to its end. Each step is put through the ordeal, and must then work and have happened once.
func (m *machine) live(end ending, suffer ordeal) {
	if testing.Short() {
		m.Skip("a whole life of real processes is slow")
	}
	l := &life{machine: m, suffer: suffer, changes: m.forge.Mutations()}
	l.start()
	l.loseWorktree()
	l.draft()

	l.pull.SetChecks(githubtest.Check{Name: "unit", State: task.CheckFailure, Log: "it went wrong"})
	l.agents = append(l.agents, task.CIAnalyst)
	l.poll("red", task.CIRed)

	l.pull.SetChecks(githubtest.Check{Name: "unit", State: task.CheckSuccess})
	l.changes = append(l.changes, githubtest.MarkedReady)
	l.poll("green", task.ReadyToReview, task.WaitingReview)

	l.pull.Review("reviewer-a", task.ReviewChangesRequested, "Name it better.")
	l.agents, l.changes = append(l.agents, task.PRFeedback), append(l.changes, githubtest.MarkedDraft)
	l.poll("feedback", task.RequestChanges)

	l.end(end)
}

func (l *life) id() string { return strconv.Itoa(int(l.task.ID)) }

func (l *life) start() {
	title := fmt.Sprint("Change ", len(l.repo.Pulls())+1)
	issue := l.repo.AddIssue(title, "It should change.")
	l.take(step{"start", []string{"start", issue.URL()}})
	tasks := slices.DeleteFunc(stored(l.machine, storage.Reader.Tasks), func(t task.Task) bool { return t.Title != title })
	l.same("the issue's tasks", len(tasks), 1)
	l.task, l.agents = tasks[0], []task.Agent{task.TaskAnalyst}
	l.same("its branch", l.task.Branch, task.Branch(fmt.Sprintf("%d-change-%d", issue.Number(), len(l.repo.Pulls())+1)))
	l.check(task.InProgress)
	l.checkWhole()
}

func (l *life) loseWorktree() {
	l.must(os.RemoveAll(l.task.Worktree))
	l.take(step{"path", []string{"path", l.id()}})
	l.check()
	l.checkWhole()
}

func (l *life) checkWhole() {
	l.Helper()
	l.same("the worktree's changes", l.git(l.task.Worktree, "status", "--porcelain", "--ignored"), "!! .env")
	l.same("who made it", l.task.MadeBranch && l.task.MadeWorktree, true)
	l.checkLeftovers(l.task.Worktree)
}

func (l *life) draft() {
	pulls := len(l.repo.Pulls())
	work := "work-" + l.id()
	l.write(filepath.Join(l.task.Worktree, work), "done")
	l.take(step{"draft", []string{"draft", l.id(), "-m", "Do the work"}})
	l.same("the new pull requests", len(l.repo.Pulls())-pulls, 1)
	l.pull, l.changes = l.repo.Pulls()[pulls], append(l.changes, githubtest.Created)
	l.check(task.Draft)
	l.same("the pushed commits", l.git(l.bare(), "log", "--format=%s", "--name-status", "main.."+string(l.task.Branch)), "Do the work\n\nA\t"+work)
}

func (l *life) poll(name string, entered ...task.State) {
	l.take(step{name, []string{"--once"}})
	l.check(entered...)
}

func (l *life) end(how ending) {
	const unsaved = "not committed yet"
	worktree := l.task.Worktree
	ignored := []string{"notes.local", "src/3/keys.local"}
	for _, name := range ignored {
		l.write(filepath.Join(worktree, name), unsaved)
	}
	l.git(worktree, "commit", "--allow-empty", "--message", "Second thoughts")
	stranded := l.git(worktree, "rev-parse", "HEAD")
	l.git(worktree, "reset", "--hard", "HEAD~")
	if how != merged {
		l.write(filepath.Join(worktree, "more.txt"), unsaved)
	}
	if how != droppedWithWork {
		l.pull.Merge("reviewer-a")
		l.poll("merge", task.Closed)
		l.states = l.states[:len(l.states)-1]
	}
	if how == mergedWithWork {
		l.same("the kept changes", l.git(worktree, "status", "--porcelain"), "?? more.txt")
	}
	if how != merged {
		l.take(step{"close", []string{"close", l.id(), "--force"}})
		l.check(task.Closed)
		saved := strings.Fields(l.git(l.clone(), "for-each-ref", "--format=%(refname)", "refs/pablo/saved/"+l.id()+"-[0-9]*"))
		l.same("whether the work was saved", len(saved) > 0, true)
		l.same("the saved work", l.git(l.clone(), "show", saved[len(saved)-1]+":more.txt"), unsaved)
	}
	for _, name := range ignored {
		saved, err := filepath.Glob(l.at("pablo", "state", "saved", "task-"+l.id()+"*", name))
		l.must(err)
		l.same("whether "+name+" was set aside", len(saved) > 0, true)
	}
	l.same("whether the commit that was reset away is saved", l.git(l.clone(), "for-each-ref", "--contains", stranded, "refs/pablo/saved/") != "", true)
	l.checkLeftovers()
}

// take puts a step through the ordeal, runs it once more, and lets all come to rest.
func (l *life) take(s step) {
	l.Helper()
	l.story = nil
	l.suffer(s)
	l.quiet()
	l.removeGitsLocks()
	l.succeeds(s.args...)
	// A poll finds the runs that have lost their supervisor, and starts those that never had one.
	for range 3 {
		l.quiet()
		pending := slices.ContainsFunc(stored(l.machine, storage.Reader.Tasks), func(t task.Task) bool { return t.Open() && len(t.Effects) > 0 })
		if !pending && len(stored(l.machine, storage.Reader.ActiveRuns)) == 0 {
			return
		}
		l.succeeds("--once")
	}
	l.failf("runs or effects are stuck")
}

// removeGitsLocks does what pablo's error tells the user to do after git itself was killed.
// pablo never does, since it cannot know that a lock is not one of the user's own commands'.
func (m *machine) removeGitsLocks() {
	for _, root := range []string{filepath.Join(m.clone(), ".git"), m.bare()} {
		m.must(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "objects":
				return fs.SkipDir
			case strings.HasSuffix(path, ".lock"), entry.Name() == "packed-refs.new":
				m.notef("git left %s", path)
				return os.Remove(path)
			}
			return nil
		}))
	}
}

func (l *life) check(entered ...task.State) {
	l.Helper()
	id := l.task.ID
	l.task = stored(l.machine, func(r storage.Reader) (task.Task, error) { return r.Task(id) })
	l.states = append(l.states, entered...)
	var states []task.State
	for _, transition := range stored(l.machine, func(r storage.Reader) ([]task.Transition, error) { return r.History(id) }) {
		// A draft that the user repeats is a handover each time.
		if transition.To != task.Draft || transition.From != task.Draft {
			states = append(states, transition.To)
		}
	}
	l.same("the history", states, l.states)
	l.same("the changes on the forge", l.forge.Mutations(), l.changes)

	diary, _ := os.ReadFile(l.diary()) // no agent may have got as far as writing it
	var agents []task.Agent
	for _, run := range stored(l.machine, func(r storage.Reader) ([]task.Run, error) { return r.RunsOf(id) }) {
		agents = append(agents, run.Name)
		calls := strings.Count("\n"+string(diary), fmt.Sprintf("\n%d %s", id, run.Name))
		if calls > 1 || run.Status == task.RunDone && calls == 0 || run.Status != task.RunDone && run.Error == "" {
			l.failf("%s was called %d times, and its run is %s: %q", run.Name, calls, run.Status, run.Error)
		}
	}
	l.same("the runs", agents, l.agents)
}

// checkLeftovers allows no branch, registration or folder but those of the given worktrees.
func (l *life) checkLeftovers(worktrees ...string) {
	l.Helper()
	l.same("the branches besides main", strings.Count(l.git(l.clone(), "branch"), "\n"), len(worktrees))
	l.same("the registered worktrees", strings.Count(l.git(l.clone(), "worktree", "list"), "\n"), len(worktrees))
	folders, err := filepath.Glob(l.at("pablo", "worktrees", "app", "*"))
	l.must(err)
	l.same("the folders", folders, worktrees)
	shared := stored(l.machine, storage.Reader.Shared)
	l.same("the unfinished starts", shared.Starting, []task.PendingWorktree{})
	l.same("the notices", shared.Notices, map[task.NoticeKey]string{})
}

func (m *machine) same(what string, got, want any) {
	m.Helper()
	if !cmp.Equal(got, want, cmpopts.EquateEmpty()) {
		m.failf("%s: got %v, want %v", what, got, want)
	}
}
