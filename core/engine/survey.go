package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"pablo/core/lifecycle"
	"pablo/core/task"
)

// longestSourceBackoff keeps a laptop that is back online from waiting long.
const longestSourceBackoff = 4 * time.Minute

// sighting is what one poll has learnt about one task.
type sighting struct {
	task task.Task
	// confirmed is set when the forge has answered for the task: with pull, or that nothing has changed.
	confirmed bool
	pull      *task.PullRequest
	issue     *task.Issue
	pass      *lifecycle.Pass
}

type survey struct {
	sightings []*sighting
	sources   map[task.SourceName]task.Source
}

// missed maps what a source could not answer for, such as one repository, to the reason.
type missed map[task.SourceName]error

// inquiry asks one source about its tasks.
type inquiry func(context.Context) (missed, error)

func forgeSource(host task.Host) task.SourceName { return task.SourceName(host) }

func trackerSource(tracker task.Tracker, host task.Host) task.SourceName {
	if host == "" {
		return task.SourceName(tracker)
	}
	return task.SourceName(host + " issues")
}

// survey asks all sources at once. Each fails and backs off by itself.
func (p *poll) survey(ctx context.Context) (survey, error) {
	tasks, shared, err := p.tasksAndShared()
	if err != nil {
		return survey{}, err
	}
	result := survey{sources: map[task.SourceName]task.Source{}}
	for _, t := range tasks {
		if p.request.Project == "" || t.Project == p.request.Project {
			result.sightings = append(result.sightings, &sighting{task: t})
		}
	}
	var asking sync.WaitGroup
	var recording sync.Mutex
	for name, ask := range p.inquiries(result.sightings, tasks) {
		asking.Go(func() {
			answers := p.consult(ctx, name, shared.Sources[name], ask)
			recording.Lock()
			defer recording.Unlock()
			maps.Copy(result.sources, answers)
		})
	}
	asking.Wait()
	for _, name := range slices.Sorted(maps.Keys(result.sources)) {
		if source := result.sources[name]; source.Error != "" {
			p.unreachable[name] = true
			p.problem(source.Error)
		}
	}
	return result, nil
}

func (p *poll) inquiries(sightings []*sighting, all []task.Task) map[task.SourceName]inquiry {
	onForge, onTracker := map[task.Host][]*sighting{}, map[task.SourceName][]*sighting{}
	for _, seen := range sightings {
		t := seen.task
		if !p.subject(t).Watched() {
			continue
		}
		host := t.Remotes.Upstream.Repo.Host
		onForge[host] = append(onForge[host], seen)
		if t.Issue != nil && p.Trackers[t.Issue.Ref.Tracker] != nil {
			name := trackerSource(t.Issue.Ref.Tracker, t.Issue.Ref.Repo.Host)
			onTracker[name] = append(onTracker[name], seen)
		}
	}
	inquiries := map[task.SourceName]inquiry{}
	for host, group := range onForge {
		inquiries[forgeSource(host)] = func(ctx context.Context) (missed, error) { return p.askForge(ctx, host, group, all) }
	}
	for name, group := range onTracker {
		inquiries[name] = func(ctx context.Context) (missed, error) { return p.askTracker(ctx, group) }
	}
	return inquiries
}

// consult asks a source unless it is to be left alone for now, and returns its new standing.
func (p *poll) consult(ctx context.Context, name task.SourceName, source task.Source, ask inquiry) map[task.SourceName]task.Source {
	if !lifecycle.Due(source.RetryAt, p.now()) && (source.Limited || !p.request.Now) {
		return map[task.SourceName]task.Source{name: source}
	}
	misses, err := ask(ctx)
	standing := map[task.SourceName]task.Source{name: {Answered: p.now()}}
	for what, reason := range misses {
		standing[what] = task.Source{Error: fmt.Sprintf("%s: %s", what, brief(reason))}
		if _, limited := errors.AsType[*RateLimitError](reason); limited {
			err = reason
		}
	}
	if err != nil {
		source.Error, source.Failures = brief(err), source.Failures+1
		source.RetryAt, source.Limited = p.now().Add(min(lifecycle.Backoff(source.Failures), longestSourceBackoff)), false
		if limit, limited := errors.AsType[*RateLimitError](err); limited {
			source.RetryAt, source.Limited = limit.Until, true
		}
		return map[task.SourceName]task.Source{name: source}
	}
	return standing
}

