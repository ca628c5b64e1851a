package text

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

const (
	longestLine = 64 << 10
	// longestToken is how much of an overlong line waits for its next piece.
	longestToken = 4 << 10
)

// Writer masks a stream line by line. Closing it flushes the last line, and leaves w open.
func (m *Masker) Writer(w io.Writer) io.WriteCloser {
	s := &stream{masker: m, out: w}
	s.Lines = NewLines(longestLine, s.take)
	return s
}

type stream struct {
	*Lines
	masker *Masker
	out    io.Writer
	// held is the end of the last piece of an overlong line, where a secret may have begun.
	held string
	key  openKey
	// earlier are the last two lines, which may name the value on the next.
	earlier [2]string
	// masked is kept for its room.
	masked []byte
	// ofPatch keeps each line one line, with its sign, so that those after it keep their numbers.
	ofPatch bool
}

func (s *stream) Close() error {
	err := s.Lines.Close()
	held := s.held
	s.held = ""
	return errors.Join(err, s.emit(held))
}

func (s *stream) take(piece []byte) error {
	raw := s.held + string(piece)
	cut := len(raw)
	if !strings.HasSuffix(raw, "\n") && cut > 2*longestToken {
		cut = s.seam(raw)
	}
	s.held = raw[cut:]
	return s.emit(raw[:cut])
}

// seam finds a place near the end where cutting splits no secret, escape sequence or character.
func (s *stream) seam(raw string) int {
	const step = 509 // a prime, so as not to fall in with text that repeats
	whole := s.masker.Mask(raw)
	for cut := len(raw) - longestToken; cut > len(raw)/2; cut -= step {
		if s.masker.Mask(raw[:cut])+s.masker.Mask(raw[cut:]) == whole {
			return cut
		}
	}
	return len(raw)
}

func (s *stream) maskLine(line string) string {
	before, _, found := strings.Cut(line, "value")
	if !found {
		before, _, found = strings.Cut(line, "Value")
	}
	if !found {
		return s.masker.maskClean(line)
	}
	name := nameOfValue(s.earlier[0] + s.earlier[1] + before)
	if kindOf(name) == harmless {
		return s.masker.maskClean(line)
	}
	_, masked, _ := strings.Cut(s.masker.Mask("name: "+name+"\n"+line), "\n")
	return masked
}

// emit goes by the cleaned lines, since a bare carriage return ends one too.
func (s *stream) emit(raw string) error {
	s.masked = s.masked[:0]
	clean := Clean(raw)
	for line := range strings.Lines(clean) {
		if last := len(s.masked) - 1; s.ofPatch && last >= 0 {
			s.masked[last] = ' '
		}
		if s.key.holds(line) {
			if s.ofPatch && strings.IndexAny(line, "+- ") == 0 {
				s.masked = append(s.masked, line[0])
			}
			s.masked = append(s.masked, Masked+"\n"...)
		} else {
			s.masked = append(s.masked, s.maskLine(line)...)
		}
		s.earlier = [2]string{s.earlier[1], line}
	}
	if s.ofPatch && clean != raw {
		s.showControls(raw)
	}
	if len(s.masked) == 0 {
		return nil
	}
	_, err := s.out.Write(s.masked)
	return err
}

// showControls redoes a line of code that cleaning has changed, or an escape sequence could hide code from its reviewer.
// Spelled out, a control could keep a secret from being recognised, so a line with a secret only says that it has some.
func (s *stream) showControls(raw string) {
	spelled, has := spellControls(raw)
	switch {
	case !has:
	case !bytes.Contains(s.masked, []byte(Masked)):
		s.masked = append(s.masked[:0], s.masker.maskClean(spelled)...)
	default:
		end := len(bytes.TrimSuffix(s.masked, []byte("\n")))
		s.masked = slices.Insert(s.masked, end, []byte(" <control characters, and what they enclose, left out>")...)
	}
}
