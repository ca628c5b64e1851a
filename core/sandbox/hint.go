package sandbox

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"pablo/core/text"
)

// Blocked is a path that a program has complained of, and that it could have used outside.
type Blocked struct {
	Path string
	// Writing is set if it has to be written to, as a socket has.
	Writing bool
}

// Complains reports whether a line of a program's output may tell of a missing or forbidden file.
func Complains(line string) bool {
	return says(line, "no such", "not found", "not exist", "nonexistent", "enoent", "erofs", "read-only", "denied", "not permitted",
		"cannot", "can't", "could not", "couldn't", "unable", "failed", "missing", "writable")
}

// says goes by the words around a line's paths. It is false for a line with none.
func says(line string, phrases ...string) bool {
	if !strings.Contains(line, "/") {
		return false
	}
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(line)), func(word string) bool { return strings.Contains(word, "/") })
	line = strings.Join(words, " ")
	return text.HasAny(line, phrases...)
}

// Complaints finds the paths on such lines.
func Complaints(output, home string) (found []Blocked) {
	for line := range strings.Lines(output) {
		if !Complains(line) {
			continue
		}
		writing := says(line, "erofs", "read-only", "create", "mkdir", "touch", "write", "writable")
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`‘’:,;=()[]<>", r) })
		// A path with spaces is whole between quotes, or between the colons of an error.
		phrases := strings.FieldsFunc(strings.ReplaceAll(line, ": ", "\n"), func(r rune) bool { return strings.ContainsRune("\r\n\"'`‘’", r) })
		for _, word := range slices.Concat(phrases, words) {
			if rest, short := strings.CutPrefix(word, "~/"); short {
				word = inHome(home, rest)
			}
			if path.IsAbs(word) {
				found = append(found, Blocked{Path: path.Clean(strings.TrimRight(word, ".")), Writing: writing})
			}
		}
	}
	return found
}

// Hint says what the sandbox has blocked, with the line that opens it. That line keeps what is opened already.
func (p Policy) Hint(blocked Blocked, home string) string {
	key, opened, what := "read", p.Read, "hides"
	if blocked.Writing {
		key, opened, what = "write", p.Write, "lets nothing write to"
	}
	var quoted []string
	for _, name := range append(slices.Clone(opened), blocked.Path) {
		if Within(home, name) {
			name = "~" + strings.TrimPrefix(name, home)
		}
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	return fmt.Sprintf("the sandbox %s %s; if that is the cause, put `%s = [%s]` under [%s] in pablo.toml",
		what, blocked.Path, key, strings.Join(quoted, ", "), toml.Key{"projects", string(p.Project), "sandbox"})
}
