package web

import (
	"time"

	"pablo/core/board"
)

// age counts no seconds, so that a page at rest does not change.
func age(now, then time.Time) string {
	switch since := now.Sub(then); {
	case then.IsZero():
		return ""
	case since < time.Minute:
		return "now"
	default:
		return board.Age(since)
	}
}

func ago(now, then time.Time) string {
	switch since := age(now, then); since {
	case "":
		return ""
	case "now":
		return "just now"
	default:
		return since + " ago"
	}
}

// clock leaves out as much of the date as is today's.
func clock(now, then time.Time) string {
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
