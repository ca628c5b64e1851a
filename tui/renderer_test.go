package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"pablo/themes"
	"pablo/tui/sample"
)

func TestEachFrameIsWrittenAtOnceAndOnlyWhereItDiffers(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		var terminal strings.Builder
		c.model.Output = &terminal
		r, size := &eagerRenderer{model: c.model}, tea.WindowSizeMsg{Width: 100, Height: 30}
		written := func(msg tea.Msg) string {
			terminal.Reset()
			r.Update(msg)
			return ansi.Strip(terminal.String())
		}
		whole := strings.ReplaceAll(c.screen(), "\n", "")
		if first, afterResize := written(size), written(size); first != whole || afterResize != whole {
			c.t.Fatalf("the terminal got\n%s\nand then\n%s", first, afterResize)
		}
		before := r.View()
		if nothing := written(tea.FocusMsg{}); nothing != "" || r.View() == before || ansi.Strip(r.View()) != ansi.Strip(before) {
			c.t.Fatalf("with no change the terminal got %q, and the views must look alike yet differ", nothing)
		}
		if moved := written(tea.KeyMsg{Type: tea.KeyDown}); !strings.Contains(moved, "▌") || strings.Contains(moved, "Inbox") {
			c.t.Fatalf("after a key the terminal got\n%s", moved)
		}
	})
}

func TestOnlyATerminalWithNoColoursGetsAReversedSelection(t *testing.T) {
	t.Parallel()
	const reverse = "\x1b[7m"
	for profile, want := range map[themes.Profile]bool{themes.Monochrome: true, themes.ANSI: false, themes.TrueColor: false} {
		frame := NewPreview(t.Context(), sample.Morning(), themes.Terminal{Profile: profile}).Frame(100, 30)
		_, row, marked := strings.Cut(frame, "▌")
		row, _, _ = strings.Cut(row, "\n")
		if !marked || strings.Contains(row, reverse) != want {
			t.Errorf("with profile %d the selected row is %q", profile, row)
		}
	}
}
