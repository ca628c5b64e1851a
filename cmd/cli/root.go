package cli

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"pablo/core/engine"
	"pablo/core/fault"
)

// version is set by the Makefile.
var version string

func newRoot(a *app) *cobra.Command {
	var once onceOptions
	var showVersion bool
	root := &cobra.Command{
		Use:   "pablo",
		Short: "A cockpit that takes each task from its issue to its merge",
		Long: `pablo gives each task a branch and a worktree, watches CI, reviews and QA, launches
the right coding agent when something happens, and shows whose turn it is.

With no command it opens the cockpit, or with no terminal lists the tasks.
TASK is an id, an issue key, a branch, a URL, or '#12' for an issue or pull request,
in quotes for the shell. Inside a task's worktree it can be left out.

No configuration is needed. Settings go in ~/.config/pablo/pablo.toml, and
"pablo doctor" checks them.`,
		Example: `  pablo demo           # try it on made-up work
  pablo adopt --all    # put your open pull requests on the board
  pablo                # open the cockpit
  pablo start 12       # begin work on issue #12
  pablo --once         # poll once, as the timer does`,
		SilenceErrors: true,
		SilenceUsage:  true,
		Args: func(cmd *cobra.Command, args []string) error {
			if showVersion {
				return nil
			}
			return unknownCommand(cmd, args)
		},
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmd.ValidateFlagGroups()
			a.parsed = err == nil
			if a.verbose {
				a.debugLog.Show(a.say)
			}
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case showVersion:
				a.print("pablo " + programVersion())
				return nil
			case once.enabled:
				return a.pollOnce(cmd.Context(), once)
			case once.dryRun:
				return fault.Usagef("--dry-run goes with --once")
			case once.json || !isTerminal(a.in) || !isTerminal(a.out):
				return a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
					a.registerHere(ctx, e)
					return a.listTasks(&tasksOptions{json: once.json})(ctx, e, args)
				})(cmd, nil)
			}
			w, err := a.world()
			if err != nil {
				return err
			}
			return a.cockpit(cmd.Context(), w, cockpitOptions{where: a.where()})
		},
	}
	root.SetOut(a.out)
	root.SetErr(a.err)
	root.SetFlagErrorFunc(unknownFlag)
	// Cobra's own flag can be worded only with a template, which would link text/template in.
	root.Flags().BoolVarP(&showVersion, "version", "v", false, "print the version")
	root.Flags().BoolVar(&once.enabled, "once", false, "poll once, act, and exit, leaving agents running")
	root.Flags().BoolVar(&once.json, "json", false, "print JSON")
	root.Flags().BoolVar(&once.dryRun, "dry-run", false, "with --once: say what would happen, and change nothing")
	root.PersistentFlags().StringVar(&a.project, "project", "", "narrow the command to the project of this `name`")
	root.PersistentFlags().BoolVar(&a.verbose, "verbose", false, "show on stderr each program that pablo runs")
	completeFlag(root, "project", a.completeProjects)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)

	cobra.EnableCommandSorting = false
	group(root, "Work on a task:", newStart(a), newAdopt(a), newDraft(a), newReady(a), newMerge(a), newRerun(a), newSync(a), newLink(a),
		newPark(a), newResume(a), newToggleWaiting(a), newMove(a), newDismiss(a), newApprove(a), newDeny(a), newClose(a), newSaved(a))
	group(root, "Answer a review:", newThreads(a), newReply(a), newResolve(a), newApply(a), newSend(a))
	group(root, "Review for others:", newReviews(a), newReview(a))
	group(root, "Look:", newTasks(a), newShow(a), newStatus(a), newDigest(a), newStats(a), newIssues(a), newPRs(a), newPath(a), newStates(a), newWeb(a), newExport(a))
	group(root, "Agents:", newAgent(a), newTell(a), newRuns(a), newLogs(a), newStop(a), newSession(a), newOpen(a), newSupervise(a))
	group(root, "Workflows:", newRun(a), newPlan(a), newBrief(a), newLessons(a), newSandbox(a))
	group(root, "Set up:", newDemo(a), newProject(a), newProjectNew(a), newDoctor(a), newInstall(a), newUninstall(a))
	root.SetHelpCommandGroupID("Set up:")
	root.SetCompletionCommandGroupID("Set up:")
	finishBuiltIns(root)
	return root
}

func group(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func programVersion() string {
	if info, built := debug.ReadBuildInfo(); version == "" && built {
		return info.Main.Version
	}
	return version
}
