package text_test

import (
	"strings"
	"testing"

	"pablo/core/text"
)

func TestWithCureSpeaksOnceAndOnlyOfTheDisk(t *testing.T) {
	t.Parallel()
	for problem, cure := range map[string]string{
		"write pablo.db: no space left on device":  "free some space",
		"open pablo.db: read-only file system":     "owner and mode",
		"git fetch: Permission denied (publickey)": "",
	} {
		cured := text.WithCure(problem)
		if !strings.Contains(cured, cure) || (cured == problem) != (cure == "") || text.WithCure(cured) != cured {
			t.Errorf("%q became %q", problem, cured)
		}
	}
}
