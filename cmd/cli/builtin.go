package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"pablo/core/fault"
)

// finishBuiltIns gives cobra's own commands their examples, and has them refuse what they do not know.
func finishBuiltIns(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Short, cmd.Long, cmd.Example = "Explain a command", "", "  pablo help draft"
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, unknown, _ := root.Find(args) // what it cannot find is left in unknown
				return unknownCommand(topic, unknown)
			}
		case "completion":
			finishCompletion(cmd)
		}
	}
}

func finishCompletion(cmd *cobra.Command) {
	cmd.Short, cmd.Example = "Print a shell's completion script", "  source <(pablo completion bash)"
	cmd.Long = "Prints the completion script for bash, zsh, fish or powershell. `pablo install` sets it up for you."
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		return fault.Usagef("name a shell: bash, zsh, fish or powershell")
	}
	for _, shell := range cmd.Commands() {
		shell.Example = fmt.Sprintf("  pablo completion %s > pablo.%[1]s", shell.Name())
	}
}
