package lifecycle_test

import (
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// seeded makes every run try the same cases, unless -rapid.seed asks for others.
func seeded(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() != "0" {
		return
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
}

// anyTable changes the built-in table row by row, keeping each change that is valid.
func anyTable(t *rapid.T) lifecycle.Table {
	table := lifecycle.BuiltIn().With(lifecycle.Row{State: "x"}).With(lifecycle.Row{State: "y"})
	state := rapid.SampledFrom(table.Destinations())
	argument := map[bool]string{true: "z"}
	action := rapid.Map(rapid.SampledFrom(lifecycle.Effects()), func(word lifecycle.Word[task.Verb]) task.Action {
		return task.Action{Verb: word.Name, Arg: argument[word.Named]}
	})
	check := rapid.Custom(func(t *rapid.T) lifecycle.Check {
		word := rapid.SampledFrom(lifecycle.Conditions()).Draw(t, "when")
		return lifecycle.Check{When: lifecycle.Condition{Fact: word.Name, Arg: argument[word.Named]}, Goto: state.Draw(t, "goto")}
	})
	for range rapid.IntRange(0, 30).Draw(t, "changes") {
		row := lifecycle.Row{
			State:   state.Draw(t, "state"),
			OnEnter: rapid.SliceOfN(action, 0, 2).Draw(t, "on_enter"),
			Checks:  rapid.SliceOfN(check, 0, 3).Draw(t, "checks"),
			Then:    rapid.OneOf(rapid.Just[task.State](""), state).Draw(t, "then"),
		}
		if changed := table.With(row); changed.Validate([]task.Agent{"z", task.TaskAnalyst, task.CIAnalyst, task.PRFeedback, task.TaskFeedback}) == nil {
			table = changed
		}
	}
	return table
}

// anyStory goes through random events on a table, and calls after once each has happened.
func anyStory(t *rapid.T, table lifecycle.Table, after func(*story)) {
	s := newStory(t).withTesters()
	s.rules.Table, s.noDrafts = table, rapid.Bool().Draw(t, "no drafts")
	s.acts(rapid.SampledFrom([]lifecycle.Level{lifecycle.Do, lifecycle.Ask, lifecycle.Never}).Draw(t, "act")).drafted()
	events := map[string]func(){
		"red": func() { s.ci(red) }, "green": func() { s.ci(green) }, "push": func() { s.pushes().ci(running) },
		"approve": func() { s.approves("ann") }, "object": func() { s.objects("bob") }, "relent": func() { s.approves("bob") },
		"fail QA": func() { s.comments("QA: KO") }, "label": func() { s.labels("z") }, "status": func() { s.status("z") },
		"conflict": func() { s.mergeability(task.Conflicting) }, "resolve": func() { s.mergeability(task.Mergeable) },
		"mark ready": func() { s.marksReady() }, "mark draft": func() { s.marksDraft() }, "wait": func() { s.wait(3 * time.Hour) },
		"draft": func() { s.draft() }, "hold": func() { s.hold() }, "ready": func() { s.ready() },
		"move": func() { s.move(rapid.SampledFrom(table.Destinations()).Draw(t, "to")) },
	}
	for _, name := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(events))), 5, 25).Draw(t, "events") {
		events[name]()
		after(s)
	}
	s.becomes(task.PullMerged).polls(task.Closed)
}

func TestOnAnyTableAPollEndsAndSaysWhy(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		anyStory(t, anyTable(t), func(s *story) {
			from, before := s.task.State, len(s.history)
			entered := map[task.State]bool{task.Draft: true, task.Waiting: true}
			for _, move := range s.poll().history[before:] {
				s.assert(move.From == from && move.By == task.ByPoller && move.Why != "" && !move.At.IsZero(), "%+v, coming from %s", move, from)
				s.assert(!entered[move.To], "the poll may not enter %s, or not again", move.To)
				entered[move.To], from = true, move.To
			}
		})
	})
}

// A team's table may circle on a fact that lasts, so there the promise is for one pass.
func TestOnAnyTableAdvancingAgainInAPassChangesNothing(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		anyStory(t, anyTable(t), func(s *story) {
			pass := &lifecycle.Pass{IssueKnown: true}
			advance := func(step *lifecycle.Step) {
				step.SeeIssue(s.issue)
				step.SeePull(*s.pr)
				step.Advance(pass)
			}
			once := s.change(advance).task
			diff := cmp.Diff(once, s.change(advance).task)
			s.assert(diff == "", "%s", diff).poll()
		})
	})
}

func TestOnTheBuiltInTablePollingTheSameFactsComesToRest(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		anyStory(t, lifecycle.BuiltIn(), func(s *story) {
			// The second poll dates the fetch after the effects, and checks a state in which one waits for consent.
			rested, notes := s.poll().poll().forget().task, len(s.notes)
			diff := cmp.Diff(rested, s.poll().task)
			s.assert(diff == "" && len(s.notes) == notes, "%s", diff).did().alerted()
		})
	})
}
