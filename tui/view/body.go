package view

import (
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/tui/cells"
	"pablo/tui/markdown"
)

// Body is text that can be laid out at any width. A nil one is empty.
type Body func(width int) []string

func (b Body) at(width int) []string {
	if b == nil || width <= 0 {
		return nil
	}
	return b(width)
}

// Stack puts a blank line between bodies.
func Stack(bodies ...Body) Body { return joined([]string{""}, bodies) }

// Above puts bodies one under the other.
func Above(bodies ...Body) Body { return joined(nil, bodies) }

func joined(gap []string, bodies []Body) Body {
	return func(width int) (lines []string) {
		for _, body := range bodies {
			more := body.at(width)
			if len(lines) > 0 && len(more) > 0 {
				lines = append(lines, gap...)
			}
			lines = append(lines, more...)
		}
		return lines
	}
}

// Cached lays a body out again only when the width changes. It is not safe for concurrent use.
func Cached(body Body) Body {
	var lines []string
	laidOutAt := 0
	return func(width int) []string {
		if width != laidOutAt {
			lines, laidOutAt = body.at(width), width
		}
		return lines
	}
}

// When is the body if the condition holds, and else empty.
func When(condition bool, body Body) Body {
	if condition {
		return body
	}
	return nil
}

// wrapped takes text that is safe already, and may be styled.
func wrapped(styled string) Body {
	return When(styled != "", func(width int) []string { return cells.Wrap(styled, width) })
}

// hanging puts a lead before the first line, and indents the others as far.
func hanging(lead string, body Body) Body {
	return func(width int) []string { return cells.Hang(lead, body.at(max(1, width-cells.Width(lead)))) }
}

func (p Painter) text(in style, s string) Body { return wrapped(p.sentence(in, s)) }

// Markdown is what a person or an agent has written.
func (p Painter) Markdown(source string) Body {
	return When(strings.TrimSpace(source) != "", func(width int) []string { return markdown.Render(source, width, p.theme) })
}

// Prose is plain text.
func (p Painter) Prose(s string) Body { return p.text(p.plain, s) }

// Aside is text that matters less.
func (p Painter) Aside(s string) Body { return p.text(p.muted, s) }

// Failure is an error in place of what was wanted.
func (p Painter) Failure(s string) Body { return p.marked(board.Bad, s) }

// Warning is something that the user should know before they go on.
func (p Painter) Warning(s string) Body { return p.marked(board.Warning, s) }

func (p Painter) marked(tone board.Tone, s string) Body { return hanging(p.mark(tone)+" ", p.Prose(s)) }

// Items is a list with a line for each.
func (p Painter) Items(items []string) Body {
	return func(width int) (lines []string) {
		for _, item := range items {
			lines = append(lines, p.cut(p.muted.on(p.glyphs.Bullet)+" "+p.plain.on(p.line(item)), width))
		}
		return lines
	}
}

// code keeps every space, and breaks only what is too long.
func code(in style, s string) Body {
	return func(width int) (lines []string) {
		for line := range strings.SplitSeq(strings.TrimRight(cells.Safe(s), "\n"), "\n") {
			if len(line) <= width {
				lines = append(lines, in.on(line))
				continue
			}
			for _, piece := range cells.Break(line, width) {
				lines = append(lines, in.on(piece))
			}
		}
		return lines
	}
}

// Blank is an empty line.
func Blank(int) []string { return []string{""} }

// SpaceAbove puts a blank line before a body.
func SpaceAbove(body Body) Body { return Above(Blank, body) }

// SpaceBelow puts a blank line after a body.
func SpaceBelow(body Body) Body { return Above(body, Blank) }

// Indented sets a body in, as a member of a group.
func Indented(body Body) Body { return hanging("  ", body) }

// Lazy makes a body only when it is first laid out, and then caches it.
func Lazy(build func() Body) Body {
	return Cached(func(width int) []string { return build().at(width) })
}

// titled is empty if its body is.
func (p Painter) titled(title string, body Body) Body {
	return func(width int) []string {
		lines := body.at(width)
		if len(lines) == 0 {
			return nil
		}
		name := p.note(title) + " "
		return slices.Insert(lines, 0, name+p.rule(width-cells.Width(name)))
	}
}
