//go:build realtools && linux

package scheduler_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pablo/adapters/machine/scheduler"
)

func TestRealSystemdAcceptsTheUnits(t *testing.T) {
	s := install(t, "systemd", awkwardJob(t))
	verify := exec.Command("systemd-analyze", append([]string{"verify", "--man=no"}, s.Files()...)...)
	// It exits with 0 after many a complaint.
	if out, err := verify.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestRealSystemdFindsUnitsInAFolderThatOnlyTheShellKnows(t *testing.T) {
	program, err := exec.LookPath("systemctl")
	if err != nil {
		t.Fatal(err)
	}
	home, bin, config := t.TempDir(), t.TempDir(), t.TempDir()
	// Offline it works on the files alone, and so can start nothing.
	script(t, filepath.Join(bin, "systemctl"), `exec env -i SYSTEMD_OFFLINE=1 HOME=`+home+` XDG_RUNTIME_DIR=`+home+` `+program+` $(echo "$@" | sed s/--now//)`)
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	s := scheduler.All(func(name string) string { return map[string]string{"HOME": home, "XDG_CONFIG_HOME": config}[name] })[0]
	links := func(pattern string) int {
		found, _ := fs.Glob(os.DirFS(home), ".config/systemd/user/"+pattern)
		return len(found)
	}
	if err := s.Install(t.Context(), awkwardJob(t)); err != nil || links("pablo.*") != 2 || links("timers.target.wants/pablo.timer") != 1 {
		t.Fatalf("the timer is not enabled: %v", err)
	}
	if err := s.Stop(t.Context()); err != nil || links("pablo.*")+links("*/pablo.*") > 0 {
		t.Errorf("a link is left: %v", err)
	}
}
