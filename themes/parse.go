package themes

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"pablo/core/fault"
	"pablo/core/task"
	"pablo/core/text"
)

// reader takes in one value, as the TOML library decoded it.
type reader func(value any) error

// UnmarshalTOML lets the library call the reader, and so add the value's line to its error.
func (r *reader) UnmarshalTOML(value any) error { return (*r)(value) }

type table map[string]toml.Primitive

// document is a theme file being read.
type document struct {
	meta toml.MetaData
	design
}

func parse(file, content string) (design, error) {
	doc := document{design: foundation()}
	var top table
	var err error
	doc.meta, err = toml.Decode(content, &top)
	if err == nil {
		err = doc.read(top)
	} else {
		err = explainSyntax(content, err)
	}
	if mistake, ok := errors.AsType[toml.ParseError](err); ok {
		return design{}, &fault.ConfigError{File: file, Line: mistake.Position.Line, Problem: mistake.Message}
	} else if err != nil {
		return design{}, &fault.ConfigError{File: file, Problem: err.Error()}
	}
	return doc.design, nil
}

// explainSyntax puts the likely cause in place of the library's words, where the line shows one.
func explainSyntax(content string, err error) error {
	mistake, ok := errors.AsType[toml.ParseError](err)
	lines := strings.Split(strings.TrimPrefix(content, "\ufeff"), "\n")
	if line := mistake.Position.Line; ok && line > 0 && line <= len(lines) {
		if slip, found := text.TypingSlip(lines[line-1]); found {
			mistake.Message = slip
			return mistake
		}
	}
	return err
}

// read takes the keys in the order in which they override one another, whatever their order in the file.
func (d *document) read(top table) error {
	settings := []struct {
		name string
		read reader
	}{
		{"extends", into(&d.design, extended)},
		{"assume", into(&d.assumed, oneOf(map[string]Background{"dark": Dark, "light": Light, "nothing": UnknownBackground}))},
		{"emoji", into(&d.emoji, boolean)},
	}
	sections := []struct {
		name string
		key  func(name string) reader
	}{
		{"colors", d.colorOn(UnknownBackground)}, {"dark", d.colorOn(Dark)}, {"light", d.colorOn(Light)},
		{"glyphs", d.glyph}, {"lanes", d.lane},
	}
	var known []string
	for _, setting := range settings {
		known = append(known, setting.name)
		if err := d.value(top, "", setting.name, setting.read); err != nil {
			return err
		}
	}
	for _, section := range sections {
		known = append(known, section.name)
		if err := d.section(top, section.name, section.key); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(top)) {
		if !slices.Contains(known, name) {
			return d.value(top, "", name, unknown(known))
		}
	}
	return nil
}

func (d *document) value(in table, prefix, name string, read reader) error {
	value, set := in[name]
	if !set {
		return nil
	}
	named := reader(func(value any) error {
		if err := read(value); err != nil {
			return fmt.Errorf("%s%s: %w", prefix, name, err)
		}
		return nil
	})
	err := d.meta.PrimitiveDecode(value, &named)
	if mistake, ok := errors.AsType[toml.ParseError](err); ok && mistake.Position.Line == 0 {
		// A table that only a dotted key names has no line, but that key has.
		var below table
		if d.meta.PrimitiveDecode(value, &below) == nil && len(below) > 0 {
			refuse := reader(func(any) error { return errors.New(mistake.Message) })
			return d.meta.PrimitiveDecode(below[slices.Min(slices.Collect(maps.Keys(below)))], &refuse)
		}
	}
	return err
}

func (d *document) section(top table, name string, key func(name string) reader) error {
	if _, set := top[name]; !set {
		return nil
	}
	var entries table
	if err := d.value(top, "", name, isTable); err != nil {
		return err
	}
	if err := d.meta.PrimitiveDecode(top[name], &entries); err != nil {
		return err
	}
	for _, entry := range slices.Sorted(maps.Keys(entries)) {
		if err := d.value(entries, name+".", entry, key(entry)); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) colorOn(background Background) func(name string) reader {
	return func(name string) reader {
		if !slices.Contains(roles, role(name)) {
			return unknown(roles)
		}
		return func(value any) error {
			c, err := parseColor(value)
			d.paints = append(d.paints, paint{on: background, role: role(name), color: c})
			return err
		}
	}
}

func (d *document) glyph(name string) reader {
	const widestMark = 3
	g, narrow := &d.glyphs, glyphUpTo(1)
	readers := map[string]reader{
		"your_turn": into(&g.YourTurn, narrow), "unread": into(&g.Unread, narrow), "selection": into(&g.Selection, narrow),
		"pass": into(&g.Pass, narrow), "fail": into(&g.Fail, narrow), "pending": into(&g.Pending, narrow), "flag": into(&g.Flag, narrow),
		"rule": into(&g.Rule, narrow), "vertical": into(&g.Vertical, narrow), "bullet": into(&g.Bullet, narrow),
		"separator": into(&g.Separator, narrow), "ellipsis": into(&g.Ellipsis, glyphUpTo(widestMark)),
		"arrow": into(&g.Arrow, glyphUpTo(widestMark)), "spinner": into(&g.Spinner, frames), "border": into(&g.Border, border),
	}
	if read, known := readers[name]; known {
		return read
	}
	return unknown(slices.Sorted(maps.Keys(readers)))
}

func (d *document) lane(state string) reader {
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
