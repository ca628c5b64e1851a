package proc

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// largestPipe is the most that a pipe holds, unless root has raised that.
const largestPipe = 1 << 20

// runToEnd is cmd.Run, but loses no output. Once its WaitDelay is over, exec drops what is still in a pipe,
// though it may only be there because the writer is slow or pablo was suspended. With shared, stdout goes where stderr does.
func runToEnd(cmd *exec.Cmd, shared bool) error {
	pipes, err := connect(cmd, shared)
	if err == nil {
		err = cmd.Run()
	}
	if errors.Is(err, exec.ErrWaitDelay) { // a child has kept its input open
		err = nil
	}
	deadline := time.Now().Add(pipeGrace)
	for _, p := range pipes {
		err = cmp.Or(err, p.finish(deadline))
	}
	return err
}

func connect(cmd *exec.Cmd, shared bool) (pipes []*pipe, _ error) {
	for _, stream := range []*io.Writer{&cmd.Stderr, &cmd.Stdout} {
		_, isFile := (*stream).(*os.File)
		switch {
		case shared && len(pipes) > 0: // one pipe keeps the two in order
			*stream = pipes[0].theirs
		case *stream != nil && !isFile:
			p, err := newPipe(*stream)
			if err != nil {
				return pipes, err
			}
			pipes, *stream = append(pipes, p), p.theirs
		}
	}
	return pipes, nil
}

// pipe copies one of a process's streams to a writer.
type pipe struct {
	ours, theirs *os.File
	copied       chan error
}

func newPipe(to io.Writer) (*pipe, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pipe{ours: ours, theirs: theirs, copied: make(chan error, 1)}
	go func() {
		_, err := io.Copy(to, ours)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = p.drain(to)
		}
		ours.Close() // which ends a process whose output is refused
		p.copied <- err
	}()
	return p, nil
}

// drain copies what the pipe holds now, and waits for no more.
func (p *pipe) drain(to io.Writer) error {
	raw, err := p.ours.SyscallConn()
	if err != nil {
		return err
	}
	rest, n := make([]byte, largestPipe), 0
	err = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), rest) }) // an empty pipe refuses
	if n > 0 {
		_, err = to.Write(rest[:n])
	}
	return err
}

// finish waits for the copy. A child that keeps the pipe open is listened to until the deadline.
func (p *pipe) finish(deadline time.Time) error {
	p.theirs.Close()
	_ = p.ours.SetReadDeadline(deadline) // it is closed if the copy has failed
	return <-p.copied
}
