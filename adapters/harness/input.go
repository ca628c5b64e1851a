package harness

import (
	"fmt"
	"os"
	"sync"
)

// Input is the standard input of a program that reads on while it works. It is safe for concurrent use.
type Input struct {
	// File is the program's end.
	File *os.File

	mu     sync.Mutex
	lines  chan string
	closed bool
}

// NewInput makes the pipe. Call Release once the program has ended.
func NewInput() (*Input, error) {
	const mostWaiting = 64
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("preparing the agent's input: %w", err)
	}
	input := &Input{File: theirs, lines: make(chan string, mostWaiting)}
	go func() {
		defer ours.Close()
		for line := range input.lines {
			_, _ = ours.WriteString(line + "\n") // a program that has stopped reading says why as it ends
		}
	}()
	return input, nil
}

// Send adds a line without waiting for the program to read it. It reports false if it cannot.
func (i *Input) Send(line string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.closed || len(i.lines) == cap(i.lines) {
		return false
	}
	i.lines <- line
	return true
}

// Close ends the input after what has been sent.
func (i *Input) Close() {
	i.mu.Lock()
	defer i.mu.Unlock()
	if !i.closed {
		i.closed = true
		close(i.lines)
	}
}

// Release also gives up what the program has not read.
func (i *Input) Release() {
	i.Close()
	i.File.Close()
}
