package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/lookup"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/tui/view"
)

// newTaskKey stands for a task that does not exist yet.
const newTaskKey view.Key = "new task"

// newTaskDialog takes what is to be done, and where.
type newTaskDialog struct {
	text field
	// project and base are empty for pablo's own choice.
	project task.Project
	base    task.Branch
}

func (m *model) newTask(target) tea.Cmd { return m.askForTask(m.unsent[newTaskKey]) }

func (m *model) askForTask(given string) tea.Cmd {
	return m.show(&newTaskDialog{text: fieldOf(given), project: m.Where.Project})
}

func (d *newTaskDialog) typed() (view.Key, string) { return newTaskKey, d.text.String() }

func (d *newTaskDialog) press(m *model, key tea.KeyMsg) tea.Cmd {
	const longestName = 40
	answer := strings.TrimSpace(d.text.String())
	switch {
	case key.Type == tea.KeyTab && len(m.snapshot.Projects) > 1:
		return d.pickProject(m)
	case key.Type == tea.KeyTab || key.Type == tea.KeyShiftTab:
		return d.pickBase(m)
	case !submits(key) || answer == "":
		d.text.edit(key)
		return nil
	}
	m.dialog = nil
	c := creation{key: view.Key("new " + answer), name: "“" + text.Cut(text.FirstLine(answer), longestName) + "”", text: answer, base: d.base, typed: true, where: m.Where}
	c.where.Project, c.adopt = d.project, lookup.LooksLikePull(answer)
	return m.create(c)
}

// choice is an option that leads back to the dialog.
func (d *newTaskDialog) choice(name, note string, project task.Project, base task.Branch) option {
	return option{Choice: view.Choice{Name: name, Note: note}, do: func(m *model) tea.Cmd {
		d.project, d.base = project, base
		return m.show(d)
	}}
}

func (d *newTaskDialog) pickProject(m *model) tea.Cmd {
	p := &picker{title: "New task: its project", verb: "choose", back: d, options: []option{d.choice("any", "the issue's, or the one that you are in", "", "")}}
	for _, project := range m.snapshot.Projects {
		var base task.Branch // another project's base would mean nothing
		if project == d.project {
			p.chosen = len(p.options)
		}
		if project == d.project || d.project == "" {
			base = d.base
		}
		p.options = append(p.options, d.choice(string(project), "", project, base))
	}
	return m.show(p)
}

func (d *newTaskDialog) pickBase(m *model) tea.Cmd {
	p := &picker{title: "New task: its base", verb: "choose", back: d, placeholder: "a task to stack it on, or any branch"}
	p.options = []option{d.choice("default", "the project's own base", d.project, "")}
	p.other = func(typed string) option {
		return d.choice(typed, "the branch of that name", d.project, task.Branch(typed))
	}
	for _, card := range m.snapshot.Board.Cards() {
		if card.Open() && !card.IsReview() && (d.project == "" || card.Project == d.project) {
			if card.Branch == d.base {
				p.chosen = len(p.options)
			}
			o := d.choice(task.Spoken(card.Name), card.Title, card.Project, card.Branch)
			o.words = []string{card.Title, string(card.Branch)}
			p.options = append(p.options, o)
		}
	}
	return m.show(p)
}

func (d *newTaskDialog) view(m *model) view.Dialog {
	hints, project := []view.Hint{{Key: "enter", Text: "start"}, {Key: "tab", Text: "base"}, cancelHint()}, string(d.project)
	switch projects := m.snapshot.Projects; {
	case len(projects) > 1:
		hints = []view.Hint{hints[0], {Key: "tab", Text: "project"}, {Key: "shift+tab", Text: "base"}, cancelHint()}
	case len(projects) == 1:
		project = string(projects[0])
	}
	p := m.painter
	row := func(label, value, otherwise string) view.Body {
		if value == "" {
			return p.Labelled(label, false, p.Aside(otherwise))
		}
		return p.Labelled(label, false, p.Prose(value))
	}
	where := view.Above(row("Project", project, "the issue's, or the one that you are in"), row("Base", string(d.base), "the project's own"))
	return view.Dialog{
		Title: "New task", Body: view.Stack(p.Aside("It gets a branch, a worktree and an analysis."), where),
		Field: d.text.view("an issue's URL or key, or a few words"), Hints: hints,
	}
}
