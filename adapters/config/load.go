package config

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/tomlfile"
)

const autoTheme = "auto"

type loaded struct {
	settings settings.Settings
	screen   Screen
}

func defaults(paths Paths) loaded {
	folders := settings.Folders{Config: paths.Config, State: paths.State}
	settings := settings.Defaults()
	settings.Folders, settings.Defaults.Worktrees = folders, paths.Worktrees
	return loaded{
		settings: settings,
		screen:   Screen{Theme: autoTheme, ThemeAt: Place{File: paths.File()}, Keys: map[string][]string{}, KeysAt: map[string]Place{}},
	}
}

// loader reads the files once.
type loader struct {
	loaded
	paths    Paths
	choices  Choices
	sources  *sources
	top      *scope
	projects map[task.Project]*scope
}

func newLoader(paths Paths, choices Choices) *loader {
	l := &loader{loaded: defaults(paths), paths: paths, choices: choices, sources: &sources{}, projects: map[task.Project]*scope{}}
	l.top = newScope(l.settings.Defaults)
	return l
}

func (l *loader) load() error {
	if err := l.read(l.paths.File(), l.topKeys().apply); err != nil {
		return err
	}
	files, err := l.sources.tomlFilesIn(l.paths.projects())
	if err != nil {
		return Place{File: l.paths.projects()}.Errorf("%v", err)
	}
	for _, file := range files {
		if err := l.read(file, l.applyProjectFile); err != nil {
			return err
		}
	}
	return l.finish()
}

func (l *loader) read(file string, apply func(node) error) error {
	content, err := l.sources.text(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return Place{File: file}.Errorf("%v", err)
	}
	root, err := tomlfile.Parse(file, content)
	if err != nil {
		return err
	}
	return apply(root)
}

// applyProjectFile refuses top-level keys, which would read as one project's and change them all.
func (l *loader) applyProjectFile(root node) error {
	for _, n := range root.Children() {
		if n.Name() != "projects" {
			project := strings.TrimSuffix(filepath.Base(root.File), ".toml")
			return n.Errorf("a file in this folder holds only projects: put this under %s, or in pablo.toml", header(task.Project(project)))
		}
	}
	return l.projectsKeys().apply(root)
}

func (l *loader) finish() (err error) {
	l.settings.Defaults, err = l.top.finish()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(l.projects)) {
		s := l.projects[name]
		if s.Path == "" {
			return l.refusePathless(s)
		}
		project, err := s.finish()
		if err != nil {
			return err
		}
		l.settings.Projects = append(l.settings.Projects, project)
	}
	return nil
}

func (l *loader) readTheme(n node) (err error) {
	l.screen.ThemeAt = n.Place()
	l.screen.Theme, err = phrase(n)
	if strings.HasSuffix(l.screen.Theme, ".toml") {
		l.screen.Theme, err = l.path(n)
	}
	return err
}

// readBinding trims nothing, since a space is a key.
func (l *loader) readBinding(n node) error {
	keys, err := list(verbatim)(n)
	if slices.Contains(keys, "") {
		return n.Errorf("a key cannot be empty: write [] to leave the action without one")
	}
	l.screen.Keys[n.Name()], l.screen.KeysAt[n.Name()] = keys, n.Place()
	return err
}
