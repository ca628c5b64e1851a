package opencode

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pablo/adapters/proc"
	"pablo/core/agent"
	"pablo/core/task"
)

const (
	configDir     = ".opencode"
	maxConfigFile = 1 << 20
	// maxCopiedFile leaves out what is too large to be source code.
	maxCopiedFile = 4 << 20
	// abandonedAfter is the age at which a copy can only be that of a run which was killed.
	abandonedAfter = 24 * time.Hour
	gitTimeout     = time.Minute
)

var configFiles = []string{"opencode.json", "opencode.jsonc"}

// workplace is the folder that OpenCode is started in.
//
// OpenCode imports the plugins of that folder even when it is told to ignore the project's configuration, and
// even with --pure. So where a checkout has any, a read-only agent is given a copy of it without them.
type workplace struct {
	dir string
	// notes is set for a copy, and is where the sessions that began in one are noted.
	notes string
}

func (h Harness) workplace(ctx context.Context, request agent.Request, emit func(agent.Event)) (workplace, error) {
	checkout, err := filepath.Abs(request.Dir)
	if err != nil {
		return workplace{}, err
	}
	readOnly, dir := request.Profile.ReadOnly(), h.copyOf(request.Session)
	switch {
	case dir != "" && !readOnly:
		return workplace{}, errors.New("the session began in a read-only copy of the checkout, so it cannot go on to write: start a new run")
	case dir != "":
	case !readOnly || !hasPlugins(checkout):
		return workplace{dir: checkout}, nil
	case request.Session != "":
		return workplace{}, errors.New("the checkout has gained OpenCode plugins, which a read-only agent must not run: start a new run")
	default:
		dir = filepath.Join(h.copiesDir(), rand.Text())
	}
	emit(agent.Logged{Line: "The checkout has OpenCode plugins, so the agent reads a copy without them. Its session cannot be reopened."})
	h.removeAbandonedCopies()
	place := workplace{dir: dir, notes: h.notesDir()}
	if err := copyCheckout(ctx, checkout, dir); err != nil {
		place.leave()
		return workplace{}, fmt.Errorf("copying the checkout without its OpenCode plugins: %w", err)
	}
	return place, nil
}

func (h Harness) copiesDir() string { return filepath.Join(h.stateDir, "copies") }
func (h Harness) notesDir() string  { return filepath.Join(h.stateDir, "sessions") }

func noteOf(notes string, session task.Session) string {
	return filepath.Join(notes, url.PathEscape(string(session))+".copy")
}

// copyOf is the copy in which a session began, or empty if it began in the checkout.
func (h Harness) copyOf(session task.Session) string {
	name, _ := os.ReadFile(noteOf(h.notesDir(), session))
	if !filepath.IsLocal(string(name)) {
		return ""
	}
	return filepath.Join(h.copiesDir(), string(name))
}

func (w workplace) remember(session task.Session) error {
	if w.notes == "" {
		return nil
	}
	if err := os.MkdirAll(w.notes, 0o700); err != nil {
		return err
	}
	return os.WriteFile(noteOf(w.notes, session), []byte(filepath.Base(w.dir)), 0o600)
}

func (w workplace) leave() {
	if w.notes != "" {
		os.RemoveAll(w.dir)
	}
}

func (h Harness) removeAbandonedCopies() {
	entries, _ := os.ReadDir(h.copiesDir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			os.RemoveAll(filepath.Join(h.copiesDir(), entry.Name()))
		}
	}
}

// hasPlugins errs towards yes.
func hasPlugins(checkout string) bool {
	for _, name := range []string{"plugin", "plugins"} {
		if _, err := os.Lstat(filepath.Join(checkout, configDir, name)); err == nil {
			return true
		}
	}
	return slices.ContainsFunc(configFiles, func(name string) bool {
		return namesPlugins(filepath.Join(checkout, name)) || namesPlugins(filepath.Join(checkout, configDir, name))
	})
}

func namesPlugins(configFile string) bool {
	info, err := os.Stat(configFile)
	if err != nil {
		return false
	}
	if !info.Mode().IsRegular() || info.Size() > maxConfigFile {
		return true
	}
	content, err := os.ReadFile(configFile)
	// A reference is a repository that OpenCode would clone, and an escape could spell either key.
	return err != nil || slices.ContainsFunc([]string{`"plugin`, `"reference`, `\u00`}, func(sign string) bool {
		return strings.Contains(string(content), sign)
	})
}

// copyCheckout copies the plain files that git does not ignore, as they are now.
func copyCheckout(ctx context.Context, from, to string) error {
	git := func(dir string, args ...string) ([]byte, error) {
		unset := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}
		return proc.Command{Name: "git", Args: args, Dir: dir, Unset: unset, Timeout: gitTimeout}.Output(ctx)
	}
	names, err := git(from, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if err := errors.Join(ctx.Err(), copyFile(filepath.Join(from, name), filepath.Join(to, name))); err != nil {
			return err
		}
	}
	// Removing by name, not filtering, also holds on a file system that ignores case.
	for _, name := range append([]string{configDir}, configFiles...) {
		if err := os.RemoveAll(filepath.Join(to, name)); err != nil {
			return err
		}
	}
	// A repository of its own keeps OpenCode from taking a folder further up for the project.
	_, err = git(to, "init", "--quiet", "--template=")
	return err
}

func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!info.Mode().IsRegular() || info.Size() > maxCopiedFile) {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
