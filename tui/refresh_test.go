package tui

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/core/fault"
	"pablo/core/ledger"
	"pablo/core/machine"
	"pablo/core/poll"
	"pablo/core/query"
	"pablo/core/storage"
	"pablo/core/task"
	"pablo/tui/sample"
)

func TestPollsComeAtOnceThenByTheInterval(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.same(c.made("Poll"), "Poll false")
		c.pass(20 * time.Second)
		c.press("r")
		c.sees("Polled: nothing new")
		c.pass(29 * time.Second)
		c.same(c.made("Poll"), "Poll false", "Poll true")
		c.pass(2 * time.Second)
		c.same(c.made("Poll"), "Poll false", "Poll true", "Poll false")
	})
}

func TestRunningChecksArePolledSooner(t *testing.T) {
	scene(t, func(f *fake) { f.report.ChecksRunning = true }, func(c *cockpit) {
		c.pass(10 * time.Second)
		c.same(c.made("Poll"), "Poll false", "Poll quick")
		c.pass(21 * time.Second)
		c.same(c.made("Poll"), "Poll false", "Poll quick", "Poll false")
	})
}

func TestASlowCleanUpDelaysNoPoll(t *testing.T) {
	begun := make(chan struct{}, 1)
	scene(t, func(f *fake) {
		f.report.CleanUp = func(ctx context.Context) (poll.Report, error) {
			begun <- struct{}{}
			<-ctx.Done()
			return poll.Report{}, nil
		}
	}, func(c *cockpit) {
		c.pass(31 * time.Second)
		c.same(c.made("Poll"), "Poll false", "Poll false")
		if len(begun) == 0 {
			c.t.Fatalf("the clean-up never began")
		}
	})
}

func TestAWaitForALockNamesTheProcess(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.waits <- storage.Holder{Lock: "task-3", PID: 4242}
		c.send(nil)
		c.sees("process 4242 is at work on task 3")
	})
}

func TestPollsNeverOverlap(t *testing.T) {
	var release func()
	scene(t, func(f *fake) { release = f.hang("Poll") }, func(c *cockpit) {
		c.sees("Export orders")
		c.pass(5 * time.Minute)
		c.press("r r")
		c.sees("polling")
		c.same(c.made("Poll"), "Poll false")
		release()
		c.send(nil)
		c.same(c.made("Poll"), "Poll false", "Poll true")
		c.lacks("polling")
	})
}

func TestTheInboxIsFetchedAtStartEveryFiveMinutesAndOnRequest(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.pass(inboxEvery + time.Second)
		c.press("r")
		c.pass(inboxEvery - time.Second)
		c.same(c.made("RefreshInbox"), "RefreshInbox", "RefreshInbox", "RefreshInbox")
	})
}

func TestAnIdleCockpitGetsNoMessageBetweenPolls(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("p")
		c.pass(10 * time.Second)
		before := c.updates
		c.pass(19 * time.Second)
		if c.updates != before {
			c.t.Fatalf("%d messages", c.updates-before)
		}
	})
}

func TestWhatAnActionHasReadIsNotReadAgain(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("p")
		read := c.snapshots
		c.pass(10 * time.Second)
		if c.snapshots != read {
			c.t.Fatalf("%d more readings", c.snapshots-read)
		}
	})
}

func TestRunsAreReadOnlyWhileTheyAreOnShow(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("r tab")
		before := c.runLists
		c.press("tab")
		c.sees("under way", "ci-analyst")
		c.press("tab r")
		if before != 0 || c.runLists != 1 {
			c.t.Fatalf("the runs were read %d times before their tab was shown, and %d in all", before, c.runLists)
		}
	})
}

func TestASlowReadingCannotUndoALaterOne(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		slow := c.model.read()
		c.press("p")
		c.model.applyReading(slow)
		c.resize(100, 30)
		c.sees("🥱 waiting")
	})
}

func TestAnAlertWithNoDesktopRingsOnce(t *testing.T) {
	scene(t, func(f *fake) {
		f.report.Unheard = []machine.Alert{{Title: "SHOP-412 ci-red", Text: "unit failed"}, {Title: "API-77", Text: "feedback"}}
	}, func(c *cockpit) {
		c.sees("SHOP-412 ci-red: unit failed")
		c.pass(time.Hour)
		if c.rung != 1 {
			c.t.Fatalf("rung %d times", c.rung)
		}
	})
}

func TestAMergeDoesNotGoUnsaid(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.change(func() {
			markClosed(c.Task(sample.Approved))
			c.report.Events = []ledger.Event{{Task: sample.Approved, Label: "SHOP-377", Transition: &task.Transition{To: task.Closed, Why: "#204 was merged"}}}
		})
		c.pass(31 * time.Second)
		c.sees("SHOP-377 has left the board: #204 was merged")
	})
}

