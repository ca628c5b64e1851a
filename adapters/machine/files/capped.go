package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
)

const (
	keptStart = 6 << 20
	keptEnd   = 2 << 20
	// minKeptEnd lets a log that is already full still record how its run ended.
	minKeptEnd = 16 << 10
	// maxBrokenLine is how far the kept end may be shortened so that it starts with a whole line.
	maxBrokenLine = 4 << 10
)

// cappedFile writes the start straight through. What follows goes round a ring on disk, whose
// content is added on Close. The file only ever grows, so a reader can follow it.
type cappedFile struct {
	mu   sync.Mutex
	file *os.File
	// room is what is left of the start.
	room int64
	ring ring
	// spill gathers what goes to the ring, which nobody reads before Close.
	spill  *bufio.Writer
	closed bool
}

// ring is a file that holds the last size bytes that were written to it.
type ring struct {
	folder        string
	file          *os.File
	written, size int64
}

// capped takes over a file that is open for appending.
func capped(file *os.File) (io.WriteCloser, error) { return cappedAt(file, keptStart, keptEnd) }

func cappedAt(file *os.File, start, end int64) (io.WriteCloser, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f := &cappedFile{
		file: file,
		room: max(0, start-info.Size()),
		ring: ring{folder: filepath.Dir(file.Name()), size: max(minKeptEnd, min(end, start+end-info.Size()))},
	}
	f.spill = bufio.NewWriterSize(&f.ring, minKeptEnd)
	return f, nil
}

func (f *cappedFile) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return 0, os.ErrClosed
	}
	var written int
	var err error
	if f.room > 0 {
		written, err = f.file.Write(p[:min(int64(len(p)), f.room)])
		f.room -= int64(written)
	}
	if err == nil && written < len(p) {
		_, err = f.spill.Write(p[written:])
		if err == nil {
			written = len(p)
		}
	}
	return written, err
}

func (r *ring) Write(p []byte) (int, error) {
	if r.file == nil {
		file, err := os.CreateTemp(r.folder, ".end-")
		if err != nil {
			return 0, err
		}
		r.file = file
		// With no name, it goes with the process.
		if err := os.Remove(file.Name()); err != nil {
			return 0, err
		}
	}
	for rest := p; len(rest) > 0; {
		at := r.written % r.size
		n, err := r.file.WriteAt(rest[:min(int64(len(rest)), r.size-at)], at)
		if err != nil {
			return len(p) - len(rest), err
		}
		r.written += int64(n)
		rest = rest[n:]
	}
	return len(p), nil
}

// Close adds the end. Closing again does nothing.
func (f *cappedFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil
	}
	f.closed = true
	flushErr := f.spill.Flush()
	if f.ring.file == nil {
		return errors.Join(flushErr, f.file.Close())
	}
	return errors.Join(flushErr, f.ring.copyTo(f.file), f.ring.file.Close(), f.file.Close())
}

func (r *ring) copyTo(log io.Writer) error {
	if r.written <= r.size {
		_, err := io.Copy(log, io.NewSectionReader(r.file, 0, r.written))
		return err
	}
	oldest := r.written % r.size
	end := io.MultiReader(io.NewSectionReader(r.file, oldest, r.size-oldest), io.NewSectionReader(r.file, 0, oldest))
	first := make([]byte, maxBrokenLine)
	if _, err := io.ReadFull(end, first); err != nil {
		return err
	}
	broken := bytes.IndexByte(first, '\n') + 1
	leftOut := r.written - r.size + int64(broken)
	if _, err := fmt.Fprintf(log, "\n[pablo left out %d bytes here]\n%s", leftOut, first[broken:]); err != nil {
		return err
	}
	_, err := io.Copy(log, end)
	return err
}
