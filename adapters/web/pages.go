package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"pablo/core/board"
	"pablo/core/engine"
	"pablo/core/task"
)

// mostListed is how many runs or closed tasks a list holds.
const mostListed = 200

// page is what the frame shows around one of the bodies.
type page struct {
	engine.Snapshot
	Project    task.Project
	Title, Tab string
	// Mistake is in the configuration, Failure is why the page is missing or old, and Absent what was not found.
	Mistake, Failure, Absent error
	// unreadable is set when Snapshot is an earlier one.
	unreadable error

	Body *body
}

// body has one of its fields set.
type body struct {
	Board, Inbox bool
	Closed       *list[board.Card]
	Runs         *list[runView]
	Task         *taskView
	Run          *runView
}

// list is newest first.
type list[T any] struct {
	Items []T
	Cut   bool
}

func newest[T any](oldestFirst []T) *list[T] {
	slices.Reverse(oldestFirst)
	return &list[T]{Items: oldestFirst[:min(len(oldestFirst), mostListed)], Cut: len(oldestFirst) > mostListed}
}

// YourTurn is the cards that wait for the user, in the order of the lanes.
func (p *page) YourTurn() []board.Card {
	return p.Board.Only(func(card board.Card) bool { return card.YourTurn }).Cards()
}

// Stale reports whether there have been tasks to poll for a good while, and no poll.
func (p *page) Stale() bool {
	const threeOfTheTimers = 15 * time.Minute
	long := func(since time.Time) bool { return p.Now.Sub(since) > max(threeOfTheTimers, 3*p.PollInterval) }
	return len(p.Troubles) == 0 && long(p.Polled) && slices.ContainsFunc(p.Board.Cards(), func(card board.Card) bool { return long(card.Created) })
}

// Several reports whether a task has to name its project.
func (p *page) Several() bool { return len(p.Projects) > 1 }

func (d *dashboard) board(_ *http.Request, p *page) error {
	if p.Title, p.Tab = "Board", "board"; !p.Now.IsZero() {
		p.Body = &body{Board: true}
	}
	return nil
}

func (d *dashboard) inbox(_ *http.Request, p *page) error {
	if p.Title, p.Tab = "Inbox", "inbox"; !p.Now.IsZero() {
		p.Body = &body{Inbox: true}
	}
	return nil
}

func (d *dashboard) closed(r *http.Request, p *page) error {
	p.Title, p.Tab = "Closed", "closed"
	all, err := d.views.Snapshot(r.Context(), engine.Filter{Project: d.project, All: true})
	if besidesConfig(err) != nil {
		return err
	}
	cards := slices.DeleteFunc(all.Board.Cards(), board.Card.Open)
	slices.SortStableFunc(cards, func(a, b board.Card) int { return a.Since.Compare(b.Since) })
	p.Body = &body{Closed: newest(cards)}
	return nil
}

func (d *dashboard) runs(r *http.Request, p *page) error {
	p.Title, p.Tab = "Runs", "runs"
	filter := engine.RunFilter{Project: d.project}
	if d.project == "" { // the limit counts the runs of all projects
		filter.Limit = mostListed + 1
	}
	runs, err := d.views.Runs(r.Context(), filter)
	if besidesConfig(err) != nil {
		return err
	}
	p.Body = &body{Runs: newest(viewsOf(runs, nil, p.Now))}
	return nil
}

func (d *dashboard) detail(r *http.Request) (engine.Detail, error) {
	id, err := strconv.Atoi(r.PathValue("task"))
	if err != nil || id < 1 {
		return engine.Detail{}, errNoPage
	}
	detail, err := d.views.Detail(r.Context(), task.ID(id))
	switch {
	case besidesConfig(err) != nil:
		return detail, missing{err}
	case d.project != "" && detail.Project != d.project:
		return detail, missing{fmt.Errorf("task %d is not in %s, to which this dashboard is narrowed", id, d.project)}
	}
	return detail, nil
}

func (d *dashboard) task(r *http.Request, p *page) error {
	p.Title, p.Tab = "Task", "board"
	detail, err := d.detail(r)
	if err != nil {
		return err
	}
	p.Title, p.Body = detail.Label()+" "+detail.Title, &body{Task: newTaskView(detail, p.Now)}
	return nil
}

func (d *dashboard) run(r *http.Request, p *page) error {
	p.Title, p.Tab = "Run", "runs"
	detail, err := d.detail(r)
	if err != nil {
		return err
	}
	runs := viewsOf(detail.Runs, detail.PR, p.Now)
	i := slices.IndexFunc(runs, func(run runView) bool { return strconv.Itoa(int(run.ID)) == r.PathValue("run") })
	if i < 0 {
		return missing{fmt.Errorf("task %d has no such run; `pablo runs %[1]d` lists them", detail.ID)}
	}
	run := &runs[i]
	run.LogErr = d.views.Log(r.Context(), run.ID, false, &run.Log)
	p.Title, p.Body = fmt.Sprintf("%s on %s", run.Name, run.Label), &body{Run: run}
	return nil
}
