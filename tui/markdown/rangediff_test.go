package markdown

import (
	"strings"
	"testing"

	"pablo/themes"
)

func TestARangeDiffIsColouredByBothSigns(t *testing.T) {
	t.Parallel()
	theme, err := themes.Load(themes.Auto, themes.Terminal{Profile: themes.TrueColor, Background: themes.Dark})
	if err != nil {
		t.Fatal(err)
	}
	lines := rangeDiff("1:  aaa ! 1:  bbb Retry\n    -+old\n    ++new\n     -gone\x1b]2;x\a", 40, theme)
	for i, want := range []string{
		styled("1:  aaa ! 1:  bbb Retry", theme.Strong), styled("+old", theme.DiffAdded.Faint(true)),
		styled("+new", theme.DiffAdded.Bold(true)), styled("-gone", theme.DiffRemoved),
	} {
		if !strings.HasSuffix(lines[i], want) {
			t.Errorf("line %d is %q, and should end in %q", i+1, lines[i], want)
		}
	}
}
