package themes

import (
	"fmt"
	"strconv"

	"github.com/charmbracelet/lipgloss"
)

// Tints are the backgrounds of a changed line, and of the words that have changed in it.
type Tints struct{ Line, Words lipgloss.Color }

// DiffTints are mixed from the theme's own colours. There are none where the terminal's background is unknown,
// or it has too few colours.
func (t *Theme) DiffTints() (added, removed Tints, has bool) {
	colors := t.design.palette(t.terminal)
	good, isGood := colors[roleGood].rgb()
	bad, isBad := colors[roleBad].rgb()
	muted, isMuted := colors[roleMuted].rgb()
	if !isGood || !isBad || !isMuted {
		return added, removed, false
	}
	light := t.design.background(t.terminal) == Light
	switch {
	case t.terminal.Profile < TrueColor && light: // the nearest of 256 to a pale tint is grey
		return Tints{"194", "157"}, Tints{"224", "217"}, true
	case t.terminal.Profile < TrueColor:
		return Tints{"235", "22"}, Tints{"235", "52"}, true
	}
	page, pure := [3]int{255, 255, 255}, [2][3]int{{0, 200, 60}, {255, 40, 40}}
	if !light {
		page = mix([3]int{16, 16, 16}, muted, 8)
	}
	tints := func(own, pure [3]int) Tints {
		hue := mix(own, pure, 60)
		return Tints{hex(mix(page, hue, 13)), hex(mix(page, hue, 32))}
	}
	return tints(good, pure[0]), tints(bad, pure[1]), true
}

func (c color) rgb() (_ [3]int, is bool) {
	if len(c) != len("#rrggbb") {
		return [3]int{}, false
	}
	value, err := strconv.ParseInt(string(c[1:]), 16, 32)
	return [3]int{int(value >> 16), int(value >> 8 & 0xff), int(value & 0xff)}, err == nil
}

func mix(from, to [3]int, percent int) [3]int {
	for i := range from {
		from[i] += (to[i] - from[i]) * percent / 100
	}
	return from
}

func hex(rgb [3]int) lipgloss.Color {
	return lipgloss.Color(fmt.Sprintf("#%02x%02x%02x", rgb[0], rgb[1], rgb[2]))
}
