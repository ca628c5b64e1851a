package listing

import (
	"strings"

	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/tui/cells"
)

// States is the state table, a paragraph for each row.
func (p Printer) States(table lifecycle.Table) string {
	// The ways in that no row's checks show.
	enteredBy := map[task.State]string{
		task.InProgress: "pablo start",
		task.Waiting:    "pablo park, from any state; pablo resume goes back",
		task.Draft:      "pablo draft, from any state",
		task.Closed:     "a merge or pablo close, from any state",
	}
	arrow := p.theme.Glyphs.Arrow + " "
	var lines []string
	field := func(name, value string) {
		if value != "" {
			lines = append(lines, "     "+cells.Fit(p.theme.Muted.Render(name), len("on entry"), "")+gap+p.line(value))
		}
	}
	for _, row := range table {
		var turn string
		if row.YourTurn {
			turn = p.theme.Warning.Render("(your turn)")
		}
		lines = append(lines, spaced(p.state(row.State, row.Emoji), turn))
		field("after", enteredBy[row.State])
		effects := make([]string, len(row.OnEnter))
		for i, effect := range row.OnEnter {
			effects[i] = effect.String()
		}
		field("on entry", strings.Join(effects, ", "))
		if row.Then != "" {
			field("then", arrow+string(row.Then))
		}
		for _, check := range table.ChecksIn(row.State) {
			field("when", check.When.String()+" "+arrow+string(check.Goto))
		}
	}
	return strings.Join(lines, "\n")
}
