// Package failure tells whether two failures are the same one.
package failure

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pablo/core/cilog"
	"pablo/core/task"
	"pablo/core/text"
)

// stagnantAfter is a failure and its return after each of the next two attempts.
const stagnantAfter = 3

// Failure is a gate or a check that is red.
type Failure struct {
	Name   string `json:"name"`
	Output string `json:"output,omitempty"`
	// Log is the file with all of the output, if there is one.
	Log string `json:"log,omitempty"`
}

// Gate is the failure of a red gate.
func Gate(gate task.GateResult) Failure {
	return Failure{Name: "the gate `" + gate.Command + "`", Output: gate.Output}
}

// CheckName is what the failure of a check is called.
func CheckName(check task.Check) string {
	return "the check `" + strings.TrimPrefix(check.Workflow+" / "+check.Name, " / ") + "`"
}

// Among reports whether one of the failures has the name.
func Among(failures []Failure, name string) bool {
	return slices.ContainsFunc(failures, func(f Failure) bool { return f.Name == name })
}

// incidental matches what differs between two runs of one failure. Other numbers stay: a new value is progress.
var incidental = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\d{4}[-/]\d\d[-/]\d\d(?:[T ]|\b)`, `\d\d:\d\d:\d\d(?:[.,]\d+)?Z?`,
		`\b\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?|m|min)\b`,
		`\b0x[0-9a-fA-F]+\b`, `\b[0-9a-f]{12,}\b`, `\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-`,
		`(?:^|[\s"'(=])/(?:[^\s/:"']+/)+`, `\btmp\.\w+`,
		`:\d+(?::\d+)?\b`, `\(\d+,\d+\)`, `(?i:\b(?:line|pid|goroutine|port|seed|duration_ms)[ :=]+[\d.]+)`,
	}, "|"))
})

func shapesOf(lines []string) []string {
	shapes := make([]string, len(lines))
	for i, line := range lines {
		shapes[i] = text.Line(incidental().ReplaceAllString(strings.TrimPrefix(line, cilog.ComplaintMark), " "))
	}
	return shapes
}

func sign(lines []string) task.Signature {
	shapes := shapesOf(lines)
	// Tests that run in parallel report in any order.
	slices.Sort(shapes)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(shapes), "\n")))
	return task.Signature(hex.EncodeToString(sum[:6]))
}

// Exact is the same only while nothing that matters has changed about any of the failures.
func Exact(failures ...Failure) task.Signature {
	var lines []string
	for _, f := range failures {
		lines = append(lines, f.Name)
		lines = append(lines, slices.DeleteFunc(strings.Split(f.Output, "\n"), cilog.Passing)...)
	}
	return sign(lines)
}

// Signature looks at the error alone, so that it is the same in another log or project.
func (f Failure) Signature() task.Signature { return sign(f.errorLines()) }

const betweenLines = " · "

// Headline is the failure on one line.
func (f Failure) Headline() string {
	const longest = 200
	return text.Cut(text.Line(strings.Join(f.errorLines(), betweenLines)), longest)
}

func (f Failure) errorLines() []string {
	const enough = 3
	if lines := cilog.Of(f.Output).Errors(enough); len(lines) > 0 {
		return lines
	}
	return []string{f.Name + " failed"}
}

// Stagnant reports whether the latest failure has come back unchanged after each of two attempts to mend it.
func Stagnant(history []task.Signature) bool {
	if len(history) < stagnantAfter {
		return false
	}
	last := history[len(history)-stagnantAfter:]
	return last[0] != "" && !slices.ContainsFunc(last, func(s task.Signature) bool { return s != last[0] })
}

// Recall picks the lessons that are about one of the failures: by signature, or else by having all the lines that
// a lesson quotes. So a lesson outlasts a change in which lines are taken for the error.
func Recall(lessons []task.Lesson, failures []Failure) []task.Lesson {
	if len(lessons) == 0 {
		return nil
	}
	signatures, outputs := make([]task.Signature, len(failures)), make([]string, len(failures))
	for i, f := range failures {
		signatures[i], outputs[i] = f.Signature(), "\n"+strings.Join(shapesOf(strings.Split(f.Output, "\n")), "\n")+"\n"
	}
	return slices.DeleteFunc(slices.Clone(lessons), func(lesson task.Lesson) bool {
		return !slices.Contains(signatures, lesson.Signature) && !slices.ContainsFunc(outputs, quotedBy(lesson.Failure))
	})
}

// quotedBy tests the shapes of an output, each between newlines, for those of a headline.
func quotedBy(headline string) func(output string) bool {
	end := "\n"
	if whole, cut := strings.CutSuffix(headline, "…"); cut { // its last word may be half of one
		headline, end = strings.TrimSuffix(whole[:max(0, strings.LastIndexByte(whole, ' '))], " ·"), ""
	}
	quoted := shapesOf(strings.Split(headline, betweenLines))
	for i := range len(quoted) - 1 {
		quoted[i] += "\n"
	}
	quoted[len(quoted)-1] += end
	return func(output string) bool {
		return strings.TrimSpace(quoted[0]) != "" && !slices.ContainsFunc(quoted, func(line string) bool { return !strings.Contains(output, "\n"+line) })
	}
}

// Remember adds lessons to those that are known, keeping the newest for each signature, and no more than fit a list.
func Remember(known, learnt []task.Lesson) []task.Lesson {
	const most = 200
	for _, lesson := range learnt {
		known = append(slices.DeleteFunc(known, func(old task.Lesson) bool { return old.Signature == lesson.Signature }), lesson)
	}
	return known[max(0, len(known)-most):]
}
