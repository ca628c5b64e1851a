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

// askSource asks one source about its tasks.
type askSource func(context.Context) (missed, error)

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

// Scope is what a survey asks about. The zero value is all tasks and all requests for review.
type Scope struct {
	Project task.Project
	// RunningChecks asks only the forge, and only about the pull requests that have some.
	RunningChecks bool
	// Now cuts short the back-off of sources that have been failing.
	Now bool
}

// Has reports whether a task is in the scope.
func (s Scope) Has(view lifecycle.TaskView) bool {
	return (s.Project == "" || view.Task().Project == s.Project) && (!s.RunningChecks || view.ChecksRunning())
}

// BeginSurvey asks every source that the scope needs.
func (o *Observer) BeginSurvey(ctx context.Context, tasks []task.Task, last Sources, requests task.ReviewRequests, scope Scope) *Survey {
	s := &Survey{Sources: Sources{}, pending: map[task.SourceName][]issueQuery{}}
	if !scope.RunningChecks {
		s.requests = requestQueries(requests, scope.Project)
	}
	sources := o.bySource(s, tasks, scope)
	s.answers = make(chan sourceAnswer, len(sources))
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	s.End = func() { cancel(); asking.Wait() }
	for name, ask := range sources {
		s.Sources[name], o.unreachable[name] = last[name], true
		asking.Go(func() {
			answer := sourceAnswer{from: name}
			defer func() { s.answers <- answer }()
			answer.sources = o.askUnlessBackingOff(ctx, name, last[name], scope.Now, ask)
		})
	}
	return s
}

// bySource sorts the tasks by their sources.
func (o *Observer) bySource(s *Survey, tasks []task.Task, scope Scope) map[task.SourceName]askSource {
	onForge := map[task.Host][]*Observation{}
	for host := range s.requests {
		onForge[host] = nil
	}
	asked := o.ledger.Now()
	for i := range tasks {
		t := &tasks[i]
		view := o.ledger.View(*t)
		seen := &Observation{Task: t, Due: scope.Has(view), Pass: lifecycle.Pass{Asked: asked}}
		s.observations = append(s.observations, seen)
		if !seen.Due || !view.Polled() {
			continue
		}
		host := t.Remotes.Upstream.Repo.Host
		seen.forge, onForge[host] = task.ForgeSource(host), append(onForge[host], seen)
		if t.Issue != nil && !scope.RunningChecks && o.trackers[t.Issue.Ref.Tracker] != nil {
			name := task.TrackerSource(t.Issue.Ref.Tracker, t.Issue.Ref.Repo.Host)
			s.pending[name] = append(s.pending[name], issueQuery{seen: seen, task: t})
		}
	}
	sources := map[task.SourceName]askSource{}
	for name, queries := range s.pending {
		sources[name] = func(ctx context.Context) (missed, error) { return o.askTracker(ctx, queries) }
	}
	for host, group := range onForge {
		s.pending[task.ForgeSource(host)] = nil
		sources[task.ForgeSource(host)] = func(ctx context.Context) (missed, error) {
			return o.askForge(ctx, host, group, tasks, s.requests[host])
		}
	}
	return sources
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
func (o *Observer) askUnlessBackingOff(ctx context.Context, name task.SourceName, source task.Source, now bool, ask askSource) Sources {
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
