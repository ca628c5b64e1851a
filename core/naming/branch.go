// Package naming turns any title into a branch name that is valid, short and unused.
package naming

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"pablo/core/task"
)

const longestSlug = 40

// Slug is a title's first words in lower-case ASCII. It is empty for a title with none.
func Slug(title string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' {
			return -1
		}
		return r
	}, norm.NFKD.String(strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i").Replace(strings.ToLower(title))))
	words := strings.FieldsFunc(strings.ToLower(unaccented), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	joined := strings.Join(words, "-")
	if len(joined) <= longestSlug {
		return joined
	}
	if cut := strings.LastIndexByte(joined[:longestSlug+1], '-'); cut > 0 {
		return joined[:cut]
	}
	return joined[:longestSlug]
}

// Branch fills in the project's pattern, and closes the gap that a missing key or slug leaves.
func Branch(pattern string, key task.IssueKey, title string) task.Branch {
	name := Slug(title)
	if name == "" && (key == "" || !strings.Contains(pattern, "{key}")) {
		name = "task"
	}
	filled := strings.NewReplacer("{key}", strings.TrimPrefix(string(key), "#"), "{slug}", name).Replace(pattern)
	var parts []string
	for part := range strings.SplitSeq(filled, "/") {
		part = tidy(part)
		if part != "" {
			parts = append(parts, part)
		}
	}
	name = strings.Join(parts, "/")
	if mistakable(name) {
		name = tidy("task-" + name)
	}
	return task.Branch(name)
}

// tidy makes one part of a branch's name fit for git, whatever the pattern puts next to a placeholder.
func tidy(part string) string {
	for _, separator := range []string{"-", "."} {
		for strings.Contains(part, separator+separator) {
			part = strings.ReplaceAll(part, separator+separator, separator)
		}
	}
	part = strings.Trim(part, "-_.")
	if stem, reserved := strings.CutSuffix(part, ".lock"); reserved {
		return stem + "-lock"
	}
	return part
}

// mistakable reports whether pablo would take a name for a task's id, or git for a commit or a remote.
func mistakable(name string) bool {
	const hashLength = 40
	return strings.Trim(name, "0123456789") == "" ||
		len(name) == hashLength && strings.Trim(name, "0123456789abcdef") == "" ||
		slices.Contains([]string{"head", "origin", "upstream"}, name)
}

// Taken maps each branch name that is in use to a description of its holder.
type Taken map[task.Branch]string

// Obstacle describes what keeps a branch from being made. Case is ignored, as some disks do.
func (taken Taken) Obstacle(branch task.Branch) (description string, blocked bool) {
	wanted := strings.ToLower(string(branch))
	for _, name := range slices.Sorted(maps.Keys(taken)) {
		have, holder := strings.ToLower(string(name)), taken[name]
		if have == wanted {
			return holder + " exists", true
		}
		if !blocked && (strings.HasPrefix(wanted, have+"/") || strings.HasPrefix(have, wanted+"/")) {
			description, blocked = holder+" is in the way, since git cannot have both a branch and a folder of one name", true
		}
	}
	return description, blocked
}

// Unused is the name, or the nearest one that is free.
func (taken Taken) Unused(branch task.Branch) task.Branch {
	for name := range taken {
		if strings.HasPrefix(strings.ToLower(string(branch)), strings.ToLower(string(name))+"/") {
			branch = task.Branch(strings.ReplaceAll(string(branch), "/", "-")) // no suffix would help
		}
	}
	for candidate, n := branch, 2; ; n++ {
		if _, blocked := taken.Obstacle(candidate); !blocked {
			return candidate
		}
		candidate = task.Branch(fmt.Sprintf("%s-%d", branch, n))
	}
}
