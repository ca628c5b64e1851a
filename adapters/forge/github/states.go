package github

import (
	"cmp"

	"pablo/core/task"
)

// This file translates GitHub's enums into pablo's states.

// checkState takes a commit status's state, or a check run's status and conclusion.
func checkState(status, conclusion string) task.CheckState {
	if status == "COMPLETED" {
		status = conclusion
	}
	return cmp.Or(checkStates[status], task.CheckPending)
}

var checkStates = map[string]task.CheckState{
	"SUCCESS":         task.CheckSuccess,
	"NEUTRAL":         task.CheckNeutral,
	"SKIPPED":         task.CheckSkipped,
	"FAILURE":         task.CheckFailure,
	"ERROR":           task.CheckError,
	"TIMED_OUT":       task.CheckTimedOut,
	"STARTUP_FAILURE": task.CheckStartupFailure,
	"ACTION_REQUIRED": task.CheckActionRequired,
	"CANCELLED":       task.CheckCancelled,
	"STALE":           task.CheckStale,
	"EXPECTED":        task.CheckExpected,
	"REQUESTED":       task.CheckRequested,
	"WAITING":         task.CheckWaiting,
	"QUEUED":          task.CheckQueued,
	"IN_PROGRESS":     task.CheckInProgress,
}

// unsentReview is the state of a review that the user has begun, which nobody else can see.
const unsentReview = "PENDING"

func reviewState(state string) task.ReviewState {
	switch state {
	case "APPROVED":
		return task.ReviewApproved
	case "CHANGES_REQUESTED":
		return task.ReviewChangesRequested
	case "DISMISSED":
		return task.ReviewDismissed
	}
	return task.ReviewCommented
}

func reviewDecision(decision string) task.ReviewDecision {
	switch decision {
	case "APPROVED":
		return task.DecidedApproved
	case "CHANGES_REQUESTED":
		return task.DecidedChangesRequested
	case "REVIEW_REQUIRED":
		return task.DecidedReviewRequired
	}
	return ""
}

func mergeState(status string) task.MergeState {
	switch status {
	case "BEHIND":
		return task.MergeBehind
	case "BLOCKED", "DIRTY", "DRAFT":
		return task.MergeBlocked
	case "CLEAN", "UNSTABLE", "HAS_HOOKS":
		return task.MergeAllowed
	}
	return task.MergeUndecided
}

func mergeability(state string) task.Mergeability {
	switch state {
	case "MERGEABLE":
		return task.Mergeable
	case "CONFLICTING":
		return task.Conflicting
	}
	return task.MergeUnknown
}
