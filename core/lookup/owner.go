package lookup

import (
	"slices"
	"strings"

	"pablo/core/task"
)

// OwnerOfPull finds the open task that has the pull request, or will find it by its branch.
func OwnerOfPull(tasks []task.Task, pull task.PullSummary) (task.Task, bool) {
	for _, t := range tasks {
		byBranch := !t.HasOpenPR() && t.RemoteBranch() == pull.Branch && t.Remotes.Upstream.Repo.Is(pull.Ref.Repo) &&
			strings.EqualFold(t.Remotes.Push.Repo.Owner, pull.HeadOwner)
		if t.Open() && (byBranch || t.PR != nil && t.PR.Is(pull)) {
			return t, true
		}
	}
	return task.Task{}, false
}

// RemoteOf finds the remote of an owner's copy of the repository. Without one, it has no name.
func RemoteOf(remotes task.Remotes, owner string) (remote task.Remote, found bool) {
	for _, remote := range []task.Remote{remotes.Push, remotes.Upstream} {
		if strings.EqualFold(remote.Repo.Owner, owner) {
			return remote, true
		}
	}
	fork := remotes.Upstream.Repo
	fork.Owner = owner
	return task.Remote{Repo: fork}, false
}

// OwnerOfIssue finds the project's open task that has the issue.
func OwnerOfIssue(tasks []task.Task, project task.Project, ref task.IssueRef) (task.Task, bool) {
	i := slices.IndexFunc(tasks, func(t task.Task) bool {
		return t.Open() && t.Project == project && t.Issue != nil && t.Issue.Ref.Is(ref)
	})
	if i < 0 {
		return task.Task{}, false
	}
	return tasks[i], true
}

// HasBranch reports whether an open task has the local branch.
func HasBranch(tasks []task.Task, clone string, branch task.Branch) bool {
	return slices.ContainsFunc(tasks, func(t task.Task) bool { return t.Open() && t.Clone == clone && t.Branch == branch })
}
