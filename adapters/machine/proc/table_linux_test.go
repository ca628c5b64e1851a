package proc

import (
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"testing"
)

func TestATagIsSeenWhileItsProcessStartsAnotherProgram(t *testing.T) {
	t.Parallel()
	const again = `exec sh -c "$0" "$0"`
	tag := rand.Text()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", again, again)
	cmd.Env = append(os.Environ(), TagVariable+"="+tag)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for look := range 100 {
		table, err := processes(tag)
		if err != nil || !slices.ContainsFunc(table, func(p process) bool { return p.tagged && p.pid == cmd.Process.Pid }) {
			t.Fatalf("look %d missed it: %v", look, err)
		}
	}
}
