package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pablo/adapters/machine/proc"
	"pablo/core/expect"
)

func TestWhatAFailingFilterOrHookSaysIsMasked(t *testing.T) {
	f := setUp(t)
	const secret, leak = "quince07orchard", "echo cannot reach quince07orchard >&2; exit 1"
	var mu sync.Mutex
	var logged []string
	proc.Observe(func(call proc.Call) {
		mu.Lock()
		defer mu.Unlock()
		if call.Dir == f.Clone && call.Stderr != "" {
			logged = append(logged, call.Stderr)
		}
	})
	head := f.Commit(f.Clone, "Filter", files{".gitattributes": "*.txt filter=strip\n", "a.txt": "a\n"})
	f.Write(f.Clone, files{".env": "DB_PASSWORD=" + secret + "\n", "a.txt": "b\n"})
	f.Git(f.Clone, "config", "filter.strip.clean", leak)
	f.Git(f.Clone, "config", "filter.strip.required", "true")
	hooks := t.TempDir()
	expect.OK(t, os.WriteFile(filepath.Join(hooks, "reference-transaction"), []byte("#!/bin/sh\n"+leak), 0o700))
	f.Git(f.Clone, "config", "core.hooksPath", hooks)

	_, filtered := f.Client.Status(t.Context(), f.Clone)
	hooked := f.Client.Keep(t.Context(), f.Clone, "refs/pablo/kept", head)
	if filtered == nil || hooked == nil {
		t.Fatalf("got %v and %v, and want both to fail", filtered, hooked)
	}
	mu.Lock()
	defer mu.Unlock()
	expect.Equal(t, len(logged), 2)
	for _, said := range append(logged, filtered.Error(), hooked.Error()) {
		if !strings.Contains(said, "cannot reach [masked]") {
			t.Errorf("got %q", said)
		}
	}
}
