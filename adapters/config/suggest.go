package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"pablo/core/lifecycle"
)

// Nearest finds the name that was probably meant: one that is a few typos away, or else one that holds the other.
func Nearest(name string, known []string) (meant string, found bool) {
	name = plain(name)
	fewest := max(len(name)/3, min(len(name)-1, 2)) + 1
	for _, candidate := range known {
		if typos := levenshtein.ComputeDistance(name, plain(candidate)); typos < fewest {
			meant, fewest, found = candidate, typos, true
		}
	}
	if found {
		return meant, true
	}
	const shortest = 4
	for _, candidate := range known {
		other := plain(candidate)
		if min(len(name), len(other)) >= shortest && (strings.Contains(other, name) || strings.Contains(name, other)) {
			return candidate, true
		}
	}
	return "", false
}

func plain(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }

// Suggest is the cure for a name that is not among the known ones: the nearest, or else all of them.
func Suggest(name string, known []string) string {
	if meant, found := Nearest(name, known); found {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return "use one of " + strings.Join(known, ", ")
}

// orMeant ends an error with a suggestion, if the name looks like a typo.
func orMeant[Name ~string](name string, known []Name) string {
	others := slices.DeleteFunc(asStrings(known), func(other string) bool { return other == name })
	if meant, found := Nearest(name, others); found {
		return fmt.Sprintf("; or did you mean %q?", meant)
	}
	return ""
}

// cureFor also looks beyond the key's own table, since a key that is added at the end of a file lands in the last one.
func (keys schema) cureFor(unknown node, prefix string) string {
	name, siblings := unknown.Name(), keys.namesIn(prefix)
	if strings.Contains(name, ".") {
		return "a dotted key takes no quotes"
	}
	if slices.ContainsFunc(siblings, func(sibling string) bool { return plain(sibling) == plain(name) }) {
		return Suggest(name, siblings)
	}
	for _, k := range keys {
		if below, ok := strings.CutPrefix(k.name, prefix); ok && strings.HasSuffix(below, "."+name) {
			return fmt.Sprintf("did you mean %q?", below)
		}
	}
	if _, found := tableOf(prefix + name); found { // several tables may have its last word
		name = prefix + name
	}
	switch table, found := tableOf(name); {
	case !found:
		return Suggest(name, siblings)
	case table == "":
		return name + " belongs at the top of pablo.toml, before the first [table]"
	default:
		return fmt.Sprintf("%s belongs under [%s]%s", name, table, orMeant(name, siblings))
	}
}

func tableOf(name string) (table string, found bool) {
	for _, full := range everyKey() {
		// A roster only repeats the keys of [agents.NAME].
		if table, found := strings.CutSuffix("."+full, "."+name); found && !strings.Contains(table, ".rosters.") {
			return strings.TrimPrefix(table, "."), true
		}
	}
	return "", false
}

// stateTableError puts an error of the state table at a node's line, and suggests a name for an unknown one.
func stateTableError(n node, err error) error {
	unknown, ok := errors.AsType[*lifecycle.UnknownNameError](err)
	if !ok {
		return n.Errorf("%v", err)
	}
	return n.Errorf("%v: %s", unknown, Suggest(unknown.Name, unknown.Known))
}
