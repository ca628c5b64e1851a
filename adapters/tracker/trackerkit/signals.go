package trackerkit

import (
	"slices"

	"pablo/core/task"
	"pablo/core/tracker"
)

// Recall adds the signals of the last observation that pass keep and that the tracker no longer shows.
func Recall(issue *task.Issue, known *task.Issue, keep func(task.Signal) bool) {
	if known == nil {
		return
	}
	for _, old := range known.Signals {
		same := func(s task.Signal) bool { return s.Kind == old.Kind && s.Text == old.Text && s.At.Equal(old.At) }
		if keep(old) && !slices.ContainsFunc(issue.Signals, same) {
			issue.Signals = append(issue.Signals, old)
		}
	}
}

// NoteDifferences gives a signal to each label and status that is new since the last observation and
// has none. It bears the time of the issue's last edit, which is the latest that it can have come,
// and keeps that time from then on.
func NoteDifferences(issue *task.Issue, known task.Issue) {
	note := func(kind task.SignalKind, text string) {
		dated := func(s task.Signal) bool { return s.Kind == kind && s.Text == text && s.At.After(known.Updated) }
		if !slices.ContainsFunc(issue.Signals, dated) {
			issue.Signals = append(issue.Signals, task.Signal{Kind: kind, Text: text, At: issue.Updated})
		}
	}
	// With no edit in between, a difference is a label or status that was renamed or translated.
	if issue.Updated.After(known.Updated) {
		for _, label := range issue.Labels {
			if !slices.Contains(known.Labels, label) {
				note(task.LabelAdded, label)
			}
		}
		if issue.Status != known.Status {
			note(task.StatusEntered, issue.Status)
		}
	}
	Recall(issue, &known, func(s task.Signal) bool { return s.Kind != task.Commented })
}

// Since leaves the issue with the signals that the watch asks for, oldest first.
func Since(issue task.Issue, watch tracker.Watch) task.Issue {
	issue.Signals = slices.DeleteFunc(slices.Clone(issue.Signals), func(s task.Signal) bool {
		return watch.Since.IsZero() || s.At.Before(watch.Since)
	})
	slices.SortStableFunc(issue.Signals, func(a, b task.Signal) int { return a.At.Compare(b.At) })
	return issue
}
