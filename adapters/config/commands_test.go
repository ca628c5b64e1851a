package config

import (
	"testing"

	"pablo/core/expect"
)

func TestCommandsKnowTheirLines(t *testing.T) {
	t.Parallel()
	f := setUp(t, "[[commands]]\nkey = \"O\"\nname = \"preview\"\ncommand = [\"open\", \"a b\"]\n\n[[commands]]\ncommand = \"tig\"\nterminal = true\n")
	screen, err := f.Screen()
	if err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, screen.Commands, []Command{
		{Key: "O", Name: "preview", Script: "open 'a b'", At: Place{File: f.at("pablo.toml"), Line: 1}},
		{Name: "tig", Script: "tig", Terminal: true, At: Place{File: f.at("pablo.toml"), Line: 6}},
	})
}

func TestMistakesInCommands(t *testing.T) {
	t.Parallel()
	const first = "[[commands]]\ncommand = \"tig\"\n"
	setUp(t, first+"[[commands]]\nkey = \"O\"\n").refuses("pablo.toml", 3, "nothing to run")
	setUp(t, first+first).refuses("pablo.toml", 3, "another name")
	setUp(t, first+"[[commands]]\ncomand = \"x\"\n").refuses("pablo.toml", 4, "command")
	setUp(t, "commands = \"tig\"\n").refuses("pablo.toml", 1, "[[commands]]")
}
