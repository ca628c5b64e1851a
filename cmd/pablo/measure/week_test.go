//go:build realtools && linux

package measure

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/creack/pty"

	"pablo/adapters/config"
	"pablo/adapters/git"
	"pablo/adapters/machine/files"
	"pablo/adapters/machine/shell"
	"pablo/adapters/sim"
	"pablo/core/agent"
	"pablo/core/engine"
	"pablo/core/forge"
	"pablo/core/handover"
	"pablo/core/intake"
	"pablo/core/machine"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/tracker"
	"pablo/store"
	"pablo/themes"
	"pablo/tui"
)

const (
	day = 24 * time.Hour
	// pollStep is how far the clock moves with each poll.
	pollStep = 5 * time.Minute
	// A task begins every taskEvery, and takes its next step after stayFor.
	taskEvery, stayFor = 3 * time.Hour, 3 * time.Hour
)

// BenchmarkWeek leaves the real cockpit open on the real engine, store and git, while a simulated week goes by.
// The steady week shows what time alone costs, and the busy one what each task leaves behind.
func BenchmarkWeek(b *testing.B) {
	b.Run("steady", func(b *testing.B) { newWeek(b, (*week).steady).pass() })
	b.Run("busy", func(b *testing.B) { newWeek(b, (*week).busy).pass() })
}

func (w *week) pass() {
	b := w.b
	b.ReportMetric(0, "ns/op")
	user, screen, err := pty.Open()
	w.must(err)
	defer user.Close()
	defer screen.Close()
	w.must(pty.Setsize(screen, &pty.Winsize{Cols: 120, Rows: 40}))
	go func() { _, _ = io.Copy(io.Discard, user) }()
	w.keyboard = user
	w.must(tui.Run(w.ctx, tui.Options{
		Engine: w, Input: screen, Output: screen, Terminal: themes.Terminal{Profile: themes.TrueColor, Background: themes.Dark},
		Preferences: func() (tui.Preferences, error) {
			settings, err := w.config.Load()
			return tui.Preferences{Settings: settings}, err
		},
	}))
	if len(w.days) != 7 {
		b.Fatalf("the cockpit left after %d days", len(w.days))
	}
	early, late := w.days[1], w.days[6]
	for suffix, u := range map[string]usage{"day2": early, "day7": late} {
		b.ReportMetric(u.heap/1024, "heap-KiB-"+suffix)
		b.ReportMetric(u.goroutines, "goroutines-"+suffix)
		b.ReportMetric(u.descriptors, "descriptors-"+suffix)
		b.ReportMetric(u.store/1024, "store-KiB-"+suffix)
		b.ReportMetric(u.logs/1024, "logs-KiB-"+suffix)
		b.ReportMetric(u.otherFiles, "other-files-"+suffix)
		b.ReportMetric(u.started, "tasks-"+suffix)
	}
}

// week is the engine as the cockpit sees it. Each poll moves the clock, and lets the people act.
type week struct {
	*engine.Engine
	*computer
	ctx         context.Context
	end         context.CancelFunc
	config      *config.Config
	world       *sim.World
	repo        *sim.Repo
	supervisors *sim.Supervisors
	keyboard    io.Writer
	// hourly is what the people do.
	hourly  func(w *week, ctx context.Context, passed time.Duration) error
	passed  atomic.Int64
	started int
	days    []usage
}

func newWeek(b *testing.B, hourly func(*week, context.Context, time.Duration) error) *week {
	w := &week{computer: &computer{b: b, dir: b.TempDir()}, hourly: hourly}
	w.ctx, w.end = context.WithCancel(b.Context())
	began := time.Now().UTC().Truncate(time.Second)
	now := func() time.Time { return began.Add(time.Duration(w.passed.Load())) }
	w.world = sim.NewWorld(w.at("forge"), now)
	var err error
	w.repo, err = w.world.AddRepo(w.ctx, sim.NewRepo{Name: "app", Files: sim.Files{"README.md": "An app.\n"}})
	w.must(err)
	w.must(w.repo.Clone(w.ctx, w.at("app")))
	w.write("pablo.toml", `notify.enabled = false
agents = { harness = "simulated", budget_usd.day = 1000 }
projects.app = { path = "app", tracker = "simulated", keys = ["APP"] }
`)
	paths := config.Paths{Config: w.dir, State: w.at("state"), Worktrees: w.at("worktrees")}
	w.config = config.New(paths, config.Choices{Trackers: []task.Tracker{sim.TrackerName}, Harnesses: []task.Harness{sim.HarnessName}})
	_, err = w.config.Load()
	w.must(err)
	w.supervisors = sim.NewSupervisors(func(ctx context.Context, id task.RunID) error { return w.Supervise(ctx, id, nil) })
	b.Cleanup(w.supervisors.Close)
	disk := files.New(paths.State)
	w.Engine = engine.On(engine.Ports{
		Config: w.config, Store: store.New(paths.State), Locks: store.NewLocks(paths.State), Files: disk, RunFiles: disk, Shell: shell.Shell{},
		Git: git.New(git.Options{Env: w.world.GitEnv()}), Forges: map[task.Forge]forge.Forge{task.GitHub: w.world.Forge()}, Clock: now, Processes: w.supervisors,
		Trackers:  map[task.Tracker]tracker.Tracker{sim.TrackerName: w.world.Tracker()},
		Launchers: map[agent.Launcher]machine.Launcher{agent.Headless: w.supervisors},
		Harnesses: map[task.Harness]agent.Harness{sim.HarnessName: sim.Harness{
			Script: func(context.Context, agent.Request) (sim.Script, error) {
				return sim.Script{Report: strings.Repeat("- One finding, in about as many words as a real one would have.\n", 30)}, nil
			},
			Sleep: func(context.Context, time.Duration) error { return nil },
		}},
	})
	return w
}

