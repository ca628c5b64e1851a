package view

import (
	"slices"
	"strings"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/timeline"
)

// Conversation is the Report page of a task whose agent the user is talking to, oldest first. status is put after the
// user's latest message, with which now begins.
func (p Painter) Conversation(talk []query.RunView, status Body) (earlier, now Body) {
	var before []Body
	for _, run := range talk[:len(talk)-1] {
		before = append(before, p.messages(run.Run, run.Messages), p.answer(run))
	}
	last := talk[len(talk)-1]
	// A question comes first, since the window may have room for no more.
	latest := len(last.Messages)
	if last.Hold.Question == "" {
		latest = max(0, latest-1)
	}
	before = append(before, p.messages(last.Run, last.Messages[:latest]))
	var said Body
	if latest < len(last.Messages) {
		m := last.Messages[latest]
		before, said = append(before, p.before(last.Run, m)), p.message(last.Run, m)
	}
	return Stack(before...), Stack(said, status, p.answer(last.BesideQuestion()))
}

// answer is what a run has done and said.
func (p Painter) answer(run query.RunView) Body {
	return Stack(p.byline(run), p.phases(run.Run), p.Markdown(run.Report))
}

func (p Painter) messages(run task.Run, messages []task.Message) Body {
	var bodies []Body
	for _, m := range messages {
		bodies = append(bodies, p.before(run, m), p.message(run, m))
	}
	return Stack(bodies...)
}

// before is what the agent had said just before a message.
func (p Painter) before(run task.Run, m task.Message) Body {
	return When(m.After != "", Above(p.text(p.tones[board.Busy], string(timeline.Listener(run, m))), p.Markdown(m.After)))
}

// message has a bar beside it, which tells the user's words from the agent's.
func (p Painter) message(run task.Run, m task.Message) Body {
	delivery := timeline.Delivery(run, m)
	head := p.dotted(p.accent.on("you"), p.note(p.ago(m.At)), p.tones[delivery.Tone].on(delivery.Text))
	body := Above(wrapped(head), wrapped(p.strong.on(p.safe(m.Text))))
	return func(width int) []string {
		lines := slices.Clone(body.at(width - 2))
		for i, line := range lines {
			lines[i] = p.accent.on(p.glyphs.Vertical) + " " + line
		}
		return lines
	}
}

// doing is the tool that a running agent is using.
func (p Painter) doing(run task.Run) Body {
	return When(run.Doing != "", func(width int) []string {
		tool, subject, _ := strings.Cut(p.line(run.Doing), " ")
		return []string{p.cut(p.tones[board.Busy].on(p.glyphs.Arrow)+" "+p.plain.on(tool)+" "+p.muted.on(subject), width)}
	})
}

// WorkSoFar is a writer's diff, and empty until it has one.
func (p Painter) WorkSoFar(diff string) Body {
	return When(diff != "", p.titled("its changes so far", p.Diff(diff)))
}

func (p Painter) openSession(session *task.OpenSession) Body {
	switch {
	case session == nil:
		return nil
	case session.Working:
		return p.marked(board.Busy, "Your "+string(session.Harness)+" session is working")
	}
	return p.Warning("Your " + string(session.Harness) + " session waits for you")
}
