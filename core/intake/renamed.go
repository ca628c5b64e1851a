package intake

import (
	"context"
	"slices"

	"pablo/core/lookup"
	"pablo/core/task"
	"pablo/core/tracker"
)

// A repository that was renamed or transferred answers to all the names that it has had, so a URL, a remote and
// a task may each use another. Only the forge can tell, and it is asked only once names have failed to match.

// sameRepo never asks a host that is not the project's. If the forge cannot say, the two are different.
func (in *Intake) sameRepo(ctx context.Context, project task.Project, own, other task.Repo) bool {
	if own.Name == "" || !own.Host.Is(other.Host) {
		return false
	}
	if own.Is(other) {
		return true
	}
	ids, err := in.forge(project, own.Host).RepoIDs(ctx, own.Host, []task.Repo{own, other})
	return err == nil && ids[0].Err == nil && ids[0] == ids[1]
}

// projectsFor lists the projects whose upstream is the repository.
func (in *Intake) projectsFor(ctx context.Context, projects lookup.Projects, repo task.Repo) []lookup.Repository {
	if named := projects.OfRepo(repo); len(named) > 0 {
		return named
	}
	return slices.DeleteFunc(slices.Clone(projects.All), func(s lookup.Repository) bool { return !in.sameRepo(ctx, s.Name, s.Remotes.Upstream.Repo, repo) })
}

// TaskAt finds the open task that has the pull request or issue at a URL, under any name of its repository.
// With no project, it looks in all. It changes nothing.
func (in *Intake) TaskAt(ctx context.Context, url string, project task.Project) (_ task.Task, found bool, _ error) {
	tasks, err := in.ledger.Tasks()
	for _, t := range tasks {
		if t.Open() && (project == "" || t.Project == project) && (in.hasPull(ctx, t, url) || in.hasIssue(ctx, t, url)) {
			return t, true, nil
		}
	}
	return task.Task{}, false, err
}

func (in *Intake) hasPull(ctx context.Context, t task.Task, url string) bool {
	ref, isPull := in.forge(t.Project, t.Host()).ParsePull(url)
	return isPull && t.PR != nil && t.PR.Ref.Number == ref.Number && in.sameRepo(ctx, t.Project, t.PR.Ref.Repo, ref.Repo)
}

func (in *Intake) hasIssue(ctx context.Context, t task.Task, url string) bool {
	if t.Issue == nil || in.trackers[t.Issue.Ref.Tracker] == nil {
		return false
	}
	own := t.Issue.Ref
	ref, isIssue := in.trackers[own.Tracker].Parse(url, tracker.Scope{Repo: own.Repo})
	return isIssue && own.Key == ref.Key && in.sameRepo(ctx, t.Project, own.Repo, ref.Repo)
}
