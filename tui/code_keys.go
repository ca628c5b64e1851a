package tui

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/english"
	"pablo/core/ledger"
	"pablo/core/task"
	"pablo/tui/diff"
	"pablo/tui/view"
)

const codeTopic topic = "In a diff"

// codeActions go before any other that has their key, whenever they can apply.
func codeActions() []action {
	reading := []need{aRow, inCode}
	actions := []action{
		{name: "next-hunk", keys: "}", help: "next hunk", needs: reading, do: seekCode(1, (*codePage).beginsHunk)},
		{name: "previous-hunk", keys: "{", help: "previous hunk", needs: reading, do: seekCode(-1, (*codePage).beginsHunk)},
		{name: "next-file", keys: "tab", help: "next file", needs: reading, do: seekCode(1, (*codePage).beginsFile)},
		{name: "previous-file", keys: "shift+tab", help: "previous file", needs: reading, do: seekCode(-1, (*codePage).beginsFile)},
		{name: "files", keys: "F", help: "choose a file", needs: reading, do: (*model).pickFile},
		{name: "search", keys: "/", help: "search", needs: reading, do: (*model).searchCode},
		{name: "next-match", keys: "n", help: "next match, or thread", needs: reading, do: nextMatch(1)},
		{name: "previous-match", keys: "N", help: "previous match, or thread", needs: reading, do: nextMatch(-1)},
		{name: "fix-line", keys: "f", help: "have an agent change the line", needs: []need{aRow, inCode, aLine, openTask, ownWork}, do: (*model).fixLine},
	}
	for i := range actions {
		actions[i].on = onBoard
	}
	return under(codeTopic, actions)
}

func inCode(m *model, _ target) string {
	return unless(m.readingCode(), "that key is for a diff, which "+m.keys.Label("diff")+" opens")
}

func aLine(m *model, _ target) string {
	_, line := m.selectedLine()
	return unless(line != nil, "select a line of code first")
}

// openCode puts the diff on the full screen, and once it is there, goes through its ranges.
func (m *model) openCode(t target) tea.Cmd {
	if m.readingCode() {
		return m.nextRange(t)
	}
	m.visit(diffPage)
	return nil
}

// selectedLine is nil unless the cursor is on a line of code.
func (m *model) selectedLine() (*diff.File, *diff.Line) {
	if !m.readingCode() {
		return nil, nil
	}
	row, found := m.pane.code.selected()
	if !found || row.thread != nil || row.line == heading {
		return nil, nil
	}
	file := m.pane.code.files[row.file]
	if line := &file.Lines[row.line]; line.Old+line.New > 0 {
		return file, line
	}
	return nil, nil
}

// jump moves the cursor to a row, and has what follows it in view.
func (p *codePage) jump(row int) {
	const lead = 4
	switch {
	case len(p.rows) == 0:
	case p.beginsFile(row):
		p.blocks.Show(row, 0)
	default:
		p.blocks.Show(row, lead)
	}
}

// goTo unfolds what is in the way.
func (p *codePage) goTo(at place) {
	if at.line != heading && p.folded[at.file] {
		p.flipped[p.files[at.file].Path] = false
		p.list()
	}
	p.jump(p.rowAt(at))
}

func (p *codePage) beginsFile(i int) bool {
	return p.rows[i].line == heading && p.rows[i].thread == nil
}

// beginsHunk reports whether a row is the first changed line of one.
func (p *codePage) beginsHunk(i int) bool {
	row := p.rows[i]
	if row.line == heading || row.thread != nil {
		return false
	}
	lines := p.files[row.file].Lines
	if sign := lines[row.line].Sign; sign != '+' && sign != '-' {
		return false
	}
	before := row.line - 1
	for lines[before].Sign == ' ' {
		before--
	}
	return lines[before].Sign == '@'
}

func (p *codePage) isThread(i int) bool { return p.rows[i].thread != nil }

func seekCode(direction int, wanted func(*codePage, int) bool) func(*model, target) tea.Cmd {
	return func(m *model, _ target) tea.Cmd {
		p := m.pane.code
		for i := p.blocks.Selected + direction; i >= 0 && i < len(p.rows); i += direction {
			if wanted(p, i) {
				p.jump(i)
				return nil
			}
		}
		if direction < 0 {
			return m.refuse("There is none above")
		}
		return m.refuse("There is none below")
	}
}

func nextMatch(direction int) func(*model, target) tea.Cmd {
	return func(m *model, t target) tea.Cmd {
		p := m.pane.code
		switch row, _ := p.selected(); {
		case p.search.text == "":
			return seekCode(direction, (*codePage).isThread)(m, t)
		case len(p.search.found) > 0:
			p.goTo(p.search.found.Next(row.place, direction))
		}
		return nil
	}
}

// fold folds or unfolds the selected thread, or else the file. It is remembered while the page is open.
func (p *codePage) fold() {
	row, found := p.selected()
	switch {
	case !found:
	case row.thread != nil:
		key := threadFold(row.thread)
		p.flipped[key], p.drawn = !p.flipped[key], nil
	default:
		p.flipped[p.files[row.file].Path] = !p.folded[row.file]
		p.list()
	}
}

