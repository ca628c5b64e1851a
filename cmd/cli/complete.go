package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/text"
)

// completer offers the words for one argument.
type completer func(query.Snapshot) []string

// completeEach gives each argument its own completer. Completion reads the store alone.
func (a *app) completeEach(completers ...completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		e, err := a.engine()
		if err != nil || len(args) >= len(completers) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		snapshot, _ := e.Snapshot(cmd.Context(), query.Filter{Project: task.Project(a.project)})
		return completers[len(args)](snapshot), cobra.ShellCompDirectiveNoFileComp
	}
}

// fileNames leaves completion to the shell.
func fileNames(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails only for a flag that does not exist
}

func (a *app) completeProjects(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	a.project = ""
	return a.completeEach(projectNames)(cmd, nil, typed)
}

func (a *app) completeTasks(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.completeEach(taskNames)(cmd, nil, typed)
}

// inboxNames offers the issues, or the pull requests, that had no task when the inbox was last fetched.
func inboxNames(pulls bool) completer {
	return func(snapshot query.Snapshot) []string {
		var names []string
		for _, item := range snapshot.Inbox.Items {
			switch {
			case pulls && item.Pull != nil:
				names = append(names, cobra.CompletionWithDesc(string(item.Pull.Branch), text.Line(item.Pull.Title)))
			case !pulls && item.Issue != nil:
				key := string(item.Issue.Ref.Key)
				if strings.HasPrefix(key, "#") {
					key = string(item.Project) + key
				}
				names = append(names, cobra.CompletionWithDesc(key, text.Line(item.Issue.Title)))
			}
		}
		return names
	}
}

func projectNames(snapshot query.Snapshot) []string {
	return list(snapshot.Projects, func(name task.Project) string { return string(name) })
}

func taskNames(snapshot query.Snapshot) []string {
	var names []string
	for _, card := range snapshot.Board.Cards() {
		about := text.Line(card.Title)
		names = append(names, cobra.CompletionWithDesc(strconv.Itoa(int(card.ID)), about), cobra.CompletionWithDesc(string(card.Branch), about))
		if !lookup.IsNumber(card.Name) && card.Name[0] != '#' { // a shell takes # for a comment
			names = append(names, cobra.CompletionWithDesc(card.Name, about))
		}
	}
	return names
}

func stateNames(snapshot query.Snapshot) []string {
	var names []string
	for _, lane := range snapshot.Board.Lanes {
		if lane.State != task.Closed {
			names = append(names, string(lane.State))
		}
	}
	return names
}

func agentNames(snapshot query.Snapshot) []string {
	seen := map[task.Agent]bool{}
	var names []string
	for _, project := range snapshot.Projects {
		for _, name := range snapshot.Agents[project] {
			if !seen[name] {
				seen[name], names = true, append(names, string(name))
			}
		}
	}
	return names
}

func activeRuns(snapshot query.Snapshot) []string {
	return list(snapshot.Active, func(run task.Run) string {
		return cobra.CompletionWithDesc(strconv.Itoa(int(run.ID)), fmt.Sprintf("%s of task %d", run.Name, run.Task))
	})
}
