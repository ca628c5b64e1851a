package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/workflow/plan"
)

func newPlan(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plan",
		Short:   "Check a plan",
		Example: "  pablo plan lint specs/retry.md",
		Args:    unknownCommand,
		RunE:    func(*cobra.Command, []string) error { return fault.Usagef("usage: pablo plan lint FILE") },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "lint FILE",
		Short: "Refuse a plan whose steps cannot be done as written",
		Long: `Checks that each step modifies or deletes only files that exist by then, creates none
that does, and keeps within the project's bounds or gives a reason. The files are those
of the checkout that holds the plan, or else of the one that you are in.`,
		Example:           "  pablo plan lint specs/retry.md",
		Args:              needs(1, 1),
		ValidArgsFunction: fileNames,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.lintPlan(ctx, e, args[0])
		}),
	})
	return cmd
}

func (a *app) lintPlan(ctx context.Context, e *engine.Engine, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("reading the plan: %w", err)
	}
	defer file.Close()
	document, err := io.ReadAll(io.LimitReader(file, plan.MaxFileSize))
	if err != nil {
		return fmt.Errorf("reading the plan: %w", err)
	}
	folder, _ := filepath.Abs(filepath.Dir(path))
	linted, err := e.LintPlan(ctx, task.Project(a.project), plan.Decode(string(document)), folder, a.where().Dir)
	switch {
	case err == nil:
		a.print(fmt.Sprintf("%s passes, with %s", path, english.Count(len(linted.Steps), "step")))
		return nil
	case exitStatus(err) == exitUsage:
		return err
	}
	return errors.New(path + ": " + strings.ReplaceAll(err.Error(), "\n", "\n"+path+": "))
}
