package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/tui/cells"
	"pablo/tui/markdown"
)

// Editor is a reply that is being typed.
type Editor struct {
	Field
	Resolve bool
}

// Thread is a thread with its code and its draft, or with an editor in the draft's place.
func (p Painter) Thread(thread task.ThreadView, unfolded bool, editor *Editor) Body {
	bodies := []Body{p.threadTitle(thread), p.threadCode(thread.Thread)}
	for _, comment := range thread.Comments {
		bodies = append(bodies, p.threadComment(thread, comment, unfolded))
	}
	if editor == nil {
		return Above(append(bodies, p.draft(thread))...)
	}
	const tallest = 8
	label := p.dotted(p.key.on("your reply"), p.resolves(editor.Resolve))
	return Above(append(bodies, wrapped(label), hanging(p.key.on(">")+" ", p.field(editor.Field, tallest)))...)
}

// Answered is a draft under the beginning of what it answers, so that a round fits one screen with its diff.
// One that is held back has in full the comments that are new or edited since.
func (p Painter) Answered(thread task.ThreadView) Body {
	name, last := p.accent.on(p.line(threadName(thread))), len(thread.Comments)-1
	if thread.Held != "" {
		bodies := []Body{wrapped(name)}
		for _, comment := range thread.Comments {
			bodies = append(bodies, When(thread.Draft.Missed(comment) != "", p.threadComment(thread, comment, false)))
		}
		return Above(append(bodies, p.draft(thread))...)
	}
	if last >= 0 {
		name = p.dotted(name, p.author(thread.Comments[last].Author), p.gist(thread.Comments[last], p.muted))
	}
	remark := func(width int) []string {
		lines := cells.Wrap(name, width)
		if len(lines) > 2 {
			lines = []string{lines[0], p.cut(lines[1]+" "+lines[2], width)}
		}
		return lines
	}
	answer := p.dotted(p.plain.on(cells.Safe(thread.Draft.Text)), p.resolves(thread.Draft.Resolve))
	return Above(remark, hanging("  "+p.tones[board.Busy].on(p.glyphs.Arrow)+" ", wrapped(answer)))
}

// gist is a comment's beginning on one line. No more is laid out, since a bot's may be pages long.
func (p Painter) gist(comment task.Comment, in style) string {
	const enough = 1000
	body, remark := comment.Body, ""
	if _, suggests := comment.Suggestion(); suggests {
		body, _, _ = strings.Cut(body, "```")
		remark = " (suggests a change)"
	}
	lines := markdown.Comment(text.Cut(body, enough), markdown.CommentOptions{}, enough, p.theme)
	return in.on(strings.Join(strings.Fields(ansi.Strip(strings.Join(lines, " "))+remark), " "))
}

// ThreadExcerpt is a thread in two lines.
func (p Painter) ThreadExcerpt(thread task.ThreadView) Body {
	first, replies := thread.Comments[0], ""
	if more := len(thread.Comments) - 1; more > 0 {
		replies = p.note(fmt.Sprintf("%d more", more))
	}
	facts, gist := p.dotted(p.author(first.Author), replies, p.threadMarks(thread)), p.gist(first, p.plain)
	return func(width int) []string {
		name := p.endOf(threadName(thread), max(width/2, width-cells.Width(facts)-len(" . ")))
		return []string{p.cut(p.dotted(p.accent.on(name), facts), width), p.cut(gist, width)}
	}
}

func threadName(thread task.ThreadView) string {
	switch {
	case thread.Path != "":
		return thread.Place()
	case thread.Kind == task.ReviewText, thread.Draft != nil && thread.Draft.Verdict != "":
		return "review"
	}
	return "comment"
}

func (p Painter) threadMarks(thread task.ThreadView) string {
	var marks []string
	switch {
	case thread.NeedsAnswer && thread.Draft == nil:
		marks = append(marks, p.tones[board.Warning].on("needs an answer"))
	case thread.Resolved && thread.Kind == task.InlineThread:
		marks = append(marks, p.tones[board.Good].on("resolved"))
	}
	if thread.Outdated {
		marks = append(marks, p.note("outdated"))
	}
	return p.dotted(marks...)
}

