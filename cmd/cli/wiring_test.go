package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pablo/adapters/catalog"
	"pablo/adapters/config"
	"pablo/adapters/git"
	"pablo/adapters/harness/command"
	"pablo/adapters/harness/slash"
	"pablo/adapters/machine/scheduler"
	"pablo/adapters/setup/doctor"
	"pablo/core/agent"
	"pablo/core/machine"
	"pablo/core/tracker"
)

// pinboard's only login is a token, and its folder chooses the board.
type pinboard struct {
	tracker.Tracker
	unset []string
}

func (p pinboard) LoginIn(_ context.Context, folder string) (string, error) {
	if slices.Contains(p.unset, "PINS_KEY") {
		return "", errors.New("pins has no key")
	}
	return "dev in " + filepath.Base(folder), nil
}

// ticking is a timer that is installed.
type ticking struct{ scheduler.Scheduler }

func (ticking) Name() string { return "ticking" }

func (ticking) Installed() (scheduler.Job, bool) { return scheduler.Job{}, true }

func (ticking) Active(context.Context) error { return nil }

// withMadeUpAdapters wires a home that uses a tracker, a harness and a launcher which only the list knows.
func withMadeUpAdapters(t *testing.T) *world {
	t.Helper()
	home, builtIn := t.TempDir(), adapters
	t.Cleanup(func() { adapters = builtIn })
	adapters.Trackers = append(slices.Clip(adapters.Trackers), catalog.Tracker{
		Name: "pinboard", Program: catalog.Program{Name: "pins", Oldest: "3.10"}, Tokens: []string{"PINS_KEY"},
		Open: func(unset []string) tracker.Tracker { return pinboard{unset: unset} },
	})
	adapters.Harnesses = append(slices.Clip(adapters.Harnesses), catalog.Harness{
		Name: "parrot", Program: catalog.Program{Name: "polly", Tested: "4"},
		Open:    func(string) agent.Harness { return command.New() },
		Command: func(getenv func(string) string) slash.File { return slash.In("parrot", getenv("HOME"), "") },
	})
	adapters.Launchers = append(slices.Clip(adapters.Launchers), catalog.Launcher{
		Name: "perch", Program: catalog.Program{Name: "perch"},
		Open: func(h catalog.Home) machine.Launcher { return h.Headless() },
	})
	for name, content := range map[string]string{
		"pablo.toml": "[projects.shop]\npath = 'shop'\ntracker = 'pinboard'\n[agents]\nharness = 'parrot'\nlauncher = 'perch'\ncommand = ['polly']\n",
		"pins":       "#!/bin/sh\necho pins 3.9.1\n",
		"polly":      "#!/bin/sh\necho \"3.2 key=$PINS_KEY.\"\n",
		"perch":      "#!/bin/sh\n",
	} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name, value := range map[string]string{"HOME": home, "PABLO_HOME": home, "PATH": home, "PINS_KEY": "made-up"} {
		t.Setenv(name, value)
	}
	paths, err := config.Locate(os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	return wire(paths, os.Getenv)
}

func TestDoctorKnowsANewAdapterFromTheListAlone(t *testing.T) {
	w := withMadeUpAdapters(t)
	examiner := doctor.Doctor{Ports: w.forDoctor(), Git: git.New(git.Options{}), Programs: programs(), StateDir: w.paths.State, Screen: w.checkScreen}
	examiner.Schedulers = []scheduler.Scheduler{ticking{}}
	var report strings.Builder
	for _, f := range examiner.Examine(t.Context()) {
		report.WriteString(string(f.Status) + " " + f.Name + ": " + f.Detail + "\n")
	}
	for _, want := range []string{
		"ok pins: logged in as dev in shop", "in your environment: pins has no key",
		"failed pins: pins 3.9.1 is too old; install 3.10", "note harness parrot: 3.2 is older than 4", "ok launcher: ",
	} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("no %q in:\n%s", want, &report)
		}
	}
	if want := filepath.Join(os.Getenv("HOME"), "commands", slash.Name+".md"); !slices.Contains(adapters.Files(w.home), want) {
		t.Errorf("%s is not among the installed files", want)
	}
}

func TestANewHarnessRunsWithoutANewTrackersToken(t *testing.T) {
	w := withMadeUpAdapters(t)
	settings, err := w.config.Load()
	if err != nil {
		t.Fatal(err)
	}
	var answer string
	profile := settings.Defaults.Agents.Default
	err = w.ports.Harnesses[profile.Harness].Run(t.Context(), agent.Request{Profile: profile, Dir: t.TempDir()}, func(event agent.Event) {
		if said, is := event.(agent.Said); is {
			answer += said.Text
		}
	})
	if err != nil || !strings.Contains(answer, "key=.") {
		t.Errorf("the agent said %q, and ended with %v", answer, err)
	}
}
