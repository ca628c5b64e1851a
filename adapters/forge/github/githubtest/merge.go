package githubtest

import (
	"slices"
	"strings"

	"pablo/core/task"
)

// The changes that merge.
const (
	Merged      Mutation = "merge"
	AutoMergeOn Mutation = "auto-merge"
	Enqueued    Mutation = "enqueue"
)

// SetMergeOptions replaces the repository's settings, which begin with every method, squash as the usual one, and auto-merge.
func (r *Repo) SetMergeOptions(options task.MergeOptions) {
	defer r.s.lock()()
	r.merging = &options
}

func (r *Repo) mergeOptions() task.MergeOptions {
	if r.merging != nil {
		return *r.merging
	}
	return task.MergeOptions{Methods: []task.MergeMethod{task.Squash, task.MergeCommit, task.RebaseMerge}, Usual: task.Squash, Auto: true}
}

func (r *Repo) showMergeOptions() object {
	options, permission := r.mergeOptions(), "WRITE"
	if options.Forbidden {
		permission = "READ"
	}
	return object{
		"squashMergeAllowed": slices.Contains(options.Methods, task.Squash), "mergeCommitAllowed": slices.Contains(options.Methods, task.MergeCommit),
		"rebaseMergeAllowed": slices.Contains(options.Methods, task.RebaseMerge), "autoMergeAllowed": options.Auto,
		"viewerDefaultMergeMethod": strings.ToUpper(string(options.Usual)), "viewerPermission": permission,
	}
}

// checkMerge refuses what GitHub refuses of a merge and of auto-merge alike.
func (p *Pull) checkMerge(input arguments) *problem {
	options := p.repo.mergeOptions()
	p.method = task.MergeMethod(strings.ToLower(input.Text("mergeMethod")))
	switch expected := task.SHA(input.Text("expectedHeadOid")); {
	case p.state != open, p.draft, p.conflicting:
		return problemf(unprocessable, "Pull Request is not mergeable")
	case expected != "" && expected != p.follow():
		return problemf(unprocessable, "Head branch was modified. Review and try the merge again.")
	case !options.Queue && !slices.Contains(options.Methods, p.method):
		return problemf(unprocessable, "That merge method is not allowed on this repository.")
	}
	return nil
}

func (p *Pull) askMerge(input arguments) *problem {
	if refused := p.checkMerge(input); refused != nil {
		return refused
	}
	if p.mergeState() != "CLEAN" || p.repo.mergeOptions().Queue {
		return problemf(unprocessable, "Repository rule violations found")
	}
	p.merge(User)
	return nil
}

func (p *Pull) askAutoMerge(input arguments) *problem {
	switch refused, clean := p.checkMerge(input), p.mergeState() == "CLEAN"; {
	case refused != nil:
		return refused
	case !p.repo.mergeOptions().Auto:
		return problemf(unprocessable, "Auto merge is not allowed for this repository")
	case clean && !p.repo.mergeOptions().Queue:
		return problemf(unprocessable, "Pull request is in clean status")
	default:
		p.queued, p.autoMerge, p.updated = clean, !clean, p.repo.s.tick()
		return nil
	}
}

func (p *Pull) askEnqueue(input arguments) *problem {
	if refused := p.checkMerge(input); refused != nil {
		return refused
	}
	if p.mergeState() != "CLEAN" || !p.repo.mergeOptions().Queue {
		return problemf(unprocessable, "Pull request is not mergeable yet")
	}
	p.queued, p.updated = true, p.repo.s.tick()
	return nil
}

// Method is the one that the user last asked to merge it with.
func (p *Pull) Method() task.MergeMethod {
	defer p.repo.s.lock()()
	return p.method
}

// Dequeue takes it out of the merge queue, for a reason such as "failed_checks".
func (p *Pull) Dequeue(by task.Login, reason string) {
	defer p.repo.s.lock()()
	p.queued = false
	p.record("RemovedFromMergeQueueEvent", by, reason)
}
