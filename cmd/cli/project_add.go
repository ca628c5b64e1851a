package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"pablo/adapters/config"
	"pablo/adapters/setup/inspect"
	"pablo/core/board"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/settings"
	"pablo/core/setup"
	"pablo/core/task"
	"pablo/tui/listing"
)

func newProjectAdd(a *app) *cobra.Command {
	var given projectForm
	var accept bool
	cmd := &cobra.Command{
		Use:        "add [PATH]",
		SuggestFor: []string{"new", "create"},
		Short:      "Add a repository, with the settings that it shows",
		Long: `Detects the repository, its base, tracker keys in recent branches, ignored .env files or
.worktreeinclude, the setup command and checks that never finish. On a terminal it lets
you correct each; elsewhere flags do. Lists are separated by commas. It writes a file of
its own under projects/, and never rewrites one of yours.`,
		Example: `  pablo project add
  pablo project add ~/code/shop --tracker jira --keys SHOP --yes`,
		Args:              needs(0, 1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	for _, field := range given.fields() {
		cmd.Flags().StringVar(field.value, field.flag, "", field.usage)
	}
	completeFlag(cmd, "tracker", cobra.FixedCompletions(trackerNames(), cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().BoolVarP(&accept, "yes", "y", false, "ask nothing")
	cmd.RunE = a.withWorld(func(ctx context.Context, w *world, args []string) error {
		loaded, err := w.config.Load()
		if err := errors.Join(w.ports.MayChange(), err); err != nil {
			return err
		}
		if a.project != "" && !cmd.Flags().Changed("name") {
			_ = cmd.Flags().Set("name", a.project) // the flag exists, and takes any text
		}
		found, err := a.inspect(ctx, w, args, given.repo)
		if err != nil {
			return err
		}
		existing := projectAt(loaded, found.Clone)
		if existing != "" && !w.config.Bare(existing, found.Clone) {
			if given != (projectForm{}) && given != (projectForm{name: string(existing)}) {
				return fmt.Errorf("%s is project %s already; change its settings in its file, or `pablo project remove %s` first", found.Clone, existing, existing)
			}
			a.print(fmt.Sprintf("%s is project %s already", found.Clone, existing))
			return nil
		}
		proposal := setup.Propose(found.Signs, cmp.Or(loaded.Defaults.Rules.CI.StuckAfter, settings.Defaults().Defaults.Rules.CI.StuckAfter), w.ports.Clock())
		detected := newProjectForm(cmp.Or(existing, loaded.UnusedName(found.Remotes.Upstream.Repo)), found, proposal)
		form := detected
		open := form.takeFlags(cmd, given)
		if accept || !a.canAsk() {
			open = nil
		}
		return a.fillUntil(ctx, open, func() error {
			if existing != "" && form.name != string(existing) {
				return fmt.Errorf("%s is project %s already; to rename it, `pablo project remove %s` first", found.Clone, existing, existing)
			}
			return a.addProject(w, found.Clone, form, form.repo != detected.repo || given.repo != "", form.base != detected.base)
		})
	})
	return cmd
}

func (a *app) inspect(ctx context.Context, w *world, args []string, repo string) (inspect.Repository, error) {
	dir, err := filepath.Abs(cmp.Or(strings.Join(args, ""), "."))
	if err != nil {
		return inspect.Repository{}, err
	}
	var want task.Repo
	if repo != "" {
		want, err = config.ParseRepo(repo)
		if err != nil {
			return inspect.Repository{}, fault.Usagef("--repo: %s", err)
		}
	}
	a.progress("looking at the repository")
	found, err := inspect.Inspector{Git: newGit(false), Forges: w.ports.Forges, ForgeAt: w.ports.ForgeAt, Programs: programs().Trackers}.Inspect(ctx, dir, want)
	if errors.Is(err, git.ErrNotARepository) {
		return found, fmt.Errorf("%w; give the path of a clone", err)
	}
	a.warn(list(found.Unseen, error.Error))
	return found, err
}

func projectAt(settings settings.Settings, clone string) task.Project {
	here, err := os.Stat(clone)
	for _, project := range settings.Projects {
		if there, thereErr := os.Stat(project.Path); err == nil && thereErr == nil && os.SameFile(here, there) {
			return project.Name
		}
	}
	return ""
}

// addProject writes the repository and the base only where they are not the remote's, so that they follow it.
func (a *app) addProject(w *world, clone string, form projectForm, ownRepo, ownBase bool) error {
	project := config.NewProject{Name: task.Project(form.name), Path: clone, Proposal: setup.Proposal{
		Tracker: task.Tracker(form.tracker), Keys: splitList(form.keys), Copy: splitList(form.copy), Setup: form.setup, IgnoreChecks: splitList(form.ignore),
	}}
	if ownRepo {
		project.Repo = form.repo
	}
	if ownBase {
		project.Base = task.Branch(form.base)
	}
	if err := w.config.Add(project); err != nil {
		if mistake, is := errors.AsType[*fault.ConfigError](err); is {
			return fault.Usagef("nothing was added: %s", mistake.Problem)
		}
		return err
	}
	var items []listing.Item
	for _, field := range form.fields()[1:] {
		if *field.value != "" {
			items = append(items, listing.Item{Tone: board.Good, Name: field.flag, Detail: *field.value})
		}
	}
	a.print(fmt.Sprintf("added project %s in %s", project.Name, w.paths.ProjectFile(project.Name)))
	a.print(a.printer(a.out).Checklist(items))
	if len(project.Keys) > 0 && w.ports.Forges[task.Forge(project.Tracker)] != nil {
		var names, programs []string
		for _, tracker := range adapters.Trackers {
			if tracker.Program.Name != "" {
				names, programs = append(names, string(tracker.Name)), append(programs, tracker.Program.Name)
			}
		}
		a.warn([]string{fmt.Sprintf("the branches have tracker keys; with %s installed, set tracker to %s in that file",
			strings.Join(programs, " or "), strings.Join(names, " or "))})
	}
	a.hint("`pablo adopt --all --project %s` takes on your open pull requests", project.Name)
	return nil
}
