package opencode

import (
	"slices"
	"testing"

	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
)

func TestOnlyAProvidersKeyIsOpenCodesLogin(t *testing.T) {
	harnesstest.Write(t, harnesstest.Home(t), map[string]string{".config/opencode/opencode.jsonc": `{
		"mcp": {"forge": {"environment": {"TOKEN": "{env:GITLAB_TOKEN}"}}}, // the model is our own
		"provider": {"own": {"options": {"apiKey": "{env:OWN_KEY}"}}}}`})
	t.Setenv("GITLAB_TOKEN", "made-up")
	t.Setenv("OWN_KEY", "made-up")
	if kept := needs(agent.Request{}).Variables; !slices.Contains(kept, "OWN_KEY") || slices.Contains(kept, "GITLAB_TOKEN") {
		t.Errorf("it keeps %v", kept)
	}
}
