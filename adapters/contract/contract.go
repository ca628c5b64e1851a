// Package contract holds one test suite for each of the engine's ports to the outside, which
// every adapter of that port must pass, real or simulated.
package contract

import (
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pablo/core/expect"
	"pablo/core/task"
)

// hostile is text that would harm a terminal, a shell or a query if it were ever more than text.
const hostile = "a \x1b[31mred\x1b[0m \"word\"\a $(date) `id` } \\ 在庫"

// run gives each case a world of its own.
func run[W any](t *testing.T, newWorld func(*testing.T) W, cases map[string]func(*testing.T, W)) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t))
		})
	}
}

// values unpacks a batch of n in which nothing may have failed.
func values[T any](t *testing.T, n int, results []task.Result[T], err error) []T {
	t.Helper()
	expect.OK(t, err)
	equal(t, "the number of results", len(results), n)
	found := make([]T, n)
	for i, result := range results {
		expect.OK(t, result.Err)
		found[i] = result.Value
	}
	return found
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func holds(t *testing.T, what string, condition bool) {
	t.Helper()
	if !condition {
		t.Fatalf("it is not so that %s", what)
	}
}

// tamed checks what has become of hostile.
func tamed(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.ContainsFunc(text, unicode.IsControl) || !strings.Contains(text, "$(date) `id` } \\ 在庫") {
			t.Errorf("%q should keep its words and lose its control characters", text)
		}
	}
}
