package gitlab

import (
	"strings"

	"pablo/core/text"
)

// slash reads as one in Markdown, and begins no quick action.
const slash = "&#47;"

var (
	// Any word will do, as GitLab keeps adding actions. A path or a comment in code is none.
	quickAction = text.Pattern(`^/[\pL\pN_-]+(?:[\s\pZ]|$)`)
	plainFence  = text.Pattern("^```[^`]*$")
	// These can hold what looks like a fence, or end one.
	otherBlock = text.Pattern("^\\s*(?:<|>>>|\\$\\$|\\\\\\[|---|\\+\\+\\+|;;;)|```|~~~")
)

// asText keeps GitLab from running a line such as /merge in a description or a comment.
func asText(body string) string {
	return editProse(text.Clean(body), func(line string) string {
		if quickAction().MatchString(line) {
			return slash + line[1:]
		}
		return line
	})
}

// asWritten undoes asText, so that pablo knows what it has posted when it reads that back.
func asWritten(body string) string {
	body = text.Clean(body)
	if !strings.Contains(body, slash) {
		return body
	}
	return editProse(body, func(line string) string {
		if rest, escaped := strings.CutPrefix(line, slash); escaped && quickAction().MatchString("/"+rest) {
			return "/" + rest
		}
		return line
	})
}

// editProse edits each line that is not certainly in a block of code, where GitLab runs nothing and an escape would show.
// The first is given without its indent, as GitLab may strip that.
func editProse(body string, edit func(line string) string) string {
	lines := strings.Split(body, "\n")
	code, first := certainlyCode(lines), true
	for i, line := range lines {
		words := line
		if first {
			words = strings.TrimLeft(line, " \t")
			first = strings.TrimSpace(words) == ""
		}
		if !code[i] {
			lines[i] = line[:len(line)-len(words)] + edit(words)
		}
	}
	return strings.Join(lines, "\n")
}

// certainlyCode marks the lines between plain fences, up to the first thing that Markdown's dialects could disagree on.
func certainlyCode(lines []string) []bool {
	code, opened := make([]bool, len(lines)), -1
	for i, line := range lines {
		switch {
		case opened < 0 && plainFence().MatchString(line):
			opened = i
		case opened >= 0 && line == "```":
			for within := opened; within < i; within++ {
				code[within] = true
			}
			opened = -1
		case opened >= 0 && strings.Contains(line, "```"), opened < 0 && otherBlock().MatchString(line):
			return code
		}
	}
	return code
}
