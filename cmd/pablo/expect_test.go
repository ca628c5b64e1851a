package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// The words for what should be so.

// document is decoded JSON.
type document struct{ value any }

func decode(text string) (document, error) {
	var d document
	err := json.Unmarshal([]byte(text), &d.value)
	return d, err
}

// text is the field at a dotted path. In a list, a number picks an item, len counts them, and a name
// is that field of each.
func (d document) text(path string) string {
	name, rest, _ := strings.Cut(path, ".")
	switch value := d.value.(type) {
	case nil:
		return "null"
	case map[string]any:
		if field, has := value[name]; has {
			return document{field}.text(rest)
		}
		return "(no field " + name + ")"
	case []any:
		if name == "len" {
			return strconv.Itoa(len(value))
		}
		if i, err := strconv.Atoi(name); err == nil && i < len(value) {
			return document{value[i]}.text(rest)
		}
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = document{item}.text(path)
		}
		return strings.Join(items, " ")
	default:
		return fmt.Sprint(value)
	}
}

// meets checks conditions of the forms PATH=TEXT, PATH~PATTERN and PATH!~PATTERN.
func (d document) meets(conditions []string) error {
	var unmet []error
	for _, condition := range conditions {
		at := strings.IndexAny(condition, "=~")
		if at < 0 {
			return fmt.Errorf("%q is no condition", condition)
		}
		path, negated := strings.CutSuffix(condition[:at], "!")
		got, want := d.text(path), condition[at+1:]
		holds := got == want
		if condition[at] == '~' {
			var err error
			if holds, err = regexp.MatchString(want, got); err != nil {
				return err
			}
		}
		if holds == negated {
			unmet = append(unmet, fmt.Errorf("want %s, but it is %q", condition, got))
		}
	}
	return errors.Join(unmet...)
}

func (s story) ask(args ...string) document {
	out, err := s.run(s.dir, "pablo", append(args, "--json")...)
	s.Check(err)
	d, err := decode(out)
	s.Check(err)
	return d
}

func (s story) expectTask(conditions []string) {
	s.Check(s.ask("show", s.Getenv("TASK")).meets(conditions))
}

func (s story) expectJSON(conditions []string) {
	d, err := decode(s.ReadFile("stdout"))
	s.Check(err)
	s.Check(d.meets(conditions))
}

func (s story) expectPull(conditions []string) {
	pull := s.pull()
	title, body := pull.Text()
	s.Check(document{map[string]any{
		"number": pull.Number(), "title": title, "body": body, "draft": pull.IsDraft(), "open": pull.IsOpen(),
		"base": pull.Base(), "head": pull.Head(), "method": pull.Method(), "requested": spaced(pull.Requested()),
		"said": strings.Join(pull.Said(), " | "),
	}}.meets(conditions))
}

func spaced[S ~string](items []S) string { return strings.Trim(fmt.Sprint(items), "[]") }

func (s story) expectChanges(want []string) {
	all := s.forge.Mutations()
	if got := spaced(all[s.changesSeen:]); got != spaced(want) {
		s.Fatalf("pablo's changes on the forge were [%s], not %s", got, want)
	}
	s.changesSeen = len(all)
}

// expectCalls counts gh processes by their requests, of which each makes one.
func (s story) expectCalls(args []string) {
	calls := s.forge.Requests() - s.callsSeen
	s.callsSeen += calls
	if len(args) == 0 {
		return
	}
	most, err := strconv.Atoi(args[0])
	s.Check(err)
	if calls > most {
		s.Fatalf("gh was run %d times, which is more than %d", calls, most)
	}
}

func (s story) expectLaunches(args []string) {
	s.idle(nil)
	calls, err := filepath.Glob(s.at("calls", args[0]+"-[0-9]*"))
	s.Check(err)
	if strconv.Itoa(len(calls)) != args[1] {
		s.Fatalf("%s was launched %d times, not %s", args[0], len(calls), args[1])
	}
}

func (s story) idle([]string) { s.Check(retry(patience, s.noRunIsActive)) }

func (s story) awaitRuns(conditions []string) {
	s.Check(retry(patience, func() error { return s.ask("runs").meets(conditions) }))
}

func (s story) awaitFile(args []string) {
	s.Check(retry(patience, func() error {
		content, err := os.ReadFile(s.MkAbs(args[0]))
		if err == nil && len(content) == 0 {
			err = fmt.Errorf("%s is empty", args[0])
		}
		return err
	}))
}

// awaitExit takes a zombie for ended, since in a container nothing may ever collect it.
func (s story) awaitExit(args []string) {
	pid := strings.TrimSpace(s.ReadFile(args[0]))
	s.Check(retry(patience, func() error {
		state, _ := s.run(s.dir, "sh", "-c", `cut -d ' ' -f 3 /proc/$0/stat || ps -o stat= -p $0`, pid) // both fail once it is gone
		state = strings.TrimSpace(state)
		if state != "" && state[0] != 'Z' {
			return fmt.Errorf("process %s is still there", pid)
		}
		return nil
	}))
}
