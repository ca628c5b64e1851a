package task

import (
	"strings"
	"unicode"
)

// Name is what the screen calls the task, and what commands accept: its issue's key, the number of the pull request
// that it was made from, or else its id. Among several projects, a bare number gets its project before it.
func (t Task) Name(several bool) string {
	switch {
	case t.Issue != nil:
		return t.Project.Qualify(string(t.Issue.Ref.Key), several)
	case t.PR != nil && t.Request == "":
		return t.Project.Qualify(t.PR.Ref.String(), several)
	}
	return t.Label()
}

// Spoken is a name within a sentence, where a bare id would read as a count: "task 6".
func Spoken(name string) string {
	if strings.Trim(name, "0123456789") == "" {
		return "task " + name
	}
	return name
}

// LongName tells apart the tasks that several projects have for one issue of a tracker that they share.
func (t Task) LongName() string { return string(t.Project) + ":" + t.Label() }

// Names reports whether a task's name says already that it is of this project.
func (p Project) Names(name string) bool {
	rest, found := strings.CutPrefix(name, string(p))
	return found && strings.IndexAny(rest, "#!:") == 0
}

// Qualify makes "app#11" of "#11" among several projects. A key such as SHOP-412 needs no project.
func (p Project) Qualify(key string, several bool) string {
	if several && key != "" && unicode.IsPunct(rune(key[0])) {
		return string(p) + key
	}
	return key
}
