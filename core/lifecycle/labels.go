package lifecycle

import (
	"slices"
	"strings"
	"unicode"

	"pablo/core/lists"
)

// holds reports whether a label holds a merge up. Case and punctuation do not matter, and a name from
// merge.hold_labels may be some of the label's words, as in "S-blocked" or "do not merge yet".
func (r MergeRules) holds(label string) bool {
	parts := lists.Map(strings.FieldsFunc(label, func(r rune) bool { return strings.ContainsRune("/:|()[],", r) }), wordsOf)
	whole := strings.Join(slices.Concat(parts...), "")
	return slices.ContainsFunc(r.HoldLabels, func(name string) bool {
		letters := strings.Join(wordsOf(name), "")
		if letters == "" {
			return name == label
		}
		return letters == whole || slices.ContainsFunc(parts, func(words []string) bool { return spells(words, letters) })
	})
}

// spells reports whether consecutive words spell a name, and the words around them leave its meaning alone.
func spells(words []string, name string) bool {
	for from := range words {
		for to := from + 1; to <= len(words); to++ {
			// "no merge conflicts" is not about merging.
			compound := to < len(words) && strings.HasSuffix(name, "merge") &&
				slices.Contains([]string{"conflict", "commit", "queue"}, strings.TrimSuffix(words[to], "s"))
			if strings.Join(words[from:to], "") == name && !compound && !endsInNegation(words[:from]) {
				return true
			}
		}
	}
	return false
}

// endsInNegation finds the "not" of "not blocked" or "not on hold".
func endsInNegation(words []string) bool {
	for _, word := range slices.Backward(words) {
		if !slices.Contains([]string{"on", "longer", "yet"}, word) {
			return slices.Contains([]string{"no", "not", "non", "un", "dont", "never", "off"}, word)
		}
	}
	return false
}

// wordsOf splits text into lower-case words at spaces, punctuation and the capitals of "DoNotMerge". "Don't" is one word.
func wordsOf(text string) []string {
	var spaced []rune
	var last rune
	for _, r := range text {
		switch {
		case r == '\'' || r == '’':
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			spaced = append(spaced, ' ')
		case unicode.IsUpper(r) && unicode.IsLower(last):
			spaced = append(spaced, ' ', unicode.ToLower(r))
		default:
			spaced = append(spaced, unicode.ToLower(r))
		}
		last = r
	}
	return strings.Fields(string(spaced))
}
