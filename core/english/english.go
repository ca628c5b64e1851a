// Package english words the counts, lists and durations in pablo's own sentences.
package english

import (
	"fmt"
	"strings"
	"time"
)

// Count is "1 check" or "2 checks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// All is "a, b and c".
func All(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// Some is All for a few names, and otherwise "a, b, c and 2 more".
func Some(names []string) string {
	const shown = 3
	if len(names) <= shown+1 {
		return All(names)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Duration is spelled as in the configuration: "2h", "1h30m".
func Duration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// Constant turns a forge's TIMED_OUT into "timed out".
func Constant[Name ~string](name Name) string {
	return strings.ToLower(strings.ReplaceAll(string(name), "_", " "))
}
