package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"pablo/core/board"
	"pablo/core/fault"
	"pablo/core/query"
	"pablo/core/task"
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
	if fault.BesidesConfig(err) != nil {
		return err
	}
	cards := slices.DeleteFunc(all.Board.Cards(), board.Card.Open)
	slices.SortStableFunc(cards, func(a, b board.Card) int { return a.Since.Compare(b.Since) })
	p.body = p.closedBody(cards)
	return nil
}

func (d *dashboard) runs(r *http.Request, p *page) error {
	p.title, p.tab = "Runs", runsTab
	runs, err := d.views.Runs(r.Context(), query.RunFilter{Project: d.project, Limit: mostListed + 1})
	if fault.BesidesConfig(err) != nil {
		return err
	}
	p.body = runsBody(viewsOf(runs, nil, p.Now))
	return nil
}

// detail takes any name that a command would.
func (d *dashboard) detail(r *http.Request) (query.Detail, error) {
	t, err := d.views.Named(r.Context(), r.PathValue("task"), d.project)
	if fault.BesidesConfig(err) != nil {
		return query.Detail{}, notFoundError{err}
	}
	detail, err := d.views.Detail(r.Context(), t.ID)
	return detail, fault.BesidesConfig(err)
}

func (d *dashboard) task(r *http.Request, p *page) error {
	p.title, p.tab = "Task", boardTab
	detail, err := d.detail(r)
	if err != nil {
		return err
	}
	threads, err := d.views.StoredThreads(detail.ID)
	if fault.BesidesConfig(err) != nil {
		return err
	}
	p.title, p.body = detail.Name+" "+detail.Title, taskView{detail, threads, p.Now}.body()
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
	from, err := strconv.Atoi(r.URL.Query().Get("log"))
	if err != nil {
		from = -1
	}
	run, log := runs[i], newLogPart(from)
	logErr := d.views.Log(r.Context(), run.ID, false, log)
	if logErr != nil && from >= 0 && run.Status.Active() {
		return logErr // the page keeps what it has
	}
	p.title, p.body, p.partial = fmt.Sprintf("%s on %s", run.Name, task.Spoken(run.TaskName)), run.body(run.log(log, logErr)), from >= 0
	return nil
}
