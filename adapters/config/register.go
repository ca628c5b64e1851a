package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"pablo/core/task"
)

// Register writes projects/NAME.toml, and never overwrites a file. A project that is there already, at that path, is no error.
func (c *Config) Register(name task.Project, path string) error {
	if err := validateProjectName(name); err != nil {
		return err
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if !utf8.ValidString(path) {
		return fmt.Errorf("the path %q is not UTF-8, which TOML cannot hold: rename the folder", path)
	}
	if done, err := c.registered(name, path); done || err != nil {
		return err
	}

	content, err := NewProject{Name: name, Path: path}.render()
	if err != nil {
		return err
	}
	file := c.paths.ProjectFile(name)
	err = createWhole(file, content)
	if errors.Is(err, fs.ErrExist) {
		// Another pablo may have been quicker.
		if done, err := c.registered(name, path); done || err != nil {
			return err
		}
		return fmt.Errorf("%s exists and does not define the project %s: rename that file, or add %s with its path to it", file, name, header(name))
	}
	if err != nil {
		return fmt.Errorf("register the project %s: %w", name, err)
	}
	return nil
}

func (c *Config) registered(name task.Project, path string) (bool, error) {
	settings, err := c.Load()
	if err != nil {
		return false, err
	}
	project, configured := settings.Project(name)
	if configured && !sameFolder(project.Path, path) {
		return false, fmt.Errorf("there is already a project %s, at %s: give this one another name in %s", name, project.Path, c.paths.File())
	}
	return configured, nil
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// createWhole links a finished file into place: unlike a rename, that fails if the name is taken.
func createWhole(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Link(draft.Name(), path)
}
