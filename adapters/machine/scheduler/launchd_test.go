package scheduler

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheJobIsLoadedOnceLaunchdHasLetGoOfIt(t *testing.T) {
	bin := t.TempDir()
	const refusesAtFirst = `#!/bin/sh
[ "$1" = bootstrap ] || exit 0
[ -e "$0.asked" ] || { : >"$0.asked"; echo 'Bootstrap failed: 5: Input/output error' >&2; exit 5; }`
	if err := os.WriteFile(filepath.Join(bin, "launchctl"), []byte(refusesAtFirst), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	if err := (launchd{dir: t.TempDir()}).Install(t.Context(), Job{Program: "/bin/pablo"}); err != nil {
		t.Error(err)
	}
}
