package observe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"pablo/core/fault"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

const (
	// longestSourceBackoff keeps a laptop that is back online from waiting long.
	longestSourceBackoff = 4 * time.Minute
	// slowSourceWait is how long one source's news waits for the others'.
	slowSourceWait = 2 * time.Second
)

// missed maps what a source could not answer for, such as one repository, to the reason.
type missed map[task.SourceName]error

// inquiry asks one source about its tasks.
type inquiry func(context.Context) (missed, error)

// Sources say how a source has done, and what it has missed.
type Sources map[task.SourceName]task.Source

// Survey is the asking of all sources at once. Each fails and backs off by itself, and none waits long for another.
type Survey struct {
	observations []*Observation
	Sources      Sources
	// pending has the sources that have yet to answer, each with the issues that it is asked for.
	pending  map[task.SourceName][]issueQuery
	answers  chan sourceAnswer
	requests map[task.Host]*requestsQuery
	// End stops the asking, and waits for that.
	End func()
}

type sourceAnswer struct {
	from    task.SourceName
	sources Sources
}

// Done reports whether every source has answered.
func (s *Survey) Done() bool { return len(s.pending) == 0 }

// BeginSurvey asks about the tasks and the requests for review of one project, or of all.
// With now, it cuts short the back-off of sources that have been failing.
func (o *Observer) BeginSurvey(ctx context.Context, tasks []task.Task, last Sources, requests task.ReviewRequests, project task.Project, now bool) *Survey {
	s := &Survey{Sources: Sources{}, pending: map[task.SourceName][]issueQuery{}, requests: requestQueries(requests, project)}
	inquiries := o.inquiries(s, tasks, project)
	s.answers = make(chan sourceAnswer, len(inquiries))
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	s.End = func() { cancel(); asking.Wait() }
	for name, ask := range inquiries {
		s.Sources[name], o.unreachable[name] = last[name], true
		asking.Go(func() {
			answer := sourceAnswer{from: name}
			defer func() { s.answers <- answer }()
			answer.sources = o.askUnlessBackingOff(ctx, name, last[name], now, ask)
		})
	}
	return s
}

// inquiries sorts the tasks by their sources.
func (o *Observer) inquiries(s *Survey, tasks []task.Task, project task.Project) map[task.SourceName]inquiry {
	onForge := map[task.Host][]*Observation{}
	for host := range s.requests {
		onForge[host] = nil
	}
	asked := o.ledger.Now()
	for i := range tasks {
		t := &tasks[i]
		seen := &Observation{Task: t, Due: project == "" || t.Project == project, Pass: lifecycle.Pass{Asked: asked}}
		s.observations = append(s.observations, seen)
		view := o.ledger.View(*t)
		if !seen.Due || !view.Polled() {
			continue
		}
		host := t.Remotes.Upstream.Repo.Host
		seen.forge, onForge[host] = task.ForgeSource(host), append(onForge[host], seen)
		if t.Issue != nil && o.trackers[t.Issue.Ref.Tracker] != nil {
			name := task.TrackerSource(t.Issue.Ref.Tracker, t.Issue.Ref.Repo.Host)
			s.pending[name] = append(s.pending[name], issueQuery{seen: seen, task: t})
		}
	}
	inquiries := map[task.SourceName]inquiry{}
	for name, queries := range s.pending {
		inquiries[name] = func(ctx context.Context) (missed, error) { return o.askTracker(ctx, queries) }
	}
	for host, group := range onForge {
		s.pending[task.ForgeSource(host)] = nil
		inquiries[task.ForgeSource(host)] = func(ctx context.Context) (missed, error) {
			return o.askForge(ctx, host, group, tasks, s.requests[host])
		}
	}
	return inquiries
}

// Await returns once all sources have answered, or one has and the others take their time. It lists
// the tasks whose forge is not among those.
func (o *Observer) Await(s *Survey) (answered []*Observation, problems []string) {
	var deadline <-chan time.Time
	heard := Sources{}
	for waiting := true; waiting && len(s.pending) > 0; {
		select {
		case answer := <-s.answers:
			for _, query := range s.pending[answer.from] {
				query.deliver()
			}
			delete(s.pending, answer.from)
			maps.Copy(heard, answer.sources)
			if deadline == nil {
				deadline = time.After(slowSourceWait)
			}
		case <-deadline:
			waiting = false
		}
	}
	for _, name := range slices.Sorted(maps.Keys(heard)) {
		source := heard[name]
		s.Sources[name], o.unreachable[name] = source, source.Error != ""
		if source.Error != "" {
			problems = append(problems, source.Error)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.observations), func(seen *Observation) bool {
		_, pending := s.pending[seen.forge]
		return pending
	}), problems
}

// askUnlessBackingOff asks a source unless it is to be left alone for now.
func (o *Observer) askUnlessBackingOff(ctx context.Context, name task.SourceName, source task.Source, now bool, ask inquiry) Sources {
	if !lifecycle.DueAfter(source.FailedAt, source.RetryAt, o.ledger.Now()) && (source.Limited || !now) {
		return Sources{name: source}
	}
	misses, err := ask(ctx)
	sources := Sources{name: {Answered: o.ledger.Now()}}
	for what, reason := range misses {
		sources[what] = task.Source{Error: fmt.Sprintf("%s: %s", what, fault.Brief(reason))}
		if _, limited := errors.AsType[*fault.RateLimitError](reason); limited {
			err = reason
		}
	}
	if err != nil {
		source.Error, source.Failures, source.FailedAt = fault.Brief(err), source.Failures+1, o.ledger.Now()
		source.RetryAt, source.Limited = o.ledger.Now().Add(min(lifecycle.Backoff(source.Failures), longestSourceBackoff)), false
		if limit, limited := errors.AsType[*fault.RateLimitError](err); limited {
			source.RetryAt, source.Limited = limit.Until, true
		}
		return Sources{name: source}
	}
	return sources
}
