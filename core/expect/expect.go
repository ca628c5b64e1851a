// Package expect has the assertions that tests share. All but OK and Fails let the test go on.
package expect

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// OK ends the test at an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Fails wants an error with all the phrases, and ends the test if there is none.
func Fails(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", phrases)
	}
	Contains(t, err.Error(), phrases...)
}

// Equal compares deeply.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// Same compares with ==.
func Same[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

// Contains wants all the parts in a text.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.6000s", part, text)
		}
	}
}

// Lacks wants none of the parts in a text.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%.6000s", part, text)
		}
	}
}
