package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"pablo/adapters/machine/files"
	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/tui/listing"
)

func newProject(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "project",
		Short:   "Add, list and remove projects",
		Example: "  pablo project add ~/code/app",
		Args:    unknownCommand,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newProjectAdd(a), newProjectList(a), newProjectRemove(a))
	return cmd
}

func newProjectNew(a *app) *cobra.Command {
	cmd := newProjectAdd(a)
	cmd.Use, cmd.Example, cmd.SuggestFor, cmd.Hidden = "project:new [PATH]", "  pablo project:new ~/code/app", nil, true
	return cmd
}

type projectJSON struct {
	Name    task.Project `json:"name"`
	Path    string       `json:"path"`
	Forge   task.Forge   `json:"forge"`
	Tracker task.Tracker `json:"tracker"`
	Keys    []string     `json:"keys"`
	Tasks   int          `json:"tasks"`
}

func projectsOf(ctx context.Context, w *world, only task.Project) ([]projectJSON, error) {
	snapshot, err := w.unattended().Snapshot(ctx, query.Filter{Project: only})
	if err != nil {
		return nil, err
	}
	settings, err := w.config.Load()
	return list(snapshot.Projects, func(name task.Project) projectJSON {
		project, _ := settings.Project(name)
		remotes, _ := w.ports.Git.Remotes(ctx, project.Path, project.Repo) // doctor tells of a project that git cannot read
		project = project.On(remotes.Upstream.Repo.Host, w.ports.ForgeAt)
		own := snapshot.Board.Only(func(card board.Card) bool { return card.Project == name })
		return projectJSON{Name: name, Path: project.Path, Forge: project.Forge, Tracker: project.Tracker, Keys: list(project.Keys, same), Tasks: own.Tally().Tasks}
	}), err
}

func newProjectList(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:        "list",
		SuggestFor: []string{"ls"},
		Short:      "List the projects",
		Example:    "  pablo project list",
		Args:       needs(0, 0),
		RunE: a.withWorld(func(ctx context.Context, w *world, _ []string) error {
			projects, err := projectsOf(ctx, w, task.Project(a.project))
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(a, projects)
			case len(projects) == 0:
				a.print("there is no project yet; run `pablo project add` inside a repository")
			}
			a.print(a.printer(a.out).Checklist(list(projects, func(p projectJSON) listing.Item {
				if !w.ports.Files.Exists(p.Path) {
					return listing.Item{Tone: board.Bad, Name: string(p.Name), Detail: p.Path + " is gone"}
				}
				return listing.Item{Tone: board.Good, Name: string(p.Name), Detail: fmt.Sprintf("%s, tracker %s, %s", p.Path, p.Tracker, english.Count(p.Tasks, "task"))}
			})))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func newProjectRemove(a *app) *cobra.Command {
	return &cobra.Command{
		Use:               "remove NAME",
		SuggestFor:        []string{"rm", "delete"},
		Short:             "Remove a project that has no task",
		Long:              "Takes away the file that pablo wrote for the project, and keeps a copy. The repository is not touched.",
		Example:           "  pablo project remove app",
		Args:              needs(1, 1),
		ValidArgsFunction: a.completeEach(projectNames),
		RunE: a.withWorld(func(ctx context.Context, w *world, args []string) error {
			name := task.Project(args[0])
			projects, err := projectsOf(ctx, w, name)
			if err := errors.Join(w.ports.MayChange(), err, a.checkProject(ctx, w)); err != nil {
				return err
			}
			if slices.ContainsFunc(projects, func(p projectJSON) bool { return p.Name == name && p.Tasks > 0 }) {
				return fmt.Errorf("project %s still has tasks; close them first (`pablo tasks --project %s` lists them)", name, name)
			}
			keptAt, err := w.config.Remove(name)
			if err != nil {
				return err
			}
			a.print(fmt.Sprintf("removed project %s; a copy of its settings is in %s", name, keptAt))
			return files.New(w.paths.State).RemoveCaches(name)
		}),
	}
}
