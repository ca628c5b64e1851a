package agent

import (
	"encoding/json"
	"strings"

	"pablo/core/text"
)

// ToolBegan is a tool call that is under way, from a harness that tells of those. Its Input is as a ToolUsed's.
type ToolBegan struct{ Tool, Input string }

func (ToolBegan) event() {}

// describeCall is a call in a few words: the tool, and the file or command. dir is left out of paths.
func describeCall(call ToolBegan, dir string, mask *text.Masker) string {
	const longest = 120
	subject := call.Input
	var arguments map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Input), &arguments) == nil {
		subject = ""
		for _, name := range []string{"command", "pattern", "file_path", "filePath", "path"} {
			if json.Unmarshal(arguments[name], &subject) == nil && subject != "" {
				break
			}
		}
	}
	if dir != "" {
		subject = strings.ReplaceAll(subject, dir+"/", "")
	}
	return text.Cut(text.Line(mask.Mask(call.Tool+" "+subject)), longest)
}
