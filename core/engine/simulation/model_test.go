package simulation

import (
	"fmt"
	"slices"
	"time"

	"pablo/core/machine"
	"pablo/core/task"
)

// model watches every commit and every outward act, and says whether the rules allow it.
type model struct {
	world *world
	tasks []*tracked
	// lastRuns are all runs as last written, by their ids.
	lastRuns []task.Run
	begun    map[task.RunID]bool
	// firstSeen is the lowest that the laptop's clock has read since a head was first shown.
	firstSeen map[task.SHA]time.Time
	pushes    map[task.Branch][]task.SHA
	// guidesOwed counts the turns as a reviewer that have had no guide.
	guidesOwed int
}

func newModel(w *world) model {
	return model{
		world: w, begun: map[task.RunID]bool{},
		firstSeen: map[task.SHA]time.Time{}, pushes: map[task.Branch][]task.SHA{},
	}
}

// tracked is the model's own account of a task, beside the record that pablo has stored.
type tracked struct {
	stored  task.Task
	history []task.Transition
	// stay is the present one, and parked the one that resuming goes back to.
	stay, parked *stay

	spent, launched proofs
	given           map[task.RunID][]proof
	alerts          map[string]int
	round           round
	approvedUntil   map[task.ReviewID]time.Time
	superseded      []task.SHA
	// credit is how old the forge's own dates showed a head to be when it was adopted.
	credit map[task.SHA]time.Duration
	// held is set while pablo must not mark it ready, and everHeld once `draft --hold` has been used.
	held, everHeld bool
	// newest is the latest version of each pull request that pablo has recorded.
	newest map[*pull]*version
	// A QA signal up to qaFrom must not move the task, and one after qaBy must.
	qaFrom, qaBy time.Time
	// answered is the last `ready`, which may settle the QA signals before it.
	answered time.Time
	// approvals counts the times that the user has approved something.
	approvals int
	// heads counts the changes of its pull request, or of that one's head.
	heads int
	// conflicts are those that the resolver was given.
	conflicts []task.Evidence
}

// stay is one visit to a state, with what entering it has left to do.
type stay struct {
	state    task.State
	by       task.Actor
	from     int
	evidence []proof

	owesAgent                                      task.Agent
	owesDraft, owesReady, owesBaseline, owesStatus bool
	// toggled is what the pull request became when pablo changed its draft status.
	toggled *version
	// allowed and waived are the user's answers.
	allowed, waived bool
}

// knowledge is what one process has been told.
type knowledge struct {
	began int
	// highest is the most that its clock has read.
	highest time.Time
	pulls   map[*pull]*version
	issues  map[task.IssueKey]bool
	head    task.SHA
	toggled *version
	// obeyed is set once a command has made its own transition.
	obeyed       bool
	askedToMerge bool
	// unshared is the branch that the forge has last said nobody else relies on.
	unshared task.Branch
	// acting is the task as the process last recorded it. What others record later, it cannot know.
	acting *tracked
}

func newKnowledge(w *world) knowledge {
	return knowledge{began: w.moment, highest: w.localTime(), pulls: map[*pull]*version{}, issues: map[task.IssueKey]bool{}}
}

func (p *process) latestTime() time.Time { return later(p.highest, p.world.localTime()) }

func (m *model) setClock(skew time.Duration) {
	w := m.world
	for _, p := range w.processes {
		p.highest = p.latestTime()
	}
	w.skew = skew
	for head, seen := range m.firstSeen {
		m.firstSeen[head] = earlier(seen, w.localTime())
	}
}

func (m *model) shown(p *process, pr *version) {
	p.pulls[pr.of], pr.shown = pr, m.world.moment
	m.firstSeen[pr.Head] = earlier(m.firstSeen[pr.Head], m.world.localTime())
}

