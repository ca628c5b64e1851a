package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pablo/core/cilog"
	"pablo/core/task"
	"pablo/tui/sample"
)

func (f *fake) CheckLog(ctx context.Context, id task.ID, failure task.FailureID) (cilog.Outline, error) {
	step := func(command string) string { return "##[group]Run " + command + "\nshell: sh\n##[endgroup]\n" }
	log := step("make deps") + "fetched the Teapot\n" + step("make check") + strings.Repeat("compiling\n", 200) +
		"kettle.c:8:5: error: no lid\n" + strings.Repeat("cleaning\n", 200) + "no teapot left\n##[error]Process completed with exit code 1.\n"
	return cilog.NewOutline(log), f.call(ctx, "CheckLog", id, failure)
}

func explained(f *fake) {
	red := f.Task(sample.Red)
	red.PR.Checks[0].WorkflowRun = 1
	red.CI.Failures = []task.Failure{{ID: "1", Cause: "kettle.c:8:5: error: no lid", HasLog: true, Base: task.Red, Flakes: task.Flakiness{Times: 3, Of: 20}}}
}

func TestARedCardShowsItsCauseAndOffersARerun(t *testing.T) {
	scene(t, explained, func(c *cockpit) {
		c.choose(sample.Red)
		c.sees("kettle.c:8:5: error: no lid", "also fails on main", "flaky: 3 of the last 20", "R re-run", "E full log")
	})
}

func TestTheLogOpensAtTheCauseAndIsSearchedThroughFoldedSteps(t *testing.T) {
	scene(t, explained, func(c *cockpit) {
		c.choose(sample.Red)
		c.press("E")
		c.sees("compiling", "error: no lid", "cleaning")
		c.press("enter")
		c.sees("SHOP-412", "▸ make deps", "▸ make check")
		c.lacks("Teapot")
		c.press("/ t e a p o t enter")
		c.sees("no teapot left", "2 of 2")
		c.press("n")
		c.sees("fetched the Teapot", "1 of 2")
		c.press("E")
		c.sees("error: no lid")
		c.press("esc esc")
		c.sees("flaky: 3 of the last 20")
		c.did(fmt.Sprint("CheckLog ", sample.Red, " 1"))
	})
}

func TestALogThatCannotBeOpenedSaysWhy(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.choose(sample.Red)
		c.press("E")
		c.sees("has yet to read the log of unit")
		c.elsewhere(func() {
			explained(c.fake)
			c.failing["CheckLog"] = errors.New("the copy is gone")
		})
		c.press("E")
		c.sees("The copy is gone")
	})
}
