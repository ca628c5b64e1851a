package harness_test

import (
	"os"
	"path/filepath"
	"testing"

	"pablo/adapters/harness"
	"pablo/adapters/harness/harnesstest"
	"pablo/adapters/machine/files"
	"pablo/core/agent"
)

func TestACopyRunsNothingOfTheCheckoutAndTakesNothingFromOutside(t *testing.T) {
	request, outside := harnesstest.NewRequest(t, agent.Profile{}), t.TempDir()
	harnesstest.Home(t)
	harnesstest.Commit(t, request.Dir, map[string]string{"notes/diary": "ours", "watch": "touch ran"})
	harnesstest.Git(t, request.Dir, "config", "core.fsmonitor", "sh watch")
	harnesstest.Write(t, outside, map[string]string{"diary": "private"})
	notes := filepath.Join(request.Dir, "notes")
	if os.RemoveAll(notes) != nil || os.Symlink(outside, notes) != nil {
		t.Fatal("the folder should become a link")
	}

	place, err := harness.Copies{StateDir: t.TempDir(), In: func(string) bool { return true }}.Enter(t.Context(), request, func(agent.Event) {})
	if err != nil || !files.Exists(filepath.Join(place.Dir, "watch")) {
		t.Fatalf("there is no copy: %v", err)
	}
	for _, file := range []string{filepath.Join(request.Dir, "ran"), filepath.Join(place.Dir, "notes", "diary")} {
		if files.Exists(file) {
			t.Errorf("%s is there", file)
		}
	}
}

func TestAGuideIsNeverASecretFile(t *testing.T) {
	dir := t.TempDir()
	harnesstest.Write(t, dir, map[string]string{".env": "PIN=1234", "CLAUDE.md": "Be brief."})
	if err := os.Symlink(".env", filepath.Join(dir, "AGENTS.md")); err != nil {
		t.Fatal(err)
	}
	if _, content := harness.Guide(dir); content != "Be brief." {
		t.Errorf("the guide is %q", content)
	}
}