func (p Painter) threadTitle(thread task.ThreadView) Body {
	title := p.dotted(p.accent.on(p.line(threadName(thread))), p.threadMarks(thread))
	return func(width int) []string {
		id := " " + p.faint.on(p.line(string(thread.Short)))
		if cells.Width(title)+cells.Width(id) > width {
			return cells.Wrap(title, width)
		}
		return []string{p.leftAndRight(title, id, width)}
	}
}

// threadCode is the thread's lines and a few before them. They have numbers where those still hold.
func (p Painter) threadCode(thread task.Thread) Body {
	const fewest, most = 3, 12
	lines := strings.Split(strings.TrimRight(p.safe(thread.Code), "\n"), "\n")
	lines = lines[max(0, len(lines)-min(most, max(fewest, thread.LineCount()))):]
	numbered, digits := thread.Line > 0 && !thread.Outdated && !thread.OnBase, len(fmt.Sprint(thread.Line))
	return When(thread.Code != "", func(width int) []string {
		drawn, number := make([]string, len(lines)), thread.Line
		for i, line := range slices.Backward(lines) {
			in, label := p.muted, ""
			switch {
			case strings.HasPrefix(line, "+"):
				in = p.added
			case strings.HasPrefix(line, "-"):
				in = p.removed
			}
			if numbered && !strings.HasPrefix(line, "-") {
				label, number = fmt.Sprint(number), number-1
			}
			drawn[i] = p.cut(p.faint.on(cells.FitRight(label, digits, "")+" "+p.glyphs.Vertical)+in.on(line), width)
		}
		return drawn
	})
}

func (p Painter) threadComment(thread task.ThreadView, comment task.Comment, unfolded bool) Body {
	diff, suggests := thread.SuggestionDiff(comment)
	options := markdown.CommentOptions{Unfolded: unfolded, Replaced: slices.DeleteFunc(diff, func(line string) bool { return line[0] != '-' })}
	remark := ""
	if suggests {
		remark = p.note("suggests a change")
	}
	return Above(wrapped(p.dotted(p.author(comment.Author), p.note(p.ago(comment.At)), remark)), hanging("  ", p.comment(comment.Body, options)))
}

func (p Painter) comment(source string, options markdown.CommentOptions) Body {
	return func(width int) []string { return markdown.Comment(source, options, width, p.theme) }
}

func (p Painter) resolves(resolve bool) string {
	if !resolve {
		return ""
	}
	return p.tones[board.Good].on("resolves")
}

// draft shows its text as it is, since Markdown can hide some of what would be posted.
func (p Painter) draft(thread task.ThreadView) Body {
	draft := thread.Draft
	if draft == nil {
		return nil
	}
	whose := "your"
	if draft.By != "" {
		whose = p.line(string(draft.By)) + "'s"
	}
	label := p.dotted(p.tones[board.Busy].on(whose+" draft"), p.resolves(draft.Resolve))
	return Above(wrapped(label), hanging("  ", wrapped(p.plain.on(cells.Safe(draft.Text)))),
		When(thread.Held != "", p.Warning("Held back: "+thread.Held+". Edit it, or keep it as it is, to send it.")))
}

// Group is the line that stands for several threads.
func (p Painter) Group(name, noun string, threads []task.ThreadView, unfolded bool) Body {
	mark := p.glyphs.Folded
	if unfolded {
		mark = p.glyphs.Unfolded
	}
	return hanging(p.key.on(mark)+" ", p.GroupTitle(name, noun, threads))
}

// GroupTitle names and counts several threads.
func (p Painter) GroupTitle(name, noun string, threads []task.ThreadView) Body {
	drafts, drafted := 0, ""
	for _, thread := range threads {
		if thread.Draft != nil {
			drafts++
			drafted = p.tones[board.Busy].on(english.Count(drafts, "draft"))
		}
	}
	return wrapped(p.dotted(p.strong.on(p.line(name)), p.note(english.Count(len(threads), noun)), drafted))
}

// Description is the pull request's own text.
func (p Painter) Description(d task.Discussion) Body {
	return p.titled("description", p.comment(d.Body, markdown.CommentOptions{Unfolded: true}))
}
