package pi

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pablo/adapters/harness"
	"pablo/adapters/harness/harnesstest"
	"pablo/core/agent"
	"pablo/core/sandbox"
)

func TestTheKeyOfTheProviderInUseIsLeftToPi(t *testing.T) {
	home := t.TempDir()
	t.Setenv("PI_CODING_AGENT_DIR", home)
	if err := os.WriteFile(filepath.Join(home, "settings.json"), []byte(`{"defaultProvider": "nvidia"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for model, want := range map[string]string{"": "NVIDIA_API_KEY", "huggingface/small": "HF_TOKEN"} {
		got := needs(agent.Request{Profile: agent.Profile{Model: model}}, harness.Guard{}).Variables
		if !slices.Contains(got, want) || slices.Contains(got, "NVIDIA_API_KEY") && slices.Contains(got, "HF_TOKEN") {
			t.Errorf("with the model %q it gets %v, want %s alone", model, got, want)
		}
	}
}

func TestTheSessionsOfOtherFoldersStayHidden(t *testing.T) {
	home := t.TempDir()
	t.Setenv("PI_CODING_AGENT_DIR", home)
	harnesstest.Write(t, home, map[string]string{"sessions/--other--/1_theirs.jsonl": "", "sessions/--earlier--/2_mine.jsonl": ""})
	opened := needs(agent.Request{Dir: "/usr/lib", Session: "mine"}, harness.Guard{}).Sessions
	for name, want := range map[string]bool{"--usr-lib--": true, "--earlier--": true, "--other--": false} {
		opens := func(folder string) bool {
			return folder != "" && sandbox.Within(folder, filepath.Join(home, "sessions", name))
		}
		if slices.ContainsFunc(opened, opens) != want {
			t.Errorf("%s is open: %t, by %v", name, !want, opened)
		}
	}
}
