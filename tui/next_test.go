package tui

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"pablo/core/task"
	"pablo/tui/sample"
)

func (c *cockpit) footer() string {
	lines := strings.Split(c.screen(), "\n")
	return lines[len(lines)-1]
}

func TestThePaletteAndTheHelpSpeakOfMergeRequests(t *testing.T) {
	scene(t, func(f *fake) { f.Task(sample.Criticised).PR.Ref.Sigil = task.MergeRequestSigil }, func(c *cockpit) {
		c.choose(sample.Criticised)
		for _, keys := range []string{": request", "esc ?"} {
			c.press(keys)
			c.sees("mark the merge request ready")
			c.lacks("pull request")
		}
	})
}

func TestSpaceBeginsAtTheMostPressingAndGoesDown(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		if opened := newModel(context.Background(), c.model.Options).target().name; opened != "API-77" {
			t.Errorf("the cockpit opens on %s", opened)
		}
		c.press("G")
		for _, name := range []string{"API-77", "SHOP-412", "SHOP-377", "SHOP-431", "API-77", "SHOP-412"} {
			c.press("space")
			c.selects(name)
		}
		c.sees("2 of 4: fix check")
		c.press("j space")
		c.selects("API-77")
	})
}

func TestTheFooterLeadsWithTheNextStepByTheUsersKey(t *testing.T) {
	scene(t, func(f *fake) { f.preferences.Keys = map[string][]string{"fix": {"F"}} }, func(c *cockpit) {
		c.choose(sample.Red)
		if footer := c.footer(); !strings.HasPrefix(footer, " F fix check") || !strings.HasSuffix(footer, ": all  ? help") {
			t.Errorf("on a red check: %s", footer)
		}
		c.sees("· F")
		c.choose(sample.Waiting)
		if footer := c.footer(); strings.Contains(footer, "draft") || !strings.Contains(footer, "b browser") {
			t.Errorf("while it is with reviewers: %s", footer)
		}
	})
}

func TestThePaletteSaysWhyNotAndReachesAnActionWithNoKey(t *testing.T) {
	scene(t, func(f *fake) { f.preferences.Keys = map[string][]string{"park": {}} }, func(c *cockpit) {
		c.choose(sample.Analysed)
		c.press(": merge enter")
		c.sees("Actions for SHOP-431", "SHOP-431 has no open pull request")
		c.press("esc : stop")
		c.sees("It works on the Runs tab")
		c.press("esc : park enter")
		c.did("Park 1")

		c.choose(sample.Red)
		c.press(":")
		c.elsewhere(func() { markClosed(c.Task(sample.Red)) })
		c.pass(time.Second)
		c.press("park enter")
		c.sees("has left the list")
		c.did("Park 1")
	})
}

func TestARefusedDialogComesBackWithItsText(t *testing.T) {
	scene(t, func(f *fake) { f.failing["LaunchWorkflow"] = errors.New("it needs gates") }, func(c *cockpit) {
		c.choose(sample.Analysed)
		c.press("a enter carefully enter")
		c.sees("Run build for SHOP-431", "it needs gates", "> carefully")
		c.change(func() { delete(c.failing, "LaunchWorkflow") })
		c.press("esc a enter")
		c.lacks("it needs gates")
		c.press("enter a enter")
		c.lacks("carefully")
		c.did(`LaunchWorkflow 1 build "carefully"`, `LaunchWorkflow 1 build "carefully"`)
	})
}

func TestANewTaskHasAProjectAndABase(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("n Tidy tab api enter shift+tab release/2 enter tab esc")
		c.sees("> Tidy", "release/2")
		c.press("enter n More shift+tab SHOP-431 enter enter")
		c.did("Start Tidy api release/2", "Start More shop "+string(c.Task(sample.Analysed).Branch))
	})
}

func TestTheFilterSelectsTheTaskOfThatName(t *testing.T) {
	numbered := func(f *fake) {
		f.Task(sample.Analysed).Issue.Ref.Key, f.Task(sample.Red).Issue.Ref.Key = "#11", "#1"
	}
	scene(t, numbered, func(c *cockpit) {
		for name, want := range map[string]task.ID{"shop#11": sample.Analysed, "shop#1": sample.Red, "#1": sample.Red} {
			c.press("/ " + name + " enter")
			if got := c.model.target().card; got == nil || got.ID != want {
				t.Errorf("%s selects another in\n%s", name, c.screen())
			}
			c.press("esc")
		}
	})
}

func TestALongTitleTakesTheRoomOfTheStep(t *testing.T) {
	const title = "Warn the buyer before a tea runs out, and not on the day"
	scene(t, func(f *fake) { f.Task(sample.Red).Title = title }, func(c *cockpit) {
		c.resize(160, 40)
		c.sees(title, "fix · f")
	})
}

func TestTheInboxShowsAnIssuesText(t *testing.T) {
	scene(t, func(f *fake) { f.Issue.Body = "The kettle **whistles**." }, func(c *cockpit) {
		c.press("tab G")
		c.pass(time.Second)
		c.sees("The kettle whistles.")
		c.did()
	})
}

func TestACommandOfTheUsersGetsTheTask(t *testing.T) {
	own := func(f *fake) {
		f.preferences.Commands = []Command{{Key: "p", Name: "preview", Script: "make preview"}, {Name: "tig", Script: "tig", Terminal: true}}
	}
	scene(t, own, func(c *cockpit) {
		c.choose(sample.Red)
		c.press("p")
		c.sees("Ran “preview” for SHOP-412", "it says so")
		c.press(": tig enter")
		c.did("Run /trees/3 [env PABLO_TASK=3 sh -c make preview]", "Window shop-3-tig /trees/3 [env PABLO_TASK=3 sh -c tig]")
		c.change(func() { c.failing["Run"] = errors.New("it exited with status 2") })
		c.press("p")
		c.sees("failed: it exited with status 2", "it says so")
	})
}

func TestMistakesInCommandsAreNamedAtTheirLine(t *testing.T) {
	t.Parallel()
	at := Place{File: "pablo.toml", Line: 7}
	for want, preferences := range map[string]Preferences{
		"is not a key":       {Commands: []Command{{Key: "hyper+x", Name: "a", At: at}}},
		"is also the key of": {Commands: []Command{{Key: "X", Name: "a", At: at}, {Key: "X", Name: "b", At: at}}},
	} {
		if err := preferences.Check(); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "pablo.toml:7") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
