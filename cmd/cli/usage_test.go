package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// accept is how far a command line gets before anything is done.
func accept(words []string) error {
	cmd, rest, err := Root().Find(words)
	if err != nil {
		return err
	}
	if err := cmd.ParseFlags(rest); err != nil {
		return cmd.FlagErrorFunc()(cmd, err)
	}
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}

func TestBadUsageSaysWhatIsWrong(t *testing.T) {
	for line, want := range map[string]string{
		"taks":           `there is no command "taks"; did you mean tasks?`,
		"ls":             `there is no command "ls"; did you mean tasks?`,
		"version":        `there is no command "version"; did you mean --version?`,
		"poll":           `there is no command "poll"; did you mean --once?`,
		"3":              "there is no command \"3\"; did you mean `pablo show 3`?",
		"xylophone":      `there is no command "xylophone"`,
		"project rm app": `there is no command "rm"; did you mean remove?`,
		"tasks --jsn":    "unknown flag: --jsn; did you mean --json?",
		"tasks --projec": "unknown flag: --projec; did you mean --project?",
		"tasks --zzz":    "unknown flag: --zzz",
		"run":            "WORKFLOW is missing\nusage: pablo run WORKFLOW [TASK]",
		"move 2":         "STATE is missing\nusage: pablo move [TASK] STATE",
		"park 1 2":       "\"2\" is one argument too many\nusage: pablo park [TASK]",
	} {
		if err := accept(strings.Fields(line)); err == nil || err.Error() != want {
			t.Errorf("pablo %s: got %q, want %q", line, err, want)
		}
	}
}

func TestEveryCommandHasExamplesThatItAccepts(t *testing.T) {
	word := regexp.MustCompile(`"[^"]*"|\S+`)
	for commands := []*cobra.Command{Root()}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		cmd := commands[0]
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of its own: %q", cmd.CommandPath(), cmd.Example)
		}
		for line := range strings.Lines(cmd.Example) {
			_, call, _ := strings.Cut(line, "pablo")
			for _, end := range []string{")", " >", " |", "  #"} {
				call, _, _ = strings.Cut(call, end)
			}
			if err := accept(word.FindAllString(call, -1)); err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
	}
}
