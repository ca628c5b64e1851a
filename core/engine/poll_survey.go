package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"pablo/core/fault"
	"pablo/core/forge"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/tracker"
)

const (
	// longestSourceBackoff keeps a laptop that is back online from waiting long.
	longestSourceBackoff = 4 * time.Minute
	// stragglerPatience is how long one source's news waits for the others'.
	stragglerPatience = 2 * time.Second
)

// sighting is what one poll has learnt about one task.
type sighting struct {
	// task is replaced and never edited, since sources that have yet to answer still read it.
	task *task.Task
	// forge is the source that is asked for its pull request, if any is.
	forge task.SourceName
	// due is set while there is news to decide on.
	due bool
	// confirmed is set when the forge has answered for the task: with pull, or that nothing has changed.
	confirmed bool
	pull      *task.PullRequest
	issue     *task.Issue
	pass      lifecycle.Pass
	// overtaken is set once a command has changed the task, so that answers which are still to come are out of date.
	overtaken bool
	// failed are the effects that have had their try in this poll.
	failed []task.Effect
}

// missed maps what a source could not answer for, such as one repository, to the reason.
type missed map[task.SourceName]error

// inquiry asks one source about its tasks.
type inquiry func(context.Context) (missed, error)

// standings say how a source has done, and what it has missed.
type standings map[task.SourceName]task.Source

// survey is the asking of all sources at once. Each fails and backs off by itself, and none waits long for another.
type survey struct {
	sightings []*sighting
	sources   standings
	// pending has the sources that have yet to answer, each with the issues that it is asked for.
	pending map[task.SourceName][]issueQuery
	answers chan sourceAnswer
	// end stops the asking, and waits for that.
	end func()
}

type sourceAnswer struct {
	from      task.SourceName
	standings standings
}

func (p *poller) beginSurvey(ctx context.Context, tasks []task.Task, last standings) *survey {
	s := &survey{sources: standings{}, pending: map[task.SourceName][]issueQuery{}}
	inquiries := p.inquiries(s, tasks)
	s.answers = make(chan sourceAnswer, len(inquiries))
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	s.end = func() { cancel(); asking.Wait() }
	for name, ask := range inquiries {
		s.sources[name], p.unreachable[name] = last[name], true
		asking.Go(func() {
			answer := sourceAnswer{from: name}
			defer func() { s.answers <- answer }()
			answer.standings = p.consult(ctx, name, last[name], ask)
		})
	}
	return s
}

// inquiries sorts the tasks by their sources.
func (p *poller) inquiries(s *survey, tasks []task.Task) map[task.SourceName]inquiry {
	onForge := map[task.Host][]*sighting{}
	asked := p.now()
	for i := range tasks {
		t := &tasks[i]
		seen := &sighting{task: t, due: p.request.Project == "" || t.Project == p.request.Project, pass: lifecycle.Pass{Asked: asked}}
		s.sightings = append(s.sightings, seen)
		subject := p.view(*t)
		if !seen.due || !subject.Polled() {
			continue
		}
		host := t.Remotes.Upstream.Repo.Host
		seen.forge, onForge[host] = task.ForgeSource(host), append(onForge[host], seen)
		if t.Issue != nil && p.Trackers[t.Issue.Ref.Tracker] != nil {
			name := task.TrackerSource(t.Issue.Ref.Tracker, t.Issue.Ref.Repo.Host)
			s.pending[name] = append(s.pending[name], issueQuery{seen: seen, task: t})
		}
	}
	inquiries := map[task.SourceName]inquiry{}
	for name, queries := range s.pending {
		inquiries[name] = func(ctx context.Context) (missed, error) { return p.askTracker(ctx, queries) }
	}
	for host, group := range onForge {
		s.pending[task.ForgeSource(host)] = nil
		inquiries[task.ForgeSource(host)] = func(ctx context.Context) (missed, error) { return p.askForge(ctx, host, group, tasks) }
	}
	return inquiries
}

// await returns once all sources have answered, or one has and the others take their time. It lists
// the tasks whose forge is not among those.
func (p *poller) await(s *survey) []*sighting {
	var impatient <-chan time.Time
	heard := standings{}
	for waiting := true; waiting && len(s.pending) > 0; {
		select {
		case answer := <-s.answers:
			for _, query := range s.pending[answer.from] {
				query.deliver()
			}
			delete(s.pending, answer.from)
			maps.Copy(heard, answer.standings)
			if impatient == nil {
				impatient = time.After(stragglerPatience)
			}
		case <-impatient:
			waiting = false
		}
	}
	for _, name := range slices.Sorted(maps.Keys(heard)) {
		source := heard[name]
		s.sources[name], p.unreachable[name] = source, source.Error != ""
		if source.Error != "" {
			p.problem(source.Error)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.sightings), func(seen *sighting) bool {
		_, pending := s.pending[seen.forge]
		return pending
	})
}

