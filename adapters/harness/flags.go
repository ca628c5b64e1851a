package harness

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/agent"
)

// ErrNoHelp is for a program whose help names no flag at all, so that nothing can be told from it.
var ErrNoHelp = errors.New("its help lists no flags")

// fullRequests are an analyst's and a writer's, with every setting that can become a flag.
func fullRequests() []agent.Request {
	analyst := agent.Request{
		Name: "analyst", Dir: "/", EvidenceDir: "/", Session: "session",
		Profile: agent.Profile{Model: "model", Effort: "high", Limits: agent.Limits{Budget: 1}},
	}
	writer := analyst
	writer.Profile.Writes = []string{"**"}
	return []agent.Request{analyst, writer}
}

// Takes holds the flags that pablo would pass against the program's help for a subcommand, which may be empty.
func (c CLI) Takes(ctx context.Context, subcommand string, arguments func(agent.Request) []string) error {
	var out, errOut strings.Builder // some programs print their help as an error
	help := append(strings.Fields(subcommand), "--help")
	err := proc.Command{Name: c.Program, Args: help, Dir: "/", Stdout: &out, Stderr: &errOut, Timeout: time.Minute}.Run(ctx)
	if err != nil {
		return fmt.Errorf("%w; %s", err, c.cure())
	}
	flag := regexp.MustCompile(`(?:^|[^\w-])(--?[a-zA-Z][\w-]*)`)
	var known, missing []string
	for _, match := range flag.FindAllStringSubmatch(out.String()+"\n"+errOut.String(), -1) {
		known = append(known, match[1])
	}
	if len(known) == 0 {
		return ErrNoHelp
	}
	for _, request := range fullRequests() {
		for _, argument := range arguments(request) {
			name, _, _ := strings.Cut(argument, "=")
			if len(name) > 1 && name[0] == '-' && !slices.Contains(known, name) && !slices.Contains(missing, name) {
				missing = append(missing, name)
			}
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("`%s %s` does not list %s, which pablo passes; %s", c.Program, strings.Join(help, " "), strings.Join(missing, ", "), c.cure())
	}
	return nil
}

func (c CLI) cure() string {
	return fmt.Sprintf("upgrade it (npm install -g %s) or pablo, whichever is older, or choose another agents.harness", c.Package)
}
