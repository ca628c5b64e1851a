package web

import (
	"cmp"
	"fmt"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/text"
)

// threads lists those that are open, oldest first. The bots' are one fold, unless the user has drafted an answer.
func (t taskView) threads() g.Node {
	open := lists.Filter(t.written, task.ThreadView.Open)
	var people, bots g.Group
	for _, thread := range open[:min(len(open), mostListed)] {
		if thread.Bot && thread.Draft == nil && !thread.NeedsAnswer {
			bots = append(bots, t.thread(thread))
		} else {
			people = append(people, t.thread(thread))
		}
	}
	counts := fmt.Sprint(len(open), " open")
	if settled := len(t.written) - len(open); settled > 0 {
		counts += fmt.Sprintf(", %d settled", settled)
	}
	return g.If(len(t.written) > 0, box("threads", h.H2(g.Text("Threads "), fact(counts)), people,
		g.If(len(bots) > 0, h.Details(h.Class("thread"), h.ID("bots"), h.Summary(span("muted", g.Text(english.Count(len(bots), "remark")+" from bots"))), bots)),
		g.If(len(t.written) > len(people)+len(bots), para("more muted", prose(fmt.Sprintf("`pablo threads %d --all` lists them all.", t.ID)))),
	))
}

func (t taskView) thread(thread task.ThreadView) g.Node {
	var standing board.Remark
	switch {
	case thread.Draft != nil:
		standing = board.Remark{Text: "draft to send", Tone: board.Busy}
	case thread.NeedsAnswer:
		standing = board.Remark{Text: "needs an answer", Tone: board.Warning}
	}
	name := cmp.Or(thread.Place(), map[task.ThreadKind]string{task.ReviewText: "Review"}[thread.Kind], "Comment")
	return h.Details(h.Class("thread"), h.ID("thread-"+string(thread.Short)), g.If(!thread.Bot || standing.Text != "", h.Open()),
		h.Summary(h.B(line(name)), pill(standing), g.If(thread.Outdated, pill(board.Remark{Text: "outdated"})), span("muted id", line(thread.Short))),
		g.If(thread.Code != "", div("markdown", g.Raw(markdown(text.Fenced("diff", thread.Code))))),
		g.Map(thread.Comments, func(comment task.Comment) g.Node {
			return div("comment", para("facts", h.B(line(comment.Author.String())), fact(board.Ago(t.now, comment.At))),
				div("markdown", g.Raw(markdown(withSuggestion(thread.Thread, comment)))))
		}),
		with(thread.Draft, func(draft *task.DraftComment) g.Node {
			whose := "Your draft"
			if draft.By != "" {
				whose = string(draft.By) + "'s draft"
			}
			// A draft is shown as written, since rendering could hide some of what would be posted.
			return div("comment draft", para("facts", h.B(line(whose)), g.If(draft.Resolve, fact("resolves the thread")), g.If(thread.Held != "", fact("held back, as "+thread.Held))),
				para("said", output(draft.Text)))
		}),
	)
}

// withSuggestion is a comment's words, with a diff in the place of its suggestion.
func withSuggestion(thread task.Thread, comment task.Comment) string {
	diff, suggests := thread.SuggestionDiff(comment)
	before, rest, found := strings.Cut(comment.Body, "```suggestion")
	if !suggests || !found {
		return comment.Body
	}
	proposed, _ := comment.Suggestion()
	const fences = 2
	after := strings.SplitN(rest+"\n", "\n", len(proposed)+fences+1)
	return strings.TrimRight(before, "`") + "\n" + text.Fenced("diff", strings.Join(diff, "\n")) + "\n" + after[len(after)-1]
}
