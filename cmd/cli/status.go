package cli

import (
	"context"

	"github.com/spf13/cobra"

	"pablo/core/board"
	"pablo/core/engine"
	"pablo/core/query"
	"pablo/core/task"
)

type statusJSON struct {
	Tasks      int                `json:"tasks"`
	YourTurn   int                `json:"your_turn"`
	NeedYou    int                `json:"need_you"`
	InProgress int                `json:"in_progress"`
	WithAgent  int                `json:"with_agent"`
	Next       []rankedJSON       `json:"next"`
	Unread     int                `json:"unread"`
	Reviews    int                `json:"reviews"`
	States     map[task.State]int `json:"states"`
	Runs       int                `json:"active_runs"`
	Paused     bool               `json:"paused"`
	CostToday  task.USD           `json:"cost_today_usd"`
	Polled     timeJSON           `json:"polled"`
	Stale      bool               `json:"stale"`
	Troubles   []string           `json:"troubles"`
	Notices    []string           `json:"notices"`
}

type rankedJSON struct {
	Task task.ID `json:"task"`
	Name string  `json:"name"`
	*nextJSON
}

func newStatus(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Print one short line for a status bar or a prompt",
		Long: `Says how many tasks need you and which, and whether polling has stopped. It uses no
network, and prints no escape and nothing for tmux to act on.`,
		Example: `  pablo status
  tmux set -g status-right '#(pablo status)'`,
		Args: needs(0, 0),
		RunE: a.withEngine(func(_ context.Context, e *engine.Engine, _ []string) error {
			status, err := e.Status(task.Project(a.project))
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(a, newStatusJSON(status))
			}
			a.print(a.printer(a.out).Status(status))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func newStatusJSON(s query.Status) statusJSON {
	j := statusJSON{
		Tasks: s.Tasks, YourTurn: s.YourTurn, Unread: s.Unread, Reviews: s.Awaited, States: s.States,
		NeedYou: s.NeedYou, InProgress: s.InProgress, WithAgent: s.WithAgent,
		Next: list(s.Ranked, func(card board.Brief) rankedJSON { return rankedJSON{card.ID, card.Name, newNextJSON(card.Next)} }),
		Runs: len(s.Active), Paused: s.Pause != nil, CostToday: s.SpentToday, Polled: timeJSON(s.Polled),
		Troubles: list(s.Troubles, func(trouble query.Trouble) string { return trouble.Text }), Notices: list(s.Notices, same),
	}
	_, j.Stale = s.Stale(s.Oldest)
	return j
}
