package gitlabtest

import (
	"crypto/sha1"
	"fmt"
	"slices"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// Noteable is what issues and merge requests have in common.
type Noteable struct {
	IID                int
	Title, Description string
	// State is opened, closed or merged.
	State            string
	Author           task.Login
	Labels           []string
	Discussions      []*Discussion
	Created, Updated time.Time

	project *Project
	id      int64
	events  []event
}

// event is a change of a label or of the state.
type event struct {
	by                   task.Login
	at                   time.Time
	label, action, state string
}

// Discussion is a thread, or a note by itself.
type Discussion struct {
	Notes                []*Note
	Resolvable, Resolved bool
	// Path and Line are set on the diff, at the commit Head. A negative line is the base's.
	Path string
	Line int
	Head task.SHA
}

// Note is a comment, or the record of a deed.
type Note struct {
	By     task.Login
	Body   string
	System bool
	At     time.Time

	id int64
}

func (d *Discussion) key() string { return fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, d.Notes[0].id))) }

func (p *Project) newNoteable(iid int, title string, by task.Login) Noteable {
	now := p.s.tick()
	return Noteable{IID: iid, Title: title, State: "opened", Author: by, Created: now, Updated: now, project: p, id: p.s.newID()}
}

// add leaves Updated alone, as GitLab does within a minute of the last change.
func (n *Noteable) add(d *Discussion, note Note) *Note {
	note.id = n.project.s.newID()
	d.Notes = append(d.Notes, &note)
	if len(d.Notes) == 1 {
		n.Discussions = append(n.Discussions, d)
	}
	return &note
}

// Comment adds a plain comment.
func (n *Noteable) Comment(by task.Login, body string) *Note {
	return n.add(&Discussion{}, Note{By: by, Body: body, At: n.project.s.tick()})
}

// Note adds a system note.
func (n *Noteable) Note(by task.Login, body string) *Note {
	return n.add(&Discussion{}, Note{By: by, Body: body, System: true, At: n.project.s.tick()})
}

// Reply makes a thread of a plain comment.
func (n *Noteable) Reply(d *Discussion, by task.Login, body string) *Note {
	d.Resolvable = true
	return n.add(d, Note{By: by, Body: body, At: n.project.s.tick()})
}

// Label adds or removes one.
func (n *Noteable) Label(by task.Login, name string, on bool) {
	if slices.Contains(n.Labels, name) == on {
		return
	}
	action := "remove"
	n.Labels = lists.Filter(n.Labels, func(other string) bool { return other != name })
	if on {
		n.Labels, action = append(n.Labels, name), "add"
	}
	n.Updated = n.project.s.tick()
	n.events = append(n.events, event{by: by, at: n.Updated, label: name, action: action})
}

// SetState takes closed, reopened or merged.
func (n *Noteable) SetState(by task.Login, state string) {
	n.State, n.Updated = state, n.project.s.tick()
	if state == "reopened" {
		n.State = "opened"
	}
	n.events = append(n.events, event{by: by, at: n.Updated, state: state})
}

func (n *Noteable) notes() (all []*Note) {
	for _, d := range n.Discussions {
		all = append(all, d.Notes...)
	}
	slices.SortFunc(all, func(a, b *Note) int { return int(a.id - b.id) })
	return all
}

// Issue is one on the fake.
type Issue struct {
	Noteable
	Assignee task.Login
	Parent   *Issue
	// Epic makes it one of the group, which is a parent only.
	Epic bool
	// Blocks are linked items.
	Blocks []*Issue
}

// AddIssue adds one that is assigned to the user.
func (p *Project) AddIssue(title, description string) *Issue {
	issue := &Issue{Noteable: p.newNoteable(len(p.Issues)+1, title, "planner"), Assignee: User}
	issue.Description, p.Issues = description, append(p.Issues, issue)
	return issue
}

// URL is its page.
func (i *Issue) URL() string {
	if i.Epic {
		return fmt.Sprintf("https://%s/groups/%s/-/epics/%d", i.project.s.Host, i.project.Repo().Owner, i.IID)
	}
	return i.project.url("issues", i.IID)
}
