// Package config reads pablo.toml and projects/*.toml into the engine's settings. keys.go lists every key.
package config

import (
	"sync"

	"pablo/core/agent"
	"pablo/core/settings"
	"pablo/core/task"
	"pablo/core/tomlfile"
)

// Choices are the names that the program has adapters for.
// The harness "none", the launcher "headless" and the tracker "none" need no adapter and are always valid.
type Choices struct {
	Forges    []task.Forge
	Harnesses []task.Harness
	Launchers []agent.Launcher
	Trackers  []task.Tracker
}

// Place is where the configuration says something.
type Place = tomlfile.Place

// Screen is what the configuration says about the cockpit, which alone knows the valid themes and actions.
type Screen struct {
	// Theme is "auto", a theme's name, or the absolute path of a .toml file.
	Theme   string
	ThemeAt Place
	// Keys maps an action to the keys that replace its own. An empty list unbinds it.
	Keys     map[string][]string
	KeysAt   map[string]Place
	Commands []Command
}

// Config is safe for concurrent use. What it returns is shared between callers, who must not change it.
type Config struct {
	paths   Paths
	choices Choices

	mu sync.Mutex
	// seen is what the last load read, whether it ended well or in err.
	seen *sources
	err  error
	good loaded
}

var _ settings.Config = (*Config)(nil)

// New reads nothing yet.
func New(paths Paths, choices Choices) *Config {
	c := &Config{paths: paths, choices: choices, good: defaults(paths)}
	c.good.settings.Unknown = true
	return c
}

// Load parses again only if a file has changed. With an error, which is a *fault.ConfigError,
// it still returns the last settings that were good, or else the defaults.
func (c *Config) Load() (settings.Settings, error) {
	current, err := c.current()
	return current.settings, err
}

// Screen is to the cockpit what Load is to the engine.
func (c *Config) Screen() (Screen, error) {
	current, err := c.current()
	return current.screen, err
}

func (c *Config) current() (loaded, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen == nil || c.seen.changed() {
		l := newLoader(c.paths, c.choices)
		c.err = l.load()
		if c.err == nil {
			c.good = l.loaded
		}
		c.seen = l.sources
	}
	return c.good, c.err
}

// Both is Load and Screen, from one look at the files.
func (c *Config) Both() (settings.Settings, Screen, error) {
	current, err := c.current()
	return current.settings, current.screen, err
}