// Snapshot has the cockpit poll again at once.
func (w *week) Snapshot(ctx context.Context, filter query.Filter) (query.Snapshot, error) {
	snapshot, err := w.Engine.Snapshot(ctx, filter)
	snapshot.PollInterval = time.Millisecond
	return snapshot, err
}

func (w *week) Poll(ctx context.Context, request poll.Request) (poll.Report, error) {
	passed := time.Duration(w.passed.Add(int64(pollStep)))
	if passed%day == 0 {
		w.days = append(w.days, w.measure())
	}
	if passed >= 7*day {
		w.end()
		return poll.Report{}, nil
	}
	if err := w.act(ctx, passed); err != nil {
		w.b.Error(err)
		w.end()
	}
	report, err := w.Engine.Poll(ctx, request)
	report.ChecksRunning = false // or the cockpit would wait nine real seconds
	return report, err
}

func (w *week) act(ctx context.Context, passed time.Duration) error {
	if passed%time.Hour != 0 {
		return nil
	}
	_, _ = io.WriteString(w.keyboard, []string{"jj]", "k]", "jjj[", "kkk]"}[passed/time.Hour%4])
	if _, err := w.RefreshInbox(ctx, ""); err != nil {
		return err
	}
	if err := w.hourly(w, ctx, passed); err != nil {
		return err
	}
	return w.supervisors.Wait()
}

// steady brings ten tasks up for review on the first day. From then on their checks run again every hour.
func (w *week) steady(ctx context.Context, passed time.Duration) error {
	if w.started < 10 {
		if err := w.start(ctx); err != nil {
			return err
		}
	}
	return w.eachDue(ctx, func(t task.Task) error {
		if t.State != task.WaitingReview {
			return w.advance(ctx, t)
		}
		w.repo.SetChecks(t.PR.Head, sim.Job{Name: "unit", State: []task.CheckState{task.CheckInProgress, task.CheckSuccess}[passed/time.Hour%2]})
		return nil
	})
}

// busy begins a task every few hours, and takes each to its merge.
func (w *week) busy(ctx context.Context, passed time.Duration) error {
	if passed%taskEvery == 0 {
		if err := w.start(ctx); err != nil {
			return err
		}
	}
	return w.eachDue(ctx, func(t task.Task) error { return w.advance(ctx, t) })
}

func (w *week) start(ctx context.Context) error {
	w.started++
	key := task.IssueKey(fmt.Sprint("APP-", w.started))
	w.world.AddIssue(key, "Change part "+string(key), "It should change.")
	_, err := w.Start(ctx, intake.StartRequest{Text: string(key)})
	return err
}

func (w *week) eachDue(ctx context.Context, do func(task.Task) error) error {
	snapshot, err := w.Engine.Snapshot(ctx, query.Filter{})
	for _, card := range snapshot.Board.Cards() {
		if err == nil && card.Open() && snapshot.Now.Sub(card.Since) >= stayFor {
			err = do(card.Task)
		}
	}
	return err
}

// advance takes a task by way of red CI and a review to its merge.
func (w *week) advance(ctx context.Context, t task.Task) error {
	if t.State == task.InProgress {
		if err := os.WriteFile(filepath.Join(t.Worktree, t.Label()), []byte("changed\n"), 0o600); err != nil {
			return err
		}
		outcome, err := w.Draft(ctx, t.ID, handover.Request{Message: "Change it"})
		w.repo.SetChecks(w.repo.Tip(outcome.Task.Branch), sim.Job{Name: "unit", State: task.CheckFailure, Log: strings.Repeat("a line of the log\n", 500)})
		return err
	}
	pull, err := w.world.Pull(t.PR.Ref)
	switch {
	case err != nil:
	case t.State == task.CIRed:
		w.repo.SetChecks(t.PR.Head, sim.Job{Name: "unit", State: task.CheckSuccess})
	case t.State == task.WaitingReview:
		pull.Review("reviewer-a", task.ReviewApproved, "")
	case t.State == task.NeedsTesting:
		err = pull.Merge(ctx, "reviewer-a")
	}
	return err
}

type usage struct{ heap, goroutines, descriptors, store, logs, otherFiles, started float64 }

// measure takes the least of a few looks, since the cockpit goes on working meanwhile.
func (w *week) measure() usage {
	u := usage{started: float64(w.started), heap: 1 << 40, goroutines: 1 << 40, descriptors: 1 << 40}
	for range 5 {
		time.Sleep(100 * time.Millisecond)
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		open, _ := os.ReadDir("/proc/self/fd")
		u.heap, u.goroutines, u.descriptors = min(u.heap, float64(memory.HeapAlloc)), min(u.goroutines, float64(runtime.NumGoroutine())), min(u.descriptors, float64(len(open)))
	}
	for _, root := range []string{w.at("state"), w.at("worktrees"), w.at("app", ".git", "refs"), w.at("app", ".git", "worktrees")} {
		_ = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			switch {
			case err != nil || info.IsDir() || strings.HasPrefix(info.Name(), "APP-"): // the work itself
			case strings.HasPrefix(info.Name(), "pablo.db"):
				u.store += float64(info.Size())
			case strings.HasPrefix(path, w.at("state", "runs")):
				u.logs += float64(info.Size())
			default:
				u.otherFiles++
			}
			return nil
		})
	}
	return u
}
