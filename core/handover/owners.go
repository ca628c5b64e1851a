package handover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pablo/core/task"
)

// ownerRule is a line of CODEOWNERS.
type ownerRule struct {
	// section keeps it from overriding the rules of other sections.
	section string
	matches func(path string) bool
	owners  []task.Login
}

// ownersOf has an owner once for each path of theirs. An owner who is named by an address cannot be asked, and is left out.
func ownersOf(file string, regexps bool, paths []string) (all []task.Login) {
	rules := parseOwners(file, regexps)
	for _, path := range paths {
		var own []task.Login
		decided := map[string]bool{}
		for _, rule := range slices.Backward(rules) {
			if !decided[rule.section] && rule.matches(path) {
				own, decided[rule.section] = append(own, rule.owners...), !regexps
			}
		}
		slices.Sort(own)
		all = append(all, slices.Compact(own)...)
	}
	return all
}

func parseOwners(file string, regexps bool) (rules []ownerRule) {
	const escapedSpace = "\x00"
	var section string
	var defaults []task.Login
	for line := range strings.Lines(file) {
		line, _, _ = strings.Cut(" "+strings.ReplaceAll(strings.ReplaceAll(line, "\t", " "), `\ `, escapedSpace), " #")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		var owners []task.Login
		for _, word := range words[1:] {
			if login, named := strings.CutPrefix(word, "@"); named && login != "" && login[0] != '@' {
				owners = append(owners, task.Login(login))
			}
		}
		pattern := strings.ReplaceAll(words[0], escapedSpace, " ")
		switch {
		case regexps:
			rules = append(rules, ownerRule{matches: regexpMatcher(pattern), owners: owners})
		case strings.HasPrefix(strings.TrimPrefix(pattern, "^"), "["):
			section, _, _ = strings.Cut(strings.ToLower(strings.TrimLeft(line, " ^[")), "]")
			defaults = owners
		case len(words) == 1:
			rules = append(rules, ownerRule{section, globMatcher(pattern), defaults})
		default:
			rules = append(rules, ownerRule{section, globMatcher(pattern), owners})
		}
	}
	return rules
}

// globMatcher reads a pattern as .gitignore does, except that "docs/*" stops at the folder's own files.
func globMatcher(pattern string) func(string) bool {
	glob, folder := strings.CutSuffix(strings.NewReplacer("{", `\{`, "}", `\}`).Replace(pattern), "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	shallow := strings.HasSuffix(pattern, "/*")
	glob = strings.TrimPrefix(glob, "/")
	inside := glob + "/**/*"
	return func(path string) bool {
		return !folder && doublestar.MatchUnvalidated(glob, path) || !shallow && doublestar.MatchUnvalidated(inside, path)
	}
}

func regexpMatcher(pattern string) func(string) bool {
	pattern, negated := strings.CutPrefix(pattern, "!")
	compiled, err := regexp.Compile("^" + pattern + "$")
	return func(path string) bool { return err == nil && compiled.MatchString(path) != negated }
}
