package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const templateName = "pull_request_template"

// templateExtensions are in order of preference.
var templateExtensions = []string{".md", ".txt", ""}

// PullTemplate is the repository's pull request template, or empty.
func (*Disk) PullTemplate(worktree string) (string, error) {
	top, err := filepath.EvalSymlinks(worktree)
	if err != nil {
		return "", fmt.Errorf("looking for a pull request template: %w", err)
	}
	path := findTemplate(top)
	if path == "" {
		return "", nil
	}
	content, err := readText(path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	}
	if err != nil {
		return "", fmt.Errorf("reading the pull request template: %w", err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n"), nil
}

func findTemplate(top string) string {
	places := slices.Concat(named(top, ".forgejo"), named(top, ".gitea"), named(top, ".github"), []string{top}, named(top, "docs"))
	for _, place := range places {
		for _, extension := range templateExtensions {
			if found := publishable(top, named(place, templateName+extension)); len(found) > 0 {
				return found[0]
			}
		}
	}
	// Among several in a folder, the choice is the author's.
	for _, place := range places {
		for _, folder := range named(place, templateName) {
			if found := publishable(top, list(folder, isTemplateFile)); len(found) == 1 {
				return found[0]
			}
		}
	}
	// Of GitLab's, only this one is used unasked.
	if found := publishable(top, named(filepath.Join(top, ".gitlab", "merge_request_templates"), "default.md")); len(found) > 0 {
		return found[0]
	}
	return ""
}

// publishable keeps the files that may go into a pull request. A link must lead to a document in
// the worktree: anything else, such as a copied .env, may be a secret.
func publishable(top string, paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		target, err := filepath.EvalSymlinks(path)
		if err != nil || !IsFile(target) {
			return true
		}
		inside, ok := strings.CutPrefix(target, top+string(filepath.Separator))
		return !ok || insideGit(inside) || target != path && (filepath.Ext(target) == "" || !isTemplateFile(filepath.Base(target)))
	})
}

func isTemplateFile(name string) bool {
	return slices.Contains(templateExtensions, strings.ToLower(filepath.Ext(name)))
}

// named finds a name in any letter case.
func named(dir, name string) []string {
	return list(dir, func(other string) bool { return strings.EqualFold(other, name) })
}

func list(dir string, wanted func(name string) bool) []string {
	entries, _ := os.ReadDir(dir) // what is no folder holds no template
	var paths []string
	for _, entry := range entries {
		if wanted(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
