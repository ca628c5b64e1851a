package config

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pablo/adapters/machine/files"
)

// glob reads a line of .gitignore, and refuses what would match nothing in silence. One that is held to the root has a slash in it.
func glob(n node) (string, error) {
	written, err := phrase(n)
	if err != nil {
		return "", err
	}
	pattern := strings.TrimPrefix(written, "/")
	top, _, _ := strings.Cut(pattern, "/")
	bare := regexp.MustCompile(`\\[][{}?\\!#,; ]|\{[^{}]*\}`).ReplaceAllString(pattern, "x")
	switch {
	case path.Clean(pattern) == ".":
		return "", n.Errorf(`%q names no file: write "**" for all of them`, written)
	case !filepath.IsLocal(pattern) || top == "~" || top == "$HOME":
		return "", n.Errorf("%q is outside the repository: write a path from its root", written)
	case pattern != written && files.IsFolder("/"+top):
		return "", n.Errorf(`%q may be outside the repository: write a path from its root, beginning with "./"`, written)
	case !doublestar.ValidatePattern(pattern):
		return "", n.Errorf("%q is not a valid pattern: close each [ and {, or put a backslash before it", written)
	case strings.HasPrefix(written, "!"):
		return "", n.Errorf("%q cannot take files out again: list only those that you mean", written)
	case strings.Contains(bare, `\`):
		return "", n.Errorf("%q has a backslash: put / between folders, and write [*] for a star in a name", written)
	case strings.Contains(bare, "[:"):
		return "", n.Errorf("%q has a named class: write a range, such as [0-9]", written)
	case !strings.Contains(bare, "}") && regexp.MustCompile(`[,;|\n\t]| [.*]|[*/] `).MatchString(bare):
		return "", n.Errorf(`%q is more than one glob: write a list, as in [".env", "conf/**"], or put a backslash before a comma or space in a name`, written)
	}
	clean := path.Clean(pattern)
	if strings.Contains(strings.TrimRight(written, "/"), "/") && !strings.Contains(clean, "/") {
		return "./" + clean, nil
	}
	return clean, nil
}

// rootGlob is a glob that starts at the root even without a slash, so that it never grants more than it spells out.
func rootGlob(n node) (string, error) {
	pattern, err := glob(n)
	return strings.TrimPrefix(pattern, "./"), err
}

// refuseJoinedGlobs tells "billing docs" from "my notes" by what the project has.
func (s *scope) refuseJoinedGlobs() error {
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(s.Path, name))
		return err == nil
	}
	isNoName := func(word string) bool { return path.Ext(word) == "" && !exists(word) }
	patterns := slices.Concat(s.Workflows.Protect.Always, s.Copy)
	for _, name := range s.agentNames() {
		patterns = append(patterns, s.profiles[name].Writes...)
	}
	for _, pattern := range patterns {
		words := strings.Fields(pattern)
		if len(words) < 2 || strings.Contains(pattern, `\ `) || exists(pattern) || slices.ContainsFunc(words, isNoName) {
			continue
		}
		return s.at.Errorf(`%q is more than one glob: write a list, as in ["%s"], or put a backslash before a space in a name`, pattern, strings.Join(words, `", "`))
	}
	return nil
}
