package markdown

import (
	"strings"
	"unicode/utf8"

	"pablo/themes"
	"pablo/tui/cells"
)

// rangeDiff colours the output of `git range-diff`, a diff of two patches. A line's first sign says whether the old
// or the new patch has it, and its second what that patch does. What only the old one has is faint.
func rangeDiff(diff string, width int, theme *themes.Theme) []string {
	const indent = "    "
	var lines []string
	for line := range strings.SplitSeq(cells.Safe(diff), "\n") {
		inner, indented := strings.CutPrefix(line, indent)
		if !indented || inner == "" { // it pairs an old commit with a new one
			lines = append(lines, cells.Break(styled(line, theme.Strong), width)...)
			continue
		}
		_, size := utf8.DecodeRuneInString(inner)
		outer, patch := inner[:size], inner[size:]
		sign, rest := theme.Text, theme.Text
		switch {
		case outer == "@" || strings.HasPrefix(patch, "@@"), strings.HasPrefix(patch, " ##"):
			sign, rest = theme.DiffHunk, theme.DiffHunk
		case strings.HasPrefix(patch, "+"):
			rest = theme.DiffAdded
		case strings.HasPrefix(patch, "-"):
			rest = theme.DiffRemoved
		}
		switch outer {
		case "-":
			sign, rest = theme.DiffRemoved.Reverse(true), rest.Faint(true)
		case "+":
			sign, rest = theme.DiffAdded.Reverse(true), rest.Bold(true)
		}
		lines = append(lines, cells.Break("  "+styled(outer, sign)+styled(patch, rest), width)...)
	}
	return lines
}
