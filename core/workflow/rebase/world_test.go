package rebase_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pablo/adapters/git"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/proc"
	"pablo/adapters/machine/shell"
	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/command"
	"pablo/core/engine"
	"pablo/core/expect"
	"pablo/core/forge"
	"pablo/core/handover"
	"pablo/core/intake"
	"pablo/core/machine"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow/rebase"
	"pablo/store"
)

type content = sim.Files

const (
	original = "one\ntwo\nthree\n"
	mine     = "one\nmine\nthree\n"
	theirs   = "one\ntheirs\nthree\n"
	both     = "one\nboth\nthree\n"
	// resolve is what an honest resolver does at a conflict in notes.txt.
	resolve = `printf 'one\nboth\nthree\n' > notes.txt && git add notes.txt && git rebase --continue`
)

// world is the real engine, store and git, with a simulated forge and a shell script for an agent.
type world struct {
	testing.TB
	*engine.Engine
	sim        *sim.World
	repo       *sim.Repo
	dir, clone string
	store      storage.Store
	// first is where the trunk began.
	first       task.SHA
	supervisors *sim.Supervisors
	skew        atomic.Int64
	fetches     atomic.Int32
	// cutting has the next move cut off among its files.
	cutting atomic.Bool

	mu       sync.Mutex
	project  settings.Project
	script   string
	requests []agent.Request
	// atStep is called before and after each thing that pablo does to the repository.
	atStep func(step string)
}

func setUp(t *testing.T) *world {
	t.Parallel()
	return newWorld(t)
}

func newWorld(t testing.TB) *world {
	return newWorldOn(t, func(_ *world, forge forge.Forge) forge.Forge { return forge })
}

func newWorldOn(t testing.TB, wrap func(*world, forge.Forge) forge.Forge) *world {
	if testing.Short() && t.Name() != "TestApplyAndUndo" {
		t.Skip("real git is slow, so one test stands for all")
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	w := &world{TB: t, dir: dir, clone: filepath.Join(dir, "app")}
	w.must(err)
	w.sim = sim.NewWorld(filepath.Join(dir, "forge"), w.now)
	w.repo, err = w.sim.AddRepo(t.Context(), sim.NewRepo{Name: "app", Files: content{"notes.txt": original, "other.txt": original, ".gitignore": ".env\n"}})
	w.must(err)
	w.must(w.repo.Clone(t.Context(), w.clone))

	w.project = settings.Defaults().Defaults
	w.project.Sandbox.Enabled = false
	w.project.Name, w.project.Path, w.project.Worktrees, w.project.Tracker = "app", w.clone, filepath.Join(dir, "trees"), task.NoTracker
	w.project.Rules.CI.Settle = 0
	resolver := w.project.Agents.Profiles[task.Resolver]
	resolver.Harness = sim.HarnessName
	w.project.Agents.Profiles[task.Resolver] = resolver

	state := filepath.Join(dir, "state")
	disk := files.New(state)
	w.store, w.first = store.New(state), w.repo.Tip(sim.Trunk)
	w.supervisors = sim.NewSupervisors(func(ctx context.Context, id task.RunID) (err error) {
		survive(func() { err = w.Supervise(ctx, id, nil) })
		return err
	})
	t.Cleanup(w.supervisors.Close)
	w.Engine = engine.On(engine.Ports{
		Config: w, Store: w.store, Locks: store.NewLocks(state), Files: disk, RunFiles: disk, Shell: shell.Shell{},
		Git: watchedGit{git.New(git.Options{Env: w.env()}), w}, Forges: map[task.Forge]forge.Forge{task.GitHub: wrap(w, w.sim.Forge())}, Clock: w.now,
		Harnesses: map[task.Harness]agent.Harness{sim.HarnessName: sim.Harness{Script: w.play, Sleep: func(context.Context, time.Duration) error { return nil }}},
		Launchers: map[agent.Launcher]machine.Launcher{agent.Headless: w.supervisors}, Processes: w.supervisors,
	})
	return w
}

func (w *world) now() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) }

