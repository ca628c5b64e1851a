package githubtest

import (
	"slices"
	"time"

	"pablo/core/task"
)

const (
	open   = "OPEN"
	closed = "CLOSED"
	merged = "MERGED"
)

// Ticket is what issues and pull requests have in common.
// Wherever it takes a login, one that ends in [bot] is a bot and an empty one a deleted account.
type Ticket struct {
	repo                     *Repo
	id                       int64
	number                   int
	path, title, body, state string
	author                   task.Login
	created, updated, ended  time.Time
	labels                   []string
	timeline                 []event
}

// event is a comment or any other item of a timeline.
type event struct {
	kind string
	by   task.Login
	// text is a comment's body or a label's name.
	text string
	at   time.Time
}

func (r *Repo) newTicket(path string, by task.Login, title, body string) Ticket {
	number, now := len(r.issues)+len(r.pulls)+1, r.s.tick()
	return Ticket{
		repo: r, id: r.s.newID(), number: number, path: path,
		title: title, body: body, state: open, author: by, created: now, updated: now,
	}
}

func (t *Ticket) record(kind string, by task.Login, text string) {
	t.updated = t.repo.s.tick()
	t.timeline = append(t.timeline, event{kind: kind, by: by, text: text, at: t.updated})
}

// Number counts from 1 in each repository, across issues and pull requests.
func (t *Ticket) Number() int { return t.number }

// URL is its address in a browser.
func (t *Ticket) URL() string {
	defer t.repo.s.lock()()
	return t.url()
}

func (t *Ticket) url() string { return t.repo.url("%s/%d", t.path, t.number) }

// Text is its title and body.
func (t *Ticket) Text() (title, body string) {
	defer t.repo.s.lock()()
	return t.title, t.body
}

// IsOpen reports whether it is neither closed nor merged.
func (t *Ticket) IsOpen() bool {
	defer t.repo.s.lock()()
	return t.state == open
}

// Comment adds a comment.
func (t *Ticket) Comment(by task.Login, body string) {
	defer t.repo.s.lock()()
	t.record("IssueComment", by, body)
}

// Label adds a label, unless it has it.
func (t *Ticket) Label(by task.Login, name string) {
	defer t.repo.s.lock()()
	t.label(by, name)
}

func (t *Ticket) label(by task.Login, name string) {
	if !slices.Contains(t.labels, name) {
		t.labels = append(t.labels, name)
		t.record("LabeledEvent", by, name)
	}
}

// Unlabel takes a label away.
func (t *Ticket) Unlabel(by task.Login, name string) {
	defer t.repo.s.lock()()
	t.labels = slices.DeleteFunc(t.labels, func(label string) bool { return label == name })
	t.record("UnlabeledEvent", by, name)
}

func (t *Ticket) setState(by task.Login, state string) {
	t.state = state
	if state == open {
		t.record("ReopenedEvent", by, "")
		t.ended = time.Time{}
		return
	}
	t.record("ClosedEvent", by, "")
	t.ended = t.updated
}

// Issue is an issue on the fake.
type Issue struct {
	Ticket
	assignee task.Login
	parent   *Issue
	cards    []*Card
}

// AddIssue adds an open issue that is assigned to the User.
func (r *Repo) AddIssue(title, body string) *Issue {
	defer r.s.lock()()
	issue := &Issue{Ticket: r.newTicket("issues", "planner", title, body), assignee: User}
	r.issues = append(r.issues, issue)
	return issue
}

// Issue finds an issue, or returns nil.
func (r *Repo) Issue(number int) *Issue {
	defer r.s.lock()()
	return r.issue(number)
}

func (r *Repo) issue(number int) *Issue {
	return find(r.issues, func(i *Issue) bool { return i.number == number })
}

// Assign hands the issue to someone else.
func (i *Issue) Assign(to task.Login) {
	defer i.repo.s.lock()()
	i.assignee = to
}

// SetParent makes it a sub-issue.
func (i *Issue) SetParent(parent *Issue) {
	defer i.repo.s.lock()()
	i.parent = parent
}

// Close closes it.
func (i *Issue) Close(by task.Login) {
	defer i.repo.s.lock()()
	i.setState(by, closed)
}

// Reopen opens it again.
func (i *Issue) Reopen(by task.Login) {
	defer i.repo.s.lock()()
	i.setState(by, open)
}