func (m *model) committed(p *process, c commit) {
	w := m.world
	for _, note := range c.notes {
		w.logf("%s notes: %s", p, note.Text)
	}
	for _, stored := range c.tasks {
		if stored.IsReview() {
			m.reviewed(p, stored, c)
			continue
		}
		if int(stored.ID) > len(m.tasks) {
			m.tasks = append(m.tasks, &tracked{
				stay: &stay{}, spent: proofs{}, launched: proofs{}, given: map[task.RunID][]proof{}, alerts: map[string]int{}, newest: map[*pull]*version{},
			})
			m.checkUnique(stored)
		}
		t := m.tasks[stored.ID-1]
		m.recorded(p, t, stored)
		for _, transition := range c.transitions[stored.ID] {
			m.moved(p, t, transition)
		}
		w.require(stored.State == t.stay.state, saysWhy, "task %d is in %s, but its history ends in %s", stored.ID, stored.State, t.stay.state)
		for i, run := range c.runs {
			writtenAgain := slices.ContainsFunc(c.runs[i+1:], func(later task.Run) bool { return later.ID == run.ID })
			if run.Task == stored.ID && !writtenAgain {
				m.ran(p, t, run)
			}
		}
		m.checkDebts(t)
		known := *t
		p.acting = &known
	}
	for _, run := range c.runs {
		if int(run.ID) > len(m.lastRuns) {
			m.lastRuns = append(m.lastRuns, task.Run{})
		}
		m.lastRuns[run.ID-1] = run
	}
}

func (m *model) checkUnique(added task.Task) {
	for _, t := range m.tasks {
		other := t.stored
		sameIssue := other.Issue != nil && added.Issue != nil && other.Issue.Ref.Key == added.Issue.Ref.Key
		samePull := other.PR != nil && added.PR != nil && other.PR.Ref == added.PR.Ref
		m.world.require(!other.Open() || !sameIssue && !samePull && other.Port != added.Port, actsOnce,
			"task %d shares its issue, pull request or ports with task %d", added.ID, other.ID)
	}
}

// recorded takes in the facts of a new record, and the user's answers.
func (m *model) recorded(p *process, t *tracked, stored task.Task) {
	w, before := m.world, t.stored
	t.stored = stored
	if p.task == stored.ID {
		if p.role == approving {
			t.approvals++
		}
		t.everHeld = t.everHeld || p.hold
		t.stay.allowed = t.stay.allowed || p.role == approving || p.role == closing
		t.stay.waived = t.stay.waived || p.role == denying || p.role == dismissing && !stored.Open()
	}
	if landing := stored.Landing; landing != nil && landing.Pushed && (before.Landing == nil || !before.Landing.Pushed) && stored.PR != nil {
		t.superseded = where(append(t.superseded, landing.Lease, stored.PR.Head), func(sha task.SHA) bool { return sha != landing.To })
	}
	// A landing that was cut off after its push has put its head there all the same.
	if landing, pr := stored.Landing, stored.PR; landing != nil && pr != nil && pr.Head == landing.To && w.tipOn(w.homeOf(pr.Branch), pr.Branch) == landing.To &&
		!slices.Contains(stored.CI.Superseded, pr.Head) {
		t.superseded = where(t.superseded, func(sha task.SHA) bool { return sha != landing.To })
	}
	// A handover that goes back to the head from before a sync may make no transition.
	if p.role == drafting && slices.Contains(before.CI.Superseded, p.head) && !slices.Contains(stored.CI.Superseded, p.head) {
		t.superseded = where(slices.Concat(t.superseded, stored.CI.Superseded), func(sha task.SHA) bool { return sha != p.head })
	}
	// A fix loop may hear from git that the forge lags, and then sets its head aside like one that pablo has replaced.
	if pr := stored.PR; pr != nil && p.role == supervising && slices.Contains(stored.CI.Superseded, pr.Head) && !slices.Contains(before.CI.Superseded, pr.Head) {
		tip := w.repo.mirrors[w.homeOf(pr.Branch)][pr.Branch]
		t.superseded = where(append(t.superseded, pr.Head), func(sha task.SHA) bool { return sha != tip })
	}
	// A poll may hear from git that a replaced head is back.
	if pr := stored.PR; pr != nil && p.role == polling && slices.Contains(before.CI.Superseded, pr.Head) && w.repo.tracking[pr.Branch] == pr.Head &&
		!slices.Contains(stored.CI.Superseded, pr.Head) && w.tipOn(w.homeOf(pr.Branch), pr.Branch) == pr.Head {
		t.superseded = where(t.superseded, func(sha task.SHA) bool { return sha != pr.Head })
	}
	was, is := w.versionOf(before.PR), w.versionOf(stored.PR)
	if is == was {
		return
	}
	w.logf("%s records %s v%s for task %d", p, is.Ref, is.Fingerprint, stored.ID)
	t.dateDismissals(was, is)
	if was == nil || was.of != is.of || was.Head != is.Head {
		t.heads++
	}
	if newest := t.newest[is.of]; newest == nil || newest.from < is.from {
		t.newest[is.of] = is
	}
	if is == p.toggled {
		is.of.unowned, p.toggled = is.of.unowned-1, nil
	}
	switch {
	case was == nil || was.of != is.of:
		t.round, t.held = round{}, t.held && (is.Draft || is.State != task.PullOpen)
	case !is.Draft && is.ReadyAt.After(was.ReadyAt):
		t.held = false
	case is.Draft && is.DraftAt.After(was.DraftAt) && slices.Contains(is.of.draftedByHand, is.DraftAt):
		// Unless pablo was about to do the same, or the user has asked for something since.
		t.held = t.held || p.role == polling && len(before.Effects) == 0 && (before.Parked == nil || len(before.Parked.Effects) == 0)
	}
	w.require(!stored.Held || t.everHeld || m.byHand(t), saysWhy, "task %d is held, though nobody but pablo has touched %s", stored.ID, is.Ref)
}

