package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/english"
	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

type savedJSON struct {
	Name    string       `json:"name"`
	Task    task.ID      `json:"task"`
	Project task.Project `json:"project"`
	Title   string       `json:"title"`
	At      timeJSON     `json:"at"`
	Bytes   int64        `json:"bytes"`
	Path    string       `json:"path"`
	Files   []string     `json:"files"`
	Ref     string       `json:"ref"`
}

func newSaved(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:        "saved",
		SuggestFor: []string{"restore", "recover", "trash"},
		Short:      "List, restore or delete what was kept from removed worktrees",
		Long: `Before pablo removes a worktree, it sets aside the ignored files that nothing could make
again, such as a .env or a local database, and keeps under a git ref the commits that no
branch holds. Nothing of this expires.`,
		Example: `  pablo saved
  pablo saved restore task-3
  pablo saved delete task-3`,
		Args: unknownCommand,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			all, warnings, err := e.Saved(ctx, task.Project(a.project))
			a.warn(warnings)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(a, list(all, func(s task.Saved) savedJSON {
					return savedJSON{s.Name, s.Task, s.Project, s.Title, timeJSON(s.At), s.Size, s.Place, list(s.Files, same), s.Ref}
				}))
			case len(all) == 0:
				a.print("nothing is saved")
			}
			a.print(strings.Join(list(all, describeSaved), "\n"))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.AddCommand(newRestoreSaved(a), newDeleteSaved(a))
	return cmd
}

func describeSaved(s task.Saved) string {
	what := english.Some(s.Files)
	if s.Ref != "" {
		what = "commits under " + s.Ref
	}
	heading := fmt.Sprintf("%s  %s  %s  %s", text.Line(s.Name), text.Bytes(s.Size), s.At.Local().Format(time.DateOnly), text.Line(s.Title))
	return fmt.Sprintf("%s\n  %s\n", strings.TrimSpace(heading), text.Line(what+" in "+s.Place))
}

func newRestoreSaved(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "restore NAME [FOLDER]",
		Short: "Get saved files or commits back",
		Long: `Moves files into the folder, by default the one that you are in, at the paths that they had
in their worktree. It overwrites nothing: a file whose name is taken stays saved. Commits
get a new branch and worktree.`,
		Example: "  pablo saved restore task-3\n  pablo saved restore task-3 ~/code/shop",
		Args:    needs(1, 2),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) (err error) {
			var folder string
			if len(args) > 1 {
				folder, err = filepath.Abs(args[1])
				if err != nil {
					return err
				}
			}
			did, err := e.RestoreSaved(ctx, args[0], folder, a.where())
			if err == nil {
				a.print(did)
			}
			return err
		}),
	}
}

func newDeleteSaved(a *app) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:        "delete NAME...",
		SuggestFor: []string{"rm", "remove", "drop", "clear"},
		Short:      "Delete saved files or commits for good",
		Example:    "  pablo saved delete task-3\n  pablo saved delete --all --project shop",
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, names []string) error {
			if all == (len(names) > 0) {
				return fault.Usagef("give the names that `pablo saved` lists, or --all")
			}
			if all {
				listed, _, err := e.Saved(ctx, task.Project(a.project))
				if err != nil {
					return err
				}
				names = list(listed, func(s task.Saved) string { return s.Name })
			}
			deleted, err := e.DeleteSaved(ctx, names)
			for _, s := range deleted {
				a.print(fmt.Sprintf("deleted %s (%s)", text.Line(s.Name), text.Bytes(s.Size)))
			}
			if len(names) == 0 {
				a.print("nothing is saved")
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "delete all, or with --project all of that project's")
	return cmd
}
