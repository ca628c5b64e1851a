package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"pablo/core/task"
)

// openProject goes on with a project that an earlier file began.
func (l *loader) openProject(n node) (schema, error) {
	name := task.Project(n.Name())
	if l.projects[name] == nil {
		if err := validateProjectName(name); err != nil {
			return nil, n.Errorf("%v", err)
		}
		s := l.top.clone()
		s.at, s.Name, s.Worktrees = n, name, filepath.Join(l.paths.Worktrees, string(name))
		l.projects[name] = s
	}
	return l.projectKeys(l.projects[name]), nil
}

func (l *loader) refusePathless(s *scope) error {
	var others []task.Project
	for name, other := range l.projects {
		if other.Path != "" {
			others = append(others, name)
		}
	}
	slices.Sort(others)
	return s.at.Errorf(`a project needs its repository's folder: add path = "~/code/%s"%s`, s.Name, orMeant(string(s.Name), others))
}

// validateProjectName accepts whatever can name a file and a folder, since projects are named after repositories.
func validateProjectName(name task.Project) error {
	const longest = 200
	s := string(name)
	if strings.Trim(s, ". ") == "" || len(s) > longest || strings.Contains(s, "/") || hasControl(s) || !utf8.ValidString(s) || isDropping(s+".toml") {
		return fmt.Errorf("%q cannot be a project's name: use one that could be a folder's", s)
	}
	return nil
}

func hasControl(s string) bool { return strings.ContainsFunc(s, unicode.IsControl) }

func header(name task.Project) string { return "[" + toml.Key{"projects", string(name)}.String() + "]" }

// path trims nothing, since a folder's name may end in a space.
func (l *loader) path(n node) (string, error) {
	if _, err := phrase(n); err != nil {
		return "", err
	}
	written, _ := verbatim(n)
	return l.absolute(n, written)
}

func (l *loader) absolute(n node, written string) (string, error) {
	if strings.HasPrefix(written, "$") {
		return "", n.Errorf("variables are not expanded in %q: write ~ for your home, or the path in full", written)
	}
	expanded, err := expandHome(written, l.paths.Home)
	switch {
	case err != nil:
		return "", n.Errorf("%v", err)
	case filepath.IsAbs(expanded):
		return filepath.Clean(expanded), nil
	}
	return filepath.Join(filepath.Dir(n.File), expanded), nil
}

func repo(n node) (task.Repo, error) {
	written, err := line(n)
	if err != nil || written == "" {
		return task.Repo{}, err
	}
	found, err := ParseRepo(written)
	if err != nil {
		return found, n.Errorf("%s", err)
	}
	return found, nil
}

// ParseRepo also takes what a browser or `git remote -v` shows.
func ParseRepo(written string) (task.Repo, error) {
	rest := written
	_, afterScheme, isURL := strings.Cut(rest, "://")
	name, afterColon, _ := strings.Cut(rest, ":")
	port, path, _ := strings.Cut(afterColon, "/")
	switch {
	case isURL:
		rest = afterScheme
	case port != "" && strings.Trim(port, "0123456789") == "" && strings.Contains(path, "/") && !strings.Contains(name, "@"):
		isURL = true // but for its scheme
	default:
		rest = strings.Replace(rest, ":", "/", 1)
	}
	rest = rest[strings.LastIndex(rest, "@")+1:]
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(rest, "/"), ".git"), "/")
	var host string
	if len(parts) > 2 || isURL {
		host, _, _ = strings.Cut(strings.ToLower(parts[0]), ":")
		parts[0] = host
	}
	malformed := slices.ContainsFunc(parts, func(part string) bool { return !isRepoWord(part) })
	if host != "" {
		parts = parts[1:]
	}
	// GitHub has no subgroups, so there a longer path is that of a page in the repository.
	if malformed || len(parts) < 2 || len(parts) > 2 && (host == "github.com" || !strings.Contains(host, ".")) {
		// The value is not repeated: a remote's URL may hold a token.
		return task.Repo{}, errors.New(`this is not a repository: write "OWNER/NAME" or "HOST/OWNER/NAME"`)
	}
	return task.RepoAt(task.Host(host), strings.Join(parts, "/")), nil
}

func isRepoWord(s string) bool {
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	return strings.Trim(s, ".-") != "" && !strings.ContainsFunc(s, foreign)
}

func branch(n node) (task.Branch, error) {
	s, err := line(n)
	if err == nil && s != "" && !isBranchName(s) {
		return "", n.Errorf(`git allows no branch called %q: write a name such as "main"`, s)
	}
	return task.Branch(strings.TrimPrefix(s, "refs/heads/")), err
}

func branchPattern(n node) (string, error) {
	pattern, err := phrase(n)
	sample := strings.NewReplacer("{key}", "1", "{slug}", "a").Replace(pattern)
	switch {
	case err != nil:
		return "", err
	case strings.ContainsAny(sample, "{}"):
		return "", n.Errorf("%q has an unknown placeholder: use {key} and {slug}", pattern)
	case sample == pattern:
		return "", n.Errorf("%q is the same for every task: add {key} or {slug}", pattern)
	case !isBranchName(sample):
		return "", n.Errorf(`git allows no branch like %q: write a pattern such as "feature/{key}-{slug}"`, pattern)
	}
	return pattern, nil
}

// isBranchName follows git-check-ref-format, which is a process too many for every `pablo status`.
func isBranchName(s string) bool {
	if strings.ContainsAny(s, ` ~^:?*[\`) || hasControl(s) || strings.Contains(s, "..") || strings.Contains(s, "@{") ||
		strings.HasPrefix(s, "-") || strings.HasSuffix(s, ".") {
		return false
	}
	return !slices.ContainsFunc(strings.Split(s, "/"), func(part string) bool {
		return part == "" || strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".lock")
	})
}
