package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pablo/adapters/export"
	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/query"
	"pablo/core/task"
)

func newExport(a *app) *cobra.Command {
	var format string
	formats := []string{"otlp", "prometheus", "jsonl"}
	cmd := &cobra.Command{
		Use:   "export --format " + strings.Join(formats, "|"),
		Short: "Print the record as traces, metrics or JSON lines",
		Long: `Prints what the store holds, and sends nothing anywhere.

  otlp        a trace for each run, with spans for its phases, attempts and gates
  prometheus  the metrics that "pablo web" serves at /metrics
  jsonl       one object for each run and each transition, oldest first`,
		Example: `  pablo export --format otlp > traces.json
  pablo export --format jsonl | jq 'select(.status == "failed")'`,
		Args: needs(0, 0),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			format = strings.ToLower(format)
			if !slices.Contains(formats, format) {
				return fault.Usagef("give --format otlp, prometheus or jsonl")
			}
			return a.export(ctx, e, format)
		}),
	}
	cmd.Flags().StringVar(&format, "format", "", "otlp, prometheus or jsonl")
	completeFlag(cmd, "format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) export(ctx context.Context, e *engine.Engine, format string) error {
	project := task.Project(a.project)
	snapshot, err := e.Snapshot(ctx, query.Filter{Project: project, All: format == "jsonl"})
	if err != nil {
		return err
	}
	if format == "jsonl" {
		cards := snapshot.Board.Cards()
		details := make([]query.Detail, len(cards))
		for i, card := range cards {
			details[i], err = e.Detail(ctx, card.ID)
			if err != nil {
				return err
			}
		}
		return export.JSONL(a.out, details, snapshot.Now)
	}
	runs, err := e.Runs(ctx, query.RunFilter{Project: project})
	switch {
	case err != nil:
		return err
	case format == "otlp":
		return export.OTLP(a.out, runs, programVersion())
	default:
		return export.Prometheus(a.out, snapshot, runs)
	}
}
