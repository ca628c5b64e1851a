package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/board"
	"pablo/core/english"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lookup"
	"pablo/core/task"
	"pablo/tui/view"
)

func (m *model) startOrAdopt(t target) tea.Cmd {
	return m.create(creation{key: t.key, name: t.name, text: cmp.Or(itemURL(*t.item), t.name), adopt: t.item.Pull != nil, where: lookup.Where{Project: t.item.Project}})
}

// creation is a request for a task, by starting, adopting or reviewing.
type creation struct {
	key           view.Key
	name, text    string
	adopt, review bool
	// typed is set when the text is the user's own, which a failure must not lose.
	typed bool
	where lookup.Where
	base  task.Branch
}

func (c creation) call(ctx context.Context, e Engine) (ledger.Outcome, error) {
	if c.review {
		return e.Review(ctx, intake.ReviewRequest{Text: c.text, Where: c.where})
	}
	if c.adopt {
		return e.Adopt(ctx, intake.AdoptRequest{Text: c.text, Where: c.where})
	}
	return e.Start(ctx, intake.StartRequest{Text: c.text, Base: c.base, Where: c.where})
}

func (m *model) create(c creation) tea.Cmd {
	j := job{key: c.key, doing: "starting " + c.name}
	if c.adopt {
		j.doing = "adopting " + c.name
	}
	if c.review {
		j.doing = "fetching " + c.name
	}
	several := m.snapshot.Several
	return m.begin(j, func(ctx context.Context, w *world) result {
		outcome, err := c.call(ctx, w.Engine)
		r := resultOf(outcome, err, "That is "+task.Spoken(outcome.Task.Name(several))+" already")
		r.took = outcome.Task.ID != 0
		ambiguous, _ := errors.AsType[*lookup.AmbiguousError](err)
		if ambiguous != nil {
			r.toast = view.Toast{Text: ambiguous.What}
		}
		r.then = func(m *model, undisturbed bool) tea.Cmd {
			if outcome.Task.ID == 0 && c.typed {
				m.unsent[newTaskKey] = c.text
			}
			switch {
			case ambiguous != nil && m.dialog == nil:
				m.toast = nil
				return m.pickProject(c, ambiguous.Candidates)
			case outcome.Task.ID != 0 && undisturbed:
				m.reveal(outcome.Task.ID)
			}
			return nil
		}
		return r
	})
}

func (m *model) pickProject(c creation, candidates []lookup.Candidate) tea.Cmd {
	p := &picker{title: "Which project is " + c.name + " for?", verb: "choose"}
	for _, candidate := range candidates {
		name := string(candidate.Project)
		note := strings.Trim(strings.TrimPrefix(candidate.Text, name), " ()")
		p.options = append(p.options, option{Choice: view.Choice{Name: name, Note: note}, do: func(m *model) tea.Cmd {
			delete(m.unsent, newTaskKey)
			c.where.Project = candidate.Project
			return m.create(c)
		}})
	}
	return m.show(p)
}

// reveal selects a task, whatever tab or filter is in the way.
func (m *model) reveal(id task.ID) {
	m.showTab(boardTab)
	m.pane.full = false
	if l := m.list(); !l.selectKey(taskKey(id)) {
		l.filter = field{}
		m.relist()
		l.selectKey(taskKey(id))
	}
}

// unadopted describes the pull requests in the inbox.
func (m *model) unadopted() []string {
	var pulls []string
	for _, item := range m.snapshot.Inbox.Items {
		if item.Pull != nil {
			pulls = append(pulls, fmt.Sprintf("%s%s  %s", item.Project, item.Pull.Ref, item.Pull.Title))
		}
	}
	return pulls
}

func (m *model) adoptAll(target) tea.Cmd {
	pulls := m.unadopted()
	return m.show(&confirmation{
		title: "Adopt " + english.Count(len(pulls), m.snapshot.Inbox.Words().Pull) + "?", items: pulls, verb: "adopt",
		text: "Nothing changes on the forge, and no agent starts until something new happens.",
		do: func(m *model) tea.Cmd {
			return m.begin(job{key: "inbox", doing: "adopting your " + m.snapshot.Inbox.Words().Pull + "s"}, adoptAllPulls)
		},
	})
}

func adoptAllPulls(ctx context.Context, w *world) result {
	outcome, err := w.Engine.Adopt(ctx, intake.AdoptRequest{All: true, Where: lookup.Where{Project: w.Where.Project}})
	adopted := map[task.ID]bool{}
	for _, event := range outcome.Events {
		if event.Transition != nil {
			adopted[event.Task] = true
		}
	}
	outcome.Events = []ledger.Event{{Note: "Adopted " + english.Count(len(adopted), "pull request")}}
	r := resultOf(outcome, err, "")
	r.then = func(m *model, undisturbed bool) tea.Cmd {
		if undisturbed && r.toast.Tone != board.Bad {
			m.showTab(boardTab)
			m.selectMostPressing()
		}
		return nil
	}
	return r
}