// askForge probes all of a host's tasks, and fetches those that have changed.
func (p *poll) askForge(ctx context.Context, host task.Host, group []*sighting, all []task.Task) (missed, error) {
	misses := missed{}
	miss := func(seen *sighting, err error) {
		if seen.task.Open() { // a merged task's repository may go without anyone minding
			misses[task.SourceName(seen.task.Remotes.Upstream.Repo.String())] = err
		}
	}
	probes := make([]Probe, len(group))
	for i, seen := range group {
		probes[i] = probeFor(seen.task)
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
		s := p.subject(seen.task)
		ref, has := pullOf(s, probed[i].Value, all)
		if !has || seen.task.PR != nil && seen.task.PR.Ref.Is(ref) && s.Current(probed[i].Value.Fingerprint) {
			seen.confirmed = true
			continue
		}
		changed, refs = append(changed, seen), append(refs, ref)
	}
	if len(refs) == 0 {
		return misses, nil
	}
	fetched, err := p.Forge.Fetch(ctx, host, refs)
	for i, result := range fetched {
		if result.Err != nil {
			miss(changed[i], result.Err)
			continue
		}
		pull := maskPull(result.Value)
		changed[i].pull, changed[i].confirmed = &pull, true
	}
	return misses, err
}

// probeFor asks about the task's pull request, and about its branch while a new one could turn up.
func probeFor(t task.Task) Probe {
	probe := Probe{Repo: t.Remotes.Upstream.Repo}
	if t.PR != nil {
		probe.Number = t.PR.Ref.Number
	}
	if t.PR == nil || t.PR.State == task.PullClosed {
		probe.Branch = t.Branch
	}
	return probe
}

// pullOf says which pull request is the task's, going by the answer to probeFor.
func pullOf(s lifecycle.Subject, probed Probed, all []task.Task) (task.PullRef, bool) {
	taken := func(ref task.PullRef) bool {
		return slices.ContainsFunc(all, func(other task.Task) bool {
			return other.ID != s.Task.ID && other.PR != nil && other.PR.Ref.Is(ref) && (other.Open() || other.PR.State != task.PullOpen)
		})
	}
	if own, found := s.OwnCandidate(probed.Candidates, taken); found {
		return own.Ref, true
	}
	if s.Task.PR != nil {
		return s.Task.PR.Ref, true
	}
	return task.PullRef{}, false
}

func watchIssue(s lifecycle.Subject) IssueWatch {
	known := s.Task.Issue
	return IssueWatch{
		Ref: known.Ref, Since: s.SignalsSince(), Known: known,
		Reread: known.Sieve != s.Rules.QA.FailedComment, Statuses: s.Rules.Statuses(),
	}
}

func (p *poll) askTracker(ctx context.Context, group []*sighting) (missed, error) {
	watches := make([]IssueWatch, len(group))
	for i, seen := range group {
		watches[i] = watchIssue(p.subject(seen.task))
	}
	observed, err := p.Trackers[watches[0].Ref.Tracker].Observe(ctx, watches)
	misses := missed{}
	for i, result := range observed {
		switch t := group[i].task; {
		case result.Err == nil:
			issue := maskIssue(result.Value)
			group[i].issue = &issue
		case !t.Open():
		case errors.Is(result.Err, ErrNotFound):
			misses[task.SourceName(fmt.Sprintf("issue %s of task %d", t.Label(), t.ID))] = fmt.Errorf("%w; if it has moved, `pablo link %d ISSUE`", result.Err, t.ID)
		default:
			misses[task.SourceName(fmt.Sprintf("issue %s of task %d", t.Label(), t.ID))] = result.Err
		}
	}
	return misses, err
}
