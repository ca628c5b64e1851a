package scheduler

import (
	"os"
	"path/filepath"
	"testing"
)

func launchctl(t *testing.T, script string) launchd {
	t.Helper()
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "launchctl"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	return launchd{dir: t.TempDir()}
}

func TestTheJobIsLoadedWhateverLaunchdHadOfIt(t *testing.T) {
	for name, script := range map[string]string{
		"still held": `[ "$1" = bootstrap ] || exit 0
			[ -e "$0.asked" ] || { : >"$0.asked"; echo 'Bootstrap failed: 5: Input/output error' >&2; exit 5; }`,
		"in a poll": `[ "$1" != bootout ] || { echo 'Boot-out failed: 36: Operation now in progress' >&2; exit 36; }`,
		"disabled": `case $1 in print) exit 113;; enable) : >"$0.enabled";; esac
			[ -e "$0.enabled" ] || { echo 'Bootstrap failed: 119: Service is disabled' >&2; exit 119; }`,
	} {
		if err := launchctl(t, script).Install(t.Context(), Job{Program: "/bin/pablo"}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLaunchdIsOfNoUseWithNobodyAtTheScreen(t *testing.T) {
	if launchctl(t, `echo 'Could not print domain: 125: Domain does not support specified action' >&2; exit 125`).Available(t.Context()) {
		t.Error("it is said to be available")
	}
}
