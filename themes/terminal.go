package themes

import (
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/muesli/termenv"
	"golang.org/x/term"

	"pablo/core/text"
)

// Terminal is what a theme has to suit. The zero value is a pipe.
type Terminal struct {
	Profile    Profile
	Background Background
}

// Profile is how much a terminal can show.
type Profile int

// The profiles, from the poorest. Monochrome has bold, faint and reverse.
const (
	NoEscapes Profile = iota
	Monochrome
	ANSI
	ANSI256
	TrueColor
)

func (p Profile) forStyles() termenv.Profile {
	switch p {
	case NoEscapes:
		return termenv.Ascii
	case ANSI256:
		return termenv.ANSI256
	case TrueColor:
		return termenv.TrueColor
	default:
		return termenv.ANSI
	}
}

// Background is whether a terminal is dark.
type Background int

// The background is often unknown, since few terminals put it in the environment.
const (
	UnknownBackground Background = iota
	Dark
	Light
)

// Detect judges the terminal behind w by the environment alone. It never writes to it or reads from it.
func Detect(w io.Writer, getenv func(string) string) Terminal {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return Terminal{}
	}
	return Terminal{Profile: profile(getenv), Background: declaredBackground(getenv("COLORFGBG"))}
}

func profile(getenv func(string) string) Profile {
	name := getenv("TERM")
	has := func(parts ...string) bool {
		return text.HasAny(name, parts...)
	}
	// GNU screen passes COLORTERM on from the terminal outside it, but cannot show those colours.
	inScreen := strings.HasPrefix(name, "screen") && getenv("TMUX") == ""
	switch depth := strings.ToLower(getenv("COLORTERM")); {
	case name == "dumb":
		return NoEscapes
	case getenv("NO_COLOR") != "", name == "", strings.HasPrefix(name, "vt1"), strings.HasPrefix(name, "vt2"):
		return Monochrome
	case (depth == "truecolor" || depth == "24bit") && !inScreen, has("direct", "kitty", "ghostty", "alacritty", "wezterm", "foot"):
		return TrueColor
	case has("256color"):
		return ANSI256
	default:
		return ANSI
	}
}

// declaredBackground reads COLORFGBG, whose last field is the background's place among the sixteen colours.
func declaredBackground(colors string) Background {
	const white, brightBlack, brightWhite = 7, 8, 15
	number, err := strconv.Atoi(colors[strings.LastIndexByte(colors, ';')+1:])
	switch {
	case err != nil || number < 0 || number > brightWhite:
		return UnknownBackground
	case number < white || number == brightBlack:
		return Dark
	default:
		return Light
	}
}
