package forgekit

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"pablo/core/fault"
	"pablo/core/forge/asuser"
	"pablo/core/task"
)

// rejection is an error after which certainly nothing has changed. status is zero if the request was never sent.
type rejection struct {
	status int
	error
}

func (r rejection) Unwrap() error { return r.error }

func (r rejection) Is(target error) bool {
	return r.status == http.StatusNotFound && target == fault.ErrNotFound
}

// Rejectf is a request that the forge has turned down with that HTTP status, or would.
func Rejectf(status int, format string, args ...any) error {
	return rejection{status, fmt.Errorf(format, args...)}
}

// Unsent is a request that never reached the forge.
func Unsent(err error) error { return rejection{error: err} }

// StatusOf is zero for an error that is no answer of the forge's.
func StatusOf(err error) int {
	r, _ := errors.AsType[rejection](err)
	return r.status
}

// Refused marks the errors of which a deed in the user's name needs to know that it did nothing.
func Refused(err error) error {
	if _, certain := errors.AsType[rejection](err); certain {
		return &asuser.RefusedError{Err: err}
	}
	return err
}

// RateLimited is the outage that a response with status 429 tells of.
func RateLimited(host task.Host, res *Response) error {
	return fault.Outage(rejection{res.Status, &fault.RateLimitError{Source: string(host), Until: time.Now().Add(RetryAfter(res.Header))}})
}

// About names the subject of an error, unless that is the whole host's.
func About(subject string, err error) error {
	if err == nil || fault.IsOutage(err) {
		return err
	}
	return fmt.Errorf("%s: %w", subject, err)
}
