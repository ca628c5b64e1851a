package lifecycle_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

const day = 24 * time.Hour

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// story is one task with a forge, a tracker and a clock of its own. It drives steps as the engine does.
type story struct {
	t     failer
	rules lifecycle.Rules
	now   time.Time
	// skew is how far the forge's and the tracker's clocks are ahead.
	skew time.Duration

	// pr and issue are how things really stand. The task learns of them by a poll.
	pr          *task.PullRequest
	talk        task.Discussion
	issue       task.Issue
	noDrafts    bool
	trackerDown bool
	broken      task.Verb
	serial      int

	task    task.Task
	history []task.Transition
	notes   []string
	// done and alerts are since each was last expected.
	done, alerts []string
}

// stories maps what each case shows to its telling.
type stories map[string]func(s *story)

func (all stories) run(t *testing.T) {
	t.Parallel()
	for name, tell := range all {
		t.Run(name, func(t *testing.T) { tell(newStory(t)) })
	}
}

// newStory begins on a Monday morning, with the default rules but no time to settle.
func newStory(t failer) *story {
	s := &story{t: t, rules: lifecycle.DefaultRules(), now: time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)}
	s.rules.CI.Settle = 0
	s.issue = task.Issue{Ref: task.IssueRef{Key: "WEB-7"}, Status: "Open", Updated: s.now}
	issue := s.issue
	s.task = task.Task{ID: 1, Created: s.now, Issue: &issue}
	s.task.Branch, s.task.MadeBranch, s.task.MadeWorktree = "web-7", true, true
	s.task.Remotes.Push.Repo.Owner = "acme"
	return s
}

// The places where a case can begin. Each forgets what was done on the way.

func (s *story) started() *story {
	return s.command(func(step *lifecycle.Step) { step.Enter(task.InProgress, lifecycle.Command("started")) }).forget()
}

func (s *story) drafted() *story { return s.started().draft().ci(running).forget() }

func (s *story) inReview() *story { return s.drafted().ci(green).polls(task.WaitingReview).forget() }

func (s *story) inQA() *story { return s.inReview().approves("ann").polls(task.NeedsTesting).forget() }

func (s *story) forget() *story {
	s.done, s.alerts = nil, nil
	return s
}

// state adds or changes a row. Checks are written "CONDITION → STATE", the chain "then STATE", and the rest are effects.
func (s *story) state(name task.State, parts ...string) *story {
	s.t.Helper()
	row := lifecycle.Row{State: name}
	for _, part := range parts {
		when, to, isCheck := strings.Cut(part, " → ")
		next, isThen := strings.CutPrefix(part, "then ")
		switch {
		case part == "your turn":
			row.YourTurn = true
		case isThen:
			row.Then = task.State(next)
		case isCheck:
			condition, err := lifecycle.ParseCondition(when)
			s.must(err)
			row.Checks = append(row.Checks, lifecycle.Check{When: condition, Goto: task.State(to)})
		default:
			action, err := lifecycle.ParseAction(part)
			s.must(err)
			row.OnEnter = append(row.OnEnter, action)
		}
	}
	s.rules.Table = s.rules.Table.With(row)
	return s
}

// What pablo does.

func (s *story) view() lifecycle.TaskView {
	return lifecycle.View(s.task, s.rules, s.now)
}

// change takes the task through its stored form, so that nothing survives a step but what is stored.
func (s *story) change(edit func(*lifecycle.Step)) *story {
	step := lifecycle.Begin(stored(s, s.task), s.rules, s.now)
	edit(step)
	s.task = stored(s, step.Task())
	s.history = append(s.history, step.Transitions...)
	for _, note := range step.Notes {
		s.notes = append(s.notes, note.Text)
	}
	return s
}

func stored[T any](s *story, value T) (copied T) {
	encoded, err := json.Marshal(value)
	s.must(err)
	s.must(json.Unmarshal(encoded, &copied))
	return copied
}

func (s *story) command(edit func(*lifecycle.Step)) *story {
	return s.wait(time.Second).change(edit).work(&lifecycle.Pass{}, false)
}

