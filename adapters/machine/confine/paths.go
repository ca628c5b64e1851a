package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pablo/adapters/machine/files"
	"pablo/core/sandbox"
)

// arrange fits the rules to the disk: it follows their links, makes what has to be made, and drops what is missing.
func (b *Box) arrange(rules []sandbox.Rule) error {
	var present []sandbox.Rule
	for _, rule := range rules {
		if !filepath.IsAbs(rule.Path) {
			continue
		}
		rule.Path = b.resolve(rule.Path)
		if rule.Make {
			if err := os.MkdirAll(source(rule), 0o700); err != nil {
				return err
			}
		}
		// With no mounts, a rule can be for a file that is still to be made.
		if files.Exists(source(rule)) || rule.Access == sandbox.Empty || !b.backEnd.mounts() {
			present = append(present, rule)
		}
	}
	b.layout = sandbox.Arrange(present)
	return nil
}

func source(rule sandbox.Rule) string {
	if rule.From != "" {
		return rule.From
	}
	return rule.Path
}

// resolve follows the links in as much of a path as exists, and notes them.
func (b *Box) resolve(path string) string {
	const mostLinks = 40
	resolved, rest := "/", strings.Split(path, "/")
	for followed := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		var target string
		if !b.plain[next] {
			target, _ = os.Readlink(next)
			b.plain[next] = target == ""
		}
		if target == "" || followed == mostLinks {
			resolved = next
			continue
		}
		followed++
		b.links[next], rest = target, append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}

// tools are the folders on PATH and what a harness needs to read, with all that their links lead to.
func tools(needs sandbox.Needs) []string {
	var paths []string
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		folder = filepath.Clean(folder)
		if !filepath.IsAbs(folder) || folder == "/" {
			continue
		}
		paths = append(paths, folder)
		resolved, _ := filepath.EvalSymlinks(folder)
		if whole := installation(resolved); whole != "" {
			paths = append(paths, whole)
		} else {
			paths = append(paths, programs(linksIn(folder))...)
		}
	}
	for _, folder := range needs.Settings {
		paths = append(paths, linksIn(folder)...)
	}
	return append(paths, programs(needs.Programs)...)
}

// programs are those that are files, with their installations.
func programs(named []string) (paths []string) {
	for _, file := range named {
		if resolved, err := filepath.EvalSymlinks(file); err == nil && files.IsFile(resolved) {
			paths = append(paths, file, installation(filepath.Dir(resolved)))
		}
	}
	return paths
}

// installation is the folder around a folder of programs that holds their libraries too, or empty if there is none.
func installation(folder string) string {
	if before, _, found := strings.Cut(folder+"/", "/node_modules/"); found {
		return before + "/node_modules"
	}
	prefix := filepath.Dir(folder)
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME"))
	// The home and a checkout may have a bin and a lib too.
	shared := sandbox.Within(prefix, filepath.Join(home, ".local")) || files.Exists(filepath.Join(prefix, ".git"))
	if !strings.HasSuffix(folder, "bin") || shared || !files.Exists(filepath.Join(prefix, "lib")) {
		return ""
	}
	return prefix
}

func linksIn(folder string) (links []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink != 0 {
			links = append(links, filepath.Join(folder, entry.Name()))
		}
	}
	return links
}

// secretFiles leaves out a link that leads out of the worktree, which a branch could aim at anything.
func secretFiles(worktree string, withheld []string) []string {
	top, _ := filepath.EvalSymlinks(worktree)
	var paths []string
	for _, name := range append(files.SecretsIn(worktree), withheld...) {
		if resolved, err := filepath.EvalSymlinks(filepath.Join(top, name)); err == nil && sandbox.Within(top, resolved) && files.IsFile(resolved) {
			paths = append(paths, resolved)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// copySettings makes the copies of the harness's files, and of the tools' without their logins.
func (b *Box) copySettings(standIns map[string]string) error {
	for _, file := range slices.Concat(b.policy.Harness.Copies, sandbox.ToolSettings(os.Getenv)) {
		content, err := os.ReadFile(file)
		if err != nil {
			continue // the program could not have read it either
		}
		if !slices.Contains(b.policy.Harness.Copies, file) {
			content = []byte(sandbox.WithoutLogins(string(content)))
		}
		if err := b.standIn(standIns, file, content); err != nil {
			return err
		}
	}
	return nil
}

func (b *Box) standIn(standIns map[string]string, file string, content []byte) error {
	if !filepath.IsAbs(file) {
		return nil
	}
	standIns[file] = filepath.Join(b.private, fmt.Sprint("file-", len(standIns)))
	return os.WriteFile(standIns[file], content, 0o600)
}

// clearWay removes a link that a program has left in a cache, on the way to where something else is to appear.
func clearWay(cache sandbox.Rule, path string) error {
	way := cache.From
	for name := range strings.SplitSeq(strings.TrimPrefix(path, cache.Path+"/"), "/") {
		way = filepath.Join(way, name)
		if _, err := os.Readlink(way); err == nil {
			if err := os.Remove(way); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// linkInCache repeats a link of the user's, such as a ~/.cargo/config.toml that leads to their dotfiles.
func linkInCache(cache sandbox.Rule, link, target string) error {
	name, inside := strings.CutPrefix(link, cache.Path+"/")
	root, err := os.OpenRoot(cache.From)
	if err != nil {
		return err
	}
	defer root.Close()
	if left, _ := root.Readlink(name); inside && left != target {
		// If something else is in the way, only this link is missing.
		_, _, _ = root.MkdirAll(filepath.Dir(name), 0o700), root.Remove(name), root.Symlink(target, name)
	}
	return nil
}
