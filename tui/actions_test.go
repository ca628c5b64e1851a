package tui

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"pablo/core/git"
	"pablo/core/lookup"
	"pablo/core/task"
	"pablo/tui/sample"
)

func asking(f *fake) {
	f.Task(sample.Waiting).Effects = []task.Effect{{Action: task.Action{Verb: task.MarkReady}, Consent: task.ConsentAsked}}
}

func TestKeysCallTheEngine(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		on   task.ID
		keys string
		want []string
	}{
		{sample.Red, "p p", []string{"Park 3", "Resume 3"}},
		{sample.Red, "R", []string{"Rerun 3"}},
		{sample.Red, "m j enter", []string{"Move 3 waiting"}},
		{sample.Red, "m approved enter", []string{"Move 3 needs-testing"}},
		{sample.Red, "m zzz enter esc", nil},
		{sample.Red, "a enter enter", []string{`LaunchWorkflow 3 fix ""`}},
		{sample.Red, "a j enter", []string{"LaunchAgent 3 ci-analyst"}},
		{sample.Analysed, "a task-a enter", []string{"LaunchAgent 1 task-analyst"}},
		{sample.Red, "a sdlc enter enter", []string{`LaunchWorkflow 3 sdlc ""`}},
		{sample.Red, "a build enter mend enter", []string{`LaunchWorkflow 3 build "mend"`}},
		{sample.Red, "s y", []string{"Sync 3 false", "Sync 3 true"}},
		{sample.Red, "s n", []string{"Sync 3 false"}},
		{sample.Red, "D y", []string{"Ready 3"}},
		{sample.Red, "L SHOP-9 enter", []string{"Link 3 SHOP-9"}},
		{sample.Red, "x y", []string{"Close 3 false"}},
		{sample.Red, "x n x esc x ctrl+c", nil},
		{sample.Waiting, "y N", []string{"Answer 5 true", "Answer 5 false"}},
		{sample.Approved, "z", []string{"Dismiss 6"}},
		{sample.Red, "H H", []string{"PauseAgents true", "PauseAgents false"}},
		{sample.Red, "c", []string{"Copy cd /trees/3 && agent"}},
		{sample.Red, "o t e", []string{"Window shop-3-session /trees/3 [agent]", "Window shop-3-shell /trees/3 [sh]", "Window shop-3-editor /trees/3 [ed .]"}},
		{sample.Red, "b", []string{"Browse https://forge.example/acme/shop/pull/218"}},
		{sample.Analysed, "b", []string{"Browse https://tracker.example/SHOP-431"}},
		{sample.Red, "tab enter", []string{"Adopt https://forge.example/acme/shop/pull/220 shop"}},
		{sample.Red, "tab G enter", []string{"Start https://tracker.example/API-81 api"}},
		{sample.Red, "tab A enter", []string{"Adopt all"}},
		{sample.Red, "shift+tab x y c", []string{"StopRun 3", "Copy opencode --session ses_3"}},
		{sample.Red, "n https://forge.example/acme/shop/pull/7 enter", []string{"Adopt https://forge.example/acme/shop/pull/7"}},
		{sample.Red, "n quit space parking enter", []string{"Start quit parking"}},
		{sample.Red, "n space enter esc", nil},
		{sample.Analysed, "jjp", []string{"Park 3"}},
		{sample.Analysed, "npx enter", []string{"Start px"}},
		{sample.Red, "pp", []string{"Park 3"}},
		{sample.Red, "m alt+p", []string{"Park 3"}},
	} {
		t.Run(test.keys, func(t *testing.T) {
			scene(t, asking, func(c *cockpit) {
				c.choose(test.on)
				c.press(test.keys)
				c.did(test.want...)
			})
		})
	}
}

func TestAKeyThatCannotApplySaysWhy(t *testing.T) {
	t.Parallel()
	for keys, why := range map[string]string{
		"R":             "SHOP-431 has no open pull request",
		"j R":           "API-74 has no failed or cancelled check",
		"y":             "Nothing waits for your consent on SHOP-431",
		"z":             "SHOP-431 has no flag to dismiss",
		"Z":             "There is no notice to dismiss",
		"tab p":         "p (park or resume) works on the Board tab",
		"tab tab j x":   "Run 2 has ended already",
		"/ zzz enter p": "Nothing is selected",
		"~":             "~ does nothing; ? lists the keys",
	} {
		t.Run(keys, func(t *testing.T) {
			scene(t, nil, func(c *cockpit) {
				c.press(keys)
				c.sees(why)
				c.did()
			})
		})
	}
}

