package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"pablo/themes"
	"pablo/tui/sample"
)

func TestTheFirstFrameIsWrittenAtOnceAndNoViewRepeatsTheLast(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		var terminal strings.Builder
		c.model.Output = &terminal
		r, size := &rendered{model: c.model}, tea.WindowSizeMsg{Width: 100, Height: 30}
		r.Update(size)
		first := r.View()
		r.Update(size)
		if written := strings.ReplaceAll(ansi.Strip(terminal.String()), "\r", ""); written != c.screen() {
			c.t.Fatalf("the terminal got\n%s", written)
		}
		if second := r.View(); second == first || ansi.Strip(second) != ansi.Strip(first) {
			c.t.Fatalf("the views must look alike and differ:\n%q\n%q", first, second)
		}
	})
}

func TestOnlyATerminalWithNoColoursGetsAReversedSelection(t *testing.T) {
	t.Parallel()
	const reverse = "\x1b[7m"
	for profile, want := range map[themes.Profile]bool{themes.Monochrome: true, themes.ANSI: false, themes.TrueColor: false} {
		frame := NewStill(t.Context(), sample.Morning(), themes.Terminal{Profile: profile}).Frame(100, 30)
		_, row, marked := strings.Cut(frame, "▌")
		if row, _, _ = strings.Cut(row, "\n"); !marked || strings.Contains(row, reverse) != want {
			t.Errorf("with profile %d the selected row is %q", profile, row)
		}
	}
}
