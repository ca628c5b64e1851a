package web

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"pablo/adapters/export"
	"pablo/core/fault"
	"pablo/core/query"
	"pablo/core/task"
	"pablo/core/text"
)

// Views is the part of the engine that reads the store, and never the network.
type Views interface {
	Snapshot(ctx context.Context, filter query.Filter) (query.Snapshot, error)
	// Named finds the task that a name means in a project, or with none in all.
	Named(ctx context.Context, name string, project task.Project) (task.Task, error)
	StoredThreads(id task.ID) ([]task.ThreadView, error)
	Detail(ctx context.Context, id task.ID) (query.Detail, error)
	Runs(ctx context.Context, filter query.RunFilter) ([]query.RunView, error)
	Log(ctx context.Context, id task.RunID, follow bool, to io.Writer) error
}

//go:embed static
var files embed.FS

type dashboard struct {
	views   Views
	project task.Project
	// known is the last board that could be read.
	known atomic.Pointer[query.Snapshot]
	pages knownPages
}

// Handler serves the pages and /metrics, for one project or with none named for all.
func Handler(views Views, project task.Project) http.Handler {
	d, mux := &dashboard{views: views, project: project}, http.NewServeMux()
	d.known.Store(&query.Snapshot{})
	mux.Handle("/{$}", d.serve(d.board))
	mux.Handle("/inbox", d.serve(d.inbox))
	mux.Handle("/closed", d.serve(d.closed))
	mux.Handle("/runs", d.serve(d.runs))
	mux.Handle("/tasks", d.serve(d.board))
	mux.Handle("/tasks/{task}", d.serve(d.task))
	mux.Handle("/tasks/{task}/runs", d.serve(d.task))
	mux.Handle("/tasks/{task}/runs/{run}", d.serve(d.run))
	mux.Handle("/", d.serve(func(*http.Request, *page) error { return errNoPage }))
	mux.HandleFunc("/metrics", d.metrics)
	mux.HandleFunc("/static/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/"+r.PathValue("name"))
	})
	return blockOtherSites(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A view also records the runs that have died, which a closed tab must not cut short.
		r = r.Clone(context.WithoutCancel(r.Context()))
		r.URL.Path, r.URL.RawPath = cmp.Or(strings.TrimRight(r.URL.Path, "/"), "/"), strings.TrimRight(r.URL.RawPath, "/")
		mux.ServeHTTP(w, r)
	}))
}

// notFoundError is a request for something that is not there.
type notFoundError struct{ error }

var errNoPage = notFoundError{errors.New("there is no such page")}

// serve draws a page in the frame that all share. What goes wrong is shown in that frame.
func (d *dashboard) serve(fill func(*http.Request, *page) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, status := d.read(r, fill)
		var html bytes.Buffer
		if err := p.document().Render(&html); err != nil {
			http.Error(w, "the page could not be drawn: "+err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if status != http.StatusOK {
			w.WriteHeader(status)
			_, _ = html.WriteTo(w) // a reader who has gone needs no page
			return
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(html.Bytes())))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(html.Bytes()))
	}
}

// read fills a page in, or while the store cannot be read, takes it as it was.
func (d *dashboard) read(r *http.Request, fill func(*http.Request, *page) error) (_ *page, status int) {
	snapshot, err := d.views.Snapshot(r.Context(), query.Filter{Project: d.project})
	unreadable := fault.BesidesConfig(err)
	if unreadable == nil {
		d.known.Store(&snapshot)
	}
	p := &page{Snapshot: *d.known.Load(), project: d.project, mistake: mistakeIn(err)}
	err = fault.BesidesConfig(fill(r, p))
	_, absent := errors.AsType[notFoundError](err)
	last, seen := d.pages.find(r.URL.Path)
	_, byName := strconv.Atoi(r.PathValue("task"))
	switch p.failure = cmp.Or(unreadable, err); {
	case p.failure == nil:
		if !p.partial {
			d.pages.keep(knownPage{r.URL.Path, p.title, p.body, p.Now})
		}
		return p, http.StatusOK
	case absent && unreadable == nil && (!seen || byName != nil): // a name can pass, but no task leaves the store
		p.title, p.body, p.failure = "Not found", notFound(err), nil
		return p, http.StatusNotFound
	case seen:
		p.title, p.body, p.asOf = last.title, last.body, last.at
	default:
		p.asOf = p.Now
	}
	return p, http.StatusServiceUnavailable
}

func mistakeIn(err error) error {
	if mistake, is := errors.AsType[*fault.ConfigError](err); is {
		return mistake
	}
	return nil
}

func (d *dashboard) metrics(w http.ResponseWriter, r *http.Request) {
	snapshot, snapshotErr := d.views.Snapshot(r.Context(), query.Filter{Project: d.project})
	runs, runsErr := d.views.Runs(r.Context(), query.RunFilter{Project: d.project})
	if err := cmp.Or(fault.BesidesConfig(snapshotErr), fault.BesidesConfig(runsErr)); err != nil {
		http.Error(w, text.MaskSecrets(err.Error()), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", export.PrometheusType)
	_ = export.Prometheus(w, snapshot, runs) // a scraper that has gone needs no metrics
}
