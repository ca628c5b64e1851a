package termguard_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pablo/tui/termguard"

	"github.com/creack/pty"
)

func TestACommandAsksTheTerminalNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("building pablo is slow")
	}
	t.Parallel()
	home := t.TempDir()
	program := filepath.Join(home, "pablo")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", program, "pablo/cmd/pablo").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), program, "no-such-command")
	cmd.Dir, cmd.Env = home, []string{"TERM=xterm-256color", "HOME=" + home, "PABLO_HOME=" + home}
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	written, _ := io.ReadAll(terminal) // Linux ends a terminal's output with an error
	_ = cmd.Wait()

	for _, query := range []string{"\x1b]", "\x1b[6n", "\x1b[c"} {
		if strings.Contains(string(written), query) {
			t.Errorf("%q holds the query %q", written, query)
		}
	}
	if !strings.Contains(string(written), "no-such-command") || !strings.Contains(string(written), "\x1b[0m") {
		t.Errorf("%q should be an error in colour, with TERM restored", written)
	}
}

func TestTheTerminalIsDumbUntilItIsRestored(t *testing.T) {
	if got := os.Getenv("TERM"); got != "dumb" {
		t.Errorf("TERM is %q as the program starts", got)
	}
	t.Setenv("TERM", "changed")
	termguard.Restore()
	if got := os.Getenv("TERM"); got == "changed" {
		t.Errorf("TERM is still %q", got)
	}
}
