package files

import (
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
	ring *os.File
	// spilled counts the bytes that went to the ring, of which it holds the last ringSize.
	spilled, ringSize int64
	closed            bool
}

// capped takes over a file that is open for appending.
func capped(file *os.File) (io.WriteCloser, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &cappedFile{
		file:     file,
		room:     max(0, keptStart-info.Size()),
		ringSize: max(minKeptEnd, min(keptEnd, keptStart+keptEnd-info.Size())),
	}, nil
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
		err = f.spill(p[written:])
		if err == nil {
			written = len(p)
		}
	}
	return written, err
}

func (f *cappedFile) spill(p []byte) error {
	if f.ring == nil {
		ring, err := os.CreateTemp(filepath.Dir(f.file.Name()), ".end-")
		if err != nil {
			return err
		}
		f.ring = ring
		// With no name, it goes with the process.
		if err := os.Remove(ring.Name()); err != nil {
			return err
		}
	}
	for len(p) > 0 {
		at := f.spilled % f.ringSize
		n, err := f.ring.WriteAt(p[:min(int64(len(p)), f.ringSize-at)], at)
		if err != nil {
			return err
		}
		f.spilled += int64(n)
		p = p[n:]
	}
	return nil
}

// Close adds the end. Closing again does nothing.
func (f *cappedFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil
	}
	f.closed = true
	if f.ring == nil {
		return f.file.Close()
	}
	return errors.Join(f.appendEnd(), f.ring.Close(), f.file.Close())
}

func (f *cappedFile) appendEnd() error {
	if f.spilled <= f.ringSize {
		_, err := io.Copy(f.file, io.NewSectionReader(f.ring, 0, f.spilled))
		return err
	}
	oldest := f.spilled % f.ringSize
	end := io.MultiReader(io.NewSectionReader(f.ring, oldest, f.ringSize-oldest), io.NewSectionReader(f.ring, 0, oldest))
	first := make([]byte, maxBrokenLine)
	if _, err := io.ReadFull(end, first); err != nil {
		return err
	}
	broken := bytes.IndexByte(first, '\n') + 1
	leftOut := f.spilled - f.ringSize + int64(broken)
	if _, err := fmt.Fprintf(f.file, "\n[pablo left out %d bytes here]\n%s", leftOut, first[broken:]); err != nil {
		return err
	}
	_, err := io.Copy(f.file, end)
	return err
}
