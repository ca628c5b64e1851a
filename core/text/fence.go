package text

import "strings"

// Fence lengthens a run of backticks until the content does not hold it.
func Fence(content, fence string) string {
	for strings.Contains(content, fence) {
		fence += "`"
	}
	return fence
}

// Fenced is a Markdown code block that no line of its content can close.
func Fenced(language, content string) string {
	fence := Fence(content, "```")
	return fence + language + "\n" + strings.Trim(content, "\n") + "\n" + fence
}