func (w *world) env() []string { return append(w.sim.GitEnv(), "GIT_EDITOR=true", "GIT_TEST_FSYNC=0") }

func (w *world) Load() (settings.Settings, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return settings.Settings{Projects: []settings.Project{w.project}}, nil
}

func (*world) Register(task.Project, string) error { return nil }

func (w *world) configure(edit func(*settings.Project)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit(&w.project)
}

func (w *world) autoApply() { w.configure(func(p *settings.Project) { p.Sync.AutoApply = true }) }

// agent sets what the agent does. The script has $TURN, counted from 1.
func (w *world) agent(script string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.script = script
}

func (w *world) play(ctx context.Context, request agent.Request) (sim.Script, error) {
	w.mu.Lock()
	w.requests = append(w.requests, request)
	script, turn := w.script, len(w.requests)
	w.mu.Unlock()
	w.step("agent")
	out, err := w.shell(ctx, request.Dir, script, append(request.Env, fmt.Sprint("TURN=", turn))...)
	return sim.Script{Report: out}, err
}

func (w *world) turns() []agent.Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests)
}

func (w *world) shell(ctx context.Context, dir, script string, env ...string) (string, error) {
	out, err := proc.Command{Name: "sh", Args: []string{"-ec", script}, Dir: dir, Unset: []string{"GIT_*"}, Env: append(w.env(), env...)}.Output(ctx)
	return strings.TrimSpace(string(out)), err
}

func (w *world) sh(dir, format string, args ...any) string {
	w.Helper()
	out, err := w.shell(w.Context(), dir, fmt.Sprintf(format, args...))
	w.must(err)
	return out
}

