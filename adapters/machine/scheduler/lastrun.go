package scheduler

import (
	"os"
	"path/filepath"
	"time"
)

// LastRun is how the timer's last poll went. It is a file apart from the store, since it may have to
// say that the store could not be opened.
type LastRun struct {
	At time.Time
	// Problems is empty if all went well.
	Problems string
}

func lastRunFile(stateDir string) string { return filepath.Join(stateDir, "timer.txt") }

// RecordRun notes that the timer has just run.
func RecordRun(stateDir, problems string) error {
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(lastRunFile(stateDir), []byte(problems), 0o600)
}

// ReadLastRun reports false if the timer has never run.
func ReadLastRun(stateDir string) (LastRun, bool) {
	info, err := os.Stat(lastRunFile(stateDir))
	if err != nil {
		return LastRun{}, false
	}
	problems, err := os.ReadFile(lastRunFile(stateDir))
	return LastRun{At: info.ModTime(), Problems: string(problems)}, err == nil
}

// ForgetRuns is for a timer that has been removed.
func ForgetRuns(stateDir string) error { return os.RemoveAll(lastRunFile(stateDir)) }