func (s *story) try(edit func(*lifecycle.Step) error) *story {
	return s.command(func(step *lifecycle.Step) { s.must(edit(step)) })
}

func (s *story) park() *story { return s.try((*lifecycle.Step).Park) }

func (s *story) resume() *story { return s.try((*lifecycle.Step).Resume) }

func (s *story) ready() *story { return s.try((*lifecycle.Step).Ready) }

func (s *story) close() *story { return s.command((*lifecycle.Step).Close) }

func (s *story) dismiss() *story { return s.command(func(step *lifecycle.Step) { step.Dismiss() }) }

func (s *story) allow() *story {
	return s.try(func(step *lifecycle.Step) error { return step.Answer(true) })
}

func (s *story) deny() *story {
	return s.try(func(step *lifecycle.Step) error { return step.Answer(false) })
}

func (s *story) draft() *story { return s.handOver(s.newCommit(), false) }

func (s *story) hold() *story { return s.handOver(s.newCommit(), true) }

func (s *story) move(to task.State) *story {
	return s.try(func(step *lifecycle.Step) error { return step.Move(to) })
}

func (s *story) handOver(head task.SHA, hold bool) *story {
	if s.pr == nil || s.pr.State == task.PullClosed {
		s.opens(!s.noDrafts).pr.Head = head
	}
	before := s.fetched()
	if head != before.Head {
		s.pushes().pr.Head = head
	}
	return s.command(func(step *lifecycle.Step) {
		step.HandOver(lifecycle.Handover{PR: before, Pushed: head, Hold: hold})
	})
}

func (s *story) adopt() *story {
	return s.command(func(step *lifecycle.Step) {
		step.SeeIssue(stored(s, s.issue))
		step.OwnPull(s.fetched())
		step.Adopt(step.LastActivity())
		step.Announce()
	})
}

func (s *story) ran(id task.RunID, name task.Agent, status task.RunStatus) *story {
	run := task.RunSummary{ID: id, Name: name, Status: status, Error: "out of tokens"}
	if s.pr != nil {
		run.Head = s.pr.Head
	}
	return s.change(func(step *lifecycle.Step) { step.SeeRun(run) })
}

func (s *story) poll() *story {
	pass := &lifecycle.Pass{IssueKnown: !s.trackerDown}
	confirmed := false
	s.change(func(step *lifecycle.Step) {
		if pass.IssueKnown {
			step.SeeIssue(stored(s, s.issue))
		}
		confirmed = s.pr == nil || step.SeePull(s.fetched())
		if confirmed {
			step.Advance(pass)
		}
		for _, failed := range step.Unexplained() {
			step.Explain([]task.Failure{{ID: failed.FailureID(step.Task().PR.Head)}})
		}
	})
	return s.work(pass, confirmed).change(func(step *lifecycle.Step) {
		if news := step.Announce(); news != "" {
			s.alerts = append(s.alerts, news)
		}
	})
}

// work tries each effect once, and goes on through the states that they lead to.
func (s *story) work(pass *lifecycle.Pass, advance bool) *story {
	var tried []task.Effect
	for busy := true; busy; {
		s.change(func(step *lifecycle.Step) {
			effect, more := step.NextEffect(tried)
			switch {
			case more:
				tried = append(tried, effect)
				s.perform(step, effect)
			case advance && pass.Entered(step.Task().State):
				step.Advance(pass)
			default:
				step.FollowThen(pass)
			}
			busy = more || len(step.Transitions) > 0
		})
	}
	return s
}

