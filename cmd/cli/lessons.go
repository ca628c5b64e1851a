package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

type lessonJSON struct {
	Signature task.Signature `json:"signature"`
	Failure   string         `json:"failure"`
	Fix       string         `json:"fix"`
	Files     []string       `json:"files"`
	Project   task.Project   `json:"project"`
	Run       task.RunID     `json:"run"`
	At        timeJSON       `json:"at"`
}

func newLessons(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "lessons",
		Short: "List or forget what the fix loop has learnt",
		Long:  "A failure that the fix loop has solved is kept under its signature, and an agent that meets\nit again, in any project, is told how.",
		Example: `  pablo lessons
  pablo lessons forget 3fa9c01b77de`,
		Args: unknownCommand,
		RunE: a.withEngine(func(_ context.Context, e *engine.Engine, _ []string) error {
			lessons, err := e.Lessons(task.Project(a.project))
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(a, list(lessons, func(l task.Lesson) lessonJSON {
					return lessonJSON{l.Signature, l.Failure, l.Fix, append([]string{}, l.Files...), l.Project, l.Run, timeJSON(l.At)}
				}))
			case len(lessons) == 0:
				a.print("no lessons yet; `pablo run fix` keeps one for each failure that it solves")
			}
			a.print(strings.Join(list(lessons, func(l task.Lesson) string {
				return fmt.Sprintf("%s  %s, %s\n  failure: %s\n  fix:     %s\n", l.Signature, l.Project, l.At.Local().Format(time.DateOnly), text.Line(l.Failure), text.Line(l.Fix))
			}), "\n"))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(newForget(a))
	return cmd
}

func newForget(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "forget SIGNATURE...",
		Short:   "Forget lessons",
		Example: "  pablo lessons forget 3fa9c01b77de\n  pablo lessons forget --all --project shop",
		RunE: a.withEngine(func(_ context.Context, e *engine.Engine, args []string) error {
			if all == (len(args) > 0) {
				return fault.Usagef("name the lessons by their signatures, or give --all")
			}
			signatures := list(args, func(arg string) task.Signature { return task.Signature(arg) })
			if all {
				lessons, err := e.Lessons(task.Project(a.project))
				if err != nil {
					return err
				}
				signatures = list(lessons, func(l task.Lesson) task.Signature { return l.Signature })
			}
			if err := e.ForgetLessons(signatures); err != nil {
				return err
			}
			a.print("forgot " + english.Count(len(signatures), "lesson"))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "forget all, or with --project all of that project's")
	return cmd
}
