package tui

import (
	"errors"
	"testing"
	"time"

	"pablo/core/task"
	"pablo/tui/sample"
)

func TestSendFillsInOnceTheAgentHasEnded(t *testing.T) {
	scene(t, func(f *fake) {
		f.AllRuns = append(f.AllRuns, task.Run{Task: sample.Criticised, RunSummary: task.RunSummary{ID: 99, Name: "address", Status: task.RunRunning}})
	}, func(c *cockpit) {
		c.choose(sample.Criticised)
		c.press("S")
		c.sees("address has yet to end")
		c.elsewhere(func() {
			drafted(c.fake)
			c.AllRuns[len(c.AllRuns)-1].Status = task.RunDone
		})
		c.pass(2 * time.Second)
		c.sees("It now pages by a cursor.")
		c.lacks("has yet to end")
	})
}

func TestAReviewsMessageIsKeptUntilItIsSent(t *testing.T) {
	scene(t, func(f *fake) { f.reviewed = true }, func(c *cockpit) {
		c.press("G S m Thorough enter esc")
		c.pass(2 * time.Minute)
		c.press("S")
		c.sees("Thorough")
		c.press("esc")
		c.choose(sample.Red)
		c.press("S")
		c.sees("Request changes")
		c.lacks("Thorough")
		c.press("esc G S enter")
		c.same([]string{c.sent.Review.Text}, "Thorough")
		c.press("S")
		c.sees("Request changes")
		c.lacks("Thorough")
	})
}

func TestAFailureQuotesTheWordsThatItLeavesUnsent(t *testing.T) {
	scene(t, func(f *fake) {
		f.reviewed, f.failing["Send"], f.failing["KeepDraft"] = true, errors.New("it is closed"), errors.New("it is closed")
	}, func(c *cockpit) {
		c.press("G S m Thorough enter enter")
		c.sees("it is closed", "Thorough")
		c.press("C C Tomorrow enter")
		c.sees("it is closed", "Tomorrow")
		c.press("!")
		c.sees("Thorough", "Tomorrow")
	})
}
