package tui

import (
	"errors"
	"testing"

	"pablo/core/task"
	"pablo/tui/sample"
)

func blocked(f *fake) {
	hold := task.Hold{Kind: task.HoldBlocked, Agent: task.Builder, Question: "Seconds or minutes?"}
	run := task.Run{
		RunSummary: task.RunSummary{ID: 40, Name: "build", Status: task.RunHeld, Hold: hold}, Task: sample.Analysed, Queued: f.Rest.Now,
		Flow: &task.Flow{}, Phases: []task.Phase{{Name: "build", Kind: task.AgentPhase, Agent: task.Builder, Session: "s"}},
	}
	f.AllRuns = append(f.AllRuns, run)
	t := f.Task(sample.Analysed)
	t.LastRun, t.Questions = &run.RunSummary, []task.Question{{Topic: "run-40", Consent: task.ConsentAsked, By: task.Builder, Words: hold.Question}}
}

func TestAQuestionIsAnsweredInWordsWhichARefusalKeeps(t *testing.T) {
	scene(t, blocked, func(c *cockpit) {
		c.choose(sample.Analysed)
		c.sees("builder asks: Seconds or minutes?")
		c.lacks("consent")
		c.change(func() { c.failing["Tell"] = errors.New("the store is busy") })
		c.press("i")
		c.sees("Answer builder", "Seconds or minutes?")
		c.press("Seconds enter")
		c.sees("the store is busy")
		c.change(func() { delete(c.failing, "Tell") })
		c.press("enter i")
		c.sees("your answer")
		c.did(`Tell 1 40 "Seconds"`, `Tell 1 40 "Seconds"`)
	})
}

func TestARebaseIsUndoneByAKeyAfterAQuestion(t *testing.T) {
	rebased := func(f *fake) {
		f.Task(sample.Red).Sync.Last = &task.Rewrite{From: "1111111aa", To: "2222222bb", Pushed: true}
	}
	scene(t, rebased, func(c *cockpit) {
		c.choose(sample.Analysed)
		c.press("U")
		c.sees("has no rebase to undo")
		c.choose(sample.Red)
		c.press("U")
		c.sees("2222222", "1111111", "pushed too")
		c.press("n U y")
		c.did("UndoSync 3")
	})
}
