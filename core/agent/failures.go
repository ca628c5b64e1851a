package agent

import (
	"slices"
	"strings"

	"pablo/core/cilog"
	"pablo/core/lists"
	"pablo/core/task"
)

// longestExcerpt is all the room that one log gets, however much there is: the model is sent it again at every step.
const longestExcerpt = 20 << 10

// Failure is a failing check with its log, if that could be read.
type Failure struct {
	Check task.Check
	Found task.Failure
	Log   cilog.Digest
	// Path is the file with all of the log.
	Path string
}

// Crowded reports whether the logs of the failures need room that the diff would otherwise have.
func Crowded(failures []Failure) bool {
	const few = 3
	return len(failures) > few && len(distinct(failures)) > few
}

// distinct groups the failures whose logs add nothing to that of an earlier one, which leads their group.
func distinct(failures []Failure) (groups [][]Failure) {
	for _, f := range failures {
		alike := func(group []Failure) bool {
			if f.Log.Empty() {
				return f.Found.Cause != "" && f.Found.Cause == group[0].Found.Cause
			}
			return group[0].Log.Covers(f.Log)
		}
		if i := slices.IndexFunc(groups, alike); i >= 0 {
			groups[i] = append(groups[i], f)
		} else {
			groups = append(groups, []Failure{f})
		}
	}
	return groups
}

func (w materialWriter) failures(failures []Failure) block {
	return group{heading: "## Failing checks", floor: failureFloor}.of(lists.Map(distinct(failures), w.failure)...)
}

// failure leads with the cause, and leaves the log whatever room remains.
func (w materialWriter) failure(alike []Failure) block {
	f := alike[0]
	shown := strings.Split(f.Found.Cause, "\n")
	var others strings.Builder
	for _, other := range alike[1:] {
		others.WriteString(describeCheck(other) + field("Full log", other.Path))
		own := slices.DeleteFunc(strings.Split(other.Found.Cause, "\n"), func(line string) bool { return slices.Contains(shown, line) })
		others.WriteString(field("Where its cause differs", strings.Join(own, "\n")))
	}
	var log block = remark("No log is available for this check.")
	if !f.Log.Empty() {
		log = logExcerpt{f.Log, len(f.Log.Excerpt(longestExcerpt, quoteMark))}
	}
	return group{heading: "### Check"}.of(
		w.quoted("Details:", describeCheck(f)+field("Description", f.Check.Description)+field("Link", f.Check.URL)),
		w.quoted("The likely cause, which code has picked out and may have got wrong:", f.Found.Cause),
		w.quoted("The command of the step that failed:", f.Log.Command()),
		w.quoted("These checks fail in the same way:", others.String()),
		w.quoted("The full log is in this file:", f.Path),
		log,
	)
}

func describeCheck(f Failure) string {
	onBase := map[task.Verdict]string{task.Red: "fails too", task.Green: "passes", task.Pending: "has not finished", task.Unknown: "no result is known"}
	return field("Name", f.Check.Name) + field("Workflow", f.Check.Workflow) + field("Result", string(f.Check.State)) +
		field("On the base branch", onBase[f.Found.Base]) + field("Failed and then passed on one commit before", f.Found.Flakes.String())
}

// logExcerpt is cut once, when its room is known. Its log was masked as it was read.
type logExcerpt struct {
	log     cilog.Digest
	longest int
}

const logLabel = "From the log:\n"

func (l logExcerpt) size() int { return len(logLabel) + l.longest + len("\n\n") }

func (l logExcerpt) render(budget int) string {
	lines := l.log.Excerpt(min(longestExcerpt, budget-len(logLabel)-len("\n\n")), quoteMark)
	if lines == "" {
		return ""
	}
	return logLabel + lines + "\n\n"
}
