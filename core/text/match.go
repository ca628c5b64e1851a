package text

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// HasAny reports whether any of the parts is in s.
func HasAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// Says reports whether any of the lower-case phrases is in what was said.
func Says(said string, phrases ...string) bool { return HasAny(strings.ToLower(said), phrases...) }

// Pattern is compiled when it is first used.
func Pattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// LiteralGlob is the glob that matches just that path.
func LiteralGlob(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(path)
}
