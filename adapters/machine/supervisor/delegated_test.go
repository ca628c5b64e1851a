package supervisor_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"pablo/adapters/machine/supervisor"
)

func TestTheEnvironmentTravelsInAPrivateFile(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("MODEL_KEY", "made-up\nkey=1")
	t.Setenv("TERM", "of-the-launcher")
	t.Setenv("ADDED", "")
	elsewhere := supervisor.Delegated{Dir: t.TempDir(), Env: []string{"ADDED=yes"}}
	err := elsewhere.Start(t.Context(), 4, func(words []string) error {
		if line := strings.Join(words, " "); strings.Contains(line, "made-up") || !strings.Contains(line, " supervise 4 --env ") {
			t.Errorf("command: %s", line)
		}
		file := words[len(words)-1]
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the file is not private: %v, %v", info, err)
		}
		second := elsewhere.Start(t.Context(), 4, func([]string) error { return errors.New("a second window was opened") })
		t.Setenv("MODEL_KEY", "stale")
		t.Setenv("STRAY", "1")
		t.Setenv("TERM", "of-the-window")
		return errors.Join(second, supervisor.TakeEnv(file))
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"MODEL_KEY": "made-up\nkey=1", "ADDED": "yes", "STRAY": "", "TERM": "of-the-window"} {
		if got := os.Getenv(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestAWindowInWhichNothingStartsIsARefusal(t *testing.T) {
	elsewhere := supervisor.Delegated{Dir: t.TempDir(), Patience: time.Millisecond}
	if err := elsewhere.Start(t.Context(), 4, func([]string) error { return nil }); err == nil {
		t.Error("no error")
	}
	if left, _ := os.ReadDir(elsewhere.Dir); len(left) > 0 {
		t.Errorf("the environment was left in %v", left)
	}
}
