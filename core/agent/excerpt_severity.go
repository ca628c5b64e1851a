package agent

import (
	"hash/fnv"
	"slices"
	"strings"
	"time"
	"unicode"
)

// severity is how strongly a line of a log suggests the reason for a failure.
type severity int

const (
	ordinary severity = iota
	// suspicion is a word that healthy output has too.
	suspicion
	// fault is a program's error message, which a passing test may also provoke.
	fault
	// failure is the verdict of a test runner, a compiler or the CI runner.
	failure
	severityLevels
)

var (
	passingStarts = []string{"=== RUN", "=== PAUSE", "=== CONT", "--- PASS", "--- SKIP", "PASS", "ok ", "✓", "✔", "√"}
	passingMarks  = []string{" PASSED", "... ok"}
	failureStarts = []string{"not ok ", "E   ", "error:", "error[", "Error:", "fatal:", "●", "✕", "✗", "✖", "×"}
	failureMarks  = []string{
		"##[error]", "FAIL", "panic:", "panicked at", "fatal error", "Traceback (most recent", "AssertionError",
		": error", "Failure:", "Failure/Error", "DATA RACE", "Segmentation fault", "] Error ",
	}
	faultMarks     = []string{"ERROR", "FATAL", "ERR!", "Error:", "error:", "Exception", "undefined:"}
	suspicionMarks = []string{
		"error", "fail", "fatal", "exception", "expected", "assert", " want ", "denied", "refused", "timed out",
		"not found", "no such file", "cannot ", "killed", "out of memory",
	}
	noiseStarts = []string{
		"##[endgroup]", "##[debug]", "[command]", "Download action repository ", "go: downloading ",
		"remote: Counting objects", "remote: Compressing objects", "Receiving objects:", "Resolving deltas:", "Updating files:",
	}
)

// severityOf rates a line, and gives the offset of the word that decided it.
func severityOf(line string) (severity, int) {
	switch start := strings.TrimSpace(line); {
	case startsWithAny(start, passingStarts) || indexOfAny(line, passingMarks) >= 0:
		return ordinary, 0
	case startsWithAny(start, failureStarts):
		return failure, 0
	}
	if at := indexOfAny(line, failureMarks); at >= 0 {
		return failure, at
	}
	if at := indexOfAny(line, faultMarks); at >= 0 {
		return fault, at
	}
	if at := indexOfAny(strings.ToLower(line), suspicionMarks); at >= 0 {
		// Lower case can differ in length.
		return suspicion, len(startOf(line, at))
	}
	return ordinary, 0
}

func startsWithAny(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func indexOfAny(s string, marks []string) int {
	for _, mark := range marks {
		if at := strings.Index(s, mark); at >= 0 {
			return at
		}
	}
	return -1
}

// hashWithoutNumbers is the same for lines that differ only in counters, times and ids.
func hashWithoutNumbers(line string) uint64 {
	shape := fnv.New64a()
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if !strings.ContainsAny(word, "0123456789") {
			shape.Write([]byte(word))
		}
	}
	return shape.Sum64()
}

// runnerFilter removes what the CI runner adds to a job's own output.
type runnerFilter struct {
	// inSettings is set within the list of a step's inputs and variables.
	inSettings bool
	inHeader   bool
	// cleaningUp is set after the job's last step, so that the tail is that step's.
	cleaningUp bool
}

func (f *runnerFilter) filter(raw string) (line string, keep bool) {
	line = strings.TrimRight(withoutTimestamp(raw), " \t\r")
	title, opensGroup := strings.CutPrefix(line, "##[group]")
	switch {
	case opensGroup && strings.HasPrefix(title, "Run "):
		*f = runnerFilter{inHeader: true}
	case strings.HasPrefix(line, "##[endgroup]"):
		f.inHeader, f.inSettings = false, false
	case f.inHeader && (line == "env:" || line == "with:" || strings.HasPrefix(line, "shell: ")):
		f.inSettings = true
	case line == "Post job cleanup." || line == "Cleaning up orphan processes":
		f.cleaningUp = true
	case !strings.HasPrefix(line, " "):
		f.inSettings = false
	}
	if f.cleaningUp {
		level, _ := severityOf(title)
		return title, level >= fault
	}
	return title, title != "" && !f.inSettings && !startsWithAny(title, noiseStarts)
}

// withoutTimestamp drops a leading timestamp, and the job and step columns that may come before it.
func withoutTimestamp(line string) string {
	if rest, ok := cutTimestamp(line); ok {
		return rest
	}
	_, afterJob, _ := strings.Cut(line, "\t")
	_, afterStep, _ := strings.Cut(afterJob, "\t")
	if rest, ok := cutTimestamp(afterStep); ok {
		return rest
	}
	return line
}

func cutTimestamp(line string) (rest string, ok bool) {
	stamp, rest, _ := strings.Cut(strings.TrimPrefix(line, "\uFEFF"), " ")
	if !strings.HasSuffix(stamp, "Z") {
		return "", false
	}
	_, err := time.Parse(time.RFC3339Nano, stamp)
	return rest, err == nil
}
