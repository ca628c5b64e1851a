package tui

import (
	"io"
	"runtime/debug"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"pablo/tui/cells"
)

// rendererFPS is how often Bubble Tea's renderer wakes, which it does even when there is nothing to draw.
const rendererFPS = 1

// eagerRenderer is the model as Bubble Tea gets it. That renderer draws only at its ticks, so it is either slow to show a key
// or costly when idle. Each frame is therefore written at once, and the renderer follows slowly with the same lines.
type eagerRenderer struct {
	*model
	onScreen []string
	updates  int
	inDiff   bool
}

func (r *eagerRenderer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	_, cmd := r.model.Update(msg)
	r.updates++
	r.paceCollector()
	// This also comes when another program has given the terminal back.
	if _, resized := msg.(tea.WindowSizeMsg); resized {
		r.onScreen = nil
	}
	if r.size.Height > 0 {
		r.writeChanges(strings.Split(r.model.View(), "\n"))
	}
	return r, cmd
}

func (r *eagerRenderer) paceCollector() {
	was := r.inDiff
	r.inDiff = r.pane.code != nil
	switch {
	case r.inDiff && !was:
		debug.SetGCPercent(gcPercentInDiff)
	case was && !r.inDiff:
		debug.SetGCPercent(gcPercent)
		r.freeMemory.Reset(freeMemoryAfter)
	}
}

func (r *eagerRenderer) writeChanges(lines []string) {
	var changes strings.Builder
	for i, line := range lines {
		if i < len(r.onScreen) && line == r.onScreen[i] {
			continue
		}
		// On a full line, erasing would take its last cell.
		changes.WriteString(ansi.CursorPosition(1, i+1) + line)
		if cells.Width(line) < r.size.Width {
			changes.WriteString(ansi.EraseLineRight)
		}
	}
	r.onScreen = lines
	if changes.Len() > 0 {
		_, _ = io.WriteString(r.Output, changes.String()) // Bubble Tea notices a terminal that is gone
	}
}

// View ends in resets, which show nothing. Their number varies, since the renderer keeps a frame that is the same as
// its last, and copies it at every tick for as long as the cockpit is idle.
func (r *eagerRenderer) View() string {
	const variants = 13
	return r.model.View() + strings.Repeat(ansi.ResetStyle, r.updates%variants)
}
