package send

import (
	"slices"
	"strings"
	"testing"

	"pablo/core/task"
)

func FuzzSuggestionChangesOnlyItsLines(f *testing.F) {
	f.Add("a\nb\nc\n", "new\na\nb\nc\n", "```suggestion\nB\n```", uint8(1), uint8(0))
	f.Add("a\r\nb", "a\r\nb", "````suggestion\n```\n````", uint8(0), uint8(1))
	f.Fuzz(func(t *testing.T, reviewed, local, comment string, first, more uint8) {
		proposed, _ := task.Comment{Body: comment}.Suggestion()
		from, to := int(first), int(first)+int(more)+1
		changed, err := replaceLines(reviewed, local, from, to, proposed)
		if err != nil {
			return
		}
		old := strings.Join(slices.Collect(strings.Lines(reviewed))[from:to], "")
		for at := range len(local) {
			after, is := strings.CutPrefix(local[at:], old)
			rest, keepsStart := strings.CutPrefix(changed, local[:at])
			if is && keepsStart && strings.HasSuffix(rest, after) {
				return
			}
		}
		t.Errorf("it changes more than %q, and gives %q", old, changed)
	})
}
