package agent

import (
	"maps"
	"slices"
	"strings"
)

const (
	maxLogExcerpt = 12 << 10
	// minLogTail is the tail's share however many errors there are.
	minLogTail  = 3 << 10
	maxLogLine  = 400
	linesBefore = 5
	linesAfter  = 10
	// errorsPerEnd is how many of the first and of the last errors are kept.
	errorsPerEnd = 24
	maxShapes    = 1 << 14
	// gapCost is at least the length of a line that marks a gap.
	gapCost = 40
)

// NewLogExcerpter keeps the lines around a CI log's errors, wherever they are, and its tail.
func NewLogExcerpter() Excerpter {
	return &excerpter{digest: &logDigest{shapes: map[uint64]bool{}}}
}

type numberedLine struct {
	number int
	text   string
}

// errorContext is a line that looks like an error, with the lines around it.
type errorContext struct {
	lines []numberedLine
	until int
}

// errorContexts keeps the first ones, which tend to be causes, and the last ones, which tend to be summaries.
type errorContexts struct{ first, last []*errorContext }

func (s *errorContexts) add(found *errorContext) {
	if len(s.first) < errorsPerEnd {
		s.first = append(s.first, found)
		return
	}
	s.last = append(s.last, found)
	s.last = s.last[max(0, len(s.last)-errorsPerEnd):]
}

// outsideIn lists them from both ends towards the middle.
func (s *errorContexts) outsideIn() []*errorContext {
	all := slices.Concat(s.first, s.last)
	ordered := make([]*errorContext, len(all))
	for i := range all {
		if i%2 == 0 {
			ordered[i] = all[i/2]
		} else {
			ordered[i] = all[len(all)-1-i/2]
		}
	}
	return ordered
}

type logDigest struct {
	runner   runnerFilter
	lines    int
	tail     []numberedLine
	tailSize int
	// bySeverity files a repeated error as ordinary, so that it is shown only if there is room.
	bySeverity [severityLevels]errorContexts
	open       []*errorContext
	// shapes are hashes of the error lines seen so far, so that one that repeats cannot crowd out a rare one.
	shapes map[uint64]bool
}

func (d *logDigest) take(raw string) {
	content, keep := d.runner.filter(raw)
	if !keep {
		return
	}
	level, at := severityOf(content)
	d.lines++
	line := numberedLine{d.lines, around(content, at)}
	if level != ordinary {
		if !d.isNew(line.text) {
			level = ordinary
		}
		found := &errorContext{lines: make([]numberedLine, 0, linesBefore+1+linesAfter), until: line.number + linesAfter}
		found.lines = append(found.lines, d.tail[max(0, len(d.tail)-linesBefore):]...)
		d.bySeverity[level].add(found)
		d.open = append(d.open, found)
	}
	for _, open := range d.open {
		open.lines = append(open.lines, line)
	}
	d.open = slices.DeleteFunc(d.open, func(s *errorContext) bool { return s.until == line.number })

	d.tail = append(d.tail, line)
	for d.tailSize += len(line.text) + 1; d.tailSize > maxLogExcerpt; d.tail = d.tail[1:] {
		d.tailSize -= len(d.tail[0].text) + 1
	}
}

func (d *logDigest) isNew(line string) bool {
	shape := hashWithoutNumbers(line)
	if d.shapes[shape] {
		return false
	}
	if len(d.shapes) == maxShapes {
		clear(d.shapes)
	}
	d.shapes[shape] = true
	return true
}

// around shortens a long line to the part around an offset.
func around(line string, at int) string {
	if len(line) <= maxLogLine {
		return line
	}
	if at > maxLogLine/2 {
		line = "…" + endOf(line[:at], maxLogLine/4) + line[at:]
	}
	if len(line) > maxLogLine {
		line = startOf(line, maxLogLine) + "…"
	}
	return line
}

func (d *logDigest) excerpt() string {
	picked := selection{lines: map[int]string{}, size: gapCost}
	picked.addBackwards(d.tail, minLogTail)
	for level := failure; level >= ordinary; level-- {
		for _, found := range d.bySeverity[level].outsideIn() {
			picked.add(found.lines, maxLogExcerpt)
		}
	}
	picked.addBackwards(d.tail, maxLogExcerpt)
	return picked.String()
}

// selection is the lines chosen for an excerpt, by number.
type selection struct {
	lines map[int]string
	size  int
}

// add takes consecutive lines, all or none, and reports whether they fitted.
func (s *selection) add(lines []numberedLine, limit int) bool {
	cost, touches := 0, s.has(lines[0].number-1) || s.has(lines[len(lines)-1].number+1)
	for _, line := range lines {
		if s.has(line.number) {
			touches = true
		} else {
			cost += len(line.text) + 1
		}
	}
	if !touches {
		cost += gapCost
	}
	if s.size+cost > limit {
		return false
	}
	s.size += cost
	for _, line := range lines {
		s.lines[line.number] = line.text
	}
	return true
}

func (s *selection) addBackwards(lines []numberedLine, limit int) {
	for i := range slices.Backward(lines) {
		if !s.add(lines[i:i+1], limit) {
			return
		}
	}
}

func (s *selection) has(number int) bool {
	_, ok := s.lines[number]
	return ok
}

func (s *selection) String() string {
	var out strings.Builder
	next := 1
	for _, number := range slices.Sorted(maps.Keys(s.lines)) {
		if number > next {
			out.WriteString(linesLeftOut(number - next))
		}
		out.WriteString(s.lines[number] + "\n")
		next = number + 1
	}
	return out.String()
}
