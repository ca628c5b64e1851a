package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pablo/adapters/machine/owned"
	"pablo/adapters/machine/scheduler"
	"pablo/core/agent"
	"pablo/core/board"
	"pablo/core/settings"
	"pablo/tui/listing"
)

func newInstall(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "install",
		SuggestFor: []string{"init", "setup"},
		Short:      "Set up the timer, the harness's command and shell completion",
		Long: `Has systemd or launchd poll every five minutes, with the PATH that you have now, adds
/pablo-commit-and-pr to the harness, and installs completion for your shells. It ends
with doctor. It can be run again, and touches no file that pablo did not write.`,
		Example: "  pablo install",
		Args:    needs(0, 0),
	}
	cmd.RunE = a.withWorld(func(ctx context.Context, w *world, _ []string) error {
		settings, err := w.config.Load()
		if err := errors.Join(w.ports.MayChange(), err, a.checkProject(ctx, w)); err != nil {
			return err
		}
		items := slices.Concat(a.installCommands(w, settings), a.installCompletions(cmd.Root()))
		timer, cronLine := a.installTimer(ctx, w)
		items = append(items, timer)
		a.print(a.printer(a.out).Checklist(items))
		a.print(cronLine + "\n")
		err = a.runDoctor(ctx, w, false)
		if slices.ContainsFunc(items, func(item listing.Item) bool { return item.Tone == board.Bad }) {
			return errReported
		}
		return err
	})
	return cmd
}

func installed(name, detail string, err error) listing.Item {
	switch {
	case errors.Is(err, owned.ErrForeign):
		return listing.Item{Tone: board.Warning, Name: name, Detail: err.Error() + "; move it away to get pablo's"}
	case err != nil:
		return listing.Item{Tone: board.Bad, Name: name, Detail: err.Error()}
	}
	return listing.Item{Tone: board.Good, Name: name, Detail: detail}
}

func (a *app) installTimer(ctx context.Context, w *world) (_ listing.Item, cronLine string) {
	job, err := scheduler.ThisJob(func(name string) string {
		if name == "PABLO_HOME" && a.getenv(name) != "" {
			return w.paths.Config // it may have been relative
		}
		return a.getenv(name)
	}, adapters.Variables())
	if err != nil {
		return installed("timer", "", err), ""
	}
	for _, s := range scheduler.All(a.getenv) {
		if s.Available(ctx) {
			return installed("timer", strings.Join(s.Files(), ", "), s.Install(ctx, job)), ""
		}
	}
	cronLine, err = job.CronLine(w.paths.State)
	if err != nil {
		return installed("timer", "", err), ""
	}
	return listing.Item{Tone: board.Warning, Name: "timer", Detail: "neither systemd nor launchd runs for you here; add this line with `crontab -e`:"}, cronLine + "\n"
}

// installCommands serves the harnesses that are configured, and those that the user merely has.
func (a *app) installCommands(w *world, loaded settings.Settings) []listing.Item {
	var items []listing.Item
	for _, file := range adapters.Commands(a.getenv) {
		configured := slices.ContainsFunc(append(slices.Clip(loaded.Projects), loaded.Defaults), func(p settings.Project) bool {
			return p.Agents.Default.Harness == file.Harness
		})
		if configured || w.ports.Harnesses[file.Harness].Installed(agent.Profile{Harness: file.Harness}) == nil {
			items = append(items, installed(string(file.Harness)+" command", file.Path, owned.Write(file.Path, file.Content)))
		}
	}
	return items
}

func newUninstall(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove what install has set up",
		Long:    "Stops the timer and removes the files that pablo wrote. Tasks, worktrees and the configuration stay.",
		Example: "  pablo uninstall",
		Args:    needs(0, 0),
		RunE: a.withWorld(func(ctx context.Context, w *world, _ []string) error {
			if err := errors.Join(w.ports.MayChange(), a.checkProject(ctx, w)); err != nil {
				return err
			}
			removed, err := a.uninstall(ctx, w)
			for _, path := range removed {
				a.print("removed " + path)
			}
			if len(removed) == 0 && err == nil {
				a.print("nothing of pablo's is installed")
			}
			return err
		}),
	}
}

func (a *app) uninstall(ctx context.Context, w *world) (removed []string, err error) {
	for _, s := range scheduler.All(a.getenv) {
		files, timerErr := scheduler.Uninstall(ctx, s)
		removed = append(removed, files...)
		if timerErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.Name(), timerErr))
		}
	}
	paths := slices.Concat(adapters.Files(w.home), []string{scheduler.CronScript(w.paths.State)}, list(a.completions(), func(c completion) string { return c.path }))
	for _, path := range paths {
		gone, removeErr := owned.Remove(path)
		err = errors.Join(err, removeErr)
		if gone {
			removed = append(removed, path)
		}
	}
	return removed, errors.Join(err, scheduler.ForgetRuns(w.paths.State))
}
