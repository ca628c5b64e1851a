package view

import (
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/core/git"
	"pablo/tui/cells"
)

// Labelled is a row of a form.
func (p Painter) Labelled(label string, chosen bool, body Body) Body {
	const column = 13
	in := p.muted
	if chosen {
		in = p.accent
	}
	return func(width int) []string {
		return hanging(in.on(p.fit(label, min(column, width/3)-1))+" ", body).at(width)
	}
}

// Typed is a field of a form, in so many lines at the most. Only the one that is being typed in has a cursor.
func (p Painter) Typed(f Field, typing bool, most int) Body {
	switch whole := strings.TrimSpace(f.Before + f.After); {
	case typing:
		return p.field(f, most)
	case whole == "":
		return p.Aside(f.Placeholder)
	default:
		return func(width int) []string {
			lines := slices.DeleteFunc(code(p.plain, whole).at(width), func(line string) bool { return line == "" })
			if len(lines) > most {
				lines = append(lines[:most-1], p.cut(lines[most-1], width-2)+" "+p.muted.on(p.glyphs.Ellipsis))
			}
			return lines
		}
	}
}

// Tick is one of several things to choose.
type Tick struct {
	Name, Note string
	On         bool
}

// Ticks lists a few lines around the one at the cursor.
func (p Painter) Ticks(ticks []Tick, cursor int) Body {
	const most = 4
	window := scrolled(cursor-most/2, most, len(ticks))
	var bodies []Body
	for i := window.Top; i < min(len(ticks), window.Top+most); i++ {
		name := p.plain.on(p.line(ticks[i].Name))
		if i == cursor {
			name = p.underlined.on(p.line(ticks[i].Name))
		}
		bodies = append(bodies, p.Ticked(ticks[i].On, func(width int) []string { return []string{p.cut(name+"  "+p.note(ticks[i].Note), width)} }))
	}
	return Above(append(bodies, When(len(ticks) > most, p.Aside(ofTotal(cursor+1, len(ticks)))))...)
}

// Change is a file that may be committed. unfit says why it must not be.
func (p Painter) Change(change git.Change, ticked bool, unfit string) Body {
	kind, path := p.muted, p.plain
	switch {
	case !ticked:
		path = p.muted
	case change.Kind == git.New:
		kind, path = p.tones[board.Warning], p.strong
	case change.Kind == git.Deleted, change.Kind == git.Conflicted:
		kind = p.removed
	}
	name := func(width int) []string { return cells.Break(path.on(p.line(change.Path)), width) }
	lead := kind.on(p.fit(string(change.Kind), max(len(change.Kind), len(git.Modified)))) + " "
	return p.Ticked(ticked, hanging(lead, Above(name, When(unfit != "" && ticked, p.Failure(unfit+"; untick it, or `git add` it")))))
}

// Ticked puts a box before a body.
func (p Painter) Ticked(on bool, body Body) Body {
	if on {
		return hanging(p.muted.on("[")+p.key.on("x")+p.muted.on("] "), body)
	}
	return hanging(p.muted.on("[ ] "), body)
}
