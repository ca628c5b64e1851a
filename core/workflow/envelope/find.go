package envelope

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// lastObject finds the last JSON object in a text, in one pass. What begins like an envelope and
// then breaks off counts too, as an error, so that an earlier object never stands in for it.
func lastObject(answer string) (string, error) {
	object, problem := "", errors.New("the answer has no JSON object at its end")
	garbled := false
	for rest := answer; ; {
		start := strings.IndexByte(rest, '{')
		if start < 0 {
			return object, problem
		}
		rest = rest[start:]
		if !strings.HasPrefix(strings.TrimLeft(rest[1:], " \t\r\n"), `"`) {
			rest = rest[1:]
			continue
		}
		var raw json.RawMessage
		err := json.NewDecoder(strings.NewReader(rest)).Decode(&raw)
		read := len(raw)
		if syntax, is := errors.AsType[*json.SyntaxError](err); is {
			read = max(1, int(syntax.Offset)-1)
		} else if err != nil {
			read = len(rest)
		}
		switch meant := isEnvelope(rest[:read]); {
		case err != nil && meant:
			object, problem, garbled = "", fmt.Errorf("the JSON object is not valid: %w", err), true
		case err == nil && (meant || !garbled): // else it is a part of the garbled one
			object, problem, garbled = rest[:read], nil, false
		}
		rest = rest[read:]
	}
}

func isEnvelope(object string) bool {
	return strings.Contains(object, `"status"`) || strings.Contains(object, `"summary"`)
}
