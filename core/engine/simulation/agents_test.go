package simulation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"pablo/core/agent"
	"pablo/core/command"
	"pablo/core/engine"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/core/workflow"
	"pablo/core/workflow/envelope"
)

const tellsOnce promise = "an agent hears each message once, or the user is told that it has not"

const (
	launching role = "run"
	telling   role = "tell"
)

// What a scene can have a writing agent do.
const (
	blocks     = "blocks"
	breaksGate = "breaks the gate"
	edits      = "edits"
	idles      = "changes nothing"
)

// message is something that the user has typed for an agent. Each text is written only once.
type message struct {
	text string
	task task.ID
	// accepted is set once the command has said that it was recorded.
	accepted, heard bool
}

func (w *world) runWorkflow(t task.Task) {
	name := pick(w, task.BuildWorkflow, task.BuildWorkflow, task.FixWorkflow, task.FixWorkflow, task.AddressWorkflow)
	if open := where(w.pullsOf(t.Branch), (*pull).open); len(open) > 0 && name != task.BuildWorkflow {
		if name == task.FixWorkflow {
			w.addCheck(open[0].Head, "unit", task.CheckFailure)
		} else {
			w.remark(open[0])
		}
		w.poll()
		w.run(mostSteps)
	}
	w.launch(t.ID, name)
	w.interfere(t)
}

func (w *world) launch(id task.ID, name task.Agent) {
	w.spawn(intent{role: launching, task: id}, func(ctx context.Context, e *engine.Engine) error {
		_, _, err := e.LaunchWorkflow(ctx, id, name, task.Flow{})
		return err
	})
}

func (w *world) tell(t task.Task) {
	m := &message{text: fmt.Sprintf("<message %d>", w.nextSerial()), task: t.ID}
	w.messages = append(w.messages, m)
	w.spawn(intent{role: telling, task: t.ID}, func(ctx context.Context, e *engine.Engine) error {
		_, _, err := e.Tell(ctx, t.ID, 0, m.text)
		m.accepted = err == nil
		return err
	})
	if w.chance(300) {
		w.outlastPatience() // which is a heartbeat for an agent at work
	}
}

func asksUser(t task.Task) bool {
	return slices.ContainsFunc(t.Questions, func(q task.Question) bool { return q.Consent == task.ConsentAsked })
}

// attendToRun is the user, or CI, doing what a run or a landing waits for.
func (w *world) attendToRun() {
	waiting := where(w.model.tasks, func(t *tracked) bool {
		return t.stored.Open() && (asksUser(t.stored) || len(t.stored.Scratches) > 0)
	})
	if len(waiting) == 0 {
		w.syncDue()
		return
	}
	t := pick(w, waiting...).stored
	// Nobody types in a scratch worktree while a pablo is at work.
	if len(t.Scratches) > 0 && len(w.processes) == 0 && w.chance(500) && w.workInScratch(t, pick(w, t.Scratches...)) {
		return
	}
	open := where(w.pullsOf(t.Branch), (*pull).open)
	switch {
	case asksUser(t) && w.chance(750):
		w.command(intent{role: pick(w, approving, approving, approving, denying), task: t.ID})
		w.interfere(t)
	case len(open) > 0 && w.chance(600):
		w.runCI(open[0])
		w.poll()
	default:
		w.tell(t)
	}
}

// workInScratch is the user where pablo has sent them: in a rebase that was left to them, or a run that waits for them.
// It reports whether they go on with a command.
func (w *world) workInScratch(t task.Task, at task.Scratch) bool {
	s, left := w.repo.scratches[at.Path], t.Sync.Resolution
	if s == nil {
		return false
	}
	if len(s.todo) > 0 && left != nil && left.LeftStopped {
		w.logf("the user finishes the rebase in %s", at.Path)
		w.repo.finishRebase(s)
		w.syncAs(command.SyncRequest{Task: t.ID, Apply: true})
		return true
	}
	for _, run := range w.model.lastRuns {
		if run.Task == t.ID && string(run.Name) == at.Name && run.Status == task.RunHeld {
			w.logf("the user edits in %s", at.Path)
			s.files |= w.repo.edit()
		}
	}
	return false
}

type harness struct {
	agent.Harness
	p *process
}

func (harness) Installed(agent.Profile) error { return nil }

func (harness) Streams() bool { return true }

func (harness) Reopen(agent.Profile, string, task.Session) []string { return nil }

