package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/ledger"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/workflow/gated"
	"pablo/tui/view"
)

// taskCommand makes an action of an engine command that needs nothing but the task.
func taskCommand(verb string, call func(Engine, context.Context, task.ID) (ledger.Outcome, error)) func(*model, target) tea.Cmd {
	return func(m *model, t target) tea.Cmd {
		return m.command(t, verb, func(ctx context.Context, e Engine) (ledger.Outcome, error) { return call(e, ctx, t.card.ID) })
	}
}

func answer(approve bool) func(*model, target) tea.Cmd {
	return taskCommand("answering for", func(e Engine, ctx context.Context, id task.ID) (ledger.Outcome, error) {
		return e.Answer(ctx, id, approve)
	})
}

func (m *model) park(t target) tea.Cmd {
	if t.card.Parked != nil {
		return taskCommand("resuming", Engine.Resume)(m, t)
	}
	return taskCommand("parking", Engine.Park)(m, t)
}

func (m *model) ready(t target) tea.Cmd {
	return m.show(&confirmation{
		title: "Mark " + t.card.PR.Ref.String() + " ready?", verb: "mark ready",
		text: t.card.Title + "\n\nIt goes to its reviewers as it is, and keeps this round's approvals.",
		do:   func(m *model) tea.Cmd { return taskCommand("readying", Engine.Ready)(m, t) },
	})
}

func (m *model) move(t target) tea.Cmd {
	p := &picker{title: "Move " + t.name + " from " + t.card.StateName, verb: "move"}
	for _, lane := range m.snapshot.Board.Lanes {
		if lane.State == t.card.State || !slices.Contains(t.card.Destinations, lane.State) {
			continue
		}
		choice := view.Choice{Emoji: t.card.Naming.Emoji(lane.State, lane.Emoji), Name: t.card.Naming.Of(lane.State)}
		if lane.YourTurn {
			choice.Note = "your turn"
		}
		p.options = append(p.options, option{Choice: choice, do: func(m *model) tea.Cmd {
			return m.command(t, "moving", func(ctx context.Context, e Engine) (ledger.Outcome, error) { return e.Move(ctx, t.card.ID, lane.State) })
		}})
	}
	return m.show(p)
}

// launch leads with what fits the task as it stands.
func (m *model) launch(t target) tea.Cmd {
	p := &picker{title: "Launch for " + t.name, verb: "launch", wide: true}
	for _, name := range m.launchable(*t.card) {
		choice := view.Choice{Name: string(name), Note: agentAbout(name)}
		p.options = append(p.options, option{Choice: choice, do: func(m *model) tea.Cmd { return m.launchAgent(t, name) }})
	}
	for _, workflow := range workflowsFor(*t.card) {
		choice := view.Choice{Name: string(workflow.Name), Note: workflow.About}
		p.options = append(p.options, option{Choice: choice, do: func(m *model) tea.Cmd { return m.askRequest(t, workflow) }})
	}
	fitting := t.card.Fitting()
	place := func(o option) int {
		if i := slices.Index(fitting, task.Agent(o.Name)); i >= 0 {
			return i
		}
		return len(fitting)
	}
	slices.SortStableFunc(p.options, func(x, y option) int { return place(x) - place(y) })
	for i, o := range p.options {
		p.options[i].Faint = place(o) == len(fitting)
		if last := t.card.LastRun; last != nil && string(last.Name) == o.Name {
			p.options[i].Note = "last run: " + string(last.Status)
		}
	}
	return m.show(p)
}

// agentAbout is empty for an agent of the user's own.
func agentAbout(name task.Agent) string {
	return map[task.Agent]string{
		task.TaskAnalyst: "read the issue and the code, and propose a plan", task.CIAnalyst: "diagnose the failed checks",
		task.PRFeedback: "sum up what the reviewers ask for", task.TaskFeedback: "diagnose what QA found",
		task.ReviewGuide: "say what changed, and where to look", task.Setup: "run the project's setup again",
	}[name]
}

func (m *model) askRequest(t target, workflow gated.Workflow) tea.Cmd {
	return m.ask(&prompt{
		title: fmt.Sprintf("Run %s for %s", workflow.Name, t.name), text: capital(workflow.About) + ".",
		placeholder: "what is to be done; by default, the task itself", verb: "run", optional: true,
		do: func(m *model, request string) tea.Cmd {
			return m.command(t, "launching "+string(workflow.Name)+" for", func(ctx context.Context, e Engine) (ledger.Outcome, error) {
				_, outcome, err := e.LaunchWorkflow(ctx, t.card.ID, workflow.Name, task.Flow{Request: request})
				return outcome, err
			})
		},
	})
}

// workflowsFor has none for somebody else's branch.
func workflowsFor(card board.Card) []gated.Workflow {
	if card.OnlyWatched() {
		return nil
	}
	return gated.All()
}

