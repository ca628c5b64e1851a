package text

import "strings"

// looksRandom is true of a value with a part that no person would have given as a name.
func looksRandom(value string) bool {
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r > 'z' || !isAlphanumeric(byte(r)) }) {
		if len(part) >= shortestValue && (mixesDigitsIn(part) || randomLetters(part) || len(part) >= 24 && !isVariable(part)) {
			return true
		}
	}
	return false
}

// mixesDigitsIn is false of orders2024 and oauth2client.
func mixesDigitsIn(word string) bool {
	turns := 0
	for i := 1; i < len(word); i++ {
		if isLetter(word[i]) != isLetter(word[i-1]) {
			turns++
		}
	}
	bothCases := !isUpper(word) && word != strings.ToLower(word)
	return turns > 2 || turns == 2 && (bothCases || len(word) >= 16)
}

// randomLetters is true of a long run of letters with as many capitals as no name has.
func randomLetters(v string) bool {
	capitals := 0
	for i := range len(v) {
		if !isLetter(v[i]) {
			return false
		}
		if v[i] <= 'Z' {
			capitals++
		}
	}
	return len(v) >= 16 && capitals*3 > len(v) && capitals*4 < len(v)*3 && !mentionsSecret(v)
}