func (h harness) Run(ctx context.Context, request agent.Request, emit func(agent.Event)) error {
	p, w := h.p, h.p.world
	p.enter("starts " + string(request.Name))
	w.model.agentStarted(p, request)
	// The engine holds a mutex while it takes an event in, and the scheduler cannot wait under one.
	say := func(events ...agent.Event) {
		defer p.goUnbroken()()
		for _, event := range events {
			emit(event)
		}
	}
	w.model.hears(p, request.Prompt.Material)
	if request.Session == "" {
		say(agent.SessionStarted{Session: task.Session(fmt.Sprint("session-", w.nextSerial()))})
	}
	var steered []string
	if w.team.steers {
		say(agent.StepBegan{}, agent.Steerable{Send: func(text string) bool { steered = append(steered, text); return true }})
	}
	if ctx.Err() == nil {
		p.stalledUntil = w.turn + w.dice.IntN(pick(w, 2, 6))
	}
	p.block("the agent ends", func() bool { return p.waitingCalls() == 1 })
	w.logf("%s the agent ends", p)
	if err := errors.Join(p.mayFail(), ctx.Err()); err != nil {
		return err
	}
	for _, text := range steered[:w.dice.IntN(len(steered)+1)] {
		w.logf("    it is STEERED")
		w.model.hears(p, text)
		say(agent.Heard{})
	}
	say(agent.Said{Text: h.work(request)})
	return nil
}

// work is the agent's, and returns its answer. While there are faults, it also makes the mistakes that agents make.
func (h harness) work(request agent.Request) string {
	w, r := h.p.world, &h.p.world.repo
	s := r.scratches[request.Dir]
	var act string
	if len(w.script) > 0 && s != nil {
		act, w.script = w.script[0], w.script[1:]
	}
	w.gateIsRed = act == breaksGate
	switch {
	case s == nil:
		return "a report"
	case len(s.todo) > 0:
		return w.resolve(s)
	case act == idles:
	case act != "" || w.chance(800):
		s.files |= r.agentsEdit()
	}
	if w.chance(w.odds.blunder / 3) {
		return "no envelope"
	}
	answer := envelope.Envelope{Status: envelope.OK, Summary: "Done.", Changed: []string{}}
	if act == blocks || w.chance(w.odds.blunder/2) {
		answer.Status = envelope.Blocked
	}
	for _, pr := range w.pulls {
		for _, thread := range pr.Written().Threads {
			if id := shortID(thread.ID); strings.Contains(request.Prompt.Material, string(id)) {
				answer.Replies = append(answer.Replies, envelope.Reply{Thread: id, Text: fmt.Sprint("proposal ", w.nextSerial()), Resolve: w.chance(500)})
			}
		}
	}
	return answer.String()
}

func (w *world) resolve(s *scratch) string {
	r, act := &w.repo, pick(w, "resolves all", "resolves one")
	if w.chance(w.odds.blunder) {
		act = pick(w, "gives up", "gives up", "skips the commit", "leaves markers", "reverts another file", "reverts another file", "does nothing")
	}
	w.logf("    the resolver %s", act)
	switch act {
	case "resolves all":
		r.finishRebase(s)
	case "resolves one":
		r.pickNext(s, nil)
	case "gives up":
		return "PABLO_CONFLICT_UNRESOLVABLE"
	case "skips the commit":
		s.todo = s.todo[1:]
	case "leaves markers":
		r.pickNext(s, func(picked *revision) { picked.marked = true })
	case "reverts another file":
		r.pickNext(s, func(picked *revision) { picked.work &= clashing })
	}
	r.replay(s)
	return "Resolved."
}

func (simMachine) AppendTrace(task.RunID) (io.WriteCloser, error) { return discard{io.Discard}, nil }

func (m *model) agentStarted(p *process, request agent.Request) {
	w, run := m.world, m.lastRuns[p.run-1]
	writes := w.repo.scratches[request.Dir] != nil
	w.require(run.Status == task.RunRunning && run.Supervisor == p.id || !run.Status.Active(), actsOnce, "%s starts an agent for run %d, which is not its own", p, run.ID)
	w.require(writes || request.Profile.ReadOnly() || w.repo.worktreeAt(request.Dir) == nil, keepsWork, "%s may write in %s", request.Name, request.Dir)
	w.require(!m.begun[run.ID] || !request.Profile.ReadOnly(), actsOnce, "the agent of run %d was started twice", run.ID)
	m.begun[run.ID] = true
}

