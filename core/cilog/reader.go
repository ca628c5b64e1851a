// Package cilog finds why a job has failed in its log: the failing step, a cause of a few lines, and the
// lines that are most worth showing. It knows how tools report failures, and nothing of any one project.
package cilog

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"pablo/core/text"
)

const (
	// longestScanned is how much of a line is looked at, and longestLine how much of it is kept.
	longestScanned = 64 << 10
	longestLine    = 400
	// mostRecent lines are held back, since what follows them may make them matter.
	mostRecent = 200
	// mostKept is enough to fill any prompt.
	mostKept   = 1500
	mostShapes = 1 << 14

	// A line passes so much of its rank on to the next, and to the one before.
	shareAfter, shareBefore = 0.94, 0.8
	linesBefore             = 8
	// leastRank is what a line needs to be kept.
	leastRank = 8
)

// ComplaintMark stays in an excerpt, where it tells the reader what the runner took for an error.
const ComplaintMark = "##[error]"

// step is one command of a job.
type step struct {
	command string
	// share scales the ranks of its lines. It falls once the step has ended well.
	share   float32
	failed  bool
	cleanUp bool
}

// The shares of steps that are not the first to fail.
const (
	shareOfLaterFailure = 0.8
	shareOfUnknown      = 0.6
	shareOfPassed       = 0.25
)

// line is a line that may be worth showing.
type line struct {
	// number is its place in the log, and position its place among the lines that are not the runner's, nor blank.
	number, position int
	text             string
	step             *step
	kind             kind
	// weight is how much it says by itself, and rank how much it is worth, with what its neighbours pass on.
	weight, rank float32
	// fromEnd is how many lines of its step follow it.
	fromEnd int
	// sign is the wording that has given it its weight.
	sign string
}

func (l *line) worth() float32 { return l.rank * l.step.share }

// Reader takes a log of any size in bounded memory. The log must be cleaned and masked already, since
// cutting it could leave half a secret. The zero value is ready.
type Reader struct {
	runner           runner
	partial          []byte
	number, position int

	// step is the one under way, failed the first that has failed, and last the latest that is the job's own.
	step, failed, last *step
	recent, kept       []line
	// carried is the rank that the next line inherits.
	carried float32
	// shapes and signs count the step's errors, so that one that repeats cannot crowd out a rare one.
	shapes map[uint64]int
	signs  map[string]int
}

// Of digests a log that is in memory.
func Of(log string) Digest {
	var r Reader
	for raw := range strings.Lines(log) {
		r.take(raw[:min(len(raw), longestScanned)])
	}
	return r.Digest()
}

func (r *Reader) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		r.partial = append(r.partial, piece[:min(len(piece), longestScanned-len(r.partial))]...)
		if piece[len(piece)-1] == '\n' {
			r.flush()
		}
	}
	return len(p), nil
}

func (r *Reader) flush() {
	r.take(string(r.partial))
	r.partial = r.partial[:0]
}

// Digest ends the log.
func (r *Reader) Digest() Digest {
	if len(r.partial) > 0 {
		r.flush()
	}
	r.endStep()
	failed := r.failed
	if failed == nil && r.last != nil { // the runner does not say, so the job has stopped at its last step
		for _, l := range r.kept {
			if !l.step.cleanUp {
				l.step.share = shareOfUnknown
			}
		}
		failed, r.last.share = r.last, 1
	}
	r.prune()
	slices.SortFunc(r.kept, func(a, b line) int { return cmp.Compare(a.number, b.number) })
	return Digest{lines: r.kept, length: r.position, failed: failed}
}

func (r *Reader) take(raw string) {
	r.number++
	switch content, mark := r.runner.read(raw); mark {
	case chatter, setting:
	case opensStep:
		r.beginStep(step{command: strings.Clone(text.Cut(content, longestLine))})
		r.add("$ "+content, rating{kind: filler})
	case script:
		if len(r.step.command) < longestLine-len("\n…") {
			r.step.command = text.Cut(r.step.command+"\n"+content, longestLine)
		}
	case heading:
	case opensCleanUp:
		r.beginStep(step{cleanUp: true})
	case stepPassed:
		r.endStep()
	case stepFailed:
		r.add(content, rating{kind: aftermath})
		r.step.failed = true
		r.endStep()
	case namesFailedStep:
		if r.step == nil {
			r.beginStep(step{})
		}
		r.step.command, r.step.failed = strings.Clone(text.Cut(content, longestLine)), true
		r.endStep()
	case complaint:
		rated := rate(content)
		if rated.kind != aftermath && rated.weight < fault {
			rated = rating{sign: sign{ComplaintMark, fault}}
		}
		r.add(ComplaintMark+content, rated)
		r.step.failed = true
	case output:
		if content != "" {
			r.add(content, rate(content))
		}
	}
}

