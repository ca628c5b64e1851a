//go:build realtools

package tmux_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/adapters/launcher/tmux"
	"pablo/adapters/machine/supervisor"
	"pablo/core/task"
)

// TestMain stands in for the supervisor, which stays until its window is closed.
func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == supervisor.Subcommand {
		fmt.Println(supervisor.TakeEnv(os.Args[4]), "run", os.Args[2], "has", os.Getenv("MODEL_KEY"))
		time.Sleep(time.Minute)
		return
	}
	os.Exit(m.Run())
}

func TestRealTmuxRunsTheSupervisorInAWindow(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	t.Setenv("TMUX", socket+",0,0")
	ask := func(args ...string) string {
		out, _ := exec.Command("tmux", append([]string{"-f", os.DevNull, "-S", socket}, args...)...).CombinedOutput()
		return strings.TrimSpace(string(out))
	}
	launcher := tmux.Launcher{Elsewhere: supervisor.Delegated{Dir: filepath.Join(t.TempDir(), "it's a folder")}}
	run := task.Run{RunSummary: task.RunSummary{ID: 4, Name: task.CIAnalyst}, Task: 2}
	if err := launcher.Launch(t.Context(), run); err == nil {
		t.Fatal("with no server, the launch was not refused")
	}

	if out := ask("new-session", "-d", "-n", "mine", "sleep 60"); out != "" {
		t.Fatal(out)
	}
	t.Cleanup(func() { ask("kill-server") })
	t.Setenv("MODEL_KEY", "what-the-server-lacks")
	if err := launcher.Launch(t.Context(), run); err != nil {
		t.Fatal(err)
	}
	if windows := ask("list-windows", "-F", "#{window_name}:#{window_active}"); windows != "mine:1\nci-analyst-2:0" {
		t.Errorf("windows:\n%s", windows)
	}
	const want = "<nil> run 4 has what-the-server-lacks"
	for deadline := time.Now().Add(time.Minute); ask("capture-pane", "-p", "-t", ":ci-analyst-2") != want; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the window shows %q", ask("capture-pane", "-p", "-t", ":ci-analyst-2"))
		}
	}
}