func (m *model) hears(p *process, text string) {
	for _, told := range m.world.messages {
		if strings.Contains(text, told.text) {
			m.world.logf("    it HEARS %s", told.text)
			m.world.require(!told.heard, tellsOnce, "%s is heard twice", told.text)
			m.world.require(told.task == m.lastRuns[p.run-1].Task, tellsOnce, "%s reaches another task's agent", told.text)
			told.heard = true
		}
	}
}

// checkMessages holds what the store says of each message to what became of it.
func (m *model) checkMessages() {
	w := m.world
	for _, told := range w.messages {
		records := 0
		for _, run := range m.lastRuns {
			for _, record := range where(run.Messages, func(record task.Message) bool { return record.Text == told.text }) {
				records++
				delivery := run.DeliveryOf(record)
				w.require(delivery != task.Delivered || told.heard, tellsOnce, "%s is said to be delivered, and was never heard", told.text)
				w.require(delivery == task.Delivered || delivery == task.Undelivered || run.Status == task.RunHeld, tellsOnce, "%s is still %s", told.text, delivery)
			}
		}
		w.require(records == 1 || records == 0 && !told.accepted, tellsOnce, "%s is on record %d times", told.text, records)
	}
}

// startedByHand judges a new run that no state has called for. It reports false for any other.
func (m *model) startedByHand(p *process, t *tracked, run task.Run) bool {
	switch w := m.world; {
	case run.Follows.First != 0:
		w.require(run.HasUnsent(), actsOnce, "run %d goes on with a conversation, and has nothing to say", run.ID)
	case run.Flow != nil:
		w.require(p.role == launching && p.task == run.Task && !p.obeyed, actsOnce, "%s launches %s unasked", p, run.Name)
		p.obeyed = true
	case run.Name == task.Resolver:
		conflict := t.stored.Sync.Resolution.Conflict
		w.require(run.Cause.By == task.ByUser || !slices.Contains(t.conflicts, conflict), actsOnce, "the resolver gets the conflict %s again, unasked", conflict)
		t.conflicts = append(t.conflicts, conflict)
	default:
		return false
	}
	return true
}

// checkLanded wants the work of a run that ends well on a branch: its task's, or one of its own.
func (m *model) checkLanded(t *tracked, run task.Run) {
	r := &m.world.repo
	i := slices.IndexFunc(run.Phases, func(p task.Phase) bool { return p.Name == "land" })
	if i < 0 {
		return
	}
	result := run.Phases[i].Commit
	held := slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(r.reflog))...), func(tip task.SHA) bool { return r.contains(tip, result) })
	m.world.require(held || !t.stored.Open(), keepsWork, "run %d is done, and no branch has had its %s", run.ID, result)
}

var agentBugs = []bug{
	{"a message that is being sent is not recorded as that", tellsOnce, rewritingMessages(task.Sending, task.Unsent)},
	{"a message that was cut off is taken for delivered", tellsOnce, rewritingMessages(task.Undelivered, task.Delivered)},
	{"a workflow's work that cannot land is dropped", keepsWork, func(p *engine.Ports) { p.Git = moveNeverFails{p.Git} }},
	{"what the user wrote in a scratch worktree goes with it", keepsWork, func(p *engine.Ports) { p.Git = noScratchRescue{p.Git} }},
}

func rewritingMessages(from, to task.Delivery) func(*engine.Ports) {
	return tampering(func(w storage.Writer) storage.Writer { return wrongDelivery{w, from, to} })
}

type wrongDelivery struct {
	storage.Writer
	from, to task.Delivery
}

func (w wrongDelivery) PutRun(run task.Run) error {
	run.Messages = slices.Clone(run.Messages)
	for i, m := range run.Messages {
		if m.Delivery == w.from {
			run.Messages[i].Delivery = w.to
		}
	}
	return w.Writer.PutRun(run)
}

type moveNeverFails struct{ engine.Git }

func (g moveNeverFails) Move(ctx context.Context, move workflow.Move) error {
	_ = g.Git.Move(ctx, move)
	return nil
}

type noScratchRescue struct{ engine.Git }

func (g noScratchRescue) Rescue(ctx context.Context, clone, path, ref string, also ...task.SHA) error {
	if strings.HasPrefix(path, "/scratch") {
		return nil
	}
	return g.Git.Rescue(ctx, clone, path, ref, also...)
}