func (r *Reader) beginStep(next step) {
	r.endStep()
	next.share = 1
	r.step, r.shapes, r.signs = &next, map[uint64]int{}, map[string]int{}
	if !next.cleanUp && (next.command != "" || r.last == nil) {
		r.last = r.step
	}
}

func (r *Reader) add(content string, rated rating) {
	if r.step == nil {
		r.beginStep(step{})
	}
	r.position++
	if n := len(r.recent); n > 0 && r.recent[n-1].kind == frame && strings.Contains(r.recent[n-1].text, `File "`) && indent(content) > indent(r.recent[n-1].text) {
		rated = rating{kind: frame} // Python quotes each frame's source
	}
	l := line{number: r.number, position: r.position, text: content, step: r.step, kind: rated.kind}
	if len(content) > longestLine {
		l.text = strings.Clone(around(content, rated.at, longestLine))
	}
	if rated.weight > 0 {
		l.weight, l.sign = r.discount(l.text, rated.sign), rated.words
	}
	switch r.carried *= shareAfter; rated.kind {
	case success:
		r.carried /= 2
	case frame:
		r.carried *= shareAfter
	case aftermath:
		r.raiseRecent(trouble, shareAfter, 2*linesBefore)
	default:
	}
	r.raiseRecent(l.weight, shareBefore, linesBefore)
	l.rank = max(r.carried, l.weight)
	r.carried = max(r.carried, l.weight*shareAfter)
	if len(r.recent) == 2*mostRecent {
		r.keep(r.recent[:mostRecent])
		r.recent = r.recent[:copy(r.recent, r.recent[mostRecent:])]
	}
	r.recent = append(r.recent, l)
}

// discount weighs an error by how new it is. The first of a kind tends to be the cause of the others.
func (r *Reader) discount(content string, found sign) float32 {
	if len(r.shapes) == mostShapes {
		clear(r.shapes)
	}
	form := shape(content)
	r.shapes[form]++
	times := r.shapes[form]
	if times == 1 {
		r.signs[found.words]++
	}
	weight := float64(found.weight) / (1 + math.Log(float64(max(1, r.signs[found.words])))/7)
	if times > 1 { // the second time may well be in the tool's summary
		weight *= 0.9 / math.Sqrt(float64(times-1))
	}
	return float32(weight)
}

func (r *Reader) raiseRecent(rank, share float32, lines int) {
	for i := len(r.recent) - 1; i >= max(0, len(r.recent)-lines) && rank > leastRank; i-- {
		rank *= share
		r.recent[i].rank = max(r.recent[i].rank, rank)
	}
}

func (r *Reader) keep(lines []line) {
	for _, l := range lines {
		if l.rank >= leastRank {
			r.kept = append(r.kept, l)
		}
	}
	if len(r.kept) > 2*mostKept {
		r.prune()
	}
}

func (r *Reader) prune() {
	if len(r.kept) > mostKept {
		slices.SortFunc(r.kept, func(a, b line) int { return byWorth(&a, &b) })
		clear(r.kept[mostKept:])
		r.kept = r.kept[:mostKept]
	}
}

func byWorth(a, b *line) int {
	return cmp.Or(cmp.Compare(b.worth(), a.worth()), cmp.Compare(a.number, b.number))
}

// endStep favours the step's last lines, where tools sum up, or die.
func (r *Reader) endStep() {
	ended := r.step
	if ended == nil {
		return
	}
	switch {
	case !ended.failed:
		ended.share = shareOfPassed
	case r.failed != nil:
		ended.share = shareOfLaterFailure
	default:
		r.failed = ended
	}
	for i := range r.kept {
		if l := &r.kept[i]; l.step == ended {
			l.fromEnd = r.position - l.position
		}
	}
	for i := range r.recent {
		l := &r.recent[i]
		l.fromEnd = r.position - l.position
		nearness := 1 / (1 + float32(l.fromEnd)/40)
		l.rank = max(l.rank+20*nearness, (verdict-10)*nearness)
	}
	r.keep(r.recent)
	r.step, r.recent, r.carried = nil, r.recent[:0], 0
}