func (m *model) pickFile(target) tea.Cmd {
	p := m.pane.code
	row, _ := p.selected()
	files := &picker{title: "Go to a file", verb: "go", wide: true, chosen: row.file}
	for i, file := range p.files {
		about := fmt.Sprintf("+%d -%d %s", file.Added, file.Removed, cmp.Or(file.Dull, file.Note))
		if p.open[i] > 0 {
			about += " " + english.Count(p.open[i], "thread")
		}
		files.options = append(files.options, option{Choice: view.Choice{Name: file.Path, Note: about, Path: true}, do: func(*model) tea.Cmd {
			p.goTo(place{max(0, slices.IndexFunc(p.files, func(now *diff.File) bool { return now.Path == file.Path })), heading})
			return nil
		}})
	}
	return m.show(files)
}

func (m *model) nextRange(t target) tea.Cmd {
	p := m.pane.code
	all := p.change.Ranges
	if len(all) < 2 {
		return m.refuse("There is only the whole change, until " + t.name + " is pushed or reviewed")
	}
	m.chooseRange((slices.Index(all, cmp.Or(p.version.wanted, p.change.Range)) + 1) % len(all))
	return nil
}

func (m *model) chooseRange(i int) {
	m.pane.code.version.wanted = m.pane.code.change.Ranges[i]
	m.pane.refetch()
}

// clickCode selects what was pointed at. A second click folds a file.
func (m *model) clickCode(spot view.Spot) {
	p := m.pane.code
	switch {
	case spot.Kind == view.OnRange && spot.Index < len(p.change.Ranges):
		m.chooseRange(spot.Index)
	case spot.Kind == view.OnFile:
		p.goTo(place{spot.Index, heading})
	case spot.Index >= len(p.rows):
	case m.pane.full && p.blocks.Selected == spot.Index && p.beginsFile(spot.Index):
		p.fold()
	default:
		m.pane.full, p.blocks.Selected = true, spot.Index
	}
}

func (m *model) commentOnLine(t target) tea.Cmd {
	p := m.pane.code
	file, line := m.selectedLine()
	draft, err := p.change.CommentOn(file.Path, line.Old, line.New)
	if err != nil {
		return m.refuse(capital(err.Error()))
	}
	row, _ := p.selected()
	thread := task.Thread{Path: file.Path, Line: cmp.Or(line.New, line.Old), OnBase: draft.OnBase, Code: file.Quote(row.line)}
	return m.showEditor(&replyEditor{of: t, thread: task.ThreadView{Thread: thread, Kind: task.OnlyDraft}, begins: draft})
}

// aboutLine says which line the user's words are about, for an agent. It is empty unless the cursor is on one.
func (m *model) aboutLine() string {
	file, line := m.selectedLine()
	if line == nil {
		return ""
	}
	where := fmt.Sprintf("`%s:%d`", file.Path, line.New)
	if line.New == 0 {
		where = fmt.Sprintf("a line removed from `%s`", file.Path)
	}
	row, _ := m.pane.code.selected()
	return fmt.Sprintf("This is about %s, the last of these:\n\n````diff\n%s\n````", where, file.Quote(row.line))
}

func (m *model) fixLine(t target) tea.Cmd {
	file, line := m.selectedLine()
	about := m.aboutLine()
	return m.ask(&prompt{
		title: fmt.Sprintf("Change %s:%d", path.Base(file.Path), cmp.Or(line.New, line.Old)), placeholder: "what should change", verb: "start",
		text: "`builder` gets the line and your words. Gates run if the project has any. Its commits land on your branch, and nothing is pushed.",
		do: func(m *model, words string) tea.Cmd {
			return m.command(t, "fixing", func(ctx context.Context, e Engine) (ledger.Outcome, error) {
				_, outcome, err := e.LaunchWorkflow(ctx, t.card.ID, task.BuildWorkflow, task.Flow{Request: words + "\n\n" + about, Ungated: true})
				return outcome, err
			})
		},
	})
}

// codeHints are the footer's in a diff.
func (m *model) codeHints(t target) (hints []view.Hint) {
	p := m.pane.code
	add := func(applies bool, name, text string) {
		if applies && m.action(name).refusal(m, t) == "" {
			hints = append(hints, m.hint(name, text))
		}
	}
	row, found := p.selected()
	onHeading := found && row.line == heading && row.thread == nil
	add(found && t.card.IsReview() && p.change.Commit != t.card.PR.Head, "review", "go on to the push")
	add(len(p.search.found) > 0, "next-match", "next")
	add(onHeading && p.folded[row.file], "open", "unfold")
	_, line := m.selectedLine()
	add(line != nil, "reply", "comment")
	add(true, "fix-line", "fix")
	add(line != nil, "tell", "tell")
	hints = append(hints, m.threadHints(t)...)
	add(t.card.Unsent.Drafts > 0, "send", "send")
	add(len(p.files) > 1, "files", "files")
	add(len(p.change.Ranges) > 1, "diff", "range")
	add(found, "next-hunk", "hunk")
	add(found, "search", "search")
	add(p.search.text == "" && slices.ContainsFunc(p.open, func(n int) bool { return n > 0 }), "next-match", "thread")
	add(t.card.IsReview() && t.card.Unsent.Drafts == 0, "send", "review")
	add(len(p.files) > 1, "next-file", "next file")
	add(onHeading && !p.folded[row.file], "open", "fold")
	return append(hints, m.hint("back", "back"))
}

// codeAction is the one among those named that goes first in a diff.
func (m *model) codeAction(named []string) (_ action, found bool) {
	for _, a := range m.actions {
		if a.topic == codeTopic && slices.Contains(named, a.name) && a.refusal(m, m.target()) == "" {
			return a, true
		}
	}
	return action{}, false
}
