package text

import (
	"bytes"
	"errors"
	"io"
	"strings"
)

// PatchWriter is Writer for the output of git diff. Of a file that is named like one of secrets,
// or is a Kubernetes Secret, it lets only the settings' names through.
func (m *Masker) PatchWriter(w io.Writer) io.WriteCloser {
	out := &stream{masker: m, out: w, ofPatch: true}
	out.Lines = NewLines(longestLine, out.take)
	p := &patch{out: out}
	p.Lines = NewLines(longestLine, p.take)
	return p
}

type patch struct {
	*Lines
	out                      io.WriteCloser
	inHeader, secret, inLine bool
}

func (p *patch) Close() error { return errors.Join(p.Lines.Close(), p.out.Close()) }

var settingName = Pattern(`^.\s*(?:export )?"?[A-Za-z_][\w.-]{0,39}"?(?: ?= ?|: )[^=\s]`)

// templateLine has no value of its own.
var templateLine = Pattern(`^\s*(?:[\w.-]+: *)?"?\{\{[^"'{}]*\}\}"?\s*$`)

func (p *patch) take(piece []byte) error {
	continues := p.inLine
	p.inLine = !bytes.HasSuffix(piece, []byte("\n"))
	switch {
	case continues && p.secret:
		return nil
	case continues:
	case bytes.HasPrefix(piece, []byte("diff --")):
		p.inHeader, p.secret = true, false
	case bytes.HasPrefix(piece, []byte("@@")):
		p.inHeader = false
		// After the line numbers, git quotes an earlier line of the file.
		if numbers, _, _ := bytes.Cut(piece, []byte(" @@")); p.secret {
			piece = []byte(string(numbers) + " @@\n")
		}
	case p.inHeader:
		if bytes.HasPrefix(piece, []byte("--- ")) || bytes.HasPrefix(piece, []byte("+++ ")) {
			p.secret = p.secret || MayBeSecret(strings.Trim(string(piece[4:]), "\"\t\n"))
		}
	case !p.secret:
		p.secret = bytes.Contains(piece, []byte("kind: Secret")) && secretManifest().Match(piece[1:])
	case piece[0] != '\\' && len(bytes.TrimSpace(piece[1:])) > 0 && !templateLine().Match(piece[1:]):
		kept := max(1, len(settingName().Find(piece))-1)
		piece = []byte(string(piece[:kept]) + Masked + "\n")
	}
	_, err := p.out.Write(piece)
	return err
}
