package pi

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"pablo/adapters/harness"
)

//go:embed steer.js
var steerScript string

// steering is an extension with the file that it reads messages from. pi's own way, its RPC mode, tells
// only in recent versions when a turn is over.
type steering struct {
	extension string
	messages  *os.File
}

// newSteering writes both into a folder that pi can read.
func newSteering(dir string) (steering, error) {
	s := steering{extension: filepath.Join(dir, "steer.js")}
	err := os.WriteFile(s.extension, []byte(steerScript), 0o600)
	if err == nil {
		s.messages, err = os.OpenFile(filepath.Join(dir, "messages"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if err != nil {
		return s, fmt.Errorf("preparing to steer pi: %w", err)
	}
	return s, nil
}

func (s steering) variable() string { return "PABLO_MESSAGES=" + s.messages.Name() }

func (s steering) send(message string) bool {
	_, err := fmt.Fprintf(s.messages, "%s\n", harness.Encode(message))
	return err == nil
}
