package themes

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"pablo/core/text"
)

func boolean(value any) (bool, error) {
	b, ok := value.(bool)
	if !ok {
		return false, errors.New("must be true or false, without quotes")
	}
	return b, nil
}

func extended(value any) (design, error) {
	name, ok := value.(string)
	if !ok || strings.HasSuffix(name, extension) {
		return design{}, fmt.Errorf("must be the name of a built-in theme: %s", strings.Join(Names(), ", "))
	}
	return named(name)
}

func oneOf[T any](choices map[string]T) func(value any) (T, error) {
	return func(value any) (T, error) {
		name, _ := value.(string)
		chosen, known := choices[name]
		if !known {
			return chosen, fmt.Errorf("must be one of %s", strings.Join(slices.Sorted(maps.Keys(choices)), ", "))
		}
		return chosen, nil
	}
}

func border(value any) (lipgloss.Border, error) {
	return oneOf(map[string]lipgloss.Border{
		"rounded": lipgloss.RoundedBorder(), "square": lipgloss.NormalBorder(), "thick": lipgloss.ThickBorder(),
		"double": lipgloss.DoubleBorder(), "ascii": lipgloss.ASCIIBorder(),
	})(value)
}

func parseColor(value any) (color, error) {
	written := strings.ToLower(fmt.Sprint(value))
	names := []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
	if i := slices.Index(names, strings.TrimPrefix(written, "bright-")); i >= 0 {
		if strings.HasPrefix(written, "bright-") {
			i += len(names)
		}
		return color(strconv.Itoa(i)), nil
	}
	if number, err := strconv.ParseUint(written, 10, 8); err == nil {
		return color(strconv.FormatUint(number, 10)), nil
	}
	digits, isHex := strings.CutPrefix(written, "#")
	_, err := strconv.ParseUint(digits, 16, 24)
	switch {
	case written == "none":
		return "", nil
	case isHex && err == nil && (len(digits) == len("rgb") || len(digits) == len("rrggbb")):
		return color(written), nil
	}
	return "", fmt.Errorf(`%q is not a colour; use "#rrggbb", a number from 0 to 255, a name such as "cyan" or "bright-red", or "none"`, written)
}

func glyphUpTo(widest int) func(value any) (string, error) {
	return func(value any) (string, error) {
		glyph, ok := value.(string)
		switch width := lipgloss.Width(glyph); {
		case !ok:
			return "", errors.New("must be a string in quotes")
		case text.Clean(glyph) != glyph || strings.ContainsAny(glyph, "\n\t"):
			return "", fmt.Errorf("%q holds a control character; remove it", glyph)
		case undecorated(glyph) != glyph:
			return "", fmt.Errorf("%+q holds a variation selector, skin tone or joiner, whose width terminals disagree on; write %q", glyph, undecorated(glyph))
		case width == 0:
			return "", errors.New(`is empty; write " " to show nothing`)
		case width > widest:
			return "", fmt.Errorf("%q is %d cells wide, and there is room for %d; choose a narrower one", glyph, width, widest)
		}
		return glyph, nil
	}
}

func frames(value any) ([]string, error) {
	list, _ := value.([]any)
	if len(list) == 0 {
		return nil, errors.New(`must be a list of at least one frame, such as ["-", "+"]`)
	}
	glyphs := make([]string, len(list))
	for i, frame := range list {
		var err error
		glyphs[i], err = glyphUpTo(1)(frame)
		if err != nil {
			return nil, err
		}
	}
	return glyphs, nil
}
