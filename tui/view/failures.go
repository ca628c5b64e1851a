package view

import (
	"strings"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/tui/cells"
)

// FailureKeys are the keys that a red check offers.
type FailureKeys struct{ Log, Rerun string }

// Causes says why each check has failed. Checks with the same cause share it.
func (p Painter) Causes(card board.Card, keys FailureKeys, mostShown int) Body {
	groups := card.FailuresByCause()
	var bodies []Body
	for i, alike := range groups[:min(len(groups), mostShown)] {
		first, names := alike[0], make([]string, len(alike))
		for i, failed := range alike {
			names[i] = failed.Name
		}
		hint := ""
		if i == 0 && first.Failure.HasLog {
			hint = p.hint(Hint{keys.Log, "full log"})
		}
		head := func(width int) []string {
			left := p.dotted(p.strong.on(p.line(strings.Join(names, ", "))), p.note(first.Failure.Command))
			return []string{p.dotted(p.cut(left, width-cells.Width(p.dotted("x", hint))+1), hint)}
		}
		bodies = append(bodies, hanging(p.mark(board.Bad)+" ", Above(head, p.failure(first, card.Base, keys.Rerun))))
	}
	if more := len(groups) - mostShown; more > 0 {
		bodies = append(bodies, p.Aside("The Checks page has "+english.Count(more, "more cause")+"."))
	}
	return Above(bodies...)
}

// failure is a cause, under what speaks for running the check again.
func (p Painter) failure(failed lifecycle.FailedCheck, base task.Branch, rerunKey string) Body {
	var remarks []string
	for _, remark := range failed.Remarks(base) {
		remarks = append(remarks, p.tones[board.Warning].on(p.line(remark)))
	}
	if len(remarks) > 0 && failed.WorkflowRun != 0 {
		remarks = append(remarks, p.hint(Hint{rerunKey, "re-run"}))
	}
	return Above(wrapped(p.dotted(remarks...)), p.cause(failed.Failure.Cause),
		When(failed.Failure.Error != "", p.Aside("The log could not be read: "+failed.Failure.Error)))
}

func (p Painter) cause(cause string) Body {
	var bodies []Body
	for line := range strings.Lines(cause) {
		bodies = append(bodies, func(width int) []string {
			lines := cells.Wrap(p.plain.on(p.line(line)), max(1, width-2))
			for i := range lines {
				lines[i] = p.tones[board.Bad].on(p.glyphs.Vertical) + " " + lines[i]
			}
			return lines
		})
	}
	return Above(bodies...)
}
