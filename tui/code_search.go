package tui

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/english"
	"pablo/tui/cells"
	"pablo/tui/diff"
	"pablo/tui/search"
	"pablo/tui/view"
)

// codeSearch is the places in a diff that have a text, folded ones included.
type codeSearch struct {
	field field
	text  search.Text
	found search.Matches[place]
}

// reset looks for what the field has.
func (s *codeSearch) reset(files []*diff.File) {
	s.text, s.found = search.Text(strings.ReplaceAll(cells.Safe(s.field.String()), "\n", " ")), s.found[:0]
	for i := 0; i < len(files) && s.text != ""; i++ {
		for line := range files[i].Matching(s.text) {
			s.found = append(s.found, place{i, line})
		}
	}
}

func (s *codeSearch) progress(cursor place) string {
	i, there := s.found.Index(cursor)
	switch {
	case s.text == "":
		return ""
	case len(s.found) == 0:
		return "not found"
	case there:
		return fmt.Sprintf("%d of %d", i+1, len(s.found))
	}
	return english.Count(len(s.found), "line")
}

// searchDialog takes the text in the page's own bar, and moves as it is typed.
type searchDialog struct {
	page *codePage
	// from and above are where the cursor was.
	from  place
	above int
}

func (m *model) searchCode(target) tea.Cmd {
	p := m.pane.code
	row, _ := p.selected()
	p.clearSearch()
	return m.show(&searchDialog{page: p, from: row.place, above: p.blocks.Above()})
}

// clearSearch reports whether there was one.
func (p *codePage) clearSearch() bool {
	had := p.search.text != ""
	p.search, p.drawn = codeSearch{}, nil
	return had
}

func (d *searchDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	p := d.page
	if submits(key) {
		m.dialog = nil
		if len(p.search.found) > 0 {
			p.goTo(p.search.found.Next(d.from, 0))
		}
		return nil
	}
	p.search.field.edit(key)
	p.search.reset(p.files)
	p.drawn = nil
	if len(p.search.found) == 0 {
		p.blocks.Show(p.rowAt(d.from), d.above)
	} else {
		p.jump(p.rowAt(p.search.found.Next(d.from, 0))) // a file unfolds only for the finished search
	}
	return nil
}

func (d *searchDialog) cancel(m *model) {
	m.dialog = nil
	d.page.clearSearch()
	d.page.blocks.Show(d.page.rowAt(d.from), d.above)
}

func (*searchDialog) view(*model) view.Dialog {
	return view.Dialog{InPlace: true, Hints: []view.Hint{{Key: "enter", Text: "keep"}, cancelHint()}}
}
