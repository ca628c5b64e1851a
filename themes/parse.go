package themes

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pablo/core/task"
	"pablo/core/tomlfile"
)

// reader takes in one value, as the TOML library decoded it.
type reader func(value any) error

// parse takes the keys in the order in which they override one another, whatever their order in the file.
func parse(file, content string) (design, error) {
	top, err := tomlfile.Parse(file, content)
	if err != nil {
		return design{}, err
	}
	d := baseDesign()
	keys := []struct {
		name string
		read func(tomlfile.Node) error
	}{
		{"extends", into(&d, extended).read},
		{"assume", into(&d.assumed, oneOf(map[string]Background{"dark": Dark, "light": Light, "nothing": UnknownBackground})).read},
		{"emoji", into(&d.emoji, boolean).read},
		{"colors", table(d.colorOn(UnknownBackground))}, {"dark", table(d.colorOn(Dark))}, {"light", table(d.colorOn(Light))},
		{"glyphs", table(d.glyph)}, {"lanes", table(d.lane)},
	}
	var known []string
	for _, key := range keys {
		known = append(known, key.name)
		if n, set := top.Child(key.name); set {
			if err := key.read(n); err != nil {
				return design{}, err
			}
		}
	}
	for _, n := range top.Children() {
		if !slices.Contains(known, n.Name()) {
			return design{}, unknown(known).read(n)
		}
	}
	return d, nil
}

// read adds the value's file, line and key to the reader's error.
func (r reader) read(n tomlfile.Node) error {
	if err := r(n.Value); err != nil {
		return n.Errorf("%v", err)
	}
	return nil
}

// table reads each entry of a table with the reader for its name.
func table(readerOf func(name string) reader) func(tomlfile.Node) error {
	return func(n tomlfile.Node) error {
		if !n.IsTable() {
			return n.Errorf("must be a table; write its name in [brackets] and its keys below")
		}
		for _, entry := range n.Children() {
			if err := readerOf(entry.Name()).read(entry); err != nil {
				return err
			}
		}
		return nil
	}
}

func (d *design) colorOn(background Background) func(name string) reader {
	return func(name string) reader {
		if !slices.Contains(roles, role(name)) {
			return unknown(roles)
		}
		return func(value any) error {
			c, err := parseColor(value)
			d.colorRules = append(d.colorRules, colorRule{on: background, role: role(name), color: c})
			return err
		}
	}
}

func (d *design) glyph(name string) reader {
	const widestMark = 3
	g, narrow := &d.glyphs, glyphUpTo(1)
	readers := map[string]reader{
		"your_turn": into(&g.YourTurn, narrow), "unread": into(&g.Unread, narrow), "selection": into(&g.Selection, narrow),
		"pass": into(&g.Pass, narrow), "fail": into(&g.Fail, narrow), "pending": into(&g.Pending, narrow), "flag": into(&g.Flag, narrow),
		"rule": into(&g.Rule, narrow), "vertical": into(&g.Vertical, narrow), "bullet": into(&g.Bullet, narrow),
		"folded": into(&g.Folded, narrow), "unfolded": into(&g.Unfolded, narrow),
		"separator": into(&g.Separator, narrow), "ellipsis": into(&g.Ellipsis, glyphUpTo(widestMark)),
		"arrow": into(&g.Arrow, glyphUpTo(widestMark)), "spinner": into(&g.Spinner, frames), "border": into(&g.Border, border),
	}
	if read, known := readers[name]; known {
		return read
	}
	return unknown(slices.Sorted(maps.Keys(readers)))
}

func (d *design) lane(state string) reader {
	return func(value any) (err error) {
		d.lanes[task.State(state)], err = glyphUpTo(laneWidth)(value)
		return err
	}
}

func into[T any](field *T, convert func(value any) (T, error)) reader {
	return func(value any) (err error) {
		*field, err = convert(value)
		return err
	}
}

func unknown[Name ~string](valid []Name) reader {
	return func(any) error {
		names := make([]string, len(valid))
		for i, name := range valid {
			names[i] = string(name)
		}
		return fmt.Errorf("unknown key; the keys here are %s", strings.Join(names, ", "))
	}
}
