package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"pablo/core/task"
)

// Paths are pablo's folders. They are absolute, and need not exist.
type Paths struct {
	Config, State, Worktrees string
	// Home is what ~ stands for. It is empty where the environment names none.
	Home string
}

// Locate puts everything under PABLO_HOME if that is set, and otherwise in the XDG folders, on macOS too.
func Locate(getenv func(string) string) (Paths, error) {
	home := getenv("HOME")
	if !filepath.IsAbs(home) {
		home = ""
	}
	if dir := getenv("PABLO_HOME"); dir != "" {
		dir, err := expandHome(dir, home)
		if err == nil {
			dir, err = filepath.Abs(dir)
		}
		if err != nil {
			return Paths{}, fmt.Errorf("PABLO_HOME: %w", err)
		}
		return Paths{Config: dir, State: filepath.Join(dir, "state"), Worktrees: filepath.Join(dir, "worktrees"), Home: home}, nil
	}

	var err error
	xdg := func(variable, inHome string) string {
		// The XDG specification says to ignore a relative path.
		if dir := getenv(variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, "pablo")
		}
		if home == "" {
			err = errors.New("HOME is not set to an absolute path, so pablo cannot find its folders: set HOME or PABLO_HOME")
		}
		return filepath.Join(home, inHome, "pablo")
	}
	paths := Paths{
		Config:    xdg("XDG_CONFIG_HOME", ".config"),
		State:     xdg("XDG_STATE_HOME", ".local/state"),
		Worktrees: filepath.Join(xdg("XDG_DATA_HOME", ".local/share"), "worktrees"),
		Home:      home,
	}
	if err != nil {
		return Paths{}, err
	}
	return paths, nil
}

// File is the user's own configuration file.
func (p Paths) File() string { return filepath.Join(p.Config, "pablo.toml") }

// ProjectFile is the file that Register writes for a project.
func (p Paths) ProjectFile(name task.Project) string {
	return filepath.Join(p.projects(), string(name)+".toml")
}

func (p Paths) projects() string { return filepath.Join(p.Config, "projects") }

func expandHome(path, home string) (string, error) {
	rest, inHome := strings.CutPrefix(path, "~")
	switch {
	case !inHome:
		return path, nil
	case rest != "" && rest[0] != '/':
		return "", fmt.Errorf("~ can only stand for your own home: write %q in full", path)
	case home == "":
		return "", fmt.Errorf("HOME is not set, so ~ means nothing: write %q in full", path)
	}
	return home + rest, nil
}
