package cilog

import (
	"cmp"
	"slices"
	"strings"

	"pablo/core/task"
	"pablo/core/text"
)

// A cause is short enough for a card and an alert.
const (
	mostCauseLines = 5
	longestCause   = 800
)

// score is how likely a line is to be the cause, or the first line of it.
func (l *line) score() float32 {
	if l.kind != plain {
		return 0
	}
	// A verdict counts wherever it is. A lesser error that much has followed is one that the step survived.
	nearness := 1 / (1 + float32(l.fromEnd)/30)
	if l.weight <= fault {
		return l.weight * (0.55 + 0.6*nearness) * l.step.share
	}
	return l.weight * (1 + 0.15*nearness) * l.step.share
}

// anchor is the index of the line that best states the cause, or -1 if none stands out.
func (d Digest) anchor() int { return d.bestBesides(nil) }

// bestBesides prefers another kind of error to more of the same: a failed assertion after a failed test's name.
func (d Digest) bestBesides(taken []int) int {
	best, highest := -1, float32(trouble*0.7)
	for i := range d.lines {
		score := d.lines[i].score()
		if slices.ContainsFunc(taken, func(j int) bool { return d.lines[j].sign == d.lines[i].sign }) {
			score *= 0.6
		}
		if score > highest && !d.repeats(i, taken) {
			best, highest = i, score
		}
	}
	return best
}

func (d Digest) repeats(i int, taken []int) bool {
	return slices.ContainsFunc(taken, func(j int) bool { return strings.TrimSpace(d.lines[i].text) == strings.TrimSpace(d.lines[j].text) })
}

// causeLines are the indexes of the best error and the lines that explain it, then of the next best.
// With no error that stands out, they are the failing step's last words.
func (d Digest) causeLines(limit int) (taken []int) {
	first := d.anchor()
	for at := first; at >= 0 && len(taken) < limit; at = d.bestBesides(taken) {
		if d.lines[at].step != d.lines[first].step || d.lines[at].score() < d.lines[first].score()/2 {
			break
		}
		before := slices.DeleteFunc(d.leadUp(at), func(i int) bool { return d.repeats(i, taken) })
		before = before[max(0, len(before)-(limit-len(taken)-1)):]
		taken = d.explain(append(append(taken, before...), at), limit)
	}
	if len(taken) == 0 || len(taken) < limit && d.lines[first].weight <= trouble {
		taken = d.lastWords(taken, limit)
		slices.Sort(taken)
	}
	return taken
}

// leadUp is what says where an error is, for the tools that print that first.
func (d Digest) leadUp(at int) (before []int) {
	const reach, mostDetails = 30, 3
	l := d.lines[at]
	for i := at - 1; i >= max(0, at-reach) && l.position-d.lines[i].position == at-i; i-- {
		switch earlier := d.lines[i]; {
		case l.sign == underFile:
			if indent(earlier.text) == 0 {
				return []int{i}
			}
		case l.sign == "^--- FAIL" && indent(earlier.text) > indent(l.text) && len(before) < mostDetails: // `go test -v`
			before = slices.Insert(before, 0, i)
		case l.sign == "^× " && earlier.sign == atPlace: // Biome
			return []int{i}
		default:
			return before
		}
	}
	return before
}

// explain adds what follows the last line taken, up to the end of its report.
func (d Digest) explain(taken []int, limit int) []int {
	const reach, mostUnrelated = 12, 2
	at := taken[len(taken)-1]
	first, unrelated := d.lines[at], 0
	for i := at + 1; i < len(d.lines) && len(taken) < limit && unrelated < mostUnrelated; i++ {
		l := d.lines[i]
		if l.position-first.position > min(reach, i-at) || l.step != first.step || l.kind == success || l.kind == aftermath || l.sign == first.sign {
			break
		}
		if l.kind != plain || d.repeats(i, taken) {
			continue
		}
		if l.weight == 0 && indent(l.text) <= indent(first.text) {
			unrelated++
		}
		taken = append(taken, i)
	}
	return taken
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func (d Digest) lastWords(taken []int, limit int) []int {
	failed := d.failed
	if len(taken) > 0 {
		failed = d.lines[taken[0]].step
	}
	for _, wanted := range []kind{plain, aftermath} {
		for i := len(d.lines) - 1; i >= 0 && len(taken) < limit; i-- {
			if l := d.lines[i]; l.step == failed && l.kind == wanted && !d.repeats(i, taken) {
				taken = append(taken, i)
			}
		}
		if len(taken) > 0 {
			break
		}
	}
	return taken
}

// Errors are up to limit lines that best say why the log ends in failure.
func (d Digest) Errors(limit int) (lines []string) {
	for _, i := range d.causeLines(limit) {
		lines = append(lines, text.Line(strings.TrimPrefix(d.lines[i].text, ComplaintMark)))
	}
	return lines
}

// Cause says why a check has failed, in at most five lines and 800 bytes. Annotations come first where they
// add to the log: by naming a file, or by telling what the job did not live to print.
func (d Digest) Cause(annotations []task.Annotation) string {
	const mostAnnotations = 3
	fromLog := d.Errors(mostCauseLines)
	var lines []string
	for _, note := range annotations {
		said := text.FirstLine(note.Message)
		logged := slices.ContainsFunc(d.lines, func(l line) bool { return strings.Contains(text.Line(l.text), text.Cut(said, longestLine/2)) })
		if said == "" || rate(said).kind == aftermath || note.Path == "" && logged || len(lines) == mostAnnotations && len(fromLog) > 0 {
			continue
		}
		fromLog = slices.DeleteFunc(fromLog, func(line string) bool { return strings.HasSuffix(line, said) })
		if line := text.Line(note.String()); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	lines = append(lines, fromLog...)
	return fit(lines[:min(len(lines), mostCauseLines)])
}

// fit shortens the longest lines first.
func fit(lines []string) string {
	order := make([]*string, len(lines))
	for i := range lines {
		order[i] = &lines[i]
	}
	slices.SortFunc(order, func(a, b *string) int { return cmp.Compare(len(*a), len(*b)) })
	room := longestCause - len(lines)
	for served, line := range order {
		*line = text.Cut(*line, room/(len(order)-served))
		room -= len(*line)
	}
	return strings.Join(lines, "\n")
}
