package text

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Says reports whether any of the lower-case phrases is in what was said.
func Says(said string, phrases ...string) bool {
	said = strings.ToLower(said)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
}

// Pattern is compiled when it is first used.
func Pattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
