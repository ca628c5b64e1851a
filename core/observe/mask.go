package observe

import (
	"pablo/core/task"
	"pablo/core/text"
)

// MaskPull keeps secrets that people have pasted out of the store. It also makes empty lists nil, as
// they come back from there, so that a quiet task compares equal.
func MaskPull(pull task.PullRequest) task.PullRequest {
	pull.Title, pull.Activity = text.MaskSecrets(pull.Title), maskActivity(pull.Activity)
	pull.Checks, pull.Reviews = append([]task.Check(nil), pull.Checks...), append([]task.Review(nil), pull.Reviews...)
	for i, check := range pull.Checks {
		pull.Checks[i].Description, pull.Checks[i].URL = text.MaskSecrets(check.Description), text.MaskSecrets(check.URL)
	}
	if talk := pull.Discussion; talk != nil {
		pull.Discussion = &task.Discussion{Comments: maskComments(talk.Comments), PendingReview: talk.PendingReview}
		for _, review := range talk.Reviews {
			review.Body = text.MaskSecrets(review.Body)
			pull.Discussion.Reviews = append(pull.Discussion.Reviews, review)
		}
		for _, thread := range talk.Threads {
			thread.Code, thread.Comments = text.MaskSecrets(thread.Code), maskComments(thread.Comments)
			pull.Discussion.Threads = append(pull.Discussion.Threads, thread)
		}
	}
	return pull
}

func maskComments(comments []task.Comment) (masked []task.Comment) {
	for _, comment := range comments {
		comment.Body = text.MaskSecrets(comment.Body)
		masked = append(masked, comment)
	}
	return masked
}

// MaskIssue keeps secrets that people have pasted out of the store.
func MaskIssue(issue task.Issue) task.Issue {
	issue.Title, issue.Activity = text.MaskSecrets(issue.Title), maskActivity(issue.Activity)
	return issue
}

func maskActivity(activity task.Activity) task.Activity {
	masked := task.Activity{Labels: append([]string(nil), activity.Labels...)}
	for _, signal := range activity.Signals {
		signal.Text = text.MaskSecrets(signal.Text)
		masked.Signals = append(masked.Signals, signal)
	}
	return masked
}
