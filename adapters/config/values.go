package config

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"pablo/adapters/machine/shell"
	"pablo/core/task"
)

func verbatim(n node) (string, error) {
	s, ok := n.Value.(string)
	if !ok {
		return "", n.Mismatch("text in quotes")
	}
	return s, nil
}

// line may be empty, which is how a project takes back what the top level set.
func line(n node) (string, error) {
	s, err := verbatim(n)
	return strings.TrimSpace(s), err
}

// script is a line for the shell, or a program and its arguments as a list.
func script(n node) (string, error) {
	if _, isList := n.Value.([]any); !isList {
		return line(n)
	}
	words, err := list(verbatim)(n)
	return shell.Quote(words...), err
}

func phrase(n node) (string, error) {
	s, err := line(n)
	if err == nil && s == "" {
		return "", n.Errorf("this cannot be empty: fill it in or remove it")
	}
	return s, err
}

func word(n node) (string, error) {
	s, err := phrase(n)
	if err == nil && strings.ContainsFunc(s, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		return "", n.Errorf(`%q is more than one name: write a list, as in ["one", "two"]`, s)
	}
	return s, err
}

func login(n node) (string, error) {
	s, err := word(n)
	return strings.TrimPrefix(s, "@"), err
}

func boolean(n node) (bool, error) {
	b, ok := n.Value.(bool)
	if !ok {
		return false, n.Mismatch("true or false, without quotes")
	}
	return b, nil
}

func count(least, most int) parser[int] {
	return func(n node) (int, error) {
		number, ok := n.Value.(int64)
		switch {
		case !ok:
			return 0, n.Mismatch("a whole number, without quotes")
		case number < int64(least):
			return 0, n.Errorf("%d is too small: the least is %d", number, least)
		case number > int64(most):
			return 0, n.Errorf("%d is too large: the most is %d", number, most)
		}
		return int(number), nil
	}
}

func dollars(n node) (task.USD, error) {
	var amount float64
	switch number := n.Value.(type) {
	case int64:
		amount = float64(number)
	case float64:
		amount = number
	default:
		return 0, n.Mismatch("a number of dollars such as 2.5, without quotes")
	}
	if amount < 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0, n.Errorf("%v is not a budget: give an amount, or 0 for no limit", amount)
	}
	return task.USD(amount), nil
}

func duration(least time.Duration) parser[time.Duration] {
	return func(n node) (time.Duration, error) {
		switch n.Value.(type) {
		case int64, float64:
			return 0, n.Errorf(`%[1]v has no unit: write "%[1]vs", "%[1]vm" or "%[1]vh", in quotes`, n.Value)
		case string:
		default:
			return 0, n.Mismatch(`a duration such as "90s"`)
		}
		s, _ := line(n)
		d, ok := parseDuration(s)
		switch {
		case !ok:
			return 0, n.Errorf(`%q is not a duration: use s, m, h and d, as in "90s", "1h30m" or "2d"`, s)
		case d < least:
			return 0, n.Errorf("%q is too short: the least is %q", s, least)
		}
		return d, nil
	}
}

// parseDuration adds days and spaces to time.ParseDuration, and takes no sign.
func parseDuration(s string) (time.Duration, bool) {
	const day, mostDays = 24 * time.Hour, 36500
	if strings.ContainsAny(s, "+-") {
		return 0, false
	}
	s = strings.Join(strings.Fields(s), "")
	var total time.Duration
	if number, rest, hasDays := strings.Cut(s, "d"); hasDays {
		days, err := strconv.ParseFloat(number, 64)
		if err != nil || strings.Trim(number, "0123456789.") != "" || days > mostDays {
			return 0, false
		}
		total, s = time.Duration(days*float64(day)), "0s"+rest
	}
	d, err := time.ParseDuration(s)
	return total + d, err == nil && d <= mostDays*day
}

func oneOf[Name ~string](names ...Name) parser[Name] {
	return func(n node) (Name, error) {
		s, err := line(n)
		if err != nil || slices.Contains(names, Name(s)) {
			return Name(s), err
		}
		return "", n.Errorf("%q is not one of %s%s", s, strings.Join(asStrings(names), ", "), orMeant(s, names))
	}
}

func with[Name ~string](names []Name, always Name) []Name {
	if slices.Contains(names, always) {
		return names
	}
	return append(slices.Clip(names), always)
}

func asStrings[Name ~string](names []Name) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = string(name)
	}
	return all
}

// list takes a lone value for a list of one, and empty text for a list of none.
func list[Value any](parse parser[Value]) parser[[]Value] {
	return func(n node) ([]Value, error) {
		if s, ok := n.Value.(string); ok && s == "" {
			return nil, nil
		}
		var values []Value
		for _, item := range n.Items() {
			value, err := parse(item)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
		return values, nil
	}
}

func as[Name ~string](parse parser[string]) parser[Name] {
	return func(n node) (Name, error) {
		s, err := parse(n)
		return Name(s), err
	}
}

// noting records that the key was given.
func noting[Value any](given *bool, parse parser[Value]) parser[Value] {
	return func(n node) (Value, error) {
		*given = true
		return parse(n)
	}
}

// located records where the key was given, for a mistake that shows only once all files are read.
func located[Value any](at *node, parse parser[Value]) parser[Value] {
	return func(n node) (Value, error) {
		*at = n
		return parse(n)
	}
}
