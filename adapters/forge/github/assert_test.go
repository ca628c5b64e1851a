package github_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pablo/core/task"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// failed lists the positions of the results that are errors.
func failed[T any](results []task.Result[T]) []int {
	var positions []int
	for i, result := range results {
		if result.Err != nil {
			positions = append(positions, i)
		}
	}
	return positions
}

// writeScript holds off other tests' forks, whose copy of the open file would make it unrunnable.
func writeScript(path, content string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(content), 0o700)
}