// consult asks a source unless it is to be left alone for now.
func (p *poller) consult(ctx context.Context, name task.SourceName, source task.Source, ask inquiry) standings {
	if !lifecycle.DueAfter(source.FailedAt, source.RetryAt, p.now()) && (source.Limited || !p.request.Now) {
		return standings{name: source}
	}
	misses, err := ask(ctx)
	standing := standings{name: {Answered: p.now()}}
	for what, reason := range misses {
		standing[what] = task.Source{Error: fmt.Sprintf("%s: %s", what, fault.Brief(reason))}
		if _, limited := errors.AsType[*fault.RateLimitError](reason); limited {
			err = reason
		}
	}
	if err != nil {
		source.Error, source.Failures, source.FailedAt = fault.Brief(err), source.Failures+1, p.now()
		source.RetryAt, source.Limited = p.now().Add(min(lifecycle.Backoff(source.Failures), longestSourceBackoff)), false
		if limit, limited := errors.AsType[*fault.RateLimitError](err); limited {
			source.RetryAt, source.Limited = limit.Until, true
		}
		return standings{name: source}
	}
	return standing
}

// askForge probes all of a host's tasks, and fetches those that have changed.
func (p *poller) askForge(ctx context.Context, host task.Host, group []*sighting, all []task.Task) (missed, error) {
	misses := missed{}
	miss := func(seen *sighting, err error) {
		if seen.task.Open() { // a merged task's repository may go without anyone minding
			misses[task.SourceName(seen.task.Remotes.Upstream.Repo.String())] = err
		}
	}
	probes := make([]forge.Probe, len(group))
	for i, seen := range group {
		probes[i] = probeFor(*seen.task)
	}
	probed, err := p.Forge.Probe(ctx, host, probes)
	if err != nil {
		return nil, err
	}
	var changed []*sighting
	var refs []task.PullRef
	for i, seen := range group {
		if probed[i].Err != nil {
			miss(seen, probed[i].Err)
			continue
		}
		s := p.view(*seen.task)
		ref, has := pullOf(s, probed[i].Value, all)
		if !has || seen.task.PR != nil && seen.task.PR.Ref.Is(ref) && s.UpToDate(probed[i].Value.Fingerprint) {
			seen.confirmed = true
			continue
		}
		changed, refs = append(changed, seen), append(refs, ref)
	}
	if len(refs) == 0 {
		return misses, nil
	}
	fetched, err := p.Forge.Fetch(ctx, host, refs)
	var bereft []*sighting
	for i, seen := range changed[:len(fetched)] {
		result := &fetched[i]
		if result.Err != nil {
			miss(seen, result.Err)
			continue
		}
		seen.confirmed = true
		if p.owns(ctx, *seen.task, result.Value) {
			result.Value = maskPull(result.Value)
			seen.pull = &result.Value
		}
		if seen.task.HasOpenPR() && result.Value.State == task.PullClosed {
			bereft = append(bereft, seen)
		}
	}
	if len(bereft) > 0 && err == nil {
		p.findReplacements(ctx, host, bereft, all)
	}
	return misses, err
}

// findReplacements spares the user the alarm about a pull request that was closed in favour of another.
// Should the forge fail, the next poll looks again.
func (p *poller) findReplacements(ctx context.Context, host task.Host, bereft []*sighting, all []task.Task) {
	again := make([]*sighting, len(bereft))
	for i, seen := range bereft {
		t := *seen.task
		t.PR = seen.pull
		again[i] = &sighting{task: &t}
	}
	_, _ = p.askForge(ctx, host, again, all)
	for i, seen := range bereft {
		if found := again[i].pull; found != nil && found.Ref.Number > seen.pull.Ref.Number {
			seen.pull = found
		}
	}
}

// issueQuery is one task's part in the asking of a tracker. The task may move on before the answer comes.
type issueQuery struct {
	seen   *sighting
	task   *task.Task
	answer *task.Issue
}

func (q issueQuery) deliver() {
	if now := q.seen.task.Issue; q.answer != nil && !q.seen.overtaken && now != nil && now.Ref == q.task.Issue.Ref {
		q.seen.issue, q.seen.pass.IssueKnown, q.seen.due = q.answer, true, true
	}
}

func watchIssue(s lifecycle.TaskView) tracker.Watch {
	known := s.Task.Issue
	return tracker.Watch{
		Ref: known.Ref, Since: s.SignalsSince(), Known: known,
		Reread: known.CommentFilter != s.Rules.QA.FailedComment, Statuses: s.Rules.Statuses(),
	}
}

func (p *poller) askTracker(ctx context.Context, queries []issueQuery) (missed, error) {
	watches := make([]tracker.Watch, len(queries))
	for i, query := range queries {
		watches[i] = watchIssue(p.view(*query.task))
	}
	observed, err := p.Trackers[watches[0].Ref.Tracker].Observe(ctx, watches)
	misses := missed{}
	for i := range observed {
		result, t := &observed[i], queries[i].task
		switch {
		case result.Err == nil:
			result.Value = maskIssue(result.Value)
			queries[i].answer = &result.Value
		case t.Open():
			if errors.Is(result.Err, fault.ErrNotFound) {
				result.Err = fmt.Errorf("%w; if it has moved, `pablo link %d ISSUE`", result.Err, t.ID)
			}
			misses[task.SourceName(fmt.Sprintf("issue %s of task %d", t.Label(), t.ID))] = result.Err
		}
	}
	return misses, err
}
