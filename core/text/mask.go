package text

import (
	"cmp"
	"slices"
	"strings"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// Masker hides token shapes and known values. A nil Masker hides the shapes alone.
type Masker struct{ values []string }

// NewMasker also hides the values in the given contents of .env files.
func NewMasker(envFiles ...string) *Masker {
	var values []string
	for _, file := range envFiles {
		values = append(values, secretValues(file)...)
	}
	slices.Sort(values)
	return &Masker{values: slices.Compact(values)}
}

// Mask cleans s and hides its secrets. Cleaning comes first, since a colour code may sit inside one.
func (m *Masker) Mask(s string) string { return m.maskClean(Clean(s)) }

func (m *Masker) maskClean(s string) string {
	secrets := m.find(s)
	if len(secrets) == 0 {
		return s
	}
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	out.Grow(len(s))
	done := 0
	for _, secret := range secrets {
		if secret.start >= done {
			out.WriteString(s[done:secret.start])
			out.WriteString(Masked)
		}
		done = max(done, secret.end)
	}
	out.WriteString(s[done:])
	return out.String()
}

type span struct{ start, end int }

// find locates every secret before any is hidden, since hiding one could disguise another that overlaps it.
func (m *Masker) find(s string) []span { return m.findEscaped(m.findPlain(s), s, 3) }

func (m *Masker) findPlain(s string) []span {
	var found []span
	if m != nil {
		for _, value := range m.values {
			found = findValue(found, s, value)
		}
	}
	index := allShapes()
	return index.find(found, s, len(index.shapes))
}

// findValue passes over a short value inside a longer word, where it is there by chance.
func findValue(found []span, s, value string) []span {
	for from := 0; ; {
		i := strings.Index(s[from:], value)
		if i < 0 {
			return found
		}
		start, end := from+i, from+i+len(value)
		inWord := start > 0 && isLetter(s[start-1]) && isLetter(s[start]) || end < len(s) && isLetter(s[end]) && isLetter(s[end-1])
		if len(value) >= shortestValue || !inWord || !isVariable(value) {
			found = append(found, span{start, end})
		}
		from = end
	}
}
