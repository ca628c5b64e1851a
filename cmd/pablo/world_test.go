package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"pablo/adapters/forge/github/githubtest"
	"pablo/core/storage"
	"pablo/store"
)

var (
	//go:embed testdata/agent.sh
	scriptedAgent string
	//go:embed testdata/gitconfig
	gitconfig string
)

type worldKey struct{}

// world is one user's machine, and the forge that it talks to.
type world struct {
	dir string
	// env is the environment that a story begins with.
	env   []string
	forge *githubtest.Server
	card  *githubtest.Card
	// settings are pablo.toml, by dotted key.
	settings map[string]string
	// changesSeen and callsSeen are how much of the forge's record the story has accounted for.
	changesSeen, callsSeen int
	// edits keeps one made-up change from equalling another.
	edits int
}

func newWorld(env *testscript.Env, tools, gh string) error {
	w := &world{dir: env.WorkDir, forge: githubtest.New(env.T().(testing.TB))}
	w.settings = map[string]string{
		"agents.harness": `"command"`, "agents.command": `["agent"]`, "ci.settle": `"0s"`, "sync.every": `"0s"`, "sandbox.enabled": "false",
		"projects.app.path": strconv.Quote(w.at("code", "app")),
	}
	env.Values[worldKey{}], env.Cd = w, w.at("code", "app")
	env.Vars = slices.Concat(env.Vars, w.forge.Env(), []string{
		"HOME=" + w.at("home"), "PABLO_HOME=" + w.at("pablo"), "PATH=" + w.at("bin") + string(os.PathListSeparator) + tools,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + w.dir, "GIT_TEMPLATE_DIR=", "GIT_ALLOW_PROTOCOL=file", "GIT_TEST_FSYNC=0",
		"APP=" + env.Cd, "REPO=acme/app",
	})
	w.env = slices.Clone(env.Vars)
	env.Defer(w.letAgentsEnd)
	err := errors.Join(
		writeFile(w.at("home", ".gitconfig"), strings.ReplaceAll(gitconfig, "$WORK", w.dir)),
		writeFile(w.at("bin", "agent"), scriptedAgent),
		os.Symlink(gh, w.at("bin", "gh")), w.makeProgramsRunnable(), w.saveSettings(),
	)
	return cmp.Or(err, w.makeRepo("acme/app", "main"))
}

func (w *world) at(parts ...string) string {
	return filepath.Join(append([]string{w.dir}, parts...)...)
}

func writeFile(file, content string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644))
}

// makeProgramsRunnable lets a script bring programs of its own, as files under bin/.
func (w *world) makeProgramsRunnable() error {
	programs, err := os.ReadDir(w.at("bin"))
	for _, program := range programs {
		if program.Type().IsRegular() {
			err = errors.Join(err, os.Chmod(w.at("bin", program.Name()), 0o755))
		}
	}
	return err
}

func (w *world) saveSettings() error {
	var toml strings.Builder
	for _, key := range slices.Sorted(maps.Keys(w.settings)) {
		fmt.Fprintf(&toml, "%s = %s\n", key, w.settings[key])
	}
	return writeFile(w.at("pablo", "pablo.toml"), toml.String())
}

// run runs a program behind the story's back, so that its stdout and stderr stay those of its last command.
func (w *world) run(dir, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, w.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(out), err
}

func (w *world) runGit(dir string, commands ...[]string) error {
	for _, args := range commands {
		if _, err := w.run(dir, "git", args...); err != nil {
			return err
		}
	}
	return nil
}

// bare is where git finds [host/]owner/name.
func (w *world) bare(name string) string { return w.at("forge", filepath.FromSlash(name)+".git") }

// makeRepo puts [host/]owner/name on the forge, and the user's clone of it in code/name.
func (w *world) makeRepo(name, trunk string) error {
	clone, address := w.at("code", path.Base(name)), name
	if strings.Count(name, "/") == 1 {
		address = string(githubtest.Host) + "/" + name
	}
	err := errors.Join(writeFile(filepath.Join(clone, "README.md"), "red\ngreen\nblue\n"), writeFile(filepath.Join(clone, ".gitignore"), ".env\nout/\n"))
	err = cmp.Or(err, w.runGit(clone,
		[]string{"init", "--bare", "--initial-branch", trunk, w.bare(name)},
		[]string{"init", "--initial-branch", trunk},
		[]string{"remote", "add", "origin", "https://" + address + ".git"},
		[]string{"add", "--all"},
		[]string{"commit", "--message", "Begin"},
		[]string{"push", "--set-upstream", "origin", trunk},
	))
	w.forge.AddRepo(name, w.bare(name))
	return err
}

func (w *world) noRunIsActive() error {
	return store.New(w.at("pablo", "state")).View(func(r storage.Reader) error {
		active, err := r.ActiveRuns()
		if len(active) > 0 {
			return fmt.Errorf("run %d (%s) is %s", active[0].ID, active[0].Name, active[0].Status)
		}
		return err
	})
}

// letAgentsEnd leaves no process behind, however the story went.
func (w *world) letAgentsEnd() {
	_ = writeFile(w.at("release"), "")
	_ = retry(5*time.Second, w.noRunIsActive) // the story may have ended with a paused queue
}

// patience is far beyond what anything takes, so that only a fault exhausts it.
const patience = time.Minute

func retry(within time.Duration, try func() error) error {
	deadline := time.Now().Add(within)
	for wait := 10 * time.Millisecond; ; wait = min(wait*3/2, 200*time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(wait)
	}
}
