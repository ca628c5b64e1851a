package proc

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"
)

// Call is a process that has ended, or could not start. Nothing in it is masked.
type Call struct {
	// Words are the program and its arguments.
	Words []string
	Dir   string
	Took  time.Duration
	// Result is in pablo's own words, such as "ok" or "exit 1".
	Result string
	// Stderr is the end of what a failed command wrote there, if it has LogStderr.
	Stderr string
}

var observer atomic.Pointer[func(Call)]

// Observe passes each later call of this process to a function, which must be safe for concurrent use.
func Observe(each func(Call)) { observer.Store(&each) }

// observed runs the command's process with run, and tells the observer how it went.
func (c Command) observed(ctx context.Context, success string, run func() error) error {
	started := time.Now()
	err := run()
	each := observer.Load()
	if each == nil {
		return err
	}
	call := Call{Words: append([]string{c.Name}, c.Args...), Dir: c.Dir, Took: time.Since(started), Result: success}
	if err != nil {
		call.Result = describeFailure(ctx, err)
	}
	if failure, ran := errors.AsType[*Error](err); ran && c.LogStderr {
		call.Stderr = failure.Stderr
	}
	(*each)(call)
	return err
}

// describeFailure never quotes the error, since a context's cause or a writer's error may quote the program's output.
func describeFailure(ctx context.Context, err error) string {
	failure, ran := errors.AsType[*Error](err)
	errno, refused := errors.AsType[syscall.Errno](err)
	switch {
	case ran && failure.Timeout > 0, errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "timed out"
	case ran && failure.Code < 0:
		return "killed"
	case ran:
		return fmt.Sprint("exit ", failure.Code)
	case ctx.Err() != nil:
		return "cancelled"
	case errors.Is(err, ErrNotInstalled):
		return "not installed"
	case refused:
		return errno.Error()
	}
	return "failed"
}
