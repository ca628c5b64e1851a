package cilog

import (
	"slices"
	"strings"
)

// Outline is a whole log in steps, for a person to read.
type Outline struct {
	Steps []Step
	// Cause are the numbers of the lines that state it, the best first.
	Cause []int
	// Length is the number of the last line.
	Length int
}

// Step is a command with what it has printed.
type Step struct {
	Title  string
	Failed bool
	Lines  []Line
}

// Line is a line without the runner's markup. Its number is the one in the log's file.
type Line struct {
	Number int
	Text   string
}

// NewOutline shares the memory of the log, which must be cleaned and masked already.
func NewOutline(log string) Outline {
	var o Outline
	var r runner
	digest := Of(log)
	for _, i := range digest.causeLines(mostCauseLines) {
		o.Cause = append(o.Cause, digest.lines[i].number)
	}
	number := 0
	for raw := range strings.Lines(log) {
		number++
		content, mark := r.read(raw)
		switch {
		case mark == opensStep, mark == opensCleanUp:
			o.Steps = append(o.Steps, Step{Title: content})
			continue
		case mark == heading, mark == chatter && (content == "" || strings.HasPrefix(content, "travis_")):
			continue
		case len(o.Steps) == 0:
			o.Steps = append(o.Steps, Step{Title: "Start of the job"})
		}
		step := &o.Steps[len(o.Steps)-1]
		step.Failed = step.Failed || mark == stepFailed || mark == namesFailedStep || mark == complaint || slices.Contains(o.Cause, number)
		if mark == namesFailedStep {
			step.Title = content
			continue
		}
		step.Lines = append(step.Lines, Line{number, content})
	}
	o.Length = number
	return o
}
