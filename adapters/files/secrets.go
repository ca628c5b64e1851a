package files

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/task"
)

// EnvFiles returns the contents of those copies that are named like .env files.
// It follows links, since a secret needs masking wherever it is kept.
func (*Disk) EnvFiles(worktree string, copies task.Copies) []string {
	var contents []string
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		base, file := strings.ToLower(path.Base(name)), filepath.Join(worktree, name)
		named := strings.HasPrefix(base, ".env") || strings.Contains(base+".", ".env.")
		if !named || !isFile(file) {
			continue
		}
		if content, err := readText(file); err == nil {
			contents = append(contents, string(content))
		}
	}
	return contents
}
