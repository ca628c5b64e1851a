package simulation

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"pablo/core/engine"
	"pablo/core/lifecycle"
	"pablo/core/settings"
	"pablo/core/storage"
	"pablo/core/task"
)

// team is the configuration of one seed.
type team struct {
	approvals, parallel int
	asks, noDrafts      bool
	// queue takes merges only through a merge queue.
	queue            bool
	focus            focus
	autoApply, holds bool
	// forks pushes to a fork, and steers has a harness that takes messages in the middle of a turn.
	forks, steers bool
	protection    protection
}

// focus is what a seed has most of. Without one, the rarer windows take thousands of seeds to meet.
type focus string

const (
	onStates   focus = "states"
	onSpeaking focus = "speaking"
	onMerging  focus = "merging"
	onSync     focus = "sync"
	onAgents   focus = "agents"
)

func (t team) syncs() bool { return t.focus == onSync || t.focus == onAgents }

// odds are in a thousand calls. Each seed switches some off, since one fault can hide another.
type odds struct{ crash, failure, stale, diskFull, blunder int }

// world is all that one seed runs in. Only one goroutine touches it at a time.
type world struct {
	scheduler
	dice     *rand.Rand
	team     team
	odds     odds
	settings settings.Settings
	store    storage.Store
	repo     repository
	model    model
	speech   speech
	// plant puts a bug into the ports of each process. It is nil in a sound world.
	plant func(*engine.Ports)

	pulls    []*pull
	checks   map[task.SHA][]task.Check
	issues   []*issue
	uses     map[task.Branch]task.BranchUse
	messages []*message
	// script is what the next turns of writing agents do, in a scene.
	script    []string
	gateIsRed bool
	// limited is when each source's rate limit ends.
	limited map[source]time.Time
	// hangsUntil is the turn before which the tracker answers no poll.
	hangsUntil int

	// now is the forge's and the tracker's time. The laptop's is off by skew.
	now  time.Time
	skew time.Duration
	// moment orders all that happens, whatever the clocks say.
	moment int
	serial int

	trace  []line
	broken *violation
}

const (
	ignoredCheck  = "flaky"
	flakyCheck    = "Flaky browser"
	failedLabel   = "qa-failed"
	failedComment = "QA failed"
	failedStatus  = "Rejected"
	mergedStatus  = "Done"
	gate          = "make test"
	settleTime    = 90 * time.Second
)

func newWorld(seed uint64, store storage.Store) *world {
	w := &world{
		dice: rand.New(rand.NewPCG(seed, 0)), store: store, repo: newRepository(),
		checks: map[task.SHA][]task.Check{}, limited: map[source]time.Time{},
		uses:   map[task.Branch]task.BranchUse{},
		speech: speech{said: map[string]*pull{}},
		now:    time.Date(2030, time.March, 4, 9, 0, 0, 0, time.UTC),
	}
	w.locks, w.model = map[storage.LockName]*process{}, newModel(w)
	w.team = team{approvals: pick(w, 1, 1, 2), parallel: pick(w, 1, 3), asks: w.chance(200), noDrafts: w.chance(100), queue: w.chance(200)}
	w.team.focus, w.team.autoApply, w.team.holds = pick(w, onStates, onStates, onSpeaking, onMerging, onSync, onAgents), w.chance(600), w.chance(300)
	w.team.forks, w.team.steers, w.team.protection = w.chance(200), w.chance(500), w.pickProtection()
	w.odds = odds{blunder: pick(w, 0, 200, 400), crash: pick(w, 0, 5, 25), failure: pick(w, 0, 40, 150), stale: pick(w, 0, 100, 300), diskFull: pick(w, 0, 0, 20)}
	w.settings = w.team.settings()
	for number := range 3 {
		w.addIssue(number + 1)
	}
	w.logf("%+v, odds in a thousand %+v", w.team, w.odds)
	return w
}

func (t team) settings() settings.Settings {
	all := settings.Defaults()
	project := all.Defaults
	project.Name, project.Path, project.Worktrees, project.Tracker = "shop", clone, "/worktrees", task.JiraTracker
	project.Setup, project.Teardown = "setup", "teardown"
	project.Sync.Every, project.Sync.AutoApply, project.Gates = 0, t.autoApply, []string{gate}
	if t.syncs() {
		project.Sync.Every = 5 * time.Minute
	}
	if t.holds {
		project.Workflows.HoldAfter = []string{"build", "fix"}
	}
	project.Agents.MaxParallel = t.parallel

	rules := &project.Rules
	rules.CI.IgnoreChecks, rules.CI.Settle, rules.Review.MinApprovals = []string{ignoredCheck}, settleTime, t.approvals
	rules.QA = lifecycle.QARules{Configured: true, FailedLabel: failedLabel, FailedComment: failedComment, FailedStatus: []string{failedStatus}}
	rules.Table = rules.Table.With(lifecycle.Row{State: task.Closed, OnEnter: []task.Action{{Verb: task.TrackerStatus, Arg: mergedStatus}}})
	if t.asks {
		rules.Autonomy.Act, rules.Autonomy.Delete = lifecycle.Ask, lifecycle.Ask
	}
	all.Projects = []settings.Project{project}
	return all
}

func (w *world) chance(inAThousand int) bool { return w.dice.IntN(1000) < inAThousand }

func pick[T any](w *world, options ...T) T { return options[w.dice.IntN(len(options))] }

func (w *world) upTo(longest time.Duration) time.Duration {
	return time.Duration(1+w.dice.Int64N(int64(longest/time.Second))) * time.Second
}

func (w *world) localTime() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.now.Add(w.skew)
}

// stamp dates an event. No two share a second.
func (w *world) stamp() time.Time {
	w.now = w.now.Add(time.Second)
	return w.now
}

func (w *world) nextSerial() int {
	w.serial++
	return w.serial
}

// line is formatted only if someone reads it.
type line struct {
	at     time.Time
	format string
	args   []any
}

func (w *world) logf(format string, args ...any) {
	w.moment++
	if w.broken == nil {
		w.trace = append(w.trace, line{w.now, format, args})
	}
}

func (w *world) traceEnd(lines int) string {
	var text strings.Builder
	for _, l := range w.trace[max(0, len(w.trace)-lines):] {
		fmt.Fprintf(&text, "%s %s\n", l.at.Format("Mon 15:04:05"), fmt.Sprintf(l.format, l.args...))
	}
	return text.String()
}

// promise is something that pablo must never break.
type promise string

const (
	actsOnce      promise = "one launch for one piece of evidence"
	losesNoEffect promise = "no effect is lost"
	readyOnGreen  promise = "never marked ready without green"
	keepsWork     promise = "nothing is deleted that holds work"
	saysWhy       promise = "every transition has its reason"
	needsAnswer   promise = "a failed poll moves nothing"
	peopleOutrank promise = "people outrank pablo"
	convergence   promise = "each task reaches the state that the facts imply"
	mergesAsAsked promise = "never merges twice or unasked"
	keepsRunning  promise = "no panic and no deadlock"
)

type violation struct {
	promise promise
	how     string
}

// require ends the run at the first promise that is broken.
func (w *world) require(holds bool, p promise, format string, args ...any) {
	if !holds && w.broken == nil {
		w.broken = &violation{p, fmt.Sprintf(format, args...)}
	}
}