func TestAConflictPutsItsCureInTheFooter(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.choose(sample.Drafted)
		c.lacks("s resolve the conflicts")
		c.elsewhere(func() { c.Task(sample.Drafted).PR.Mergeability = task.Conflicting })
		c.sees("s resolve the conflicts")
	})
}

func TestAnActionShowsProgressAndRunsOnce(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		release := c.hang("Park")
		c.press("p")
		c.sees("Parking SHOP-431…")
		c.press("p")
		c.sees("Still parking SHOP-431")
		c.press("j")
		c.selects("API-74")
		release()
		c.send(nil)
		c.sees("SHOP-431: did Park", "🥱 waiting")
		c.did("Park 1")
		c.pass(10 * time.Second)
		c.lacks("did Park")
	})
}

func TestALongErrorStaysAndCanBeReadInFull(t *testing.T) {
	scene(t, func(f *fake) {
		f.failing["Park"] = errors.New("the hook said:\n" + strings.Repeat("no\n", 40) + "the end")
	}, func(c *cockpit) {
		c.press("p j")
		c.pass(time.Minute)
		c.sees("Parking SHOP-431 failed: the hook said:", "! more")
		c.lacks("the end")
		c.press("! G")
		c.sees("the end")
	})
}

func TestTheSelectionFollowsItsTask(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.choose(sample.Drafted)
		c.elsewhere(func() { c.Task(sample.Drafted).State = task.TestingFailed })
		c.selects("API-74")
		c.press("p")
		c.did("Park 2")
	})
}

func TestAKeyMeantForATaskThatHasLeftDoesNothing(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.elsewhere(func() { markClosed(c.Task(sample.Analysed)) })
		c.press("p")
		c.sees("SHOP-431 has just left the list")
		c.did()
		c.pass(time.Second)
		c.press("p")
		c.did("Park 2")
	})
}

func TestADialogKeepsItsTask(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.choose(sample.Red)
		c.press("x")
		c.elsewhere(func() { markClosed(c.Task(sample.Red)) })
		c.pass(time.Second)
		c.press("y")
		c.did("Close 3 false")
	})
}

func TestForceIsOfferedWhenWorkWasKept(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("x y")
		c.sees("Kept the worktree, for its 2 changed files", "f force")
		c.press("y enter esc")
		c.did("Close 1 false")
		c.press("x f")
		c.did("Close 1 false", "Close 1 true")
	})
}

func TestDraft(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]string{
		"enter":                            `Draft 1 "Export orders as CSV" false`,
		"Add space it tab enter":           `Draft 1 "Add it" true`,
		"ctrl+w TSV home ctrl+d e enter":   `Draft 1 "export orders as TSV" false`,
		"ctrl+g space too enter":           `Draft 1 "Write orders as CSV too" false`,
		"ctrl+u enter a alt+enter b enter": `Draft 1 "a\nb" false`,
	} {
		t.Run(keys, func(t *testing.T) {
			scene(t, nil, func(c *cockpit) {
				c.press("d " + keys)
				c.same(c.made("Draft"), want)
			})
		})
	}
}

func TestDraftCommitsOnlyWhatWasShown(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		release := c.hang("PlanDraft")
		c.press("d enter")
		c.sees("Looking at the worktree")
		release()
		c.press("mine")
		c.sees("export/csv.go")
		c.change(func() { c.Unsaved = append(c.Unsaved, git.Change{Path: "dump.sql", Kind: git.New}) })
		c.press("enter")
		if !c.drafted.OnlyShown || !slices.Equal(c.drafted.Shown, c.Unsaved[:len(c.Unsaved)-1]) {
			t.Errorf("the engine was not held to what the dialog showed: %+v", c.drafted)
		}
	})
}

func TestAnAgentsMessageNeverReplacesWhatWasTypedMeanwhile(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		release := c.hang("SuggestMessage")
		c.press("d ctrl+g ctrl+g mine")
		c.sees("asking…")
		release()
		c.press("enter")
		c.same(c.made("SuggestMessage"), "SuggestMessage 1 []")
		c.same(c.made("Draft"), `Draft 1 "mine" false`)
	})
}

