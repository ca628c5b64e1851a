package tui

import (
	"context"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/fault"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/text"
)

// world is all that a background command may use. It is safe for concurrent use.
type world struct {
	Options
	// backgroundCtx ends when the cockpit leaves the screen. jobCtx, which the user's own actions run under, ends later.
	backgroundCtx, jobCtx    context.Context
	stopBackground, stopJobs context.CancelFunc
	// Each command holds one of these for reading while it runs, so that taking it waits for them all.
	backgroundWork, jobWork sync.RWMutex
	readings                atomic.Uint64
	// lastRead is the store's version as of the latest reading, which the watcher need not read again.
	lastRead atomic.Uint64
	// wantsRuns is set while the runs are on show. The board does not wait for them or hold them.
	wantsRuns atomic.Bool
	// attached is set while another program has the terminal.
	attached atomic.Bool
	// freeMemory hands garbage back to the system once work has ended, since an idle program never collects any.
	freeMemory *time.Timer
}

func newWorld(ctx context.Context, options Options) *world {
	w := &world{Options: options, freeMemory: time.AfterFunc(freeMemoryAfter, debug.FreeOSMemory)}
	w.jobCtx, w.stopJobs = context.WithCancel(ctx)
	w.backgroundCtx, w.stopBackground = context.WithCancel(w.jobCtx)
	return w
}

// background makes a command of work that quitting may cut off.
func (w *world) background(work func(context.Context) reply) tea.Cmd {
	return tracked(w.backgroundCtx, &w.backgroundWork, work)
}

func tracked(ctx context.Context, running *sync.RWMutex, work func(context.Context) reply) tea.Cmd {
	return func() tea.Msg {
		running.RLock()
		defer running.RUnlock()
		if ctx.Err() != nil {
			return nil
		}
		if then := work(ctx); then != nil {
			return then
		}
		return nil
	}
}

// drain waits for the commands that are running, but no longer than the limit.
func drain(running *sync.RWMutex, limit time.Duration) {
	done := make(chan struct{})
	go func() {
		running.Lock()
		defer running.Unlock()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(limit):
	}
}

func (w *world) after(d time.Duration, then reply) tea.Cmd {
	return func() tea.Msg {
		if !sleep(w.backgroundCtx, d) {
			return nil
		}
		return then
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// stamp is compared with the last one to notice a change to the store or the configuration.
type stamp struct {
	version  uint64
	storeErr string
	configuration
}

type configuration struct {
	preferences Preferences
	mistake     string
	themeEdited time.Time
}

func (w *world) stamp() stamp {
	version, storeErr := w.Engine.Version()
	preferences, mistake := w.Preferences()
	s := stamp{version, errorText(storeErr), configuration{preferences: preferences, mistake: errorText(mistake)}}
	if filepath.IsAbs(preferences.Theme) {
		if file, err := os.Stat(preferences.Theme); err == nil {
			s.themeEdited = file.ModTime()
		}
	}
	return s
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return text.WithCure(err.Error())
}

// reading is the store at one moment. Readings are numbered, so that a slow one cannot undo a later one.
type reading struct {
	number   uint64
	snapshot query.Snapshot
	// runs is nil if they were not wanted.
	runs *[]query.RunView
	err  error
}

func (w *world) read() reading {
	const runsListed = 200
	// The version comes before the number, so that any reading that overtakes this one has that version too.
	version, _ := w.Engine.Version() // if this fails, so does the snapshot
	r := reading{number: w.readings.Add(1)}
	r.snapshot, r.err = w.Engine.Snapshot(w.backgroundCtx, query.Filter{Project: w.Where.Project})
	r.err = fault.BesidesConfig(r.err)
	if r.err == nil && w.wantsRuns.Load() {
		runs, err := w.Engine.Runs(w.backgroundCtx, query.RunFilter{Project: w.Where.Project, Limit: runsListed})
		r.runs, r.err = &runs, fault.BesidesConfig(err)
	}
	if r.err == nil {
		w.lastRead.Store(version)
	}
	w.freeMemory.Reset(freeMemoryAfter)
	return r
}

func (w *world) readDetail(id task.ID) (query.Detail, error) {
	detail, err := w.Engine.Detail(w.backgroundCtx, id)
	return detail, fault.BesidesConfig(err)
}

func (w *world) ring() {
	_, _ = w.Output.Write([]byte{'\a'}) // a terminal that is gone needs no bell
}
