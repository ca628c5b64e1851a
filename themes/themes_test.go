package themes

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"pablo/core/board"
	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

var darkTerminal = Terminal{Profile: TrueColor, Background: Dark}

func load(t *testing.T, name string, terminal Terminal) *Theme {
	t.Helper()
	theme, err := Load(name, terminal)
	if err != nil {
		t.Fatal(err)
	}
	return theme
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mine.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// contrast is WCAG 2's ratio.
func contrast(t *testing.T, a, b color) float64 {
	t.Helper()
	luminance := func(c color) float64 {
		var r, g, b int
		if _, err := fmt.Sscanf(string(c), "#%02x%02x%02x", &r, &g, &b); err != nil {
			t.Fatalf("%q: %v", c, err)
		}
		linear := func(level int) float64 {
			if level <= 10 {
				return float64(level) / 255 / 12.92
			}
			return math.Pow((float64(level)/255+0.055)/1.055, 2.4)
		}
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

func TestEveryColourCanBeRead(t *testing.T) {
	t.Parallel()
	meantFor := map[string]struct {
		dark, light color
		least       float64
	}{
		"auto": {"#1e1e1e", "#ffffff", 4.5}, "high-contrast": {"#000000", "#ffffff", 7},
		"catppuccin": {"#1e1e2e", "#eff1f5", 3.5}, "dracula": {"#282a36", "#fffbeb", 3.5}, "gruvbox": {"#282828", "#fbf1c7", 3.5},
		"nord": {"#2e3440", "", 3.5}, "solarized": {"#002b36", "#fdf6e3", 3.5}, "tokyo-night": {"#1a1b26", "#e1e2e7", 3.5},
	}
	for _, name := range Names() {
		meant := meantFor[name]
		for background, paper := range map[Background]color{Dark: meant.dark, Light: meant.light} {
			terminal := Terminal{Profile: TrueColor, Background: background}
			colors := load(t, name, terminal).design.palette(terminal)
			for r, ink := range colors {
				if ink.basic() || r == roleSelection {
					continue
				}
				least, leastSelected := meant.least, 3.0
				if r == roleFaint {
					least, leastSelected = 1.5, 1.2
				}
				if ratio := contrast(t, ink, paper); ratio < least {
					t.Errorf("%s: %s on %s is %.2f", name, r, paper, ratio)
				}
				if selection := colors[roleSelection]; selection != "" && contrast(t, ink, selection) < leastSelected {
					t.Errorf("%s: %s on the selection %s is %.2f", name, r, selection, contrast(t, ink, selection))
				}
			}
		}
	}
}

func TestEveryGlyphKeepsItsColumn(t *testing.T) {
	t.Parallel()
	for _, name := range Names() {
		theme := load(t, name, darkTerminal)
		g := theme.Glyphs
		narrow := append([]string{g.YourTurn, g.Unread, g.Selection, g.Pass, g.Fail, g.Pending, g.Flag, g.Rule, g.Vertical, g.Bullet, g.Separator, g.Folded, g.Unfolded, g.Border.TopLeft}, g.Spinner...)
		for _, glyph := range narrow {
			if lipgloss.Width(glyph) != 1 || len([]rune(glyph)) != 1 {
				t.Errorf("%s: %+q is not one cell", name, glyph)
			}
		}
		all := strings.Join(narrow, "") + g.Ellipsis + g.Arrow
		for _, row := range append(lifecycle.BuiltIn(), lifecycle.Row{State: "x", Emoji: "⚠\ufe0f"}, lifecycle.Row{State: "待", Emoji: "👩🏽\u200d💻"}, lifecycle.Row{Emoji: "long"}) {
			emoji := theme.Emoji(row.State, row.Emoji)
			all += emoji
			if lipgloss.Width(emoji) != 2 || strings.ContainsAny(emoji, "\ufe0f\u200d🏽") {
				t.Errorf("%s: %s has %+q", name, row.State, emoji)
			}
		}
		if name == "plain" && strings.ContainsFunc(all, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Errorf("plain has %q", all)
		}
	}
}

func TestColoursSuitTheTerminal(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name     string
		terminal Terminal
		want     string
	}{
		{"auto", Terminal{}, "x"},
		{"gruvbox", Terminal{Profile: Monochrome}, "x"},
		{"auto", Terminal{Profile: TrueColor}, "\x1b[32mx\x1b[0m"},
		{"gruvbox", Terminal{Profile: ANSI, Background: Dark}, "\x1b[32mx\x1b[0m"},
		{"nord", Terminal{Profile: TrueColor, Background: Light}, "\x1b[32mx\x1b[0m"},
		{"gruvbox", Terminal{Profile: ANSI256}, "\x1b[38;5;142mx\x1b[0m"},
		{"high-contrast-light", darkTerminal, "\x1b[38;2;0;95;0mx\x1b[0m"},
	} {
		if got := load(t, c.name, c.terminal).Tone(board.Good).Render("x"); got != c.want {
			t.Errorf("%s on %+v: %q, want %q", c.name, c.terminal, got, c.want)
		}
	}
	if mono := load(t, Auto, Terminal{Profile: Monochrome}); mono.Strong.Render("x") != "\x1b[1mx\x1b[0m" || mono.Highlight("x") != "\x1b[7mx\x1b[0m" {
		t.Error("bold and reverse need no colour")
	}
}

func TestHighlightOutlastsInnerStyles(t *testing.T) {
	t.Parallel()
	theme := load(t, Auto, darkTerminal)
	line := theme.Highlight(theme.Good.Render("a") + "b")
	if !strings.HasSuffix(line, theme.Selected.Render("b")) || ansi.Strip(line) != "ab" {
		t.Errorf("%q", line)
	}
}

func TestAUsersFileOverridesWhatItExtends(t *testing.T) {
	t.Parallel()
	content := "\ufeffextends = \"nord\"\n[colors]\ngood = \"bright-green\"\nbad = 160\n[dark]\naccent = \"#F0a\"\n[glyphs]\npass = \"+\"\n[lanes]\ndraft = \"🚧\"\n"
	theme, nord := load(t, file(t, strings.ReplaceAll(content, "\n", "\r\n")), darkTerminal), load(t, "nord", darkTerminal)
	got := []lipgloss.TerminalColor{theme.Good.GetForeground(), theme.Bad.GetForeground(), theme.Accent.GetForeground(), theme.Busy.GetForeground()}
	if want := []lipgloss.TerminalColor{lipgloss.Color("10"), lipgloss.Color("160"), lipgloss.Color("#f0a"), nord.Busy.GetForeground()}; !slices.Equal(got, want) {
		t.Errorf("colours %v, want %v", got, want)
	}
	if theme.Mark(board.Good) != "+" || theme.Emoji(task.Draft, "📝") != "🚧" || theme.Emoji(task.CIRed, "🔴") != "🔴" {
		t.Errorf("glyphs %+v", theme.Glyphs)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"\nemojis = false":                 "emojis: unknown key; the keys here are extends",
		"\ncolours.good = 2":               "colours: unknown key",
		"[dark]\nGood = 2":                 "dark.Good: unknown key; the keys here are text",
		"[colors]\ngood = \"#12345\"":      "is not a colour",
		"[colors]\ngood = 256":             "is not a colour",
		"[glyphs]\npass = \"✅\"":           "2 cells wide",
		"[glyphs]\npass = \"✔\ufe0f\"":     `write "✔"`,
		"[glyphs]\npass = \"\\u001b[1mx\"": "control character",
		"[glyphs]\nspinner = []":           "at least one frame",
		"[glyphs]\nborder = \"wavy\"":      "one of ascii",
		"[lanes]\ndraft = \"\"":            "is empty",
		"\nextends = \"nrod\"":             "nord",
		"\nemoji = \"no\"":                 "true or false",
		"\nextends = “nord”":               "curly quotes",
		"\nemoji\u00a0= true":              "no-break",
		"\ndark = true":                    "must be a table",
		"[dark]\ngood = #00ff00":           "expected value",
	} {
		theme, err := Load(file(t, content), darkTerminal)
		mistake, ok := errors.AsType[*fault.ConfigError](err)
		if !ok || mistake.Line != 2 || !strings.Contains(mistake.Problem, want) || theme == nil {
			t.Errorf("%q: %v, want line 2 and %q", content, err, want)
		}
	}
	for name, want := range map[string]string{"solar": "solarized", filepath.Join(t.TempDir(), "gone.toml"): "no such file"} {
		if _, err := Load(name, darkTerminal); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheManualIsTrue(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/themes.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range Names() {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("%s is not described", name)
		}
	}
	examples := strings.Split(string(page), "```toml\n")
	example, _, _ := strings.Cut(examples[len(examples)-1], "```")
	load(t, file(t, example), darkTerminal)
}
