// Package themes turns a TOML theme, built in or the user's own, into styles and glyphs for one terminal.
package themes

import (
	"io"
	"strings"
	"unicode"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"pablo/core/board"
	"pablo/core/task"
	"pablo/core/text"
)

// Theme is how everything looks. No style adds padding, so styled text is as wide as it was.
type Theme struct {
	// Plain changes nothing. New styles start from it, since it knows what the terminal can show.
	Plain lipgloss.Style
	// Faint is for rules and borders, and too pale for words.
	Text, Strong, Muted, Faint       lipgloss.Style
	Accent, Good, Warning, Bad, Busy lipgloss.Style
	// Selected is for text with no styles of its own. Highlight takes any.
	Selected                         lipgloss.Style
	Heading, Code, Link              lipgloss.Style
	DiffAdded, DiffRemoved, DiffHunk lipgloss.Style
	// Key is a key's name in a hint, and Badge a label on a block of colour.
	Key, Badge lipgloss.Style
	Glyphs     Glyphs

	design   design
	terminal Terminal
}

// Glyphs are the marks that views draw. Each is one cell wide, but Ellipsis and Arrow may take up to three.
type Glyphs struct {
	YourTurn, Unread, Selection string
	Pass, Fail, Pending, Flag   string
	Rule, Vertical              string
	Bullet, Separator           string
	Folded, Unfolded            string
	Ellipsis, Arrow             string
	Spinner                     []string
	Border                      lipgloss.Border
}

// On is the same theme on another terminal. On the zero Terminal it writes no escapes.
func (t *Theme) On(terminal Terminal) *Theme { return t.design.on(terminal) }

func (d design) on(terminal Terminal) *Theme {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(terminal.Profile.forStyles())
	renderer.SetHasDarkBackground(terminal.Background != Light) // or the renderer would ask
	plain, colors := renderer.NewStyle(), d.palette(terminal)
	in := func(r role, otherwise lipgloss.Style) lipgloss.Style {
		if colors[r] == "" {
			return otherwise
		}
		return plain.Foreground(lipgloss.Color(colors[r]))
	}
	t := &Theme{
		Plain: plain, Text: in(roleText, plain), Muted: in(roleMuted, plain.Faint(true)), Faint: in(roleFaint, plain.Faint(true)),
		Accent: in(roleAccent, plain), Good: in(roleGood, plain), Warning: in(roleWarning, plain),
		Bad: in(roleBad, plain.Bold(true)), Busy: in(roleBusy, plain), Code: in(roleCode, plain), Link: in(roleLink, plain),
		DiffRemoved: in(roleBad, plain), Selected: plain.Reverse(true),
		Glyphs: d.glyphs, design: d, terminal: terminal,
	}
	t.Strong, t.Heading, t.Key = t.Text.Bold(true), t.Accent.Bold(true), t.Accent.Bold(true)
	t.Badge, t.DiffAdded, t.DiffHunk = t.Heading.Reverse(true), t.Good, t.Accent
	if colors[roleSelection] != "" {
		t.Selected = t.Text.Background(lipgloss.Color(colors[roleSelection]))
	}
	return t
}

// Tone is the style of a piece of news.
func (t *Theme) Tone(tone board.Tone) lipgloss.Style {
	switch tone {
	case board.Busy:
		return t.Busy
	case board.Good:
		return t.Good
	case board.Warning:
		return t.Warning
	case board.Bad:
		return t.Bad
	default:
		return t.Muted
	}
}

// Mark is the glyph of a verdict: Pass for Good, Fail for Bad, Flag for Warning, else Pending.
func (t *Theme) Mark(tone board.Tone) string {
	switch tone {
	case board.Good:
		return t.Glyphs.Pass
	case board.Bad:
		return t.Glyphs.Fail
	case board.Warning:
		return t.Glyphs.Flag
	default:
		return t.Glyphs.Pending
	}
}

// Highlight draws an already styled line as the selected one.
func (t *Theme) Highlight(line string) string {
	if t.Selected.GetReverse() {
		return t.Selected.Render(ansi.Strip(line)) // reversed colours would be a patchwork
	}
	on, off, _ := strings.Cut(t.Selected.Render("x"), "x")
	return on + strings.ReplaceAll(line, off, off+on) + off
}

// Emoji stands for a state, given the state table's emoji. On a terminal it is exactly two cells wide.
// A theme without emoji has the state's initials.
func (t *Theme) Emoji(state task.State, emoji string) string {
	if own, set := t.design.lanes[state]; set {
		emoji = own
	} else if !t.design.emoji {
		emoji = ""
	}
	emoji = text.Line(emoji)
	if emoji == "" {
		emoji = initials(state)
	}
	if t.terminal.Profile == NoEscapes {
		return emoji
	}
	emoji = ansi.Truncate(undecorated(emoji), laneWidth, "")
	return emoji + strings.Repeat(" ", laneWidth-ansi.StringWidth(emoji))
}

const laneWidth = 2

func initials(state task.State) string {
	words := strings.FieldsFunc(strings.ToUpper(string(state)), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	switch len(words) {
	case 0:
		return "??"
	case 1:
		return (words[0] + " ")[:laneWidth]
	default:
		return words[0][:1] + words[1][:1]
	}
}

// undecorated drops what terminals disagree on the width of: variation selectors, skin tones, and all after a joiner.
func undecorated(glyph string) string {
	glyph, _, _ = strings.Cut(glyph, "\u200d")
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxLatin1 && unicode.In(r, unicode.Variation_Selector, unicode.Me, unicode.Sk) {
			return -1
		}
		return r
	}, glyph)
}
