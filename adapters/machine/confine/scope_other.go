//go:build !linux

package confine

// scoped has nothing to add where there are no abstract sockets.
func scoped(start func() error) error { return start() }
