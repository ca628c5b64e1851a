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

// Methods is a row of radio buttons.
func (p Painter) Methods(methods []task.MergeMethod, chosen task.MergeMethod) Body {
	buttons := make([]string, len(methods))
	for i, method := range methods {
		buttons[i] = p.muted.on("( ) " + lifecycle.MethodName(method))
	}
	buttons[slices.Index(methods, chosen)] = p.accent.on("("+p.glyphs.Bullet+") ") + p.strong.on(lifecycle.MethodName(chosen))
	return wrapped(strings.Join(buttons, "   "))
}
