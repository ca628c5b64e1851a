// Package gittest sets up real repositories for tests. It changes nothing in the process's own
// environment, so the tests can run in parallel.
package gittest

import (
	"os"
	"path/filepath"
	"testing"

	"pablo/adapters/git"
	"pablo/core/task"
)

// Trunk is the default branch of every repository made here.
const Trunk task.Branch = "main"

// Files maps relative paths to their contents.
type Files map[string]string

// World is one user's machine, in a temporary folder.
type World struct {
	// Dir has no symbolic link in it.
	Dir string
	// Env gives git a home and configuration of its own, and no protocol that leaves the disk.
	Env []string
	// Client runs with Env.
	Client *git.Client
	t      testing.TB
}

// New makes a world whose user is called dev.
func New(t testing.TB) *World {
	t.Helper()
	w := &World{t: t}
	var err error
	w.Dir, err = filepath.EvalSymlinks(t.TempDir())
	w.must(err)
	w.Env = []string{
		"HOME=" + w.Path("home"), "XDG_CONFIG_HOME=" + w.Path("home", ".config"),
		"GIT_CONFIG_GLOBAL=" + w.Path("home", ".gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=",
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(w.Dir), "GIT_TEMPLATE_DIR=", "GIT_ALLOW_PROTOCOL=file", "GIT_TEST_FSYNC=0",
	}
	w.Client = git.New(git.Options{Env: w.Env})
	w.Write(w.Path("home"), Files{".gitconfig": `[user]
name = dev
email = dev@example.com
[init]
defaultBranch = ` + string(Trunk) + `
[maintenance]
auto = false
[receive]
autoGC = false
`})
	return w
}

// Path is a place in the world.
func (w *World) Path(parts ...string) string {
	return filepath.Join(append([]string{w.Dir}, parts...)...)
}

// Git runs git, and ends the test if it fails.
func (w *World) Git(dir string, args ...string) string {
	w.t.Helper()
	out, err := w.Client.Run(w.t.Context(), dir, args...)
	w.must(err)
	return out
}

// Configure adds text to the user's own git configuration.
func (w *World) Configure(text string) {
	w.t.Helper()
	w.Write(w.Path("home"), Files{".gitconfig": w.Read(w.Path("home", ".gitconfig")) + text + "\n"})
}

// Write writes files, and the folders that they need.
func (w *World) Write(dir string, files Files) {
	w.t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		w.must(os.MkdirAll(filepath.Dir(path), 0o755))
		w.must(os.WriteFile(path, []byte(content), 0o644))
	}
}

// Read returns a file's content.
func (w *World) Read(path string) string {
	w.t.Helper()
	content, err := os.ReadFile(path)
	w.must(err)
	return string(content)
}

// Script writes a shell script that can be run, and returns its path.
func (w *World) Script(path, body string) string {
	w.t.Helper()
	w.Write(filepath.Dir(path), Files{filepath.Base(path): "#!/bin/sh\n" + body + "\n"})
	w.must(os.Chmod(path, 0o755))
	return path
}

// Commit writes files and commits all that has changed.
func (w *World) Commit(dir, message string, files Files) task.SHA {
	w.t.Helper()
	w.Write(dir, files)
	w.Git(dir, "add", "--all")
	w.Git(dir, "commit", "--quiet", "--allow-empty", "-m", message)
	return w.Head(dir)
}

// Head is the commit that is checked out.
func (w *World) Head(dir string) task.SHA {
	w.t.Helper()
	return task.SHA(w.Git(dir, "rev-parse", "HEAD"))
}

func (w *World) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