// launchable adds the setup command where it has failed, since running it again is the cure.
func (m *model) launchable(card board.Card) []task.Agent {
	agents := lists.Filter(m.snapshot.Agents[card.Project], func(name task.Agent) bool { return !slices.Contains(card.Barred, name) })
	if slices.ContainsFunc(card.FailedRuns, func(run task.RunSummary) bool { return run.Name == task.Setup }) {
		return append(agents, task.Setup)
	}
	return agents
}

func (m *model) launchAgent(t target, name task.Agent) tea.Cmd {
	return m.command(t, "launching "+string(name)+" for", func(ctx context.Context, e Engine) (ledger.Outcome, error) {
		run, outcome, err := e.LaunchAgent(ctx, t.card.ID, name)
		if err == nil && len(outcome.Events) == 0 {
			outcome.Events = []ledger.Event{{Task: t.card.ID, Label: t.card.Name, Note: fmt.Sprintf("%s is run %d", name, run)}}
		}
		return outcome, err
	})
}

func (m *model) link(t target) tea.Cmd {
	return m.ask(&prompt{
		title: "Set the issue of " + t.name, text: t.card.Title, placeholder: "an issue's URL or key", verb: "link",
		do: func(m *model, issue string) tea.Cmd {
			return m.command(t, "linking", func(ctx context.Context, e Engine) (ledger.Outcome, error) { return e.Link(ctx, t.card.ID, issue) })
		},
	})
}

func keptWork(t task.Task) string {
	if t.Ending == nil {
		return ""
	}
	return t.Ending.Kept
}

func (m *model) closeTask(t target) tea.Cmd {
	if kept := keptWork(t.card.Task); kept != "" {
		return m.offerForce(t, kept)
	}
	lines := []string{t.card.Title, "", "Its agents stop. Its worktree and branch are removed if pablo made them and no work would be lost."}
	if t.card.HasOpenPR() {
		lines[2] += " " + t.card.PR.Ref.String() + " stays open."
	}
	return m.show(&confirmation{
		title: "Close " + t.name + "?", text: strings.Join(lines, "\n"), verb: "close",
		do: func(m *model) tea.Cmd { return m.closeNow(t, false) },
	})
}

func (m *model) offerForce(t target, kept string) tea.Cmd {
	return m.show(&confirmation{
		title: capital(t.name) + " is closed, and its work kept", verb: "force", key: "f",
		text: "Kept " + kept + "\n\nForcing saves that work under a git ref, and then removes the worktree and the branch.",
		do:   func(m *model) tea.Cmd { return m.closeNow(t, true) },
	})
}

func (m *model) closeNow(t target, force bool) tea.Cmd {
	return m.begin(job{key: t.key, doing: "closing " + t.name}, func(ctx context.Context, w *world) result {
		outcome, err := w.Engine.Close(ctx, t.card.ID, force)
		r := resultOf(outcome, err, capital(t.name)+" is closed")
		kept := keptWork(outcome.Task)
		if err == nil && (force || kept != "") {
			r.toast.Tone = board.Warning // it says where the work is, so it stays on show
		}
		r.then = func(m *model, undisturbed bool) tea.Cmd {
			if err != nil || force || kept == "" || !undisturbed {
				return nil
			}
			m.toast = nil
			return m.offerForce(t, kept)
		}
		return r
	})
}

func (m *model) stopRun(t target) tea.Cmd {
	return m.show(&confirmation{
		title: "Stop " + t.name + "?", verb: "stop",
		text: fmt.Sprintf("%s on %s: %s\n\nWhat it has reported so far is kept.", t.run.Name, task.Spoken(t.run.TaskName), t.run.Title),
		do: func(m *model) tea.Cmd {
			return m.begin(job{key: t.key, doing: "stopping " + t.name}, func(ctx context.Context, w *world) result {
				run, err := w.Engine.StopRun(ctx, t.run.ID)
				return resultOf(ledger.Outcome{}, err, fmt.Sprintf("Run %d is %s", run.ID, run.Status))
			})
		},
	})
}

func (m *model) pauseAgents(target) tea.Cmd {
	pause, doing, said := true, "pausing agents", "Agents are paused; those that are running go on"
	if m.snapshot.Pause != nil {
		pause, doing, said = false, "resuming agents", "Agents may start again"
	}
	return m.begin(job{key: "agents", doing: doing}, func(ctx context.Context, w *world) result {
		return resultOf(ledger.Outcome{}, w.Engine.PauseAgents(ctx, pause), said)
	})
}

func (m *model) dismissNotices(target) tea.Cmd {
	m.away.settle()
	return m.begin(job{key: "notices", doing: "dismissing the notices"}, func(_ context.Context, w *world) result {
		return resultOf(ledger.Outcome{}, w.Engine.DismissNotices(), "The notices are dismissed")
	})
}
