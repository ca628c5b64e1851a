package tui

import (
	"testing"
	"time"

	"pablo/core/recap"
	"pablo/core/task"
	"pablo/tui/sample"
)

func (f *fake) Digest(project task.Project, since recap.Since) (recap.Digest, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.World.Digest(project, since)
}

func (f *fake) MarkPresent() (since time.Time, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	since, f.Rest.AwaySince = f.Rest.AwaySince, time.Time{}
	return since, nil
}

func awayForThreeHours(f *fake) { f.Rest.AwaySince = f.Rest.Now.Add(-3 * time.Hour) }

func TestTheDigestIsOfferedAfterTimeAway(t *testing.T) {
	scene(t, awayForThreeHours, func(c *cockpit) {
		c.lacks("While you were away")
		c.press("j")
		c.elsewhere(func() { markClosed(c.Task(sample.Approved)) })
		c.sees("While you were away: 1 merged")
		c.pass(2 * catchUp)
		c.press("w")
		c.sees(c.Rest.Now.Add(-3*time.Hour).Format("15:04"), "Merged", c.Task(sample.Approved).Title)
		c.press("c")
		c.sees("Copied the digest")
		c.lacks("While you were away")
	})
}

func TestWhatHappensAfterTheReturnWasNotMissed(t *testing.T) {
	scene(t, awayForThreeHours, func(c *cockpit) {
		c.press("j")
		c.pass(2 * catchUp)
		c.elsewhere(func() { markClosed(c.Task(sample.Approved)) })
		c.lacks("While you were away")
	})
}

func TestTheOfferIsDismissedLikeANotice(t *testing.T) {
	scene(t, func(f *fake) { awayForThreeHours(f); markClosed(f.Task(sample.Approved)) }, func(c *cockpit) {
		c.sees("While you were away")
		c.press("Z W")
		c.sees("Time in each state", "■■■")
		c.press("esc")
		c.lacks("While you were away")
	})
}
