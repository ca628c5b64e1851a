package harnesstest

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pablo/core/agent"
	"pablo/core/expect"
	"pablo/core/task"
)

// OnPath is a Subject's Install for a harness that looks for its program by name.
func OnPath(program string) func(*testing.T, string) agent.Profile {
	return func(t *testing.T, path string) agent.Profile {
		bin := t.TempDir()
		if err := os.Symlink(path, filepath.Join(bin, program)); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
		return agent.Profile{}
	}
}

// Prints is shell that prints lines, in which $answer is expanded.
func Prints(lines ...string) string { return "cat <<END\n" + strings.Join(lines, "\n") + "\nEND\n" }

// Failure is a script that must fail a run with certain words.
type Failure struct {
	Script, Want string
	Quota        bool
}

// Fails runs each script in place of an answer.
func (s Subject) Fails(t *testing.T, failures map[string]Failure) {
	for name, failure := range failures {
		t.Run(name, func(t *testing.T) {
			Home(t)
			failure.expect(t, Run(t.Context(), s.New(t), s.Request(t, failure.Script+"\nexit")).Err)
		})
	}
}

func (f Failure) expect(t *testing.T, err error) {
	t.Helper()
	expect.Contains(t, fmt.Sprint(err), f.Want)
	if errors.Is(err, agent.ErrQuotaSpent) != f.Quota {
		t.Errorf("quota spent should be %t: %v", f.Quota, err)
	}
}

// Arguments runs a request as change leaves it, and returns the program's arguments, each followed by a space.
func (s Subject) Arguments(t *testing.T, change func(*agent.Request)) string {
	t.Helper()
	request := s.Request(t, `printf '%s ' "$@" > arguments`)
	change(&request)
	s.Succeed(t, request)
	return Read(t, request.Dir, "arguments")
}

// ExpectRail fails the test unless that rail ended the run.
func (r Result) ExpectRail(t *testing.T, rail agent.Rail) {
	t.Helper()
	if tripped, ok := errors.AsType[*agent.Tripped](r.Err); !ok || tripped.Rail != rail {
		t.Errorf("got %v, want the rail %s\n%.6000s", r.Err, rail, r.Log)
	}
}

// ExpectUsage fails the test unless the run used that much.
func (r Result) ExpectUsage(t *testing.T, want task.Usage) {
	t.Helper()
	if got := r.Usage(); got.Steps != want.Steps || got.Tokens != want.Tokens || math.Abs(float64(got.Cost-want.Cost)) > 1e-9 {
		t.Errorf("used %+v, want %+v\n%.6000s", got, want, r.Log)
	}
}
