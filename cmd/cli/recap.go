package cli

import (
	"context"
	"math"
	"time"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/query"
	"pablo/core/recap"
	"pablo/core/task"
)

// lookingBack completes a command about a period.
func (a *app) lookingBack(cmd *cobra.Command, usual recap.Since, show func(e *engine.Engine, since recap.Since, asJSON bool) error) *cobra.Command {
	var words string
	var asJSON bool
	cmd.Args = needs(0, 0)
	cmd.RunE = a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) (err error) {
		since := usual
		if cmd.Flags().Changed("since") {
			since, err = recap.ParseSince(words)
			if err != nil {
				return err
			}
		}
		if err := show(e, since, asJSON); err != nil || asJSON {
			return err
		}
		snapshot, err := e.Snapshot(ctx, query.Filter{Project: task.Project(a.project)})
		a.warnIfStale(snapshot)
		return err
	})
	cmd.Flags().StringVar(&words, "since", "", "begin this `time` ago, as in 12h, 3d or 2w, or on a date")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func newDigest(a *app) *cobra.Command {
	return a.lookingBack(&cobra.Command{
		Use:        "digest",
		SuggestFor: []string{"standup", "summary", "recap"},
		Short:      "Tell what has happened, fit for a stand-up",
		Long: `Tells what merged, broke, was reviewed and was done in your name since the start of the
last working day, and what waits now. It uses no network and no model.`,
		Example: `  pablo digest
  pablo digest --since 3d | pbcopy`,
	}, recap.LastWorkingDay, func(e *engine.Engine, since recap.Since, asJSON bool) error {
		digest, err := e.Digest(task.Project(a.project), since)
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(a, newDigestJSON(digest))
		}
		a.print(a.printer(a.out).Digest(digest))
		return nil
	})
}

func newStats(a *app) *cobra.Command {
	return a.lookingBack(&cobra.Command{
		Use:   "stats",
		Short: "Show where your tasks' time and money go",
		Long: `Counts the last 30 days' merges, rounds of review and red CI, and shows the time spent in
each state and what each agent has cost. It uses no network and no model.`,
		Example: `  pablo stats
  pablo stats --since 2026-01-01 --json`,
	}, recap.LastMonth, func(e *engine.Engine, since recap.Since, asJSON bool) error {
		stats, err := e.Stats(task.Project(a.project), since)
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(a, newStatsJSON(stats))
		}
		a.print(a.printer(a.out).Stats(stats))
		return nil
	})
}

type digestJSON struct {
	Since    timeJSON    `json:"since"`
	Until    timeJSON    `json:"until"`
	Merged   []entryJSON `json:"merged"`
	Broke    []entryJSON `json:"broke"`
	Reviewed []entryJSON `json:"reviewed"`
	Done     []entryJSON `json:"done"`
	YourTurn []entryJSON `json:"your_turn"`
	Waiting  []entryJSON `json:"waiting"`
}

type entryJSON struct {
	Task    *task.ID      `json:"task"`
	Project task.Project  `json:"project"`
	Key     task.IssueKey `json:"key"`
	Title   string        `json:"title"`
	Number  *int          `json:"number"`
	URL     string        `json:"url"`
	At      timeJSON      `json:"at"`
	Details []string      `json:"details"`
}

func newDigestJSON(d recap.Digest) digestJSON {
	entry := func(e recap.Entry) entryJSON {
		j := entryJSON{Project: e.Project, Key: e.Key, Title: e.Title, At: timeJSON(e.At), Details: list(e.Details, same)}
		if e.Task != 0 {
			j.Task = &e.Task
		}
		if e.Pull != nil {
			j.Number, j.URL = &e.Pull.Ref.Number, e.Pull.URL
		}
		return j
	}
	return digestJSON{
		Since: timeJSON(d.Since), Until: timeJSON(d.Until), Merged: list(d.Merged, entry), Broke: list(d.Broke, entry),
		Reviewed: list(d.Reviewed, entry), Done: list(d.Done, entry), YourTurn: list(d.YourTurn, entry), Waiting: list(d.Waiting, entry),
	}
}

type statsJSON struct {
	Since    timeJSON        `json:"since"`
	Until    timeJSON        `json:"until"`
	Tasks    int             `json:"tasks"`
	Merged   int             `json:"merged"`
	ToMerge  *float64        `json:"median_seconds_to_merge"`
	States   []stateTimeJSON `json:"states"`
	Rounds   int             `json:"review_rounds"`
	SentBack int             `json:"sent_back"`
	RedCI    int             `json:"red_ci"`
	FailedQA int             `json:"failed_qa"`
	Cost     task.USD        `json:"cost_usd"`
	Agents   []agentCostJSON `json:"agents"`
}

type stateTimeJSON struct {
	State   task.State `json:"state"`
	Seconds float64    `json:"seconds"`
	Tasks   int        `json:"tasks"`
}

type agentCostJSON struct {
	Name task.Agent `json:"name"`
	Runs int        `json:"runs"`
	Cost task.USD   `json:"cost_usd"`
}

func newStatsJSON(s recap.Stats) statsJSON {
	seconds := func(d time.Duration) float64 { return d.Round(time.Millisecond).Seconds() }
	dollars := func(sum task.USD) task.USD { return task.USD(math.Round(float64(sum)*1e6) / 1e6) } // less the noise of adding floats
	j := statsJSON{
		Since: timeJSON(s.Since), Until: timeJSON(s.Until), Tasks: s.Tasks, Merged: s.Merged,
		Rounds: s.Rounds, SentBack: s.SentBack, RedCI: s.RedCI, FailedQA: s.FailedQA, Cost: dollars(s.Cost),
		States: list(s.States, func(t recap.StateTime) stateTimeJSON { return stateTimeJSON{t.State, seconds(t.Time), t.Tasks} }),
		Agents: list(s.Agents, func(c recap.AgentCost) agentCostJSON { return agentCostJSON{c.Name, c.Runs, dollars(c.Cost)} }),
	}
	if s.Merged > 0 {
		j.ToMerge = new(seconds(s.ToMerge))
	}
	return j
}
