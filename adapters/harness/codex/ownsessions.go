package codex

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"pablo/adapters/machine/files"
	"pablo/core/agent"
	"pablo/core/task"
)

func sessionsIn(home string) string { return filepath.Join(home, "sessions") }

// ownSessions is the folder that a confined Codex takes for that of all sessions, which hold other projects' code.
// It has only the run's own. Each of its journals is also in the usual place, as a hard link, so the user can
// reopen the session even if pablo dies. It is empty with the sandbox off.
type ownSessions string

func newOwnSessions(request agent.Request) (ownSessions, error) {
	if !request.Sandbox.Enabled {
		return "", nil
	}
	all := sessionsIn(home())
	_ = os.MkdirAll(all, 0o700) // the next call says what is wrong
	dir, err := os.MkdirTemp(all, ".pablo-")
	if err == nil {
		err = carry(request.Session, ".", filepath.Base(dir), (*os.Root).Link)
	}
	if err != nil {
		return "", errors.Join(fmt.Errorf("keeping the session apart from your others: %w", err), os.RemoveAll(dir))
	}
	return ownSessions(dir), nil
}

// publish links what is new. Whatever it cannot link is moved by leave.
func (o ownSessions) publish(session task.Session) {
	if o != "" {
		_ = carry(session, filepath.Base(string(o)), ".", (*os.Root).Link)
	}
}

// leave keeps the folder if it has the only copy of a journal.
func (o ownSessions) leave(session task.Session) {
	if o != "" && carry(session, filepath.Base(string(o)), ".", (*os.Root).Rename) == nil {
		_ = files.RemoveTree(string(o))
	}
}

// carry gives each of a session's journals the same place in another folder under that of all sessions.
func carry(session task.Session, from, to string, by func(root *os.Root, from, to string) error) error {
	if session == "" {
		return nil
	}
	root, err := os.OpenRoot(sessionsIn(home()))
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), from, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != from && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !strings.Contains(entry.Name(), "-"+string(session)):
			return nil
		}
		target := filepath.Join(to, strings.TrimPrefix(path, from+"/"))
		if err := root.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		return by(root, path, target)
	})
}
