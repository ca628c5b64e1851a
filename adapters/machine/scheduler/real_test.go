//go:build realtools && linux

package scheduler_test

import (
	"os/exec"
	"testing"
)

func TestRealSystemdAcceptsTheUnits(t *testing.T) {
	s := install(t, "systemd", awkwardJob(t))
	verify := exec.Command("systemd-analyze", append([]string{"verify", "--man=no"}, s.Files()...)...)
	// It exits with 0 after many a complaint.
	if out, err := verify.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v: %s", err, out)
	}
}
