// Package harnesstest holds the contract that every harness keeps, and a scripted model for the real ones.
package harnesstest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pablo/adapters/machine/proc"
	"pablo/core/agent"
	"pablo/core/task"
)

// patience only keeps a broken test from hanging.
const patience = 4 * time.Minute

// Result is a run that has ended.
type Result struct {
	*agent.Watch
	Log string
	Err error
}

// Run runs a request as a supervisor does: under a watch, which ends it when a rail trips.
func Run(ctx context.Context, harness agent.Harness, request agent.Request) Result {
	ctx, expire := context.WithTimeout(ctx, patience)
	defer expire()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watch := agent.NewWatch(request.Profile)
	var log strings.Builder
	err := harness.Run(ctx, request, func(event agent.Event) {
		if line := agent.LogLine(event); line != "" {
			log.WriteString(line + "\n")
		}
		if err := watch.Observe(event); err != nil {
			stop(err)
		}
	})
	return Result{Watch: watch, Log: log.String(), Err: err}
}

// NewRequest is an analyst's request, with empty folders of its own.
func NewRequest(t *testing.T, profile agent.Profile) agent.Request {
	return agent.Request{
		Name: task.CIAnalyst, Profile: profile, Title: "Why is it red?",
		Prompt: agent.Prompt{Instructions: "Find the cause.", Material: "The kettle test fails."},
		Dir:    t.TempDir(), EvidenceDir: t.TempDir(),
	}
}

// Home gives the test a home of its own, in which git has an identity.
func Home(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, ".gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("CODEX_HOME", filepath.Join(home, ".codex"))
	Write(t, home, map[string]string{".gitconfig": "[user]\nname = dev\nemail = dev@example.com\n"})
	return home
}

// Write makes executable files, by relative path.
func Write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

// Read returns a file's content.
func Read(t *testing.T, dir, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Git runs git and returns its output.
func Git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := proc.Command{Name: "git", Args: args, Dir: dir}.Output(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}

// Commit makes dir a repository that has these files.
func Commit(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	Write(t, dir, files)
	Git(t, dir, "init", "--quiet")
	Git(t, dir, "add", ".")
	Git(t, dir, "commit", "--quiet", "--message", "Begin")
}
