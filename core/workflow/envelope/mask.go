package envelope

import (
	"encoding/json"
	"strings"

	"pablo/core/text"
)

// Mask hides the secrets in an answer, and leaves its envelope whole. Masked as mere text, a secret at the end of a
// string could take the closing quote with it, and the fields that follow.
func Mask(masker *text.Masker, answer string) string {
	answer = text.Clean(answer)
	object, err := lastObject(answer)
	if err != nil || !isEnvelope(object) {
		return masker.Mask(answer)
	}
	at := strings.LastIndex(answer, object)
	return masker.Mask(answer[:at]) + maskStrings(masker, object) + masker.Mask(answer[at+len(object):])
}

// maskStrings masks each string of a valid JSON object by itself.
func maskStrings(masker *text.Masker, object string) string {
	var out strings.Builder
	decoder, done, previous := json.NewDecoder(strings.NewReader(object)), 0, ""
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		read := object[done:decoder.InputOffset()]
		done += len(read)
		value, isString := token.(string)
		if !isString {
			out.WriteString(read)
			continue
		}
		lead, _, _ := strings.Cut(read, `"`)
		masked := masker.Mask(value)
		// Only its name may tell that a value is a secret.
		if pair := previous + read; strings.Contains(lead, ":") && masked == value && masker.Mask(pair) == previous+lead+`"`+text.Masked+`"` {
			masked = text.Masked
		}
		previous = read[len(lead):]
		if masked != value {
			quoted, _ := json.Marshal(masked) // it is only text
			read = lead + string(quoted)
		}
		out.WriteString(read)
	}
	return out.String()
}
