package agent

import (
	"slices"
	"strings"
)

// Passing reports whether a line of a test runner's output tells of something that went well.
func Passing(line string) bool {
	return startsWithAny(strings.TrimSpace(line), passingStarts) || indexOfAny(line, passingMarks) >= 0
}

// aftermath is what follows any failure, whatever its cause.
var aftermath = []string{"exit code", "exit status", "exited with status", "make: ***", "] Error ", "left out …]", "FAIL\t"}

// Telling picks up to limit lines that say most about why a log ends in failure: its first alarming ones, or else its last.
func Telling(log string, limit int) []string {
	var alarming, last []string
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		if line == "" || line == "FAIL" || Passing(line) || indexOfAny(line, aftermath) >= 0 {
			continue
		}
		if level, _ := alarmOf(line); level > calm && len(alarming) < limit && !slices.Contains(alarming, line) {
			alarming = append(alarming, line)
		}
		last = append(last[max(0, len(last)-limit+1):], line)
	}
	if len(alarming) > 0 {
		return alarming
	}
	return last
}
