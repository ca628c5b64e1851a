package lifecycle_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

func TestEveryWordOfTheVocabularyParsesBack(t *testing.T) {
	t.Parallel()
	argument := map[bool]string{true: "QA: on hold"}
	for _, word := range lifecycle.Conditions() {
		want := lifecycle.Condition{Fact: word.Name, Arg: argument[word.Named]}
		if got, err := lifecycle.ParseCondition(want.String()); err != nil || got != want {
			t.Errorf("%s: got %v, %v", want, got, err)
		}
	}
	for _, word := range lifecycle.Effects() {
		want := task.Action{Verb: word.Name, Arg: argument[word.Named]}
		if got, err := lifecycle.ParseAction(want.String()); err != nil || got != want {
			t.Errorf("%s: got %v, %v", want, got, err)
		}
	}
}

func TestWordsOutsideTheVocabularyAreRefused(t *testing.T) {
	t.Parallel()
	for spelled, want := range map[string]string{
		"agent":         `write "agent:NAME"`,
		"agent:":        `write "agent:NAME"`,
		"notify:loudly": `takes no name`,
		"clean-up":      `unknown effect "clean-up"`,
		"":              `unknown effect ""`,
	} {
		if _, err := lifecycle.ParseAction(spelled); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", spelled, err, want)
		}
	}
	_, err := lifecycle.ParseCondition("aproved")
	if unknown, ok := errors.AsType[*lifecycle.UnknownNameError](err); !ok || !slices.Contains(unknown.Known, "approved") {
		t.Errorf("got %#v, want the known conditions", err)
	}
}

func TestValidateBlamesThePartAtFault(t *testing.T) {
	t.Parallel()
	type row = lifecycle.Row
	agents := []task.Agent{task.TaskAnalyst, task.CIAnalyst, task.PRFeedback, task.TaskFeedback}
	if err := lifecycle.BuiltIn().Validate(agents); err != nil {
		t.Fatalf("the built-in table: %v", err)
	}
	leadingTo := func(states ...task.State) (checks []lifecycle.Check) {
		for _, state := range states {
			checks = append(checks, lifecycle.Check{When: lifecycle.Condition{Fact: lifecycle.Approved}, Goto: state})
		}
		return checks
	}
	notify := task.Action{Verb: task.Notify}
	for _, c := range []struct {
		row   row
		part  lifecycle.RowPart
		index int
		want  string
	}{
		{row{State: "On Hold"}, lifecycle.PartName, 0, "cannot be a name"},
		{row{State: "12"}, lifecycle.PartName, 0, "cannot be a name"},
		{row{State: "on hold"}, lifecycle.PartName, 0, "cannot be a name"},
		{row{State: "x", Checks: leadingTo(task.CIRed, "y")}, lifecycle.PartChecks, 1, `unknown state "y"`},
		{row{State: "x", Checks: leadingTo("x")}, lifecycle.PartChecks, 0, "there already"},
		{row{State: "x", Checks: leadingTo(task.Draft)}, lifecycle.PartChecks, 0, "pablo draft"},
		{row{State: "x", Checks: leadingTo(task.Closed)}, lifecycle.PartChecks, 0, "pablo close"},
		{row{State: "x", Then: task.Waiting}, lifecycle.PartThen, 0, "pablo park"},
		{row{State: "x", Then: "y"}, lifecycle.PartThen, 0, `unknown state "y"`},
		{row{State: "x", Then: "x"}, lifecycle.PartThen, 0, "x → x"},
		{row{State: task.WaitingReview, Then: task.ReadyToReview}, lifecycle.PartThen, 0, "waiting-review → ready-to-review → waiting-review"},
		{row{State: task.Waiting, Checks: leadingTo(task.CIRed)}, lifecycle.PartChecks, 0, "pablo resume"},
		{row{State: task.Waiting, OnEnter: []task.Action{notify}}, lifecycle.PartOnEnter, 0, "no effects"},
		{row{State: task.Closed, Then: task.CIRed}, lifecycle.PartThen, 0, "out of closed"},
		{row{State: "x", OnEnter: []task.Action{notify, notify}}, lifecycle.PartOnEnter, 1, "twice"},
		{row{State: "x", OnEnter: []task.Action{notify, {Verb: task.LaunchAgent, Arg: "poet"}}}, lifecycle.PartOnEnter, 1, `unknown agent "poet"`},
	} {
		err := lifecycle.BuiltIn().With(c.row).Validate(agents)
		got, ok := errors.AsType[*lifecycle.RowError](err)
		if !ok || got.State != c.row.State || got.Part != c.part || got.Index != c.index || !strings.Contains(got.Error(), c.want) {
			t.Errorf("%+v: got %#v (%v), want %s", c.row, err, err, c.want)
		}
	}
}

func TestAChainIntoACircleIsBlamedOnTheCircle(t *testing.T) {
	t.Parallel()
	table := lifecycle.Table{{State: "a", Then: "b"}, {State: "b", Then: "c"}, {State: "c", Then: "b"}}
	if got, ok := errors.AsType[*lifecycle.RowError](table.Validate(nil)); !ok || got.State != "b" {
		t.Errorf("got %v", got)
	}
}
