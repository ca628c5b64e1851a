package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"pablo/core/setup"
	"pablo/core/task"
)

// NewProject is what `project add` writes. Empty settings are left out.
type NewProject struct {
	Name task.Project
	Path string
	// Repo and Base are empty to follow the remote.
	Repo string
	Base task.Branch
	setup.Proposal
}

func (p NewProject) render() (string, error) {
	type ci struct {
		IgnoreChecks []string `toml:"ignore_checks"`
	}
	keys, err := toml.Marshal(struct {
		Path    string       `toml:"path"`
		Repo    string       `toml:"repo,omitempty"`
		Base    task.Branch  `toml:"base,omitempty"`
		Tracker task.Tracker `toml:"tracker,omitempty"`
		Keys    []string     `toml:"keys,omitempty"`
		Copy    []string     `toml:"copy,omitempty"`
		Setup   string       `toml:"setup,omitempty"`
	}{p.Path, p.Repo, p.Base, p.Tracker, p.Keys, p.Copy, p.Setup})
	content := fmt.Sprintf("# Yours to edit: pablo never rewrites this file.\n%s\n%s", header(p.Name), keys)
	if err != nil || len(p.IgnoreChecks) == 0 {
		return content, err
	}
	ignored, err := toml.Marshal(ci{p.IgnoreChecks})
	return content + "ci." + string(ignored), err
}

// Bare reports whether a project's file is still just as Register wrote it, so that replacing it loses nothing.
func (c *Config) Bare(name task.Project, path string) bool {
	have, readErr := os.ReadFile(c.paths.ProjectFile(name))
	bare, err := NewProject{Name: name, Path: path}.render()
	return readErr == nil && err == nil && string(have) == bare
}

// Add writes a project's own file. If the result would not load, it leaves things as they were.
func (c *Config) Add(project NewProject) error {
	wasBare := c.Bare(project.Name, project.Path)
	if err := c.Register(project.Name, project.Path); err != nil {
		return err
	}
	file := c.paths.ProjectFile(project.Name)
	if !c.Bare(project.Name, project.Path) {
		return fmt.Errorf("project %s is configured already; edit it in %s", project.Name, strings.Join(c.filesOf(project.Name), " or "))
	}
	content, err := project.render()
	err = errors.Join(err, os.Remove(file))
	if err == nil {
		err = createWhole(file, content)
	}
	if err == nil {
		_, err = c.Load()
	}
	if err != nil {
		_ = os.Remove(file) // it may not have been made
		if wasBare {
			err = errors.Join(err, c.Register(project.Name, project.Path))
		}
	}
	return err
}

// Remove takes a project's own file away, and returns where it has put it. It edits no file.
func (c *Config) Remove(name task.Project) (keptAt string, _ error) {
	file := c.paths.ProjectFile(name)
	defining := c.filesOf(name)
	if !slices.Equal(defining, []string{file}) || len(projectsIn(file)) > 1 {
		return "", fmt.Errorf("pablo never rewrites a file of yours; delete the %s tables from %s", header(name), strings.Join(defining, " and "))
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	keptAt = filepath.Join(c.paths.State, "removed", string(name)+".toml.txt")
	for n := 2; ; n++ {
		err = createWhole(keptAt, string(content))
		if !errors.Is(err, fs.ErrExist) {
			break
		}
		keptAt = filepath.Join(filepath.Dir(keptAt), fmt.Sprintf("%s-%d.toml.txt", name, n))
	}
	if err != nil {
		return "", err
	}
	return keptAt, os.Remove(file)
}

// filesOf lists the files that say something about a project.
func (c *Config) filesOf(name task.Project) []string {
	files := []string{c.paths.File()}
	entries, _ := os.ReadDir(c.paths.projects())
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".toml") {
			files = append(files, filepath.Join(c.paths.projects(), entry.Name()))
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		_, defines := projectsIn(file)[name]
		return !defines
	})
}

func projectsIn(file string) map[task.Project]toml.Primitive {
	var content struct {
		Projects map[task.Project]toml.Primitive
	}
	_, _ = toml.DecodeFile(file, &content) // Load has the last word on a file's mistakes
	return content.Projects
}
