package agent

import "pablo/core/task"

// Briefing is the evidence that pablo has gathered for one run. Parts that do not apply are empty.
type Briefing struct {
	Task task.Task
	// Cause is why the run was launched.
	Cause task.Cause
	Issue *task.IssueText
	// Related is what the issue links to.
	Related task.Related
	// Description is the pull request's.
	Description string
	// Failures are the failing checks, and Passed those beside them.
	Failures []Failure
	Passed   []task.Check
	// Tested is what QA was given.
	Tested task.Tested
	// Earlier is the same agent's last run that has a report.
	Earlier *task.Run
	// Reviews are the ones that counted, and Threads their inline conversations, with all others that are open.
	Reviews []task.WrittenReview
	Threads []task.Thread
	// Remarks are the plain comments on the pull request that are not among Comments.
	Remarks []task.Comment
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

// Attachment is a long text: a part for the prompt, and a file with the rest.
type Attachment struct {
	Excerpt string
	Path    string
}
