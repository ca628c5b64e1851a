package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pablo/adapters/config"
)

// unknownCommand is the argument rule of a command that has only subcommands.
func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	problem := fmt.Sprintf("there is no command %q", args[0])
	if meant, known := meantCommand(cmd, args[0]); known {
		problem += "; did you mean " + meant + "?"
	}
	return errors.New(problem)
}

// meantCommand knows slips of the finger, and what other tools call the same thing.
func meantCommand(parent *cobra.Command, typed string) (string, bool) {
	var names []string
	for _, cmd := range parent.Commands() {
		for _, synonym := range cmd.SuggestFor {
			if strings.EqualFold(typed, synonym) {
				return cmd.Name(), true
			}
		}
		if !cmd.Hidden {
			names = append(names, cmd.Name())
		}
	}
	if !parent.HasParent() {
		switch {
		case typed == "version":
			return "--version", true
		case typed == "poll", typed == "once", typed == "refresh":
			return "--once", true
		case typed == "config", typed == "settings":
			return "doctor, which checks the configuration and says where it is", true
		case typed != "" && strings.Trim(typed, "0123456789") == "":
			return "`pablo show " + typed + "`", true
		}
	}
	return config.Nearest(typed, names)
}

// unknownFlag adds the flag that was probably meant.
func unknownFlag(cmd *cobra.Command, err error) error {
	typed, unknown := strings.CutPrefix(err.Error(), "unknown flag: --")
	if !unknown {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if meant, found := config.Nearest(typed, names); found {
		return fmt.Errorf("%w; did you mean --%s?", err, meant)
	}
	return err
}

// needs is an argument rule whose error says what is wrong, and shows the command's form.
func needs(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return misuse(cmd, "%s is missing", firstRequired(cmd))
		case len(args) > most:
			return misuse(cmd, "%q is one argument too many", args[most])
		}
		return nil
	}
}

func firstRequired(cmd *cobra.Command) string {
	for _, word := range strings.Fields(cmd.Use)[1:] {
		if !strings.HasPrefix(word, "[") {
			return word
		}
	}
	return "an argument"
}

func misuse(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s\nusage: %s", fmt.Sprintf(format, args...), strings.TrimSuffix(cmd.UseLine(), " [flags]"))
}
