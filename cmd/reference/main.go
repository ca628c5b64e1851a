// Reference prints the manual of pablo's commands, as Markdown or, given "man", as a man page.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"

	"pablo/cmd/cli"
)

func main() {
	if slices.Contains(os.Args[1:], "man") {
		fmt.Print(manPage(cli.Root()))
	} else {
		fmt.Print(markdown(cli.Root()))
	}
}

const conventions = "Results go to stdout; progress, questions and errors to stderr. With no terminal there is no colour and\n" +
	"no question is asked. The exit status is 0 when done, 1 when failed, and 2 for bad usage or configuration.\n" +
	"`--once` exits 1 if anything could not be polled or an effect failed, after doing all the rest.\n"

func markdown(root *cobra.Command) string {
	return "# Commands\n\n<!-- Written by `make docs`, from each command's --help. -->\n\n" + conventions + "\nThe shapes that `--json` prints are in [JSON](json.md).\n\n" + manual(root)
}

func manPage(root *cobra.Command) string {
	// md2man makes a section of the first two levels of heading.
	subsections := strings.ReplaceAll("\n"+manual(root), "\n## ", "\n### ")
	source := fmt.Sprintf("PABLO 1 \"\" pablo \"User Commands\"\n=======\n\n# NAME\n\npablo - %s\n\n# DESCRIPTION\n\n%s\n# COMMANDS\n\n%s", root.Short, conventions, subsections) +
		"# FILES\n\n`~/.config/pablo/pablo.toml` and `projects/*.toml` beside it hold the configuration, `~/.local/state/pablo` the store and logs, " +
		"and `~/.local/share/pablo/worktrees` the worktrees. `PABLO_HOME` puts all three under one folder.\n"
	return string(md2man.Render([]byte(source)))
}

// manual leaves out a command that only groups others, and so has nothing to explain.
func manual(cmd *cobra.Command) string {
	var out strings.Builder
	if !cmd.HasSubCommands() || cmd.Long != "" {
		fmt.Fprintf(&out, "## %s\n\n", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		about := cmd.Long
		if about == "" {
			about = cmd.Short + "."
		}
		if len(cmd.Aliases) > 0 {
			about += fmt.Sprintf("\nAlso `pablo %s`.", strings.Join(cmd.Aliases, "`, `pablo "))
		}
		fmt.Fprintf(&out, "%s\n\n```\n%s\n", about, cmd.Example)
		if flags := cmd.NonInheritedFlags().FlagUsages(); flags != "" {
			fmt.Fprintf(&out, "\n%s", flags)
		}
		out.WriteString("```\n\n")
	}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden && cmd.Name() != "completion" { // whose shells each explain themselves at length
			out.WriteString(manual(sub))
		}
	}
	return out.String()
}
