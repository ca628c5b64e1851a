package text

import (
	"bytes"
	"unicode/utf8"
)

// Lines is a writer that hands on one line at a time, in bounded memory.
type Lines struct {
	limit   int
	each    func(line []byte) error
	pending []byte
}

// NewLines calls each with every line, its newline included. A line beyond limit bytes comes in
// pieces, of which only the last has the newline. The slice is valid only during the call.
func NewLines(limit int, each func(line []byte) error) *Lines {
	return &Lines{limit: limit, each: each}
}

func (l *Lines) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		take := min(len(rest), l.limit-len(l.pending))
		if i := bytes.IndexByte(rest[:take], '\n'); i >= 0 {
			take = i + 1
		}
		l.pending, rest = append(l.pending, rest[:take]...), rest[take:]
		end := len(l.pending)
		if l.pending[end-1] != '\n' {
			if end < l.limit {
				continue
			}
			end = breakPoint(l.pending)
		}
		if err := l.hand(end); err != nil {
			return len(p) - len(rest), err
		}
	}
	return len(p), nil
}

// breakPoint keeps a word in one piece if that costs little, and else at least a character.
func breakPoint(full []byte) int {
	if i := bytes.LastIndexAny(full, " \t\r"); i >= len(full)/2 {
		return i + 1
	}
	for i := len(full) - 1; i > 0 && i > len(full)-utf8.UTFMax; i-- {
		if !utf8.FullRune(full[i:]) {
			return i
		}
	}
	return len(full)
}

// Close hands on a last line that has no newline.
func (l *Lines) Close() error {
	if len(l.pending) == 0 {
		return nil
	}
	return l.hand(len(l.pending))
}

func (l *Lines) hand(end int) error {
	err := l.each(l.pending[:end])
	l.pending = l.pending[:copy(l.pending, l.pending[end:])]
	return err
}