// byHand reports whether a draft status has changed in a way that this task has no record of making.
func (m *model) byHand(t *tracked) bool {
	return slices.ContainsFunc(m.world.pullsOf(t.stored.Branch), func(pr *pull) bool {
		return pr.unowned > 0 || slices.ContainsFunc(m.tasks, func(other *tracked) bool { return other != t && other.newest[pr] != nil })
	})
}

func (m *model) ran(p *process, t *tracked, run task.Run) {
	w, known := m.world, int(run.ID) <= len(m.lastRuns)
	var before task.RunStatus
	if known {
		before = m.lastRuns[run.ID-1].Status
	}
	if before != run.Status {
		w.logf("    run %d of task %d, %s, is %s", run.ID, run.Task, run.Name, run.Status)
		asked := p.role == telling || p.role == launching || p.role == approving
		goesOn := run.Flow != nil && (before == task.RunHeld || before == task.RunRunning && run.HasUnsent() || !before.Active() && asked)
		w.require(!known || goesOn || before.Active() && run.Status != task.RunQueued, actsOnce, "run %d was %s and is now %s", run.ID, before, run.Status)
		if run.Status == task.RunDone {
			m.checkLanded(t, run)
		}
	}
	// An agent that was withdrawn before it started has yet to see its evidence.
	if before == task.RunQueued && run.Status == task.RunStopped {
		t.withdraw(run.ID)
	}
	if known || run.Name == task.Setup || m.startedByHand(p, t, run) {
		return
	}
	s := t.stay
	w.require(run.Name == s.owesAgent, actsOnce, "%s was launched for task %d in %s, which calls for none or has had its own", run.Name, run.Task, s.state)
	w.require(s.by == task.ByUser || len(t.launched.lacking(s.evidence)) > 0, actsOnce, "%s was launched again for %q", run.Name, s.evidence)
	t.launched.add(s.evidence)
	t.given[run.ID], s.owesAgent = s.evidence, ""
}

func (t *tracked) withdraw(id task.RunID) {
	for _, unseen := range t.given[id] {
		delete(t.launched, unseen)
	}
	delete(t.given, id)
	for _, seen := range t.given {
		t.launched.add(seen)
	}
}

func (m *model) alerted(alert machine.Alert) {
	t := where(m.tasks, func(t *tracked) bool { return slices.Contains(alert.Env, fmt.Sprint("PABLO_TASK=", t.stored.ID)) })[0]
	t.alerts[alert.Text]++
	occasions := where(t.history, func(move task.Transition) bool { return move.Why == alert.Text })
	if len(occasions) > 0 && occasions[0].To == task.CIRed {
		occasions = occasions[:1] // the same words are the same checks on the same commit
	}
	m.world.require(len(occasions) == 0 || t.alerts[alert.Text] <= len(occasions), actsOnce, "the alert %q was repeated", alert.Text)
}

