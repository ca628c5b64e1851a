package git

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/text"
)

// folderKind says which of a folder's files can be made again. A repository with work in it is kept in any.
type folderKind int

const (
	// ownFolder is a person's: every file is kept.
	ownFolder folderKind = iota
	// virtualEnv is a person's too, but for the parts that Python has put there.
	virtualEnv
	// mixedFolder has a name that people use for scripts and results too: what does not look built is kept.
	mixedFolder
	// outputFolder is a build or a cache: secrets, databases and notes are kept.
	outputFolder
	// packagesFolder is like that at its top. Below it are other people's packages, with their test keys.
	packagesFolder
	// toolFolder holds nothing to keep.
	toolFolder
)

// toolFolders are names that only a tool gives a folder.
var toolFolders = strings.Fields(`node_modules bower_components jspm_packages .pnpm-store .npm .next .nuxt .svelte-kit .astro
	.angular .docusaurus .turbo .nx .parcel-cache .vite .sass-cache .nyc_output storybook-static site-packages
	__pycache__ __pypackages__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .eggs htmlcov
	.gradle .cxx .dart_tool .stack-work dist-newstyle elm-stuff .zig-cache zig-cache zig-out CMakeFiles DerivedData .terragrunt-cache`)

// ambiguousFolders are names that people use too, for sources. They count where git ignores the folder
// as a whole, and where a file beside it matches one of the patterns, if there are any.
var ambiguousFolders = []struct {
	kind          folderKind
	names, beside string
}{
	{outputFolder, "build _build .build dist target coverage cache .cache .output _site", ""},
	{outputFolder, "obj", "*.csproj *.fsproj Makefile"},
	{packagesFolder, "vendor .venv venv Pods", ""},
	{packagesFolder, "deps", "mix.exs"},
	{mixedFolder, "out", "package.json build.gradle* CMakeLists.txt"},
	{mixedFolder, "bin", "go.mod *.csproj *.fsproj"},
}

var (
	toolFiles = strings.Fields(`*.pyc *.pyo *.o *.class *.tsbuildinfo .eslintcache .stylelintcache .coverage .DS_Store Thumbs.db`)
	// outputMarks are what a build or a cache of any name has at its top.
	outputMarks     = strings.Fields(`CACHEDIR.TAG CMakeCache.txt _next`)
	virtualEnvParts = strings.Fields(`pyvenv.cfg bin include lib lib64 share etc man .gitignore .lock CACHEDIR.TAG`)
	databases       = strings.Fields(`*.sqlite *.sqlite3 *.db *.duckdb *.rdb *-wal *-shm *-journal *.wal`)
	builtFiles      = strings.Fields(`*.js *.mjs *.cjs *.d.ts *.map *.css *.wasm *.jar *.a *.so *.dylib *.dll *.exe *.pdb`)
	// programStarts are those of ELF and Mach-O files.
	programStarts = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}
)

// kindOf tells what a folder is by its name, its marks and the kind of its parent.
func kindOf(dir string, parent folderKind) folderKind {
	name := filepath.Base(dir)
	has := func(mark string) bool { return exists(filepath.Join(dir, mark)) }
	switch {
	case parent >= packagesFolder, parent == virtualEnv && slices.Contains(virtualEnvParts, name),
		slices.Contains(toolFolders, name), strings.HasSuffix(name, ".egg-info"), strings.HasSuffix(dir, "/.terraform/providers"):
		return toolFolder
	case has("pyvenv.cfg"):
		return virtualEnv
	case parent == outputFolder, parent == mixedFolder && (name == "Debug" || name == "Release"),
		slices.ContainsFunc(outputMarks, has) && !has("CMakeLists.txt"): // CMake may build among the sources
		return outputFolder
	case parent == mixedFolder:
		return mixedFolder
	}
	return ownFolder
}

// kindOfIgnored is kindOf for a folder that git ignores as a whole.
func kindOfIgnored(dir string, parent folderKind) folderKind {
	if kind := kindOf(dir, parent); kind != ownFolder {
		return kind
	}
	for _, folder := range ambiguousFolders {
		if !slices.Contains(strings.Fields(folder.names), filepath.Base(dir)) {
			continue
		}
		isManifest := func(name string) bool { return matchesAny(strings.Fields(folder.beside), name) }
		if folder.beside == "" || slices.ContainsFunc(namesIn(filepath.Dir(dir)), isManifest) {
			return folder.kind
		}
	}
	return ownFolder
}

// rebuilds reports whether a tool would make a file in such a folder again.
func (k folderKind) rebuilds(file string) bool {
	name := filepath.Base(file)
	switch {
	case k == toolFolder, matchesAny(toolFiles, name):
		return true
	case k == virtualEnv:
		return slices.Contains(virtualEnvParts, name)
	case k == mixedFolder:
		return looksBuilt(file)
	}
	return k != ownFolder && !isSecret(file) && !matchesAny(databases, name) && !isNote(name)
}

// isSecret reads a file with a suspect name, since a build has files that are only named after tokens and passwords.
func isSecret(file string) bool {
	name := filepath.Base(file)
	if !text.MayBeSecret(name) {
		return false
	}
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return true
	}
	start, err := readStart(file)
	return err != nil || text.WhySecret(name, start) != ""
}

// isNote goes by the name, since builds copy other Markdown files.
func isNote(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains([]string{".md", ".txt", ".org"}, filepath.Ext(name)) &&
		matchesAny([]string{"notes*", "*[-_ ]notes.*", "todo*", "plan.*", "scratch*"}, name)
}

func looksBuilt(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4)) // one that cannot be read goes by its name
	return slices.Contains(programStarts, string(start)) || matchesAny(builtFiles, filepath.Base(path)) && !bytes.HasPrefix(start, []byte("#!"))
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, name) // the patterns are pablo's own
		return matched
	})
}
