package view

import (
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
)

// Merging names the commit that a merge would take, and where it would go.
func (p Painter) Merging(pr task.PullRequest) Body {
	route := p.note(string(pr.Branch)+" at") + " " + p.accent.on(pr.Head.Short()) + p.muted.on(" "+p.glyphs.Arrow+" ") + p.accent.on(p.line(string(pr.Base)))
	return Above(hanging(p.muted.on(pr.Ref.String())+" ", wrapped(p.strong.on(p.line(pr.Title)))), wrapped(route))
}

// Findings is a list with a mark before each.
func (p Painter) Findings(remarks []board.Remark) Body {
	return Above(lists.Map(remarks, func(remark board.Remark) Body { return p.marked(remark.Tone, remark.Text) })...)
}

// Methods is the choice of how to merge.
func (p Painter) Methods(methods []task.MergeMethod, chosen task.MergeMethod) Body {
	return p.radioButtons(lists.Map(methods, lifecycle.MethodName), slices.Index(methods, chosen))
}

func (p Painter) radioButtons(names []string, chosen int) Body {
	buttons := make([]string, len(names))
	for i, name := range names {
		buttons[i] = p.muted.on("( ) " + name)
		if i == chosen {
			buttons[i] = p.accent.on("("+p.glyphs.YourTurn+") ") + p.strong.on(name)
		}
	}
	return wrapped(strings.Join(buttons, "   "))
}
