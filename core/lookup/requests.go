package lookup

import (
	"slices"

	"pablo/core/task"
)

// Awaited lists the requests for review in one project, or in all, less those that a task knows to be answered or over since the poll.
func Awaited(stored task.ReviewRequests, tasks []task.Task, project task.Project) (requests []task.ReviewRequest) {
	for _, request := range stored.Waiting {
		if project != "" && !stored.Upstreams[project].Repo.Is(request.Pull.Ref.Repo) {
			continue
		}
		if project != "" { // the projects of a monorepo share their pull requests
			request.Project = project
		}
		if t := reviewOf(tasks, request); t == nil || t.HasOpenPR() && !t.Reviewing.Last.At.After(request.Since) {
			requests = append(requests, request)
		}
	}
	return requests
}

// WithoutTask leaves out the requests that the user has begun to review.
func WithoutTask(requests []task.ReviewRequest, tasks []task.Task) []task.ReviewRequest {
	return slices.DeleteFunc(slices.Clone(requests), func(request task.ReviewRequest) bool { return reviewOf(tasks, request) != nil })
}

func reviewOf(tasks []task.Task, request task.ReviewRequest) *task.Task {
	for i := range tasks {
		// Copying a task is costly, so its fields are read in place.
		if t := &tasks[i]; t.Reviewing.Head != "" && t.State != task.Closed && t.PR.Is(request.Pull) {
			return t
		}
	}
	return nil
}
