// Package termguard keeps Bubble Tea from querying the terminal as it initialises. That query would
// cost every command five seconds on a terminal that does not answer, and swallow what was typed ahead.
//
// Bubble Tea does not query a dumb terminal, so TERM says so until main calls Restore. Go initialises
// a package as soon as its imports are, and Bubble Tea waits for os and much else, which wait for
// syscall. This package must therefore import nothing but syscall.
package termguard

import "syscall"

const variable = "TERM"

var original, wasSet = syscall.Getenv(variable)

func init() {
	_ = syscall.Setenv(variable, "dumb") // fails only for a malformed name
}

// Restore puts TERM back as it was. Call it first thing in main.
func Restore() {
	if wasSet {
		_ = syscall.Setenv(variable, original)
	} else {
		_ = syscall.Unsetenv(variable)
	}
}
