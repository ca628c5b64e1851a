package linear

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pablo/adapters/tracker/trackerkit"
)

// run keeps linear away from a .env that it cannot read. Before 2.6 it crashes where .env is a folder, and never
// returns from a line such as PATH=$PATH:bin. It then runs in a spare folder, with the same choice of workspace.
func (c client) run(ctx context.Context, args ...string) (trackerkit.Reply, error) {
	root := rootOf(c.folder)
	dotenv, troublesome := readDotenv(firstThatExists(filepath.Join(c.folder, ".env"), filepath.Join(root, ".env")))
	if !troublesome {
		return c.cli.Run(ctx, c.folder, args...)
	}
	spare, err := os.MkdirTemp("", "pablo-linear-")
	if err != nil {
		return trackerkit.Reply{}, fmt.Errorf("preparing to start linear: %w", err)
	}
	defer os.RemoveAll(spare)
	// With a .env at hand, linear looks for no other.
	err = os.WriteFile(filepath.Join(spare, ".env"), nil, 0o600)
	if settings := settingsOf(c.folder, root); settings != "" {
		err = errors.Join(err, os.Symlink(settings, filepath.Join(spare, filepath.Base(settings))))
	}
	if err != nil {
		return trackerkit.Reply{}, fmt.Errorf("preparing to start linear: %w", err)
	}
	values := parseDotenv(dotenv)
	for _, name := range []string{"LINEAR_API_KEY", "LINEAR_WORKSPACE"} {
		// As in linear, the environment outranks the file.
		_, set := os.LookupEnv(name)
		if inherited := set && !slices.Contains(c.cli.Unset, name); !inherited && values[name] != "" {
			c.cli.Env = slices.Concat([]string{name + "=" + values[name]}, c.cli.Env)
		}
	}
	return c.cli.Run(ctx, spare, args...)
}

// readDotenv leaves a named pipe to linear, since a password manager may be serving the key through it.
func readDotenv(path string) (content string, troublesome bool) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return "", false
	}
	read, err := os.ReadFile(path)
	return string(read), err != nil || strings.Contains(string(read), "$")
}

// parseDotenv reads the values that fit on one line. As in linear, only unquoted ones can refer to others.
func parseDotenv(content string) map[string]string {
	values := map[string]string{}
	setting := regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:'(.*?)'|"(.*?)"|([^#\r\n]*))`)
	for _, match := range setting.FindAllStringSubmatch(content, -1) {
		values[match[1]] = match[2] + match[3] + os.Expand(strings.TrimSpace(match[4]), func(reference string) string {
			name, otherwise, _ := strings.Cut(reference, ":-")
			return cmp.Or(values[name], os.Getenv(name), otherwise)
		})
	}
	return values
}

// settingsOf is the project's linear.toml, looked for in linear's own order.
func settingsOf(folder, root string) string {
	return firstThatExists(
		filepath.Join(folder, "linear.toml"), filepath.Join(folder, ".linear.toml"),
		filepath.Join(root, "linear.toml"), filepath.Join(root, ".linear.toml"), filepath.Join(root, ".config", "linear.toml"),
	)
}

// rootOf is the top of the checkout that a folder is in, or else the folder.
func rootOf(folder string) string {
	for dir := folder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if firstThatExists(filepath.Join(dir, ".git")) != "" {
			return dir
		}
	}
	return folder
}

func firstThatExists(paths ...string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}
