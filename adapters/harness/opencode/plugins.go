package opencode

import (
	"os"
	"path/filepath"
	"slices"

	"pablo/adapters/harness"
	"pablo/core/text"
)

const (
	configDir     = ".opencode"
	maxConfigFile = 1 << 20
)

var configFiles = []string{"opencode.json", "opencode.jsonc"}

// copies are needed because OpenCode 1 imports a checkout's plugins even when it is told to ignore the
// project's configuration, and even with --pure.
func (h Harness) copies(version majorVersion) harness.Copies {
	return harness.Copies{
		StateDir: h.stateDir, Hazard: "OpenCode plugins", Without: append([]string{configDir}, configFiles...),
		In: func(checkout string) bool { return version == openCode1 && RunsPlugins(checkout) },
	}
}

// RunsPlugins reports whether OpenCode would run code of the checkout's own when started there. It errs towards yes.
func RunsPlugins(checkout string) bool {
	for _, name := range []string{"plugin", "plugins"} {
		if _, err := os.Lstat(filepath.Join(checkout, configDir, name)); err == nil {
			return true
		}
	}
	return slices.ContainsFunc(configFiles, func(name string) bool {
		return namesPlugins(filepath.Join(checkout, name)) || namesPlugins(filepath.Join(checkout, configDir, name))
	})
}

func namesPlugins(configFile string) bool {
	info, err := os.Stat(configFile)
	if err != nil {
		return false
	}
	if !info.Mode().IsRegular() || info.Size() > maxConfigFile {
		return true
	}
	content, err := os.ReadFile(configFile)
	// A reference is a repository that OpenCode would clone, and an escape could spell either key.
	return err != nil || text.HasAny(string(content), `"plugin`, `"reference`, `\u00`)
}
