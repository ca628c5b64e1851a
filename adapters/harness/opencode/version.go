package opencode

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"time"

	"pablo/adapters/harness"
	"pablo/adapters/machine/proc"
	"pablo/core/agent"
)

// majorVersion is OpenCode 1 or 2. Both have the same program name and configuration, but take different flags.
type majorVersion int

const (
	openCode1 majorVersion = iota + 1
	openCode2
)

// majorVersionFor asks before each run, since a version manager can change the program behind an unchanged path.
// A wrong guess is safe: each version refuses a flag of the other's.
func majorVersionFor(ctx context.Context, request agent.Request) majorVersion {
	// The run itself will say what is wrong with a program that fails here.
	var out bytes.Buffer
	_ = harness.Ask(ctx, request, needs(request), proc.Command{Name: program, Args: []string{"--version"}, Stdout: &out, Timeout: time.Minute})
	if major := regexp.MustCompile(`(\d+)\.\d+`).FindSubmatch(out.Bytes()); major != nil && !slices.Contains([]string{"0", "1"}, string(major[1])) {
		return openCode2
	}
	return openCode1
}

func (v majorVersion) arguments(request agent.Request, name string) []string {
	profile := request.Profile
	// A title spares a call to the model. It is joined to its flag since it may begin with a dash.
	args := slices.Concat([]string{"run", "--format", "json", "--agent", name, "--title=" + harness.Title(request)}, harness.Flag("--session", request.Session))
	if v == openCode1 {
		return slices.Concat(args, []string{"--dir", request.Dir}, harness.Flag("--model", profile.Model), harness.Flag("--variant", profile.Effort))
	}
	if profile.Effort != "" {
		profile.Model += "#" + profile.Effort
	}
	// The shared service would outlive the run, and has neither its agent nor its environment.
	return slices.Concat(args, []string{"--standalone"}, harness.Flag("--model", profile.Model))
}