func (s *story) perform(step *lifecycle.Step, effect task.Effect) {
	if effect.Verb == s.broken || effect.Verb == task.MarkReady && s.pr == nil {
		step.Fail(effect, "the forge said no", time.Time{})
		return
	}
	var did []string
	switch effect.Verb {
	case task.MarkReady:
		wasDraft, reviewers := s.pr.Draft, step.Rerequest()
		if wasDraft {
			step.OwnPull(s.marksReady().fetched())
			did = append(did, effect.String())
		}
		for _, login := range reviewers {
			did = append(did, "ask:"+string(login))
		}
		step.BeginReview(wasDraft)
	case task.MarkDraft:
		if step.Task().HasOpenPR() && !s.pr.Draft && !s.noDrafts {
			step.OwnPull(s.marksDraft().fetched())
			did = append(did, effect.String())
		}
	case task.RerunWaiting:
		step.Reran(step.DueReruns())
		did = append(did, effect.String())
	case task.QABaseline:
		step.SetBaseline(s.stamp())
	case task.LaunchAgent:
		if name := task.Agent(effect.Arg); !step.AlreadyLaunched(name) {
			step.NoteLaunch(name)
			did = append(did, effect.Arg)
		}
	default:
		did = append(did, effect.String())
	}
	s.done = append(s.done, did...)
	step.Succeed(effect, strings.Join(did, " "), step.Task().Cause)
}

// What is expected.

func (s *story) must(err error) {
	s.t.Helper()
	s.assert(err == nil, "%v", err)
}

func (s *story) assert(holds bool, format string, args ...any) *story {
	s.t.Helper()
	if !holds {
		s.t.Fatalf("%s\nstates: %s\nnotes: %q", fmt.Sprintf(format, args...), s.path(), s.notes)
	}
	return s
}

func (s *story) path() string {
	var states []string
	for _, transition := range s.history {
		states = append(states, string(transition.To))
	}
	return strings.Join(states, " ")
}

func (s *story) is(want task.State) *story {
	s.t.Helper()
	return s.assert(s.task.State == want, "the task is in %s, want %s", s.task.State, want)
}

func (s *story) polls(want task.State) *story {
	s.t.Helper()
	return s.poll().is(want)
}

// went expects the last states entered.
func (s *story) went(states string) *story {
	s.t.Helper()
	return s.assert(strings.HasSuffix(s.path(), states), "want the states to end with %s", states)
}

func (s *story) because(by task.Actor, why string) *story {
	s.t.Helper()
	last := s.history[len(s.history)-1]
	return s.assert(last.By == by && last.Why == why, "moved by %s because %q, want %s and %q", last.By, last.Why, by, why)
}

func (s *story) did(want ...string) *story {
	s.t.Helper()
	s.assert(slices.Equal(s.done, want), "pablo did %q, want %q", s.done, want).done = nil
	return s
}

func (s *story) alerted(want ...string) *story {
	s.t.Helper()
	s.assert(slices.Equal(s.alerts, want), "the alerts were %q, want %q", s.alerts, want).alerts = nil
	return s
}

func (s *story) noted(part string) *story {
	s.t.Helper()
	return s.assert(strings.Count(strings.Join(s.notes, "\n"), part) == 1, "want one note with %q", part)
}

func (s *story) flagged(want ...task.FlagKind) *story {
	s.t.Helper()
	flags := s.view().Flags()
	same := slices.EqualFunc(flags, want, func(flag task.Flag, kind task.FlagKind) bool { return flag.Kind == kind })
	return s.assert(same, "the flags are %q, want %q", flags, want)
}

func (s *story) saying(part string) *story {
	s.t.Helper()
	text := s.view().Flags()[0].Text
	return s.assert(strings.Contains(text, part), "the flag says %q, want %q in it", text, part)
}

func (s *story) yourTurn(want bool) *story {
	s.t.Helper()
	return s.assert(s.view().YourTurn() == want, "want your turn to be %t", want)
}

func (s *story) withQA(want bool) *story {
	s.t.Helper()
	return s.assert(s.view().InQAQueue() == want, "want being in the QA queue to be %t", want)
}

func (s *story) withReviewers(want bool) *story {
	s.t.Helper()
	return s.assert(s.view().InReviewQueue() == want, "want being in the review queue to be %t", want)
}

func (s *story) refuses(edit func(*lifecycle.Step) error, part string) *story {
	s.t.Helper()
	step := lifecycle.Begin(stored(s, s.task), s.rules, s.now)
	err := edit(step)
	return s.assert(err != nil && strings.Contains(err.Error(), part) && len(step.Transitions) == 0, "got %v, want a refusal with %q", err, part)
}
