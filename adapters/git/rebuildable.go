package git

import (
	"path/filepath"
	"slices"
	"strings"
)

// toolFolders are names that only a tool gives a folder.
var toolFolders = strings.Fields(`node_modules bower_components jspm_packages .pnpm-store .npm .next .nuxt .svelte-kit .astro
	.angular .docusaurus .turbo .nx .parcel-cache .vite .sass-cache .nyc_output storybook-static
	__pycache__ __pypackages__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .eggs htmlcov
	.gradle .cxx .dart_tool .stack-work dist-newstyle elm-stuff .zig-cache zig-cache zig-out CMakeFiles DerivedData .terragrunt-cache`)

// outputFolders are names that people use too, for sources. They count where git ignores the folder as a whole.
// Those with patterns also need such a file beside them, since people keep scripts and results under these names.
var outputFolders = map[string][]string{
	"build": nil, "_build": nil, ".build": nil, "dist": nil, "target": nil, "vendor": nil, "coverage": nil,
	"cache": nil, ".cache": nil, ".venv": nil, "venv": nil, ".output": nil, "_site": nil, "Pods": nil,
	"out":  {"package.json", "build.gradle*", "CMakeLists.txt"},
	"bin":  {"go.mod", "*.csproj", "*.fsproj"},
	"obj":  {"*.csproj", "*.fsproj", "Makefile"},
	"deps": {"mix.exs"},
}

// toolMarks are files by which a folder of any name says that it is a cache, a virtual environment or a build.
var toolMarks = []string{"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"}

var toolFiles = strings.Fields(`*.pyc *.pyo *.o *.class *.tsbuildinfo .eslintcache .stylelintcache .coverage .DS_Store Thumbs.db`)

// toolsOwn reports whether a folder is a tool's wherever it lies.
func toolsOwn(dir string) bool {
	name := filepath.Base(dir)
	return slices.Contains(toolFolders, name) || strings.HasSuffix(name, ".egg-info") ||
		name == "providers" && filepath.Base(filepath.Dir(dir)) == ".terraform" ||
		slices.ContainsFunc(toolMarks, func(mark string) bool { return exists(filepath.Join(dir, mark)) })
}

// isOutput reports whether a folder that git ignores as a whole holds dependencies, a build or a cache.
func isOutput(dir string) bool {
	beside, known := outputFolders[filepath.Base(dir)]
	return known && (beside == nil || slices.ContainsFunc(namesIn(filepath.Dir(dir)), func(name string) bool { return matchesAny(beside, name) }))
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, name) // the patterns are pablo's own
		return matched
	})
}
