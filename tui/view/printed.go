package view

import (
	"strings"

	"pablo/tui/listing"
)

// Printed is a command's own text, in the cockpit.
func (p Painter) Printed(write func(listing.Printer) string) Body {
	return Cached(func(width int) []string { return strings.Split(write(listing.New(p.theme, width, p.Now)), "\n") })
}

// Piped is that text as a pipe would get it.
func (p Painter) Piped(write func(listing.Printer) string) string {
	return write(listing.New(p.theme, 0, p.Now))
}
