package harness

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/task"
)

const (
	// maxCopiedFile leaves out what is too large to be source code.
	maxCopiedFile = 4 << 20
	// abandonedAfter is the age at which a copy can only be that of a run which was killed.
	abandonedAfter = 24 * time.Hour
	gitTimeout     = time.Minute
)

// Copies keep a read-only agent away from what a checkout could make its harness run. Where a checkout has any,
// the agent is given a copy without it.
type Copies struct {
	// StateDir is a private folder that all pablo processes share.
	StateDir string
	// Hazard names, in the plural, what In looks for.
	Hazard string
	In     func(checkout string) bool
	// Without names the files and folders that a copy leaves out.
	Without []string
}

// Workplace is the folder that a harness is started in.
type Workplace struct {
	Dir string
	// notes is set for a copy, and is where the sessions that began in one are noted.
	notes string
}

// Enter chooses the request's workplace, and makes it if it is a copy.
func (c Copies) Enter(ctx context.Context, request agent.Request, emit func(agent.Event)) (Workplace, error) {
	checkout, err := filepath.Abs(request.Dir)
	if err != nil {
		return Workplace{}, err
	}
	readOnly, dir := request.Profile.ReadOnly(), c.Of(request.Session)
	switch {
	case dir != "" && !readOnly:
		return Workplace{}, errors.New("the session began in a read-only copy of the checkout, so it cannot go on to write: start a new run")
	case dir != "":
	case !readOnly || !c.In(checkout):
		return Workplace{Dir: checkout}, nil
	case request.Session != "":
		return Workplace{}, fmt.Errorf("the checkout has gained %s, which a read-only agent must not load: start a new run", c.Hazard)
	default:
		dir = filepath.Join(c.copiesDir(), rand.Text())
	}
	emit(agent.Logged{Line: "The checkout has " + c.Hazard + ", so the agent reads a copy without them."})
	c.removeAbandonedCopies()
	place := Workplace{Dir: dir, notes: c.notesDir()}
	if err := c.copyCheckout(ctx, checkout, dir); err != nil {
		place.Leave()
		return Workplace{}, fmt.Errorf("copying the checkout without its %s: %w", c.Hazard, err)
	}
	return place, nil
}

func (c Copies) copiesDir() string { return filepath.Join(c.StateDir, "copies") }

func (c Copies) notesDir() string { return filepath.Join(c.StateDir, "sessions") }

func noteOf(notes string, session task.Session) string {
	return filepath.Join(notes, url.PathEscape(string(session))+".copy")
}

// Of is the copy in which a session began, or empty if it began in the checkout.
func (c Copies) Of(session task.Session) string {
	name, _ := os.ReadFile(noteOf(c.notesDir(), session))
	if !filepath.IsLocal(string(name)) {
		return ""
	}
	return filepath.Join(c.copiesDir(), string(name))
}

// Start announces a session. One that could not be noted is not offered for reopening.
func (w Workplace) Start(session task.Session, emit func(agent.Event)) {
	if err := w.remember(session); err != nil {
		emit(agent.Logged{Line: err.Error()})
		return
	}
	emit(agent.SessionStarted{Session: session})
}

func (w Workplace) remember(session task.Session) error {
	if w.notes == "" {
		return nil
	}
	if err := os.MkdirAll(w.notes, 0o700); err != nil {
		return err
	}
	return os.WriteFile(noteOf(w.notes, session), []byte(filepath.Base(w.Dir)), 0o600)
}

// Leave removes a copy.
func (w Workplace) Leave() {
	if w.notes != "" {
		os.RemoveAll(w.Dir)
	}
}

func (c Copies) removeAbandonedCopies() {
	entries, _ := os.ReadDir(c.copiesDir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			os.RemoveAll(filepath.Join(c.copiesDir(), entry.Name()))
		}
	}
}

// copyCheckout copies the plain files that git does not ignore, as they are now.
func (c Copies) copyCheckout(ctx context.Context, from, to string) error {
	git := func(dir string, args ...string) ([]byte, error) {
		// The monitor may be a script that a writer has changed, and this git is not confined.
		return proc.Command{Name: "git", Args: append([]string{"-c", "core.fsmonitor=false"}, args...), Dir: dir, Unset: GitLocation(), Timeout: gitTimeout}.Output(ctx)
	}
	names, err := git(from, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	checkout, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer checkout.Close()
	for name := range strings.SplitSeq(string(names), "\x00") {
		if err := errors.Join(ctx.Err(), copyFile(checkout, name, filepath.Join(to, name))); err != nil {
			return err
		}
	}
	// Removing by name, not filtering, also holds on a file system that ignores case.
	for _, name := range c.Without {
		if err := os.RemoveAll(filepath.Join(to, name)); err != nil {
			return err
		}
	}
	// A repository of its own keeps the harness from taking a folder further up for the project.
	_, err = git(to, "init", "--quiet", "--template=")
	return err
}

// copyFile passes over a file that is gone, or whose folder has become a link that leads out of the checkout.
func copyFile(checkout *os.Root, name, to string) error {
	info, err := checkout.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxCopiedFile {
		return nil
	}
	source, err := checkout.Open(name)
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
