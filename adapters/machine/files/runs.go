package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/core/fault"
	"pablo/core/task"
)

const (
	maxRunAge    = 30 * 24 * time.Hour
	maxRunsBytes = 500_000_000

	maxStem      = 100
	maxExtension = 10
)

// RunsDir holds the files of every run.
func (d *Disk) RunsDir() string { return filepath.Join(d.stateDir, "runs") }

func (d *Disk) runDir(id task.RunID) string {
	return filepath.Join(d.RunsDir(), strconv.Itoa(int(id)))
}

func (d *Disk) logPath(id task.RunID) string { return filepath.Join(d.runDir(id), "log") }

// AppendLog opens a run's log, for any number of goroutines to write to.
// Past a cap it keeps the start and, once closed, the end.
func (d *Disk) AppendLog(id task.RunID) (io.WriteCloser, error) {
	file, err := d.appendTo(id, d.logPath(id))
	if err != nil {
		return nil, err
	}
	return capped(file)
}

// AppendTrace opens a run's file of events, one JSON object a line.
func (d *Disk) AppendTrace(id task.RunID) (io.WriteCloser, error) {
	return d.appendTo(id, filepath.Join(d.runDir(id), "events.jsonl"))
}

func (d *Disk) appendTo(id task.RunID, path string) (*os.File, error) {
	if err := os.MkdirAll(d.runDir(id), privateDir); err != nil {
		return nil, fmt.Errorf("making the folder of run %d: %w", id, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, privateFile)
	if err != nil {
		return nil, fmt.Errorf("opening the log of run %d: %w", id, err)
	}
	return file, nil
}

// OpenLog reads a run's log. At its end, a later Read gives what was added since.
func (d *Disk) OpenLog(id task.RunID) (io.ReadCloser, error) {
	file, err := os.Open(d.logPath(id))
	if absent(err) {
		return nil, fmt.Errorf("the log of run %d was %w", id, fault.ErrNotFound)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the log of run %d: %w", id, err)
	}
	return file, nil
}

// EvidenceDir makes and returns the folder that a run's agent may read.
func (d *Disk) EvidenceDir(id task.RunID) (string, error) {
	dir := filepath.Join(d.runDir(id), "evidence")
	if err := os.MkdirAll(dir, privateDir); err != nil {
		return "", fmt.Errorf("making the folder of run %d: %w", id, err)
	}
	return dir, nil
}

// CreateEvidence makes a new file in that folder, capped like a log. A name that is taken gets a number.
func (d *Disk) CreateEvidence(id task.RunID, name string) (io.WriteCloser, string, error) {
	dir, err := d.EvidenceDir(id)
	if err != nil {
		return nil, "", err
	}
	stem, extension := safeName(name)
	path := filepath.Join(dir, stem+extension)
	for n := 2; ; n++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, privateFile)
		if err == nil {
			writer, err := capped(file)
			return writer, path, err
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, "", fmt.Errorf("saving evidence for run %d: %w", id, err)
		}
		path = filepath.Join(dir, fmt.Sprintf("%s-%d%s", stem, n, extension))
	}
}

// safeName keeps what needs no quoting anywhere.
func safeName(name string) (stem, extension string) {
	words := strings.FieldsFunc(name, func(r rune) bool {
		return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._", r)
	})
	name = strings.Join(words, "-")
	extension = filepath.Ext(name)
	if extension == "." || len(extension) > maxExtension {
		extension = ""
	}
	stem = strings.Trim(strings.TrimSuffix(name, extension), "-.")
	if stem == "" {
		return "evidence", extension
	}
	return stem[:min(len(stem), maxStem)], extension
}

// usage is what one run takes on disk.
type usage struct {
	id      task.RunID
	bytes   int64
	written time.Time
}

// Prune deletes the files of runs older than 30 days, then the oldest until 500 MB are left. With none to spare, it prunes the caches too.
func (d *Disk) Prune(spare []task.RunID) error {
	entries, err := os.ReadDir(d.RunsDir())
	if err != nil && !absent(err) {
		return fmt.Errorf("pruning old logs: %w", err)
	}
	var runs []usage
	var total int64
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			run := measure(d.runDir(task.RunID(id)))
			run.id = task.RunID(id)
			runs, total = append(runs, run), total+run.bytes
		}
	}
	slices.SortFunc(runs, func(a, b usage) int { return a.written.Compare(b.written) })

	var failures []error
	if len(spare) == 0 {
		failures = append(failures, d.pruneCaches())
	}
	for _, run := range runs {
		if slices.Contains(spare, run.id) || total <= maxRunsBytes && time.Since(run.written) <= maxRunAge {
			continue
		}
		total -= run.bytes
		if err := os.RemoveAll(d.runDir(run.id)); err != nil {
			failures = append(failures, fmt.Errorf("pruning old logs: %w", err))
		}
	}
	return errors.Join(failures...)
}

func measure(dir string) (run usage) {
	// Another process may be pruning too, so what cannot be looked at is passed over.
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			run.bytes += info.Size()
			if info.ModTime().After(run.written) {
				run.written = info.ModTime()
			}
		}
		return nil
	})
	return run
}
