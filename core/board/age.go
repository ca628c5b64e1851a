package board

import (
	"fmt"
	"time"
)

// Age is a duration in at most four characters: "8s", "25m", "5h", "3d".
func Age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(0, d/time.Second))
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d < 365*day:
		return fmt.Sprintf("%dd", d/day)
	default:
		return fmt.Sprintf("%dy", d/(365*day))
	}
}

// Since is Age for a screen at rest. It counts no seconds, which would be wrong a moment after they were drawn.
func Since(now, then time.Time) string {
	switch d := now.Sub(then); {
	case then.IsZero():
		return ""
	case d < time.Minute:
		return "now"
	default:
		return Age(d)
	}
}

// Ago is Since within a sentence.
func Ago(now, then time.Time) string {
	switch since := Since(now, then); since {
	case "":
		return ""
	case "now":
		return "just now"
	default:
		return since + " ago"
	}
}

// Clock is a time of day. It leaves out as much of the date as is today's.
func Clock(now, then time.Time) string {
	then = then.In(now.Location())
	switch {
	case then.Year() != now.Year():
		return then.Format("Jan 2 2006 15:04")
	case then.YearDay() != now.YearDay():
		return then.Format("Jan 2 15:04")
	default:
		return then.Format("15:04")
	}
}
