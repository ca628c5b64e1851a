package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/query"
	"pablo/tui/keymap"
	"pablo/tui/view"
)

// reply is the message that a command returns: what to do with its result.
type reply func(*model) tea.Cmd

// model is everything that the cockpit knows. Only Update and what it calls may touch it.
type model struct {
	*world
	actions []action
	keys    keymap.Map
	painter view.Painter

	snapshot query.Snapshot
	runs     []query.RunView
	runsRead bool
	// applied is the number of the reading that the snapshot comes from.
	applied  uint64
	seen     stamp
	troubles troubles
	poller   poller
	inbox    inboxState

	size           view.Size
	tab            tab
	lists          [tabCount]list
	filtering      bool
	pane           pane
	dialog         dialog
	dialogViewport view.Viewport
	log            *checkLog
	// unsent is what was typed into dialogs whose action failed.
	unsent   map[view.Key]string
	drafting map[view.Key]*draftDialog
	// lastSend is the send dialog that was last open, for a minute.
	lastSend *sendDialog
	// refusal is why the dialog has come back.
	refusal string
	visited visit
	// presses counts keys and clicks, so that a late result can tell whether the user has moved on.
	presses int
	// markedPresent is when the store was last told of one.
	markedPresent time.Time
	away          absence

	jobs     []job
	spinner  spinner
	toast    *view.Toast
	messages []view.Toast
	// refreshDue is set while a timer is running to redraw a running workflow.
	refreshDue bool
	// forcedQuit is set when the user has quit despite an action under way.
	forcedQuit bool

	frame view.Frame
}

// newModel reads the store, so that the first frame is the board.
func newModel(ctx context.Context, options Options) *model {
	m := &model{world: newWorld(ctx, options), unsent: map[view.Key]string{}, drafting: map[view.Key]*draftDialog{}}
	m.seen = m.stamp()
	m.restyle(loadStyle(m.seen.preferences, m.Terminal))
	m.applyReading(m.read())
	m.away = absence{} // Init counts it, since this drops the command
	m.selectMostPressing()
	m.readPane()
	return m
}

// readPane waits for the store, which only the first frame may do.
func (m *model) readPane() {
	t := m.target()
	m.pane.follow(t)
	if t.card != nil {
		m.pane.detail, m.pane.detailErr = m.readDetail(t.card.ID)
	}
}

func (m *model) Init() tea.Cmd {
	return tea.Batch(m.watch(), m.poll(false), m.register(), m.showLockWaits(), m.countMissed(m.snapshot.AwaySince))
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case reply:
		cmd = msg(m)
	case tea.WindowSizeMsg:
		m.size = view.Size{Width: max(0, msg.Width), Height: max(0, msg.Height)}
	case tea.KeyMsg:
		cmd = tea.Batch(m.handleKey(msg), m.markPresent())
	case tea.MouseMsg:
		cmd = tea.Batch(m.handleMouse(tea.MouseEvent(msg)), m.markPresent())
	}
	cmd = tea.Batch(cmd, m.loadRuns(), m.fillPane(), m.spin(), m.refreshRunningWorkflow())
	m.draw()
	return m, cmd
}

func (m *model) View() string { return m.frame.Text }

func (m *model) list() *list { return &m.lists[m.tab] }

func (m *model) target() target { return m.list().target() }

// spinner turns only while the user waits for something.
type spinner struct {
	turning bool
	step    int
}

func (m *model) spin() tea.Cmd {
	const beat = 100 * time.Millisecond
	if waiting := len(m.jobs) > 0 || m.poller.asked || m.pane.fetch.loading; m.spinner.turning || !waiting {
		return nil
	}
	m.spinner.turning = true
	return m.after(beat, func(m *model) tea.Cmd {
		m.spinner = spinner{step: m.spinner.step + 1}
		return nil
	})
}
