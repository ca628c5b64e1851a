package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	t.Parallel()
	listed := regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z]`)
	example := regexp.MustCompile(`(?m)^Examples:\n  .*pablo`)
	seen := 0
	for commands := [][]string{nil}; len(commands) > 0; commands, seen = commands[1:], seen+1 {
		cmd := exec.Command("pablo", append(slices.Clone(commands[0]), "--help")...)
		cmd.Env = []string{"GORACE=atexit_sleep_ms=0"} // help needs no home
		help, err := cmd.Output()
		if err != nil || !example.Match(help) {
			t.Errorf("pablo %s --help has no example (%v):\n%s", strings.Join(commands[0], " "), err, help)
		}
		_, belowUsage, _ := strings.Cut(string(help), "Usage:")
		for _, match := range listed.FindAllStringSubmatch(belowUsage, -1) {
			commands = append(commands, append(slices.Clone(commands[0]), match[1]))
		}
	}
	if seen < 20 {
		t.Errorf("the help leads to only %d commands", seen)
	}
}
