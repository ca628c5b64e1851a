package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"pablo/core/board"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/text"
)

func (d *dashboard) board(_ *http.Request, p *page) error {
	p.title, p.tab = "Board", boardTab
	if !p.Now.IsZero() {
		p.body = p.boardBody()
	}
	return nil
}

func (d *dashboard) inbox(_ *http.Request, p *page) error {
	p.title, p.tab = "Inbox", inboxTab
	if !p.Now.IsZero() {
		p.body = p.inboxBody()
	}
	return nil
}

func (d *dashboard) closed(r *http.Request, p *page) error {
	p.title, p.tab = "Closed", closedTab
	all, err := d.views.Snapshot(r.Context(), query.Filter{Project: d.project, All: true})
	if besidesConfig(err) != nil {
		return err
	}
	cards := slices.DeleteFunc(all.Board.Cards(), board.Card.Open)
	slices.SortStableFunc(cards, func(a, b board.Card) int { return a.Since.Compare(b.Since) })
	p.body = p.closedBody(cards)
	return nil
}

func (d *dashboard) runs(r *http.Request, p *page) error {
	p.title, p.tab = "Runs", runsTab
	filter := query.RunFilter{Project: d.project}
	if d.project == "" { // the limit counts the runs of all projects
		filter.Limit = mostListed + 1
	}
	runs, err := d.views.Runs(r.Context(), filter)
	if besidesConfig(err) != nil {
		return err
	}
	p.body = runsBody(viewsOf(runs, nil, p.Now))
	return nil
}

func (d *dashboard) detail(r *http.Request) (query.Detail, error) {
	id, err := strconv.Atoi(r.PathValue("task"))
	if err != nil || id < 1 {
		return query.Detail{}, errNoPage
	}
	detail, err := d.views.Detail(r.Context(), task.ID(id))
	switch {
	case besidesConfig(err) != nil:
		return detail, notFoundError{err}
	case d.project != "" && detail.Project != d.project:
		return detail, notFoundError{fmt.Errorf("task %d is not in %s, to which this dashboard is narrowed", id, d.project)}
	}
	return detail, nil
}

func (d *dashboard) task(r *http.Request, p *page) error {
	p.title, p.tab = "Task", boardTab
	detail, err := d.detail(r)
	if err != nil {
		return err
	}
	p.title, p.body = detail.Label()+" "+detail.Title, taskView{detail, p.Now}.body()
	return nil
}

func (d *dashboard) run(r *http.Request, p *page) error {
	p.title, p.tab = "Run", runsTab
	detail, err := d.detail(r)
	if err != nil {
		return err
	}
	runs := viewsOf(detail.Runs, detail.PR, p.Now)
	i := slices.IndexFunc(runs, func(run runView) bool { return strconv.Itoa(int(run.ID)) == r.PathValue("run") })
	if i < 0 {
		return notFoundError{fmt.Errorf("task %d has no such run; `pablo runs %[1]d` lists them", detail.ID)}
	}
	const logShown = 32 << 10
	run, log := runs[i], text.NewTail(logShown)
	logErr := d.views.Log(r.Context(), run.ID, false, log)
	p.title, p.body = fmt.Sprintf("%s on %s", run.Name, run.Label), run.body(log, logErr)
	return nil
}
