package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/adapters/forge/forgekit"
	"pablo/core/forge"
	"pablo/core/task"
)

// An issue is open or closed. Any other status is a label, as the lists of GitLab's boards are.
const (
	statusOpen   = "open"
	statusClosed = "closed"
)

func statusOf(state string) string {
	if strings.EqualFold(state, statusClosed) {
		return statusClosed
	}
	return statusOpen
}

// splitScope takes "workflow::In review" apart. A plain label has no scope.
func splitScope(label string) (scope, name string) {
	if at := strings.LastIndex(label, "::"); at >= 0 {
		return label[:at], label[at+len("::"):]
	}
	return "", label
}

func standsFor(label, status string) bool {
	_, name := splitScope(label)
	return strings.EqualFold(label, status) || strings.EqualFold(name, status)
}

// withLabelStatuses has an issue enter each of the statuses as it gets its label. An open one is in the last that it still has.
func withLabelStatuses(issue task.Issue, statuses []string) task.Issue {
	statusFor := func(label string) (string, bool) {
		i := slices.IndexFunc(statuses, func(status string) bool {
			return standsFor(label, status) && !strings.EqualFold(status, statusOpen) && !strings.EqualFold(status, statusClosed)
		})
		if i < 0 {
			return "", false
		}
		return statuses[i], true
	}
	held := slices.Clone(issue.Labels)
	for _, signal := range byTime(slices.Clone(issue.Signals)) {
		if status, is := statusFor(signal.Text); is && signal.Kind == task.LabelAdded {
			if slices.Contains(issue.Labels, signal.Text) {
				held = append(held, signal.Text)
			}
			signal.Kind, signal.Text = task.StatusEntered, status
			issue.Signals = append(issue.Signals, signal)
		}
	}
	for _, label := range held {
		if status, is := statusFor(label); is && issue.Status != statusClosed {
			issue.Status = status
		}
	}
	return issue
}

// SetStatus opens or closes an issue, or gives it the label of that name. Where there is none for "Done", that means closed.
func (i *Issues) SetStatus(ctx context.Context, ref task.IssueRef, status string) (changed bool, _ error) {
	node, err := askItem[issueNode](ctx, i.client, inIssue(ref, issueFields))
	var change object
	if err == nil {
		change, err = i.changeTo(ctx, node.issue(ref), strings.TrimSpace(status))
	}
	if err == nil && change != nil {
		err = i.do(ctx, ref.Repo, "PUT", issuePath(ref), change)
	}
	return err == nil && change != nil, forgekit.About(issueName(ref), err)
}

// changeTo is nil if the issue has the status already.
func (i *Issues) changeTo(ctx context.Context, issue task.Issue, status string) (object, error) {
	state := strings.ToLower(status)
	if state != statusOpen && state != statusClosed {
		labels, err := i.labelsOf(ctx, issue.Ref.Repo)
		if err != nil {
			return nil, err
		}
		labels = slices.DeleteFunc(labels, func(label forge.Label) bool { return !standsFor(label.Name, status) })
		if exact := slices.IndexFunc(labels, func(label forge.Label) bool { return strings.EqualFold(label.Name, status) }); exact >= 0 {
			labels = labels[exact : exact+1]
		}
		switch {
		case len(labels) == 1:
			return relabel(issue, labels[0]), nil
		case len(labels) > 1:
			return nil, fmt.Errorf("the status %q could be the label %s or %s; give it with its scope", status, labels[0].Name, labels[1].Name)
		case state != "done":
			return nil, fmt.Errorf("it has no status %q but open and closed; make a label of that name, or correct the name", status)
		}
		state = statusClosed
	}
	if issue.Status == state {
		return nil, nil
	}
	return object{"state_event": map[string]string{statusOpen: "reopen", statusClosed: "close"}[state]}, nil
}

// relabel takes the others of the label's scope off, which GitLab does by itself only with a licence.
func relabel(issue task.Issue, label forge.Label) object {
	if slices.Contains(issue.Labels, label.Name) {
		return nil
	}
	scope, _ := splitScope(label.Name)
	others := slices.DeleteFunc(slices.Clone(issue.Labels), func(other string) bool {
		theirs, _ := splitScope(other)
		return scope == "" || theirs != scope
	})
	return object{"add_labels": label.ID, "remove_labels": strings.Join(others, ",")}
}
