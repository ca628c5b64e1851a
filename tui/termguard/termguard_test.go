package termguard_test

import (
	"go/build"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestACommandAsksTheTerminalNothing(t *testing.T) {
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

func TestItWaitsForNothingButSyscall(t *testing.T) {
	t.Parallel()
	pkg, err := build.ImportDir(".", 0)
	if err != nil || !slices.Equal(pkg.Imports, []string{"syscall"}) {
		t.Errorf("imports %v (%v); with more, Bubble Tea may initialise first", pkg.Imports, err)
	}
}
