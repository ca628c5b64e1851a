package observe

import (
	"context"

	"pablo/core/forge"
	"pablo/core/task"
)

// ChangedPulls asks the forges alone, about the open tasks of some projects, and returns the pull requests that it had to fetch.
func (o *Observer) ChangedPulls(ctx context.Context, tasks []task.Task, last Sources, projects map[task.Project]bool) (_ map[task.ID]*Observation, problems []string) {
	groups := map[task.Host][]*Observation{}
	for _, t := range tasks {
		if t.Open() && projects[t.Project] {
			host := t.Remotes.Upstream.Repo.Host
			groups[host] = append(groups[host], &Observation{Task: &t})
		}
	}
	changed := map[task.ID]*Observation{}
	for host, group := range groups {
		name := task.ForgeSource(host)
		ask := func(ctx context.Context) (missed, error) { return o.askForge(ctx, host, group, tasks, nil) }
		for _, source := range o.askUnlessBackingOff(ctx, name, last[name], true, ask) {
			if source.Error != "" {
				problems = append(problems, source.Error)
			}
		}
		for _, seen := range group {
			if seen.Pull != nil {
				changed[seen.Task.ID] = seen
			}
		}
	}
	return changed, problems
}

// askForge probes all of a host's tasks, and fetches those that have changed. requests, if set, are asked for with the probes.
func (o *Observer) askForge(ctx context.Context, host task.Host, group []*Observation, all []task.Task, requests *requestsQuery) (missed, error) {
	misses := missed{}
	miss := func(seen *Observation, err error) {
		if seen.Task.Open() { // a merged task's repository may go without anyone minding
			misses[task.SourceName(seen.Task.Remotes.Upstream.Repo.String())] = err
		}
	}
	probes := make([]forge.Probe, len(group))
	for i, seen := range group {
		probes[i] = probeFor(*seen.Task)
	}
	var project task.Project
	if requests != nil {
		project, probes = requests.projects[0], append(probes, forge.Probe{Requests: &requests.RequestsProbe})
	} else {
		project = group[0].Task.Project
	}
	ask := o.forge(project, host) // a host has one forge
	probed, err := ask.Probe(ctx, host, probes)
	if err != nil {
		return nil, err
	}
	switch last := probed[len(probed)-1]; {
	case requests == nil:
	case last.Err != nil:
		misses[task.SourceName("requests for your review on "+host)] = last.Err
	default:
		requests.take(last.Value.Requests, group)
	}
	var changed []*Observation
	var refs []task.PullRef
	for i, seen := range group {
		if probed[i].Err != nil {
			miss(seen, probed[i].Err)
			continue
		}
		s := o.ledger.View(*seen.Task)
		ref, has := pullOf(s, probed[i].Value, all)
		if !has || seen.Task.PR != nil && seen.Task.PR.Ref.Is(ref) && s.UpToDate(probed[i].Value.Fingerprint) {
			seen.Confirmed = true
			continue
		}
		changed, refs = append(changed, seen), append(refs, ref)
	}
	if len(refs) == 0 {
		return misses, nil
	}
	fetched, err := o.fetch(ctx, ask, host, changed, refs)
	var closed []*Observation
	for i, seen := range changed[:len(fetched)] {
		result := &fetched[i]
		if result.Err != nil {
			miss(seen, result.Err)
			continue
		}
		seen.Confirmed = true
		if o.owns(ctx, *seen.Task, result.Value) {
			result.Value = MaskPull(result.Value)
			seen.Pull = &result.Value
		}
		if seen.Task.HasOpenPR() && result.Value.State == task.PullClosed {
			closed = append(closed, seen)
		}
	}
	if len(closed) > 0 && err == nil {
		o.findReplacements(ctx, host, closed, all)
	}
	return misses, err
}

// fetch builds on what is stored where the forge can. The fetch that comes after some quiet minutes reads all.
func (o *Observer) fetch(ctx context.Context, ask forge.Reader, host task.Host, changed []*Observation, refs []task.PullRef) ([]task.Result[task.PullRequest], error) {
	refetcher, can := ask.(forge.Refetcher)
	if !can {
		return ask.Fetch(ctx, host, refs)
	}
	known := make([]*task.PullRequest, len(refs))
	for i, seen := range changed {
		if t := seen.Task; t.PR != nil && t.PR.Ref.Is(refs[i]) && o.ledger.View(*t).FetchedLately() {
			known[i] = new(*t.PR)
			known[i].Discussion, _ = o.ledger.Discussion(t.ID) // without it, all of that is read
		}
	}
	return refetcher.Refetch(ctx, host, refs, known)
}

// findReplacements spares the user the alarm about a pull request that was closed in favour of another.
// Should the forge fail, the next poll looks again.
func (o *Observer) findReplacements(ctx context.Context, host task.Host, closed []*Observation, all []task.Task) {
	again := make([]*Observation, len(closed))
	for i, seen := range closed {
		t := *seen.Task
		t.PR = seen.Pull
		again[i] = &Observation{Task: &t}
	}
	_, _ = o.askForge(ctx, host, again, all, nil)
	for i, seen := range closed {
		if found := again[i].Pull; found != nil && found.Ref.Number > seen.Pull.Ref.Number {
			seen.Pull = found
		}
	}
}
