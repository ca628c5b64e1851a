package themes

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"pablo/core/fault"
)

const (
	// Auto is the default theme, which always loads.
	Auto      = "auto"
	extension = ".toml"
	folder    = "builtin"

	largestFile = 64 << 10
)

//go:embed builtin/*.toml
var builtIn embed.FS

// Names lists the built-in themes. Each also goes by NAME-dark and NAME-light, which force that variant.
func Names() []string {
	entries, _ := builtIn.ReadDir(folder) // embedded, so it is there
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), extension)
	}
	return names
}

// Load reads a built-in theme by name, or a file whose path ends in .toml. A mistake in a file is an
// *fault.ConfigError. With any error it still returns a theme, the default, to show the error in.
func Load(nameOrPath string, terminal Terminal) (*Theme, error) {
	read := named
	if strings.HasSuffix(nameOrPath, extension) {
		read = fromFile
	}
	d, err := read(cmp.Or(nameOrPath, Auto))
	if err != nil {
		d, _ = named(Auto)
	}
	return d.on(terminal), err
}

func named(name string) (design, error) {
	base, forced := name, UnknownBackground
	if rest, cut := strings.CutSuffix(name, "-dark"); cut {
		base, forced = rest, Dark
	} else if rest, cut := strings.CutSuffix(name, "-light"); cut {
		base, forced = rest, Light
	}
	content, err := builtIn.ReadFile(folder + "/" + base + extension)
	if err != nil {
		return design{}, fmt.Errorf("there is no theme %q; use one of %s, or the path of a %s file", name, strings.Join(Names(), ", "), extension)
	}
	d, err := parse(base+extension, string(content))
	d.forced = forced
	return d, err
}

func fromFile(path string) (design, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && (!info.Mode().IsRegular() || info.Size() > largestFile) {
		return design{}, &fault.ConfigError{File: path, Problem: fmt.Sprintf("a theme is a regular file of at most %d KB; check that this is the right one", largestFile>>10)}
	}
	content, err := os.ReadFile(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return design{}, &fault.ConfigError{File: path, Problem: fmt.Sprintf("cannot read this theme: %s; correct the theme setting", failure.Err)}
	}
	return parse(path, string(content))
}
