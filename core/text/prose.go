package text

import "strings"

// findInProse finds the secret in a sentence such as "Using token 9f86d081…" or "the password is hunter22".
func findInProse(found []span, s string) []span {
	// earlier are the last three words, the nearest first.
	var earlier [3]string
	for from := 0; from < len(s); {
		word, ends := s[from:], byte('\n')
		if end := strings.IndexAny(word, " \n"); end >= 0 {
			word, ends = word[:end], word[end]
		}
		opened := strings.TrimLeft(word, "\"'`(")
		value := strings.TrimRight(opened, "\"'`)]}\\,.;:")
		if len(value) >= shortestValue && announced(value, earlier) {
			start := from + len(word) - len(opened)
			found = append(found, span{start, start + len(value)})
		}
		earlier = [3]string{word, earlier[0], earlier[1]}
		if ends == '\n' {
			earlier = [3]string{}
		}
		from += len(word) + 1
	}
	return found
}

// announced reports whether the words before a value call it a secret, and it looks like one.
func announced(value string, earlier [3]string) bool {
	name, before, stated := earlier[0], earlier[1], isAny(earlier[1], "using", "with")
	if isAny(name, "is", "is:", "was", "to") {
		name, before, stated = earlier[1], earlier[2], true
	}
	isPassword := hasEnding(name, "password", "passphrase")
	isKey := hasEnding(name, "key") && kindOf(before+" "+name) == secretName
	if !isPassword && !isKey && !hasEnding(name, "token", "secret", "credential") || isReference(value) || expression().MatchString(value) {
		return false
	}
	const shortestToken = 16
	if isPassword && stated && hasDigit(value) && letters(value) != "" && !number().MatchString(value) && !variable().MatchString(value) {
		return true
	}
	return (isPassword || len(value) >= shortestToken) && looksRandom(value)
}