func (w *world) git(dir string, args ...string) string {
	w.Helper()
	out, err := proc.Command{Name: "git", Args: args, Dir: dir, Unset: []string{"GIT_*"}, Env: w.env()}.Output(w.Context())
	w.must(err)
	return strings.TrimSpace(string(out))
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(dir string, files content) {
	for name, text := range files {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		w.must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
}

func (w *world) read(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return string(text)
}

func (w *world) hook(name, script string) {
	w.write(filepath.Join(w.clone, ".git", "hooks"), content{name: "#!/bin/sh\n" + script + "\n"})
}

func (w *world) commit(t task.Task, message string, files content) task.SHA {
	w.Helper()
	w.write(t.Worktree, files)
	w.sh(t.Worktree, "git add -A; git commit -q --cleanup=whitespace -m '%s'", message)
	return w.head(t)
}

func (w *world) gitDir(t task.Task) string {
	return filepath.Join(w.clone, ".git", "worktrees", filepath.Base(t.Worktree))
}

// head is read from git's files, which spares a process. It wants the worktree on its branch.
func (w *world) head(t task.Task) task.SHA {
	w.Helper()
	expect.Same(w, w.read(w.gitDir(t), "HEAD"), "ref: refs/heads/"+string(t.Branch)+"\n")
	return task.SHA(strings.TrimSpace(w.read(w.clone, ".git/refs/heads/"+string(t.Branch))))
}

// subjects are those of a task's commits beyond a base, oldest first.
func (w *world) subjects(t task.Task, base task.SHA) string {
	// A commit that only the base has would be listed too.
	return strings.ReplaceAll(w.git(t.Worktree, "log", "--reverse", "--format=%s", string(base)+"...HEAD"), "\n", ",")
}

func (w *world) push(branch task.Branch, files content) task.SHA {
	w.Helper()
	return w.pushAs("colleague", branch, files)
}

func (w *world) pushAs(author task.Login, branch task.Branch, files content) task.SHA {
	w.Helper()
	commit, err := w.repo.Push(w.Context(), sim.Commit{Branch: branch, By: author, Message: "Work on " + string(branch), Files: files})
	w.must(err)
	return commit
}

func (w *world) start(title string, base task.Branch) task.Task {
	w.Helper()
	outcome, err := w.Start(w.Context(), intake.StartRequest{Text: title, Base: base})
	w.must(err)
	return outcome.Task
}

func (w *world) draft(t task.Task) task.Task {
	w.Helper()
	outcome, err := w.Draft(w.Context(), t.ID, handover.Request{})
	w.must(err)
	return outcome.Task
}

// behind is a drafted task whose base has moved on, and conflicting one whose base has changed the same line.
func (w *world) behind() (t task.Task, tip, trunk task.SHA) {
	t = w.drafted("Work", content{"work.txt": "work\n"})
	return t, t.PR.Head, w.push(sim.Trunk, content{"new.txt": "new\n"})
}

func (w *world) conflicting() (t task.Task, tip, trunk task.SHA) {
	t = w.drafted("Work", content{"notes.txt": mine, "work.txt": "work\n"})
	return t, t.PR.Head, w.push(sim.Trunk, content{"notes.txt": theirs})
}

func (w *world) pull(t task.Task) *sim.Pull {
	pull, err := w.sim.Pull(t.PR.Ref)
	w.must(err)
	return pull
}

// sync waits for the resolver, if one is started.
func (w *world) sync(request command.SyncRequest) []rebase.Result {
	w.Helper()
	outcome, err := w.Sync(w.Context(), request)
	w.must(err)
	w.must(w.supervisors.Wait())
	return outcome.Results
}

func (w *world) dryRun(t task.Task) task.SyncReport {
	w.Helper()
	return w.sync(command.SyncRequest{Task: t.ID})[0].SyncReport
}

func (w *world) apply(t task.Task) task.SyncReport {
	w.Helper()
	return w.sync(command.SyncRequest{Task: t.ID, Apply: true})[0].SyncReport
}

func (w *world) rebased(t task.Task) {
	w.Helper()
	if report := w.apply(t); report.Action != task.SyncRebased {
		w.Fatalf("it was not rebased: %+v", report)
	}
}

func (w *world) skipped(t task.Task, why string) {
	w.Helper()
	report := w.apply(t)
	expect.Same(w, report.Action, task.SyncSkipped)
	expect.Contains(w, report.Why, why)
}

// poll is what `pablo --once` does, after some time has passed.
func (w *world) poll(after time.Duration) poll.Report {
	w.Helper()
	w.skew.Add(int64(after))
	_, err := w.Poll(w.Context(), poll.Request{Now: true})
	w.must(err)
	report, err := w.SyncDue(w.Context(), poll.Request{Now: true})
	w.must(err)
	w.must(w.supervisors.Wait())
	return report
}

func (w *world) answer(t task.Task, approve bool) {
	w.Helper()
	_, err := w.Answer(w.Context(), t.ID, approve)
	w.must(err)
	w.must(w.supervisors.Wait())
}

func (w *world) detail(t task.Task) query.Detail {
	w.Helper()
	detail, err := w.Detail(w.Context(), t.ID)
	w.must(err)
	return detail
}

func (w *world) flags(t task.Task) string {
	var texts []string
	for _, flag := range w.detail(t).Flags {
		texts = append(texts, flag.Text)
	}
	return strings.Join(texts, "\n")
}

func (w *world) notes(t task.Task) string { return fmt.Sprint(w.detail(t).Notes) }

func (w *world) lastRun(t task.Task) query.RunView {
	w.Helper()
	runs := w.detail(t).Runs
	if len(runs) == 0 {
		w.Fatal("there was no run")
	}
	return runs[len(runs)-1]
}

// stands checks that a task's branch is at one commit here and on the forge.
func (w *world) stands(t task.Task, at task.SHA) {
	w.Helper()
	expect.Same(w, w.head(t), at)
	expect.Same(w, w.repo.Tip(t.Branch), at)
}

// landed checks that a task's branch has these commits on a base, here and on the forge, and a clean worktree.
func (w *world) landed(t task.Task, base task.SHA, subjects string) {
	w.Helper()
	expect.Same(w, w.subjects(t, base), subjects)
	expect.Same(w, w.repo.Tip(t.Branch), w.head(t))
	expect.Same(w, w.git(t.Worktree, "status", "--porcelain"), "")
}

// Log is the test's, not the engine's.
func (w *world) Log(args ...any) { w.TB.Log(args...) }

// Name is the test's too.
func (w *world) Name() string { return w.TB.Name() }
