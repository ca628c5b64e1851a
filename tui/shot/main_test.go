package main

import (
	"os"
	"strings"
	"testing"
)

func TestThePictureIsUpToDate(t *testing.T) {
	t.Parallel()
	committed, err := os.ReadFile("../../docs/cockpit.svg")
	if err != nil || string(committed) != picture() {
		t.Errorf("docs/cockpit.svg is not today's cockpit; `go run ./tui/shot` remakes it (%v)", err)
	}
}

func TestEveryCharacterHasItsCell(t *testing.T) {
	t.Parallel()
	got := svg("🔴 \x1b[1;38;2;255;0;16ma<\x1b[0m", 5)
	if want := `<text x="41 50" y="29" fill="#ff0010" font-weight="bold">a&lt;</text>`; !strings.Contains(got, want) {
		t.Errorf("no %s in\n%s", want, got)
	}
}
