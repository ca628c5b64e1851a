package agent

import "pablo/core/task"

// Briefing is the evidence that pablo has gathered for one run. Parts that do not apply are empty.
type Briefing struct {
	Task task.Task
	// Cause is why the run was launched.
	Cause task.Cause
	Issue *task.IssueText
	// Failures are the failing checks.
	Failures []Failure
	// Reviews are the ones that counted, and Threads their inline conversations.
	Reviews []task.WrittenReview
	Threads []task.Thread
	// Comments are those on the issue and the pull request since the QA baseline.
	Comments []task.Comment
	// Diff is the branch's change against its base, or with Uncommitted, the worktree's against its last commit.
	Diff        Attachment
	Uncommitted bool
	// Sections are what the job has to add.
	Sections []Section
	// Gaps say what could not be gathered, and why.
	Gaps []string
}

// Failure is a failing check with its log, if that could be read.
type Failure struct {
	Check task.Check
	Log   Attachment
}

// Attachment is a long text: a part for the prompt, and a file with the rest.
type Attachment struct {
	Excerpt string
	Path    string
}
