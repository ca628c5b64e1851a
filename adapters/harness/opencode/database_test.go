package opencode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/core/agent"
	"pablo/core/expect"
)

func TestASessionReopensInTheDatabaseInWhichItBegan(t *testing.T) {
	h := New(t.TempDir())
	own := h.databaseNamed("kettle")
	if err := h.noteDatabase("ses_own", own); err != nil {
		t.Fatal(err)
	}
	expect.Contains(t, strings.Join(h.Reopen(agent.Profile{}, "", "ses_own"), " "), "env OPENCODE_DB="+filepath.Join(own.dir, "opencode.db")+" opencode")
	expect.Lacks(t, strings.Join(h.Reopen(agent.Profile{}, "", "ses_users"), " "), "OPENCODE_DB")

	t.Setenv(databaseVariable, filepath.Join(own.dir, "opencode.db"))
	if got, err := h.databaseFor(t.Context(), openCode1, agent.Request{}, nil); err != nil || got.dir != "" || os.Getenv(databaseVariable) != "" {
		t.Errorf("a run that began in a reopened session has %q and %q: %v", got.dir, os.Getenv(databaseVariable), err)
	}
}

func TestALoginThatRenewsItselfIsNotCopied(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv(databaseVariable, filepath.Join(bin, "users.db"))
	for reply, want := range map[string]struct {
		version majorVersion
		renews  bool
	}{
		"count(*)\n0": {openCode1, false}, "count(*)\n10": {openCode1, true},
		`[{"value":{"type":"key"}}]`: {openCode2, false}, `[{"value":{"type":"key"}},{"value":{"type":"oauth"}}]`: {openCode2, true},
	} {
		if err := os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\necho '"+reply+"'"), 0o700); err != nil {
			t.Fatal(err)
		}
		if _, renews, err := storedLogins(t.Context(), want.version, agent.Request{Dir: bin}); err != nil || renews != want.renews {
			t.Errorf("%s: %t, %v", reply, renews, err)
		}
	}
}
