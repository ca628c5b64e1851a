package engine

import (
	"errors"
	"fmt"
	"time"
)

// What a port can answer besides plain failure. Adapters wrap these with the particulars.
var (
	// ErrNotFound is for a record, branch, issue or pull request that certainly does not exist.
	ErrNotFound = errors.New("not found")
	// ErrNotARepository is for a folder that is in no git repository.
	ErrNotARepository = errors.New("not in a git repository")
	// ErrNoDrafts is for a repository that cannot have draft pull requests.
	ErrNoDrafts = errors.New("the repository has no draft pull requests")
	// ErrNoLog is for a check whose log the forge does not hold.
	ErrNoLog = errors.New("the forge holds no log for this check")
	// ErrLocked is for a lock that someone else holds.
	ErrLocked = errors.New("locked")
)

// RateLimitError says that a source has asked pablo to wait.
type RateLimitError struct {
	Source string
	Until  time.Time
}

func (e *RateLimitError) Error() string {
	return fmt.Sprintf("%s's rate limit is reached; pablo waits until %s", e.Source, e.Until.Local().Format("15:04"))
}

// ConfigError is a mistake in the configuration.
type ConfigError struct {
	File string
	// Line is zero where no one line is to blame.
	Line int
	// Problem names the cause and the cure.
	Problem string
}

func (e *ConfigError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.File, e.Problem)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Problem)
}

// UsageError is a request that could never work as it was put.
type UsageError struct{ Problem string }

func (e *UsageError) Error() string { return e.Problem }

func usagef(format string, args ...any) error {
	return &UsageError{Problem: fmt.Sprintf(format, args...)}
}
