// Package trackertest is a fake tracker for tests, with a stand-in for its CLI that hands each call
// to the fake over a unix socket. jiratest and lineartest each give it their CLI's manners.
package trackertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"pablo/adapters/tracker/trackerkit"
	"pablo/core/task"
	"pablo/core/text"
)

const socketVariable = "FAKE_TRACKER_SOCKET"

// Call is one run of the CLI.
type Call struct {
	Args, Env []string
	Folder    string
}

// Reply is what the CLI prints, and its exit status.
type Reply struct {
	Stdout, Stderr string
	Code           int
}

// Failure is a Reply with status 1.
func Failure(format string, args ...any) Reply {
	return Reply{Stderr: fmt.Sprintf(format+"\n", args...), Code: 1}
}

// Printed is a Reply in JSON.
func Printed(value any) Reply {
	encoded, err := json.Marshal(value)
	if err != nil {
		return Failure("%v", err)
	}
	return Reply{Stdout: string(encoded)}
}

// Fault stands between the CLI and the fake. Calling answer serves the call as usual.
type Fault func(call Call, answer func() Reply) Reply

// Always answers with the reply.
func Always(reply Reply) Fault { return func(Call, func() Reply) Reply { return reply } }

// Condition is how the service and the login are doing.
type Condition int

// The conditions. Each CLI tells of them in its own way.
const (
	Working Condition = iota
	LoggedOut
	Offline
	RateLimited
	Hanging
)

// CLI is a program's manners.
type CLI struct {
	Tracker task.Tracker
	Program string
	// Answer may use the State until it returns.
	Answer func(*State, Call) Reply
}

// Server is the fake. Its methods are safe for concurrent use.
type Server struct {
	t   testing.TB
	cli CLI
	dir string

	mu    sync.Mutex
	state State
	fault Fault
	calls []Call
}

// New starts a fake with no issues, which ends with the test. TestMain must call [RunAsStandIn] first.
func New(t testing.TB, cli CLI, site string) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "cli") //nolint:usetesting // the test's own folder can be too long a path for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{t: t, cli: cli, dir: dir, state: State{Site: site, clock: time.Date(2030, time.March, 5, 9, 0, 0, 0, time.UTC)}}
	self, err := os.Executable()
	listener, listenErr := net.Listen("unix", s.socket())
	if err := errors.Join(err, listenErr, os.Symlink(self, s.Options().Program)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(conn)
		}
	}()
	return s
}

func (s *Server) socket() string { return filepath.Join(s.dir, "sock") }

// Options lead to the stand-in, and the stand-in to the fake.
func (s *Server) Options() trackerkit.Options {
	return trackerkit.Options{
		Program: filepath.Join(s.dir, s.cli.Program),
		Env:     []string{socketVariable + "=" + s.socket(), "GORACE=atexit_sleep_ms=0"},
		Timeout: time.Minute,
	}
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// Set changes how the service is doing.
func (s *Server) Set(condition Condition) {
	defer s.lock()()
	s.state.Condition = condition
}

// SwitchSite logs the CLI in to another site, which happens to have the same keys and ids.
func (s *Server) SwitchSite(site string) {
	defer s.lock()()
	s.state.Site = site
}

// Fail puts a fault in the way of each call with an argument that contains part. nil takes it away.
func (s *Server) Fail(part string, fault Fault) {
	defer s.lock()()
	s.fault = func(call Call, answer func() Reply) Reply {
		if fault != nil && slices.ContainsFunc(call.Args, func(arg string) bool { return text.Says(arg, part) }) {
			return fault(call, answer)
		}
		return answer()
	}
}

// Calls are the runs of the CLI since Calls was last called.
func (s *Server) Calls() []Call {
	defer s.lock()()
	calls := s.calls
	s.calls = nil
	return calls
}

func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	var call Call
	if json.NewDecoder(conn).Decode(&call) != nil {
		return // the stand-in was killed
	}
	unlock := s.lock()
	s.calls = append(s.calls, call)
	fault, hanging := s.fault, s.state.Condition == Hanging
	unlock()

	answer := func() Reply {
		defer s.lock()()
		return s.cli.Answer(&s.state, call)
	}
	switch {
	case hanging:
		_, _ = io.Copy(io.Discard, conn) // until the stand-in is killed
	case fault != nil:
		_ = json.NewEncoder(conn).Encode(fault(call, answer))
	default:
		_ = json.NewEncoder(conn).Encode(answer())
	}
}

// RunAsStandIn relays the call and exits if the process was started as the program. Otherwise it does nothing.
func RunAsStandIn(program string) {
	if filepath.Base(os.Args[0]) != program {
		return
	}
	reply, err := relay()
	if err != nil {
		reply = Failure("the stand-in cannot reach its fake: %v", err)
	}
	fmt.Fprint(os.Stdout, reply.Stdout)
	fmt.Fprint(os.Stderr, reply.Stderr)
	os.Exit(reply.Code)
}

func relay() (reply Reply, _ error) {
	conn, err := net.Dial("unix", os.Getenv(socketVariable))
	if err != nil {
		return reply, err
	}
	defer conn.Close()
	folder, err := os.Getwd()
	if err := errors.Join(err, json.NewEncoder(conn).Encode(Call{Args: os.Args[1:], Env: os.Environ(), Folder: folder})); err != nil {
		return reply, err
	}
	err = json.NewDecoder(conn).Decode(&reply)
	return reply, err
}
