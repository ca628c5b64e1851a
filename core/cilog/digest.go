package cilog

import (
	"slices"
	"strings"

	"pablo/core/english"
)

// Digest is what is worth keeping of a log. The zero value is that of an empty one.
type Digest struct {
	// lines are in the log's order.
	lines []line
	// length is the position of the log's last line.
	length int
	failed *step
}

// Empty reports whether the job has printed nothing.
func (d Digest) Empty() bool { return len(d.lines) == 0 }

// Command is that of the step with the cause, if the log names it.
func (d Digest) Command() string {
	failed := d.failed
	if i := d.anchor(); i >= 0 {
		failed = d.lines[i].step
	}
	if failed == nil {
		return ""
	}
	return failed.command
}

// Excerpt is the lines that are worth most, in the log's order, in at most limit bytes with a prefix before each.
func (d Digest) Excerpt(limit int, prefix string) string {
	order := make([]int, len(d.lines))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return byWorth(&d.lines[a], &d.lines[b]) })
	gapCost, picked := len(prefix)+len(leftOut(d.length)), make([]bool, len(d.lines))
	joins := func(i, neighbour int) bool {
		return neighbour >= 0 && neighbour < len(picked) && picked[neighbour] && d.lines[neighbour].position-d.lines[i].position == neighbour-i
	}
	size := gapCost
	for _, i := range slices.Concat(d.causeLines(mostCauseLines), order) {
		cost := len(prefix) + len(d.lines[i].text) + 1 + gapCost
		for _, neighbour := range []int{i - 1, i + 1} {
			if joins(i, neighbour) {
				cost -= gapCost
			}
		}
		if !picked[i] && size+cost <= limit {
			picked[i], size = true, size+cost
		}
	}
	var out strings.Builder
	next := 1
	for i, l := range d.lines {
		if !picked[i] {
			continue
		}
		if l.position > next {
			out.WriteString(prefix + leftOut(l.position-next))
		}
		out.WriteString(prefix + l.text + "\n")
		next = l.position + 1
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// String is an excerpt of a size that suits one part of a prompt.
func (d Digest) String() string { return d.Excerpt(12<<10, "") }

func leftOut(lines int) string { return "[… " + english.Count(lines, "line") + " left out …]\n" }

// Covers reports whether another log adds nothing to this one, as when each job of a matrix fails alike:
// its cause and each of its sure errors are here too, though their numbers may differ.
func (d Digest) Covers(other Digest) bool {
	known := map[uint64]bool{}
	for _, l := range d.lines {
		known[shape(l.text)] = true
	}
	cause := other.causeLines(mostCauseLines)
	for i, l := range other.lines {
		if (slices.Contains(cause, i) || l.weight*l.step.share >= fault) && !known[shape(l.text)] {
			return false
		}
	}
	return len(cause) > 0
}
