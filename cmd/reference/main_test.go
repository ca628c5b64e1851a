package main

import (
	"os"
	"strings"
	"testing"

	"pablo/cmd/cli"
)

func TestTheDocsHaveEveryCommandAsItIs(t *testing.T) {
	written, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	if string(written) != markdown(cli.Root()) {
		t.Error("docs/commands.md is out of date; run `make docs`")
	}
}

func TestTheManPageHasItsTitleAndCommands(t *testing.T) {
	page := manPage(cli.Root())
	for _, want := range []string{".TH PABLO 1", ".SH NAME", ".SS pablo project add [PATH]", "--body-file", ".SS pablo saved\n", ".SS pablo lessons\n"} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in the man page", want)
		}
	}
}
