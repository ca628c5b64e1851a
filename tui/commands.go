package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/text"
	"pablo/tui/view"
)

// Command is one of the user's [[commands]].
type Command struct {
	Key, Name, Script string
	Terminal          bool
	At                Place
}

// action has a name that no built-in one can have.
func (c Command) action() action {
	return action{name: "command " + c.Name, help: c.Name, on: onBoard, needs: []need{aRow}, topic: ownTopic, do: c.confirm}
}

// confirm asks first in a stranger's code, which even `make` would run.
func (c Command) confirm(m *model, t target) tea.Cmd {
	if !t.card.Untrusted {
		return c.run(m, t)
	}
	return m.show(&confirmation{
		title: "Run " + c.Name + "?", verb: "run", do: func(m *model) tea.Cmd { return c.run(m, t) },
		text: fmt.Sprintf("%s\n\nIt runs as you, among the files of %s.", c.Script, t.card.PR.Author),
	})
}

// run gives the task only in the environment, so that no title or branch can become part of the script.
func (c Command) run(m *model, t target) tea.Cmd {
	find := func(ctx context.Context, w *world) (program, error) {
		around, err := w.Engine.Surroundings(ctx, t.card.ID)
		return program{dir: around.Dir, words: slices.Concat([]string{"env"}, around.Env, []string{"sh", "-c", c.Script})}, err
	}
	if c.Terminal {
		return m.openOutside(t, c.Name, find)
	}
	what := "“" + c.Name + "” for " + t.name
	return m.begin(job{key: t.key + view.Key(" command "+c.Name), doing: "running " + what}, func(ctx context.Context, w *world) result {
		const keptBytes, keptLines = 4 << 10, 8
		p, err := find(ctx, w)
		output := text.NewTail(keptBytes)
		if err == nil {
			err = w.Desk.Run(ctx, p.dir, p.words, output)
		}
		r := done("Ran %s", what)
		if err != nil {
			r = failed(err)
		}
		lines := strings.Split(strings.TrimSpace(text.Clean(output.Lines())), "\n")
		r.toast.Quote = strings.Join(lines[max(0, len(lines)-keptLines):], "\n")
		return r
	})
}
