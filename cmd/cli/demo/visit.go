package demo

import (
	"errors"
	"os"
	"path/filepath"

	"pablo/adapters/config"
	"pablo/adapters/sim"
	"pablo/core/engine"
)

// marker is the file by which another process knows a demo's home.
const marker = "demo"

// IsHome reports whether the paths are those of a demo.
func IsHome(paths config.Paths) bool {
	words, err := os.ReadFile(filepath.Join(paths.Config, marker))
	return err == nil && string(words) == markerWords
}

const markerWords = "This home belongs to `pablo demo`, which removes it on leaving.\n"

// Visit is Simulate for another process, such as `pablo web`. The forge and the tracker live in the demo's own, so it can only look.
func Visit(paths config.Paths, ports *engine.Ports) *config.Config {
	ports.OnlyLooks = errors.New("this is the home of `pablo demo`, which only its cockpit can change; unset PABLO_HOME for your own")
	return simulate(paths, ports, sim.NewWorld(filepath.Join(paths.Config, "forge"), ports.Clock), sim.Harness{})
}
