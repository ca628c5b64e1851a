package text

import "strings"

// WithCure adds what to do about a disk that is full or closed. Any write can meet those, so they are
// explained where errors are shown rather than at each write.
func WithCure(problem string) string {
	const full = "the disk is full; free some space and try again"
	lower := strings.ToLower(problem)
	switch {
	case strings.Contains(problem, full):
		return problem
	case strings.Contains(lower, "no space left on device"), strings.Contains(lower, "disk quota exceeded"):
		return problem + "; " + full
	case strings.HasSuffix(problem, ": read-only file system"), strings.HasSuffix(problem, ": permission denied"):
		return problem + "; check that path's owner and mode, and that its disk is not read-only"
	}
	return problem
}
