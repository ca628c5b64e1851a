package text

import (
	"encoding/hex"
	"strings"
)

// findEscaped looks again at each word that spells signs as an address or JSON does: password%3D…, token\u003d….
// depth is how often a word may have been escaped, as one address inside another is.
func (m *Masker) findEscaped(found []span, s string, depth int) []span {
	if depth == 0 || !hasEscape(s) {
		return found
	}
	for from := 0; from < len(s); {
		word := s[from:]
		if end := strings.IndexAny(word, " \t\n"); end >= 0 {
			word = word[:end]
		}
		if plain, offsets := unescape(word); offsets != nil {
			for _, secret := range m.findEscaped(m.findPlain(plain), plain, depth-1) {
				found = append(found, span{from + offsets[secret.start], from + offsets[secret.end]})
			}
		}
		from += len(word) + 1
	}
	return found
}

func hasEscape(s string) bool {
	for _, sign := range []byte{'%', '\\'} {
		for rest, i := s, strings.IndexByte(s, sign); i >= 0; i = strings.IndexByte(rest, sign) {
			if _, length := byteAt(rest[i:]); length > 1 {
				return true
			}
			rest = rest[i+1:]
		}
	}
	return false
}

// unescape also gives the place in word of each byte of the result, and of its end. A word with no escape has none.
func unescape(word string) (plain string, offsets []int) {
	if !hasEscape(word) {
		return word, nil
	}
	var out []byte
	for i := 0; i < len(word); {
		c, length := byteAt(word[i:])
		out, offsets = append(out, c), append(offsets, i)
		i += length
	}
	return string(out), append(offsets, len(word))
}

// byteAt reads the byte that s begins with, however it is spelt.
func byteAt(s string) (c byte, length int) {
	for _, prefix := range [...]string{"%", `\u00`} {
		if end := len(prefix) + 2; len(s) >= end && strings.HasPrefix(s, prefix) {
			var code [1]byte
			if _, err := hex.Decode(code[:], []byte(s[len(prefix):end])); err == nil {
				return code[0], end
			}
		}
	}
	return s[0], 1
}