// checkDebts looks at the world as each effect leaves the queue.
func (m *model) checkDebts(t *tracked) {
	w, s, id := m.world, t.stay, t.stored.ID
	gone := func(verb task.Verb) bool {
		return !slices.ContainsFunc(t.stored.Effects, func(e task.Effect) bool { return e.Verb == verb })
	}
	// An effect that was under way when the task was parked is paid, even if its pull request is replaced before the resume.
	if pr := t.stored.PR; pr != nil && s.state == task.Waiting && t.parked != nil {
		t.parked.owesReady, t.parked.owesDraft = t.parked.owesReady && pr.Draft, t.parked.owesDraft && !pr.Draft && pr.State == task.PullOpen
	}
	if s.owesAgent != "" && gone(task.LaunchAgent) {
		w.require(s.by == task.ByPoller && len(t.launched.lacking(s.evidence)) == 0, losesNoEffect, "task %d never got its %s", id, s.owesAgent)
		s.owesAgent = ""
	}
	if s.owesDraft && gone(task.MarkDraft) {
		s.owesDraft = false
		w.require(s.waived || w.team.noDrafts || t.stored.PR == nil || m.reached(t, func(pr *version) bool { return pr.Draft || pr.State != task.PullOpen }),
			losesNoEffect, "task %d is in %s, and its pull request was never made a draft", id, s.state)
	}
	if gone(task.MarkReady) {
		m.checkMarkedReady(t)
	}
	if s.owesBaseline && gone(task.QABaseline) {
		s.owesBaseline, t.qaBy = false, later(t.qaBy, w.now)
	}
	if s.owesStatus && gone(task.TrackerStatus) {
		s.owesStatus = false
		w.require(s.waived || t.stored.Issue.Status == mergedStatus || w.issue(t.stored.Issue.Ref).finished >= s.from,
			losesNoEffect, "the issue of task %d was never set to %s", id, mergedStatus)
	}
}

func (m *model) checkMarkedReady(t *tracked) {
	m.world.require(!t.stay.owesReady || t.stored.PR != nil && m.reached(t, func(pr *version) bool { return !pr.Draft || pr.State != task.PullOpen }),
		losesNoEffect, "the pull request of task %d was never marked ready", t.stored.ID)
	t.stay.owesReady = false
}

// reached reports whether an effect's aim has held during the stay, or a reply has said so that pablo
// had no way of knowing to be out of date.
func (m *model) reached(t *tracked, aim func(*version) bool) bool {
	known := m.world.versionOf(t.stored.PR)
	for _, pr := range slices.Backward(known.of.versions) {
		if aim(pr) {
			return true
		}
		if pr.from < t.stay.from {
			break
		}
	}
	return aim(known) && aim(t.newest[known.of])
}

func (m *model) checkConsent(p *process, what string) {
	s := p.acting.stay
	m.world.require(!m.world.team.asks || s.by == task.ByUser || s.allowed, peopleOutrank, "%s went to %s without consent", p, what)
}

func (m *model) settingDraft(p *process, pr *pull, draft bool) {
	w, t := m.world, p.acting
	m.checkConsent(p, "change a draft status")
	if own := t.stay.toggled; own != nil && own.of == pr {
		w.require(p.pulls[pr].from < own.from, peopleOutrank, "%s changed %s again, after a person had changed it back", p, pr.Ref)
	}
	if draft {
		w.require(turnsIntoDraft(t.stay.state), actsOnce, "%s was made a draft in %s", pr.Ref, t.stay.state)
		return
	}
	w.require(t.stay.state == task.ReadyToReview, readyOnGreen, "%s was marked ready in %s", pr.Ref, t.stay.state)
	if t.stay.by == task.ByPoller {
		w.require(m.green(t, p.pulls[pr], p.latestTime()), readyOnGreen, "%s was not green as the forge last showed it to %s", pr.Ref, p)
		w.require(!t.held, peopleOutrank, "%s was marked ready while it was held", pr.Ref)
	}
}
