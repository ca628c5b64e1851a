package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/task"
)

// EnvFlag names the file from which a supervisor takes its environment.
const EnvFlag = "env"

const (
	defaultPatience = 10 * time.Second
	lookEvery       = 20 * time.Millisecond
)

// Delegated has another program start a supervisor, such as in a window. That program has its own
// environment, so this process's goes along in a private file: on a command line anyone could read it.
type Delegated struct {
	// Dir is a private folder for those files.
	Dir string
	// Env is as for Headless.
	Env []string
	// Patience is how long the supervisor may take to start.
	Patience time.Duration
}

// Start gives the supervisor's command to open, and returns once the supervisor has started.
func (e Delegated) Start(ctx context.Context, id task.RunID, open func(words []string) error) error {
	words, err := Words(id)
	if err != nil {
		return err
	}
	if e.Patience == 0 {
		e.Patience = defaultPatience
	}
	path := filepath.Join(e.Dir, fmt.Sprintf("run-%d.env", id))
	if err := e.write(path); errors.Is(err, fs.ErrExist) {
		return nil // another pablo is opening the same window
	} else if err != nil {
		return err
	}
	defer os.Remove(path)
	if err := open(append(words, "--"+EnvFlag, path)); err != nil {
		return err
	}
	for deadline := time.Now().Add(e.Patience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(lookEvery) {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	}
	return fmt.Errorf("nothing started in the window within %s", e.Patience)
}

func (e Delegated) write(path string) error {
	if err := os.MkdirAll(e.Dir, 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > 3*e.Patience {
		_ = os.Remove(path) // its writer was killed
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strings.Join(slices.Concat(os.Environ(), e.Env), "\x00"))
	return errors.Join(err, file.Close())
}

// TakeEnv replaces this process's environment with the one that Start wrote, apart from what describes the window.
func TakeEnv(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("the run has been started some other way: %w", err)
	}
	ofWindow := func(name string) bool { return slices.Contains([]string{"TERM", "TMUX", "TMUX_PANE"}, name) }
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); !ofWindow(name) {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	for pair := range strings.SplitSeq(string(content), "\x00") {
		if name, value, _ := strings.Cut(pair, "="); name != "" && !ofWindow(name) && name != proc.TagVariable {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return errors.Join(err, os.Chdir("/"), os.Remove(path))
}

// Title names a run's window.
func Title(run task.Run) string { return fmt.Sprintf("%s-%d", run.Name, run.Task) }
