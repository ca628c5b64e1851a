package text

import "strings"

// findInProse finds the secret in a sentence such as "Using token 9f86d081…" or "the password is hunter22".
func findInProse(found []span, s string) []span {
	// earlier are the last three words, the nearest first.
	var earlier [3]string
	for from, end := 0, 0; from < len(s); from = end + 1 {
		for end = from; end < len(s) && s[end] != ' ' && s[end] != '\n'; {
			end++
		}
		word := s[from:end]
		if len(word) >= shortestValue && earlier[0] != "" {
			opened := strings.TrimLeft(word, "\"'`(")
			if value := strings.TrimRight(opened, "\"'`)]}\\,.;:"); len(value) >= shortestValue && announced(value, earlier) {
				start := end - len(opened)
				found = append(found, span{start, start + len(value)})
			}
		}
		earlier = [3]string{word, earlier[0], earlier[1]}
		if strings.HasPrefix(s[end:], "\n") {
			earlier = [3]string{}
		}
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
	if !isPassword && !isKey && !hasEnding(name, "token", "secret", "credential") || isReference(value) || isExpression(value) {
		return false
	}
	const shortestToken = 16
	if isPassword && stated && hasDigit(value) && letters(value) != "" && !isNumber(value) && !isVariable(value) {
		return true
	}
	return (isPassword || len(value) >= shortestToken) && looksRandom(value)
}