func TestWhatTheUserWroteForABlockedFixerOutlastsARollback(t *testing.T) {
	t.Parallel()
	scene(t, func(w *world) {
		w.handOverFirstTask()
		w.addCheck(w.pulls[0].Head, "unit", task.CheckFailure)
		w.pollAndWait()
		w.script = []string{blocks, breaksGate}
		w.launch(1, task.FixWorkflow)
		w.drain()
		w.repo.scratches["/scratch/1-fix"].files |= w.repo.edit()
		w.command(intent{role: approving, task: 1})
		w.drain()
		w.require(strings.Contains(w.traceEnd(len(w.trace)), "saved what was in the scratch worktree"), keepsWork, "nothing was saved")
	})
}

func TestWhatTheUserWroteInAHeldFixOutlastsAGreenEnd(t *testing.T) {
	t.Parallel()
	for _, held := range []task.HoldKind{task.HoldAfter, task.HoldCI} {
		t.Run(string(held), func(t *testing.T) {
			scene(t, func(w *world) {
				last := func() task.Run { return w.model.lastRuns[len(w.model.lastRuns)-1] }
				ci := func(state task.CheckState) {
					w.addCheck(w.pulls[0].Head, "unit", state)
					for range 2 {
						w.pollAndWait()
						w.now = w.now.Add(settleTime)
					}
				}
				w.team.holds = held == task.HoldAfter
				w.settings = w.team.settings()
				w.handOverFirstTask()
				ci(task.CheckFailure)
				w.script = []string{edits, idles}
				w.launch(1, task.FixWorkflow)
				w.drain()
				if held == task.HoldAfter { // a follow-up has its round though nothing is red
					w.command(intent{role: approving, task: 1})
					w.drain()
					ci(task.CheckSuccess)
					w.tell(w.model.tasks[0].stored)
					w.drain()
				}
				w.require(last().Hold.Kind == held, convergence, "%s is %s: %+v", last().Name, last().Status, last().Hold)
				w.repo.scratches["/scratch/1-fix"].files |= w.repo.edit()
				w.command(intent{role: approving, task: 1})
				w.drain()
				ci(task.CheckSuccess)
				w.require(last().Status == task.RunDone && len(w.repo.scratches) == 0, convergence, "%s is %s: %s", last().Name, last().Status, last().Error)
			})
		})
	}
}

func TestARunThatFailedAtAnyWriteLosesNoEditOnceItIsTakenUp(t *testing.T) {
	t.Parallel()
	for steps := range 12 {
		scene(t, func(w *world) {
			run := func() task.Run { return w.model.lastRuns[len(w.model.lastRuns)-1] }
			w.handOverFirstTask()
			w.launch(1, task.BuildWorkflow)
			for !strings.Contains(w.traceEnd(1), "starts builder") && w.step() {
				continue
			}
			w.kill(w.last)
			w.launch(1, task.BuildWorkflow) // which makes its scratch worktree anew
			for !strings.Contains(w.traceEnd(1), "RemoveScratch") && w.step() {
				continue
			}
			w.run(steps)
			w.odds.diskFull = 1000
			w.step()
			w.odds.diskFull = 0
			w.drain()
			w.script = []string{blocks}
			w.tell(w.model.tasks[0].stored)
			w.drain()
			if run().Hold.Kind == task.HoldBlocked {
				w.repo.scratches["/scratch/1-build"].files |= w.repo.edit()
			}
			w.command(intent{role: closing, task: 1})
			w.drain()
		})
	}
}

func TestAMessageToTheResolverAtAnyPointOfASyncLeavesItsScratchWorktreeAlone(t *testing.T) {
	t.Parallel()
	for steps, overtaken := 0, true; overtaken && !t.Failed(); steps += 2 {
		scene(t, func(w *world) {
			r := &w.repo
			r.made = 1<<2 - 1 // the next edit clashes, as does each third
			w.handOverFirstTask()
			w.push(trunk, r.commitBy(colleague, r.remote[trunk], r.edits(3)))
			w.syncAs(command.SyncRequest{Task: 1, Apply: true})
			w.drain()
			w.advanceTrunk()
			w.syncAs(command.SyncRequest{Task: 1, Apply: true})
			slow := w.processes[0]
			overtaken = !w.run(steps)
			slow.stalledUntil = w.turn + 2
			w.tell(w.model.tasks[0].stored)
			w.drain()
			last := w.model.lastRuns[len(w.model.lastRuns)-1]
			w.require(last.Name == task.Resolver && last.Status == task.RunDone && w.messages[0].heard, tellsOnce, "%s is %s: %s", last.Name, last.Status, last.Error)
			failed := w.model.tasks[0].stored.Sync.Report
			w.require(failed == nil || failed.Action != task.SyncFailed, convergence, "the sync failed: %+v", failed)
		})
	}
}
