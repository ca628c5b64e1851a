package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const namesShown = 3

// Enumerate joins a few names into a phrase: "a, b and 3 more".
func Enumerate(names []string) string {
	switch {
	case len(names) <= 1:
		return strings.Join(names, "")
	case len(names) > namesShown+1:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
	default:
		return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
	}
}

// Count is "1 check" or "2 checks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Span is a duration as configuration spells it: "2h", "1h30m".
func Span(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func containsFold(list []string, wanted string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, wanted) })
}

// containsText reports whether s contains a part, in any letter case. Nothing contains the empty part.
func containsText(s, part string) bool {
	return part != "" && strings.Contains(strings.ToLower(s), strings.ToLower(part))
}
