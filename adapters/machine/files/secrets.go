package files

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pablo/core/task"
	"pablo/core/text"
)

// EnvFiles returns the contents of those copies that are named like .env files.
// It follows links, since a secret needs masking wherever it is kept.
func (*Disk) EnvFiles(worktree string, copies task.Copies) []string {
	return readEnvFiles(worktree, slices.Sorted(maps.Keys(copies)))
}

// FindEnvFiles returns the contents of the .env files in a checkout, whoever put them there.
func (*Disk) FindEnvFiles(checkout string) []string {
	root, err := os.OpenRoot(checkout)
	if err != nil {
		return nil
	}
	defer root.Close()
	var names []string
	for name := range ownFiles(os.DirFS(checkout), checkoutView{root: root}.isWorktree) {
		if text.EnvFile(name) {
			names = append(names, name)
		}
	}
	return readEnvFiles(checkout, names)
}

func readEnvFiles(dir string, names []string) (contents []string) {
	for _, name := range names {
		file := filepath.Join(dir, name)
		if !text.EnvFile(name) || !IsFile(file) {
			continue
		}
		if content, err := readText(file); err == nil {
			content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
			contents = append(contents, string(content))
		}
	}
	return contents
}

// SecretsIn lists what is named like a file of secrets in a checkout, dependencies aside.
func SecretsIn(checkout string) (names []string) {
	for name := range ownFiles(os.DirFS(checkout), func(string) bool { return false }) {
		if text.MayBeSecret(name) {
			names = append(names, name)
		}
	}
	return names
}
