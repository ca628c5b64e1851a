package themes

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"pablo/core/task"
)

// role is what a colour is for, as a theme file spells it.
type role string

const (
	roleText      role = "text"
	roleMuted     role = "muted"
	roleFaint     role = "faint"
	roleAccent    role = "accent"
	roleGood      role = "good"
	roleWarning   role = "warning"
	roleBad       role = "bad"
	roleBusy      role = "busy"
	roleCode      role = "code"
	roleLink      role = "link"
	roleSelection role = "selection"
)

var roles = []role{roleText, roleMuted, roleFaint, roleAccent, roleGood, roleWarning, roleBad, roleBusy, roleCode, roleLink, roleSelection}

// color is "#rrggbb", a terminal colour's number, or empty for none.
type color string

// basic reports whether a terminal of sixteen colours has it. Their nearest to any other is a poor match.
func (c color) basic() bool { return len(c) < 2 || len(c) == 2 && c <= "15" }

// colorRule gives a role its colour on one background, or with UnknownBackground on all.
type colorRule struct {
	on    Background
	role  role
	color color
}

// design is a theme as its file describes it, before it is fitted to a terminal.
type design struct {
	// colorRules apply in order, so that a theme overrides the one that it extends.
	colorRules []colorRule
	// forced overrules the terminal's background, and assumed stands in for an unknown one.
	forced, assumed Background
	emoji           bool
	lanes           map[task.State]string
	glyphs          Glyphs
}

// baseDesign is what every theme starts from. The terminal's own colours suit whatever background it has.
func baseDesign() design {
	return design{
		colorRules: []colorRule{
			{role: roleBad, color: "1"}, {role: roleGood, color: "2"}, {role: roleWarning, color: "3"}, {role: roleBusy, color: "5"},
			{role: roleAccent, color: "6"}, {role: roleCode, color: "6"}, {role: roleLink, color: "12"},
		},
		assumed: Dark,
		emoji:   true,
		lanes:   map[task.State]string{},
		glyphs: Glyphs{
			YourTurn: "●", Unread: "•", Selection: "▌", Pass: "✓", Fail: "✗", Pending: "…", Flag: "!",
			Rule: "─", Vertical: "│", Bullet: "•", Separator: "·", Ellipsis: "…", Arrow: "→", Folded: "▸", Unfolded: "▾",
			Spinner: strings.Split("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", ""), Border: lipgloss.RoundedBorder(),
		},
	}
}

func (d design) background(terminal Terminal) Background {
	return cmp.Or(d.forced, terminal.Background, d.assumed)
}

func (d design) palette(terminal Terminal) map[role]color {
	if terminal.Profile < ANSI {
		return nil
	}
	background := d.background(terminal)
	colors := map[role]color{}
	for _, p := range d.colorRules {
		if (p.on == UnknownBackground || p.on == background) && (terminal.Profile > ANSI || p.color.basic()) {
			colors[p.role] = p.color
		}
	}
	return colors
}
