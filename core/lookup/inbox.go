package lookup

import (
	"slices"
	"strings"

	"pablo/core/task"
)

// Unclaimed is the inbox less what has a task, and less what is another project's if one is named.
func Unclaimed(inbox task.Inbox, tasks []task.Task, project task.Project) task.Inbox {
	index := indexTasks(tasks)
	inbox.Items = slices.DeleteFunc(slices.Clone(inbox.Items), func(item task.InboxItem) bool {
		if project != "" && item.Project != project {
			return true
		}
		return slices.ContainsFunc(index.candidates(item), func(i int) bool { return claims(tasks[i:i+1], item, inbox) })
	})
	return inbox
}

func claims(one []task.Task, item task.InboxItem, inbox task.Inbox) (claimed bool) {
	// A list from before a task was merged may still show its work as open.
	t := &one[0]
	mergedSince := !t.Open() && t.Ending.Merged && t.Since.After(inbox.Fetched)
	if item.Pull != nil {
		_, claimed = OwnerOfPull(one, *item.Pull)
		return claimed || mergedSince && t.PR.Is(*item.Pull)
	}
	_, claimed = OwnerOfIssue(one, item.Project, item.Issue.Ref)
	return claimed || mergedSince && t.Issue != nil && t.Issue.Ref.Is(item.Issue.Ref)
}

// taskIndex holds positions in a list of tasks, so that no view compares every item with every task.
type taskIndex struct {
	byNumber map[int][]int
	byBranch map[task.Branch][]int
	// byIssue has an issue under its key and under its id, since either may say that two are the same.
	byIssue map[string][]int
}

func indexTasks(tasks []task.Task) taskIndex {
	index := taskIndex{map[int][]int{}, map[task.Branch][]int{}, map[string][]int{}}
	for i := range tasks {
		t := &tasks[i]
		if !t.HasOpenPR() {
			index.byBranch[t.Branch] = append(index.byBranch[t.Branch], i)
		}
		if t.PR != nil {
			index.byNumber[t.PR.Ref.Number] = append(index.byNumber[t.PR.Ref.Number], i)
		}
		if t.Issue != nil {
			for _, name := range issueNames(t.Issue.Ref) {
				index.byIssue[name] = append(index.byIssue[name], i)
			}
		}
	}
	return index
}

func (x taskIndex) candidates(item task.InboxItem) (found []int) {
	if item.Pull != nil {
		return slices.Concat(x.byNumber[item.Pull.Ref.Number], x.byBranch[item.Pull.Branch])
	}
	for _, name := range issueNames(item.Issue.Ref) {
		found = append(found, x.byIssue[name]...)
	}
	return found
}

func issueNames(ref task.IssueRef) []string {
	return slices.DeleteFunc([]string{strings.ToUpper(string(ref.Key)), ref.ID}, func(name string) bool { return name == "" })
}
