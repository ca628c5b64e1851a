// Package fault holds the errors that ports and commands have in common.
package fault

import (
	"errors"
	"fmt"
	"time"

	"pablo/core/text"
)

// ErrNotFound is for a record, branch, issue or pull request that certainly does not exist.
var ErrNotFound = errors.New("not found")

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

// Brief is an error as it can be stored and shown on one line.
func Brief(err error) string { return text.Brief(err.Error()) }

// Usagef makes a *UsageError.
func Usagef(format string, args ...any) error {
	return &UsageError{Problem: fmt.Sprintf(format, args...)}
}

// IsUsage reports whether an error is a *UsageError.
func IsUsage(err error) bool {
	_, is := errors.AsType[*UsageError](err)
	return is
}

// BesidesConfig drops a mistake in the configuration, despite which the engine answers a screen.
func BesidesConfig(err error) error {
	if _, is := errors.AsType[*ConfigError](err); is {
		return nil
	}
	return err
}

// HiddenError is the failure of a confined program that has complained of a path which the sandbox keeps from it.
type HiddenError struct {
	Err error
	// Hint names the path and the cure.
	Hint string
}

func (e *HiddenError) Error() string { return e.Err.Error() }
func (e *HiddenError) Unwrap() error { return e.Err }
