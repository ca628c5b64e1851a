package harness_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"pablo/adapters/harness"
	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
	"pablo/core/expect"
)

func TestFlagsAreHeldAgainstTheHelp(t *testing.T) {
	arguments := func(request agent.Request) []string {
		args := []string{"run", "--title=Kettle", "--model", request.Profile.Model, "-c", "key=value", "-"}
		if !request.Profile.ReadOnly() {
			args = append(args, "--write")
		}
		return args
	}
	for script, want := range map[string]string{
		`echo "-c, --config  --title=TEXT  [--model|--write]"`: "<nil>",
		`echo "-c --title --model --write" >&2`:                "<nil>",
		`echo "-c --title --models --no-write"`:                "`kettle run --help` does not list --model, --write, which pablo passes",
		`echo "--color --title --model --write"`:               "does not list -c,",
		`echo "no command named $1" >&2; exit 2`:               "no command named run",
		`echo 1.0`:                                             harness.ErrNoHelp.Error(),
	} {
		bin := t.TempDir()
		harnesstest.Write(t, bin, map[string]string{"stand-in": "#!/bin/sh\n" + script})
		harnesstest.OnPath("kettle")(t, filepath.Join(bin, "stand-in"))
		expect.Contains(t, fmt.Sprint(harness.CLI{Program: "kettle"}.Takes(t.Context(), "run", arguments)), want)
	}
}
