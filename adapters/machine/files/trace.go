package files

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"pablo/core/task"
)

// AppendTrace opens a run's file of events, one JSON object a line.
func (d *Disk) AppendTrace(id task.RunID) (io.WriteCloser, error) {
	if err := os.MkdirAll(d.runDir(id), privateDir); err != nil {
		return nil, fmt.Errorf("making the folder of run %d: %w", id, err)
	}
	return os.OpenFile(filepath.Join(d.runDir(id), "events.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, privateFile)
}
