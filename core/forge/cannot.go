package forge

import "fmt"

// CannotError is for something that a forge has no way to do, so that trying again is no use. It says what the user can do.
type CannotError struct{ Reason string }

func (e *CannotError) Error() string { return e.Reason }

// Cannotf makes a *CannotError.
func Cannotf(format string, args ...any) error {
	return &CannotError{Reason: fmt.Sprintf(format, args...)}
}