func TestDraftOfACleanWorktreeHasNoMessage(t *testing.T) {
	scene(t, func(f *fake) { f.Unsaved = nil }, func(c *cockpit) {
		c.press("d")
		c.sees("Nothing is uncommitted")
		c.press("enter")
		c.same(c.made("Draft"), `Draft 1 "" false`)
	})
}

func TestAPasteIsTextAndNeverKeys(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.paste("xy p\r\nsecond line")
		c.sees("New task", "second line")
		c.press("enter")
		c.did("Start xy p\nsecond line")
		c.selects("xy p")
	})
}

func TestAFailedStartKeepsWhatWasTyped(t *testing.T) {
	scene(t, func(f *fake) { f.failing["Start"] = errors.New("offline") }, func(c *cockpit) {
		c.press("n Tidy enter")
		c.sees("offline")
		c.press("n")
		c.sees("> Tidy")
	})
}

func TestALateStartLeavesTheSelectionAlone(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		release := c.hang("Start")
		c.press("n Tidy enter j")
		release()
		c.send(nil)
		c.sees("Tidy")
		c.selects("API-74")
	})
}

func ambiguous(f *fake) {
	f.failing["Start"] = &lookup.AmbiguousError{What: "that fits several projects", Candidates: []lookup.Candidate{
		{Project: "api", Text: "api (/code/api)"}, {Project: "shop", Text: "shop (/code/shop)"},
	}}
}

func TestAnAmbiguousStartAsksForTheProject(t *testing.T) {
	scene(t, ambiguous, func(c *cockpit) {
		c.press("n Tidy enter")
		c.sees("Which project", "/code/shop")
		c.press("down enter")
		c.did("Start Tidy", "Start Tidy shop")
	})
}

func TestAFirstRunTakesTwoKeys(t *testing.T) {
	var found func()
	scene(t, func(f *fake) { f.Tasks, f.AllRuns, found = nil, nil, f.hang("Register") }, func(c *cockpit) {
		c.same(c.made("Register", "RefreshInbox"), "Register /code/shop")
		found()
		c.send(nil)
		c.same(c.made("RefreshInbox"), "RefreshInbox")
		c.sees("adopt your 1 open pull request", "see the 2 issues assigned to you")
		c.press("A y")
		c.did("Adopt all")
		c.sees("1 in progress", "Adopted 1 pull request")
	})
}

func TestWhatIsCopiedIsShown(t *testing.T) {
	scene(t, func(f *fake) { f.failing["Browse"] = errors.New("there is no browser") }, func(c *cockpit) {
		c.press("P")
		c.sees("Copied the Slack message (tmux)", "Waiting for review", "shop/pull/211")
		c.press("b")
		c.sees("There is no browser. Copied the address instead", "https://tracker.example/SHOP-431")
		c.change(func() { c.failing["Copy"] = errors.New("no clipboard") })
		c.press("c")
		c.pass(time.Minute)
		c.sees("no clipboard", "cd /trees/1 && agent")
	})
}

func TestQuitWaitsForAnActionButNotForAPoll(t *testing.T) {
	scene(t, func(f *fake) { f.hang("Poll") }, func(c *cockpit) {
		release := c.hang("Park")
		c.press("p q")
		c.sees("Still parking SHOP-431", "cut it off now")
		early := c.quit
		release()
		c.send(nil)
		if early || !c.quit {
			c.t.Fatalf("quit while parking: %t, after it: %t", early, c.quit)
		}
		if err := c.model.shutDown(); err != nil {
			c.t.Fatalf("leave: %v", err)
		}
	})
}

func TestQuitStaysToShowAFailure(t *testing.T) {
	scene(t, func(f *fake) { f.failing["Park"] = errors.New("disk full") }, func(c *cockpit) {
		release := c.hang("Park")
		c.press("p q")
		release()
		c.send(nil)
		c.sees("disk full")
		if c.quit {
			c.t.Fatalf("it quit")
		}
	})
}

func TestQuittingTwiceSaysWhatItCutOff(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.hang("Park")
		c.press("p ctrl+c ctrl+c")
		if err := c.model.shutDown(); !c.quit || !strings.Contains(errorText(err), "parking SHOP-431 was cut off") {
			c.t.Fatalf("quit: %t, error: %v", c.quit, err)
		}
	})
}
