// Package scope says which files an agent may change.
package scope

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"pablo/core/text"
)

// Kind is how a file differs between two trees.
type Kind string

// The kinds of change.
const (
	Created  Kind = "created"
	Modified Kind = "modified"
	Deleted  Kind = "deleted"
	Renamed  Kind = "renamed"
)

// Change is one file that differs.
type Change struct {
	Kind Kind
	Path string
	// From is a renamed file's old path.
	From string
	// Repository is set where the path now holds a submodule, or another repository, and not a file.
	Repository bool
	// Link is set where it now holds a symbolic link.
	Link bool
}

// Split gives a rename as its deletion and its creation, and any other change as it is.
func (c Change) Split() []Change {
	if c.Kind != Renamed {
		return []Change{c}
	}
	return []Change{{Kind: Deleted, Path: c.From}, {Kind: Created, Path: c.Path}}
}

// Paths lists every path that the changes touch.
func Paths(changes []Change) []string {
	var paths []string
	for _, change := range changes {
		for _, part := range change.Split() {
			paths = append(paths, part.Path)
		}
	}
	return paths
}

// Protection keeps the judge from the doer.
type Protection struct {
	// Always are globs of files that may not be made, changed or deleted.
	Always []string
	// Existing are globs of files that may be made, but not changed or deleted.
	Existing []string
}

// Tests are globs of the usual names and places of tests.
func Tests() []string {
	return []string{
		"**/*_test.*", "**/*.test.*", "**/*.spec.*", "**/*_spec.*", "**/test_*.*", "**/*{Test,Tests}.*", "**/conftest.py",
		"**/{test,tests,spec,__tests__,__snapshots__,testdata}/**",
	}
}

// DefaultProtection covers existing tests, CI files and lint configuration.
func DefaultProtection() Protection {
	return Protection{Existing: Tests(), Always: []string{
		".{github,gitea,forgejo}/{workflows,actions}/**", ".woodpecker/**", ".{woodpecker,drone}.{yml,yaml}", "{.ci,.circleci,.buildkite,.gitlab/ci}/**", "{.gitlab-ci,.travis,azure-pipelines,bitbucket-pipelines}.yml",
		"**/Jenkinsfile", ".pre-commit-config.yaml",
		"**/{.golangci,eslint.config,biome,.rubocop,phpstan,psalm,.swiftlint}.*", "**/{.eslint,.prettierrc,.stylelintrc,.markdownlint}*",
		"**/{.flake8,.pylintrc,.shellcheckrc,.clang-tidy,staticcheck.conf}", "**/{.,}{ruff.toml,clippy.toml,mypy.ini}",
	}}
}

// Scope is what one agent may change in one phase.
type Scope struct {
	Writes  []string
	Protect Protection
	// Named are the paths that the plan's step names, which Protect does not cover.
	Named []string
	// Frozen are paths that nothing makes writable.
	Frozen []string
}

// Breaches describes each change that is outside the scope.
func (s Scope) Breaches(changes []Change) []string {
	var breaches []string
	for _, change := range changes {
		for _, part := range change.Split() {
			if why := s.forbids(part); why != "" {
				breaches = append(breaches, fmt.Sprintf("%s %s, %s", part.Kind, text.Line(part.Path), why))
			}
		}
	}
	return breaches
}

func (s Scope) forbids(c Change) (why string) {
	switch {
	case len(s.Writes) == 0:
		return "though it is read-only"
	case !Matches(s.Writes, c.Path):
		return "which is outside its `writes`"
	case slices.Contains(s.Frozen, c.Path):
		return "which belongs to the acceptance tests"
	case slices.Contains(s.Named, c.Path):
		return ""
	case Covers(s.Protect.Always, c.Path), c.Kind != Created && Covers(s.Protect.Existing, c.Path):
		return "which `protect` covers"
	}
	return ""
}

// Matches reports whether any glob, read from the root, matches the path. A folder that holds it counts only where it is spelled out.
func Matches(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return glob == file || strings.HasPrefix(file, glob+"/") || doublestar.MatchUnvalidated(glob, file)
	})
}

// Covers reads the globs as .gitignore does: one with no slash matches at any depth, and a folder takes in all that it holds.
func Covers(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		anchored, pattern := strings.Contains(glob, "/"), []string{strings.TrimPrefix(glob, "./")}
		for name := file; name != "." && name != "/"; name = path.Dir(name) {
			if Matches(pattern, name) || !anchored && Matches(pattern, path.Base(name)) {
				return true
			}
		}
		return false
	})
}

// CleanPath spells a path as git does, and refuses one that leaves the repository.
func CleanPath(written string) (string, error) {
	clean := path.Clean(strings.TrimSpace(written))
	top, _, _ := strings.Cut(clean, "/")
	if top == "" || top == "." || top == ".." || strings.EqualFold(top, ".git") || clean != strings.TrimSpace(clean) ||
		strings.ContainsFunc(clean, unicode.IsControl) {
		return "", fmt.Errorf("%q is not a file in the repository: give its path from the root", text.Cut(written, 200))
	}
	return clean, nil
}
