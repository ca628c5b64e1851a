package opencode_test

import (
	"strings"
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/core/expect"
)

func TestAPersonsSessionLoadsTheStatusPluginOfTheVersionThatLastRan(t *testing.T) {
	t.Setenv("OPENCODE_CONFIG", "")
	harness, versioned := subject.New(t), subject
	request := subject.Request(t, "")
	reopen := func() string { return strings.Join(harness.Reopen(request.Profile, request.Dir, "ses_kettle"), " ") }
	for _, c := range []struct{ version, want string }{
		{"1.18.33", "status-1.json npm_config_fetch_retries=0 opencode --session ses_kettle"},
		{"2.2.5", "status-2.json opencode --session ses_kettle --standalone"},
	} {
		versioned.Install = installAs(c.version)
		if result := harnesstest.Run(t.Context(), harness, versioned.Request(t, "answer=Yes\n"+subject.Answer)); result.Err != nil {
			t.Fatal(result.Err)
		}
		expect.Contains(t, reopen(), "env OPENCODE_CONFIG=", c.want)
	}
	t.Setenv("OPENCODE_CONFIG", "/mine.json")
	if got := reopen(); got != "opencode --session ses_kettle" {
		t.Errorf("the user's own file is replaced: %s", got)
	}
}
