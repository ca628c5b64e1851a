package config

import (
	"cmp"
	"slices"
	"strings"
)

// Command is a command of the user's that the cockpit runs for a task.
type Command struct {
	// Key is empty for one that is only in the palette.
	Key, Name, Script string
	// Terminal is set for one that the user types in.
	Terminal bool
	At       Place
}

func (l *loader) readCommands(n node) error {
	const sample = `[[commands]] with key = "X" and command = "make preview"`
	for _, item := range n.Items() {
		if !item.IsTable() {
			return item.Mismatch(sample)
		}
		c := Command{At: item.Place()}
		keys := schema{into("key", &c.Key, verbatim), into("name", &c.Name, phrase), into("command", &c.Script, script), into("terminal", &c.Terminal, boolean)}
		if err := keys.apply(item); err != nil {
			return err
		}
		if strings.TrimSpace(c.Script) == "" {
			return item.Errorf("there is nothing to run: write %s", sample)
		}
		c.Name = cmp.Or(c.Name, strings.Join(strings.Fields(c.Script), " "))
		if slices.ContainsFunc(l.screen.Commands, func(other Command) bool { return other.Name == c.Name }) {
			return item.Errorf("there is a command called %q already; give this one another name", c.Name)
		}
		l.screen.Commands = append(l.screen.Commands, c)
	}
	return nil
}
