package codex

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"pablo/core/agent"
	"pablo/core/task"
	"pablo/core/text"
)

// watcher sees the sessions that people have open. Codex holds a lock for each, and its journal says the rest.
type watcher struct {
	mu sync.Mutex
	// known keeps each journal's place, so that asking often reads only what is new.
	known map[task.Session]*standing
}

func (w *watcher) open(_ string, getenv func(string) string) (open []task.OpenSession) {
	w.mu.Lock()
	defer w.mu.Unlock()
	home, known := homeIn(getenv), w.known
	w.known = nil
	for _, lock := range heldLocks(home) {
		session := task.Session(strings.TrimSuffix(lock.Name(), ".lock"))
		s := known[session].following(journalOf(home, session))
		if w.known == nil {
			w.known = map[task.Session]*standing{}
		}
		w.known[session] = s
		// A person's turn in a session of pablo's may still have its permissions.
		if own := strings.HasPrefix(s.permissions, permissionsPrefix) && !s.byPerson; s.dir != "" && !own {
			// A turn from before the lock was made ended with a Codex that was killed.
			open = append(open, task.OpenSession{Harness: agent.Codex, Dir: s.dir, Working: !s.workingSince.Before(lock.ModTime().Truncate(time.Millisecond))})
		}
	}
	return open
}

// awaitRelease keeps a run from writing to a session beside a person. In the sandbox, Codex would not see their lock.
func awaitRelease(ctx context.Context, session task.Session, emit func(agent.Event)) error {
	// Codex's server holds a session for a minute after its last window has closed.
	const patience, every = 90 * time.Second, 200 * time.Millisecond
	its := func(lock os.FileInfo) bool { return lock.Name() == string(session)+".lock" }
	for waited := time.Duration(0); session != "" && slices.ContainsFunc(heldLocks(home()), its); waited += every {
		if waited == 0 {
			emit(agent.Logged{Line: "Waiting for Codex to let go of the session, which you have had open."})
		}
		if waited > patience {
			return errors.New("you have the session open in Codex; say it there, or close it and try again")
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(every):
		}
	}
	return nil
}

// heldLocks leaves out the files that a Codex has left behind.
func heldLocks(home string) (held []os.FileInfo) {
	const turns = ".coordination.lock"
	dir := filepath.Join(home, "thread-writer-locks")
	entries, _ := os.ReadDir(dir) // there is none before Codex has run
	if len(entries) < 2 {
		return nil
	}
	// A Codex that meets pablo's try at a session's lock would give up, but for this one it waits.
	release, busy := tryLock(filepath.Join(dir, turns))
	defer release()
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || entry.Name() == turns || !info.Mode().IsRegular() {
			continue
		}
		taken := busy // for a moment, nothing can be told
		if !busy {
			var release func()
			release, taken = tryLock(filepath.Join(dir, entry.Name()))
			release()
		}
		if taken {
			held = append(held, info)
		}
	}
	return held
}

func tryLock(path string) (release func(), taken bool) {
	file, err := os.Open(path)
	if err != nil {
		return func() {}, false
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	return func() {
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN) // a process that is just being started has the file too
		_ = file.Close()
	}, errors.Is(err, syscall.EWOULDBLOCK)
}

// standing is what a journal last said of its session.
type standing struct {
	journal          journal
	dir, permissions string
	// hadTurn is set once the start of one has been read.
	hadTurn, byPerson bool
	// workingSince is zero between turns.
	workingSince time.Time
}

// following is the standing as of now. A journal that is new to it is read only as far back as its last turn.
func (s *standing) following(path string) *standing {
	if s != nil && s.journal.path == path && path != "" {
		s.journal.catchUp()
		return s
	}
	info, err := os.Stat(path)
	if err != nil {
		return &standing{}
	}
	const longestLine = 1 << 20
	for tail := int64(64 << 10); ; tail *= 4 {
		s = &standing{}
		s.journal = journal{path: path, offset: max(0, info.Size()-tail), lines: text.NewLines(longestLine, s.read)}
		s.journal.catchUp()
		if s.hadTurn && s.dir != "" || tail >= info.Size() {
			return s
		}
	}
}

type threadSettings struct {
	Cwd         string
	Permissions struct{ ID string } `json:"active_permission_profile"`
}

func (s *standing) read(line []byte) error {
	// Nearly all of a journal is messages and tools' output, which need not be decoded.
	head := line[:min(len(line), 200)]
	if !bytes.Contains(head, []byte(`"task_`)) && !bytes.Contains(head, []byte(`"turn_`)) && !bytes.Contains(head, []byte(`"thread_settings`)) {
		return nil
	}
	var record struct {
		Timestamp time.Time
		Type      string
		Payload   struct {
			threadSettings
			Type     string
			Settings threadSettings `json:"thread_settings"`
			Turn     struct {
				Trigger string `json:"turn_trigger"`
			} `json:"turn_attribution"`
		}
	}
	_ = json.Unmarshal(line, &record) // a piece of a line has no type
	switch payload := record.Payload; {
	case record.Type == "turn_context":
		s.dir, s.permissions = payload.Cwd, payload.Permissions.ID
	case payload.Type == "thread_settings_applied":
		s.dir, s.permissions = payload.Settings.Cwd, payload.Settings.Permissions.ID
	case payload.Type == "task_started":
		s.hadTurn, s.byPerson, s.workingSince = true, payload.Turn.Trigger == "user", record.Timestamp
	case payload.Type == "task_complete", payload.Type == "turn_aborted":
		s.workingSince = time.Time{}
	}
	return nil
}
