package tui

import (
	"errors"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/task"
	"pablo/tui/sample"
)

func TestMoving(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]string{
		"k":                       "SHOP-431",
		"j down up":               "API-74",
		"G j":                     "API-77",
		"G g":                     "SHOP-431",
		"l l l l":                 "SHOP-377",
		"G h h":                   "SHOP-398",
		"space":                   "API-77",
		"space space":             "SHOP-412",
		"tab space":               "API-77",
		"/ vat enter":             "SHOP-398",
		"/ pgnte enter":           "API-77",
		"/ api space token enter": "API-70",
		"/ #218 enter esc":        "SHOP-412",
		"/ waiting-rev down esc":  "API-70",
		"enter j j esc":           "SHOP-431",
	} {
		t.Run(keys, func(t *testing.T) {
			scene(t, nil, func(c *cockpit) {
				c.press(keys)
				c.selects(want)
			})
		})
	}
}

func TestTheFilterNarrowsUntilCleared(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("/ orders enter")
		c.sees("2 of 7", "Paginate the orders")
		c.lacks("Show VAT")
		c.press("esc")
		c.sees("Show VAT")
	})
}

func TestRowsOutOfViewAreCounted(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.resize(60, 10)
		c.sees("4 below  ● 2 need you")
		c.press("G")
		c.sees("above  ● 1 needs you")
		c.selects("API-77")
	})
}

func TestTheMouse(t *testing.T) {
	scene(t, func(f *fake) { f.AllRuns[1].Report = strings.Repeat("filler\n\n", 9) + "the end" }, func(c *cockpit) {
		c.point(tea.MouseButtonLeft, "Rate-limit")
		c.point(tea.MouseButtonWheelDown, "Rate-limit")
		c.selects("SHOP-412")
		c.lacks("the end")
		for range 5 {
			c.point(tea.MouseButtonWheelDown, "filler")
		}
		c.sees("the end")
		c.point(tea.MouseButtonLeft, "History")
		c.sees("draft → ci-red")
		c.point(tea.MouseButtonLeft, "👍 1")
		c.selects("SHOP-377")
		c.point(tea.MouseButtonLeft, "z dismiss")
		c.press("m")
		c.point(tea.MouseButtonLeft, "ready-to-review")
		c.did("Dismiss 6", "Move 6 ready-to-review")
		c.point(tea.MouseButtonLeft, "Inbox")
		c.sees("Gift cards")
	})
}

func TestPagesAreFetchedOnlyWhenLookedAt(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("j j j k ] ] ] ] ]")
		c.pass(time.Minute)
		c.did()
		release := c.hang("Diff")
		c.press("[")
		c.pass(time.Second)
		c.sees("Loading…")
		release()
		c.pass(time.Minute)
		c.sees("sync/backoff.go  +1 -1")
		c.did("Diff 3")
	})
}

func TestASlowPageNeverShowsUnderAnotherTask(t *testing.T) {
	scene(t, func(f *fake) { f.hang("Diff") }, func(c *cockpit) {
		c.press("[ [")
		c.pass(time.Second)
		c.change(func() { c.hanging["Diff"], c.failing["Diff"] = nil, errors.New("the worktree is gone") })
		c.press("j")
		c.pass(time.Second)
		c.sees("the worktree is gone")
		c.lacks("canceled")
	})
}

func TestTheReportIsLive(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.choose(sample.Criticised)
		c.sees("pr-feedback · … running", "Reading the two open threads.")
		c.elsewhere(func() { c.AllRuns[2].Report += " Both are **fair**." })
		c.sees("Both are fair.")
	})
}

func TestAnOutdatedDiagnosisIsMarked(t *testing.T) {
	scene(t, func(f *fake) { f.Task(sample.Red).PR.Head = task.SHA(strings.Repeat("b", 40)) }, func(c *cockpit) {
		c.choose(sample.Red)
		c.sees("outdated: this is about 3f2a1c9", "a run it again")
	})
}

func TestALogIsFollowedWhileItsRunGoesOn(t *testing.T) {
	scene(t, func(f *fake) { f.Output = strings.Repeat("early\n", 50_000) }, func(c *cockpit) {
		c.press("shift+tab ]")
		c.pass(time.Second)
		c.change(func() { c.Output += "latest\n" })
		c.pass(time.Second)
		c.sees("latest")
		c.elsewhere(func() { c.AllRuns[2].Status = task.RunDone })
		c.pass(5 * time.Second)
		reads := c.made("Log")
		c.pass(time.Minute)
		c.same(c.made("Log"), reads...)
	})
}

func TestATaskIsReadOnlyOnceTheUserHasLooked(t *testing.T) {
	scene(t, func(f *fake) { f.Task(sample.Analysed).Attention.Unread = "someone commented" }, func(c *cockpit) {
		c.resize(140, 30) // for the header to have room for the count
		c.pass(time.Hour)
		c.sees("2 new", "someone commented")
		c.press("j j j")
		c.pass(time.Minute)
		c.same(c.made("MarkRead"))
		c.press("g")
		c.pass(2 * time.Second)
		c.same(c.made("MarkRead"), "MarkRead 1 someone commented")
		c.sees("1 new", "someone commented")
	})
}

func TestWithNoPaneOnlyOpeningATaskReadsIt(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.resize(40, 10)
		c.press("j j")
		c.pass(time.Minute)
		c.same(c.made("MarkRead"))
		c.press("enter")
		c.same(c.made("MarkRead"), "MarkRead 3 ci-analyst has reported")
	})
}
