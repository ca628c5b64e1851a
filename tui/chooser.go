package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/tui/view"
)

// chooser is a row of a form that picks any number of names. Typing narrows them.
type chooser struct {
	options []view.Tick
	// open takes a name that is not among the options.
	open   bool
	picked []string
	filter field
	cursor int
}

func (c *chooser) typed() string { return strings.TrimSpace(c.filter.String()) }

func (c *chooser) shown() (shown []view.Tick) {
	all, typed := slices.Clone(c.options), strings.TrimPrefix(c.typed(), "@")
	lacks := func(name string) bool {
		return !slices.ContainsFunc(all, func(o view.Tick) bool { return strings.EqualFold(o.Name, name) })
	}
	for _, name := range c.picked {
		if lacks(name) {
			all = append(all, view.Tick{Name: name})
		}
	}
	for _, o := range all {
		o.On = slices.Contains(c.picked, o.Name)
		if strings.EqualFold(o.Name, typed) {
			shown = slices.Insert(shown, 0, o)
		} else if strings.Contains(strings.ToLower(o.Name), strings.ToLower(typed)) {
			shown = append(shown, o)
		}
	}
	if c.open && typed != "" && lacks(typed) {
		shown = append(shown, view.Tick{Name: typed, Note: "as typed"})
	}
	return shown
}

// step reports whether there was a name to move to.
func (c *chooser) step(by int) bool {
	to := c.cursor + by
	if to < 0 || to >= len(c.shown()) {
		return false
	}
	c.cursor = to
	return true
}

func (c *chooser) press(key tea.KeyMsg) {
	shown := c.shown()
	switch {
	case key.Type != tea.KeySpace && !submits(key):
		c.filter.edit(key)
		c.cursor = 0
	case c.cursor < len(shown):
		name := shown[c.cursor].Name
		if i := slices.Index(c.picked, name); i >= 0 {
			c.picked = slices.Delete(c.picked, i, i+1)
		} else {
			c.picked = append(c.picked, name)
		}
		c.filter = field{}
		c.cursor = max(0, slices.IndexFunc(c.shown(), func(o view.Tick) bool { return o.Name == name }))
	}
}

// view shows only what is picked, or else the aside, until the row is selected.
func (c *chooser) view(p view.Painter, selected bool, aside string) view.Body {
	switch {
	case selected && c.open:
		return view.Above(p.Typed(*c.filter.view("type a name"), true, 1), p.Ticks(c.shown(), c.cursor))
	case selected && len(c.options) > 0:
		return view.Above(p.Typed(*c.filter.view("type to narrow"), true, 1), p.Ticks(c.shown(), c.cursor))
	case len(c.picked) > 0:
		return p.Prose(strings.Join(c.picked, ", "))
	}
	return p.Aside(aside)
}
