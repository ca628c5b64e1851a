package fault

import "errors"

// Outage marks a failure that any other request to the host would meet too.
func Outage(err error) error { return outage{err} }

type outage struct{ error }

func (o outage) Unwrap() error { return o.error }

// IsOutage reports whether Outage has marked the error.
func IsOutage(err error) bool {
	_, is := errors.AsType[outage](err)
	return is
}
