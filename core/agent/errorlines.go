package agent

import (
	"slices"
	"strings"
)

// Passing reports whether a line of a test runner's output is about a test that passed.
func Passing(line string) bool {
	return startsWithAny(strings.TrimSpace(line), passingStarts) || indexOfAny(line, passingMarks) >= 0
}

// afterAnyFailure marks the lines that follow every failure, and so say nothing about its cause.
var afterAnyFailure = []string{"exit code", "exit status", "exited with status", "make: ***", "] Error ", "left out …]", "FAIL\t"}

// ErrorLines picks up to limit lines that best explain why a log ends in failure: its first errors, or else its last lines.
func ErrorLines(log string, limit int) []string {
	var errorLines, last []string
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		if line == "" || line == "FAIL" || Passing(line) || indexOfAny(line, afterAnyFailure) >= 0 {
			continue
		}
		if level, _ := severityOf(line); level > ordinary && len(errorLines) < limit && !slices.Contains(errorLines, line) {
			errorLines = append(errorLines, line)
		}
		last = append(last[max(0, len(last)-limit+1):], line)
	}
	if len(errorLines) > 0 {
		return errorLines
	}
	return last
}
