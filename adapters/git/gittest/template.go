package gittest

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"pablo/core/task"
)

// template is a new repository and its clone, held in memory. Writing one out starts no process.
type template struct {
	first task.SHA
	// folders and files are by their path in a world.
	folders []string
	files   Files
}

var templates = struct {
	sync.Mutex
	byName map[string]template
}{byName: map[string]template{}}

func templateOf(t testing.TB, name string) template {
	t.Helper()
	templates.Lock()
	defer templates.Unlock()
	if made, known := templates.byName[name]; known {
		return made
	}
	r := New(t).placeRepo(name)
	r.Git(r.Dir, "init", "--bare", r.Bare)
	r.Git(r.Dir, "init", r.Clone)
	r.Git(r.Clone, "remote", "add", "origin", r.URL)
	made := template{files: Files{}}
	made.first = r.Commit(r.Clone, "Start "+name, Files{"README.md": "first\nsecond\nthird\n", ".gitignore": ".env\nbuild/\n"})
	r.Git(r.Clone, "push", "--set-upstream", "origin", string(Trunk))
	r.must(fs.WalkDir(os.DirFS(r.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == "home":
			return fs.SkipDir
		case entry.IsDir():
			made.folders = append(made.folders, path)
		default:
			made.files[path] = r.Read(filepath.Join(r.Dir, path))
		}
		return nil
	}))
	templates.byName[name] = made
	return made
}

func (made template) writeTo(w *World) {
	w.t.Helper()
	for _, folder := range made.folders {
		w.must(os.MkdirAll(w.Path(folder), 0o755))
	}
	w.Write(w.Dir, made.files)
}