func TestTroubleShowsWhileTheBoardStays(t *testing.T) {
	t.Parallel()
	for want, cause := range map[string]func(*fake){
		"run gh auth login · last answered 10:42": func(f *fake) {
			f.Rest.Troubles = []query.Trouble{{Text: "run `gh auth login`", Answered: f.Rest.Now}}
		},
		"pablo.toml:3: no such key":            func(f *fake) { f.mistake = &fault.ConfigError{File: "pablo.toml", Line: 3, Problem: "no such key"} },
		"the store is damaged":                 func(f *fake) { f.storeErr = errors.New("the store is damaged") },
		"cannot take the lock":                 func(f *fake) { f.failing["Poll"] = errors.New("cannot take the lock") },
		"opencode is missing · Z dismiss":      func(f *fake) { f.Rest.Notices = []string{"opencode is missing"} },
		"paused until 10:42: quota · H resume": func(f *fake) { f.Rest.Pause = &task.Pause{Why: "quota", Until: f.Rest.Now} },
	} {
		t.Run(want, func(t *testing.T) {
			scene(t, nil, func(c *cockpit) {
				c.change(func() { cause(c.fake) })
				c.pass(time.Minute)
				c.sees(want, "Export orders as CSV")
				c.change(func() { c.Rest, c.mistake, c.storeErr, c.failing["Poll"] = sample.Morning().Rest, nil, nil, nil })
				c.pass(time.Minute)
				c.lacks(want)
			})
		})
	}
}

func TestAStoreThatCannotBeReadIsNoEmptyBoard(t *testing.T) {
	scene(t, func(f *fake) { f.storeErr = errors.New("the store is damaged") }, func(c *cockpit) {
		c.sees("the store is damaged", "The board cannot be read")
		c.lacks("nothing needs you")
	})
}

func TestNoticesAreDismissed(t *testing.T) {
	scene(t, func(f *fake) { f.Rest.Notices = []string{"opencode is missing"} }, func(c *cockpit) {
		c.press("Z")
		c.lacks("opencode is missing")
	})
}

func TestKeysAndThemeAreReloadedAndTheLastGoodOnesKept(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.elsewhere(func() { c.preferences = Preferences{Theme: "plain", Keys: map[string][]string{"park": {"ctrl+p"}}} })
		c.sees("ctrl+p park", "IP in-progress")
		c.elsewhere(func() {
			c.preferences = Preferences{
				Theme: "neon", ThemeAt: Place{"pablo.toml", 1},
				Keys: map[string][]string{"park": {"q"}, "quit": {"q"}}, KeysAt: map[string]Place{"park": {"pablo.toml", 7}},
			}
		})
		c.sees("pablo.toml:1: ", "neon", `pablo.toml:7: keys.park: "q" is also the key of quit`, "IP in-progress")
		c.press("p ctrl+p")
		c.did("Park 1")
	})
}

func TestAnEditedThemeFileIsReloaded(t *testing.T) {
	file := filepath.Join(t.TempDir(), "mine.toml")
	write := func(glyph string, edited int64) {
		if err := errors.Join(os.WriteFile(file, []byte("[glyphs]\nyour_turn = \""+glyph+"\"\n"), 0o600), os.Chtimes(file, time.Time{}, time.Unix(edited, 0))); err != nil {
			t.Error(err)
		}
	}
	write("@", 1)
	scene(t, func(f *fake) { f.preferences.Theme = file }, func(c *cockpit) {
		c.sees("@ 3 need you")
		write("%", 2)
		c.pass(time.Second)
		c.sees("% 3 need you")
	})
}

func TestCheckNamesFileAndLine(t *testing.T) {
	t.Parallel()
	if err := (Preferences{Keys: map[string][]string{"quit": {"q", "ctrl+q"}}}).Check(); err != nil {
		t.Errorf("the example's keys: %v", err)
	}
	err := Preferences{Keys: map[string][]string{"exit": {"q"}}, KeysAt: map[string]Place{"exit": {"pablo.toml", 4}}}.Check()
	if mistake, is := errors.AsType[*fault.ConfigError](err); !is || !strings.HasPrefix(mistake.Error(), "pablo.toml:4: keys.exit: there is no such action") {
		t.Errorf("got %v", err)
	}
}

func TestPollingGoesOnWhileAnotherProgramHasTheTerminal(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		release := c.hang("Attach")
		go func() { _ = (&attachment{world: c.model.world, pollEvery: 7 * time.Second}).Run() }()
		time.Sleep(15 * time.Second)
		release()
		time.Sleep(14 * time.Second)
		c.same(c.made("Poll"), "Poll false", "Poll false", "Poll false")
	})
}
