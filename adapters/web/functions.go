package web

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/timeline"
)

// functions are what the templates call. Outside text goes through line, prose, output or markdown.
func functions() template.FuncMap {
	return template.FuncMap{
		"line":     line,
		"prose":    prose,
		"output":   func(s string) string { return strings.Trim(masked(s), "\n") },
		"markdown": markdown,
		"address":  address,
		"words":    func(state any) string { return strings.ToLower(strings.ReplaceAll(line(state), "_", " ")) },
		"tone":     func(tone board.Tone) string { return [...]string{"quiet", "busy", "good", "warning", "bad"}[tone] },
		"flagged":  func(flag task.Flag) board.Tone { return board.Card{Flags: []task.Flag{flag}}.Status().Tone },
		"count":    lifecycle.Count,
		"age":      age,
		"ago":      ago,
		"clock":    clock,
		"gist":     timeline.Gist,
		"took":     timeline.Took,
		"tokens":   timeline.Tokens,
		"cost":     timeline.Cost,
		"left":     func(s timeline.Stretch) string { return percent(min(s.From, 1-thinnestBar)) },
		"width":    func(s timeline.Stretch) string { return percent(max(s.To-s.From, thinnestBar)) },
	}
}

const thinnestBar = 0.012

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// line takes any of the types that name something.
func line(name any) string { return text.Line(fmt.Sprint(name)) }

func masked(s string) string { return text.NewMasker().Mask(s) }

// prose is a reason or an error, in which backticks mark code and nothing else is markup.
func prose(sentence any) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(strings.TrimSpace(masked(fmt.Sprint(sentence)))), "`")
	if len(parts)%2 == 0 {
		return template.HTML(strings.Join(parts, "`"))
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}

// address is a link's target, or empty if it may not be one. With a user's name in front, one host passes for another.
func address(raw string) string {
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil {
		return ""
	}
	return u.String()
}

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
	switch then = then.In(now.Location()); {
	case then.Year() != now.Year():
		return then.Format("Jan 2 2006 15:04")
	case then.YearDay() != now.YearDay():
		return then.Format("Jan 2 15:04")
	default:
		return then.Format("15:04")
	}
}
