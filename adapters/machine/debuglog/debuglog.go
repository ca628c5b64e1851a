// Package debuglog writes a line for each program that pablo runs, to a capped file that all its processes share.
package debuglog

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"pablo/adapters/machine/proc"
	"pablo/core/text"
)

// longestCommand is in bytes.
const longestCommand = 1000

// Path is the log's file in a state folder.
func Path(stateDir string) string { return filepath.Join(stateDir, "debug.log") }

// Log is safe for concurrent use. The zero value writes nowhere.
type Log struct {
	mu   sync.Mutex
	path string
	show func(line string)
}

// SaveIn adds later lines to the file in a state folder. It never makes the folder.
func (l *Log) SaveIn(stateDir string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.path = Path(stateDir)
}

// Show also passes later lines to a function, one at a time. Nil ends that.
func (l *Log) Show(show func(line string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.show = show
}

// Record writes a call's line. It reports no error, since a log that cannot be written must stop nothing.
func (l *Log) Record(call proc.Call) {
	fields := []any{"pid", os.Getpid(), "took", call.Took.Round(100 * time.Microsecond), "result", call.Result, "command", commandLine(call.Words)}
	if call.Dir != "" {
		fields = append(fields, "dir", text.Brief(call.Dir))
	}
	if call.Stderr != "" {
		fields = append(fields, "stderr", text.Brief(call.Stderr))
	}
	var line bytes.Buffer
	slog.New(slog.NewTextHandler(&line, nil)).Info("ran", fields...)

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.path != "" {
		appendCapped(l.path, line.Bytes())
	}
	if l.show != nil {
		l.show(line.String())
	}
}

// commandLine gives only the size of an argument with spaces. That is a prompt, a message or a script,
// which may hold a secret that cannot be told by its shape.
func commandLine(words []string) string {
	shown := make([]string, len(words))
	for i, word := range words {
		shown[i] = word
		if i > 0 && strings.ContainsFunc(word, unicode.IsSpace) {
			shown[i] = fmt.Sprintf("[%d bytes]", len(word))
		}
	}
	// The words are masked together, since a flag may say that the next one is a secret.
	return text.Cut(text.Line(text.MaskSecrets(strings.Join(shown, " "))), longestCommand)
}
