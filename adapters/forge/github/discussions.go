package github

import (
	"cmp"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/text"
)

// discussionFields are the first pages of what was written on a pull request.
type discussionFields struct {
	Body                    string
	ClosingIssuesReferences list[placeNode] `gh:"optional"`
	Reviews                 *page[reviewNode]
	ReviewThreads           page[threadNode]
	Comments                page[commentNode]
}

// read goes through every page, since bots can bury a person's words overnight.
func (n discussionFields) read(in *inquiry, ref task.PullRef, talk *task.Discussion) error {
	if n.Reviews == nil && !in.withholds("reviews") {
		return incomplete("reviews")
	}
	talk.Body = text.Clean(n.Body)
	for _, issue := range n.ClosingIssuesReferences.Nodes {
		talk.Closes = append(talk.Closes, issue.ref(ref.Repo.Host))
	}
	vars := numberVars(ref.Repo, ref.Number)
	in.then(func() { markReplies(talk) })
	return cmp.Or(
		knownReviews(in, talk).read(paging(in, opReviews, vars, itemPage[reviewNode], keepReviews(talk)), *cmp.Or(n.Reviews, new(page[reviewNode]))),
		knownThreads(in, talk).read(paging(in, opThreads, vars, itemPage[threadNode], keepThreads(in, talk)), n.ReviewThreads),
		knownComments(in, talk).read(paging(in, opPullComments, vars, itemPage[commentNode], keepComments(&talk.Comments)), n.Comments),
	)
}

// markReplies finds the reviews that GitHub makes up to carry a reply in a thread.
func markReplies(talk *task.Discussion) {
	opens, replies := map[task.ReviewID]bool{}, map[task.ReviewID]bool{}
	for _, thread := range talk.Threads {
		opens[thread.Comments[0].Review] = true
		for _, comment := range thread.Comments[1:] {
			replies[comment.Review] = true
		}
	}
	for i, review := range talk.Reviews {
		talk.Reviews[i].Reply = review.State == task.ReviewCommented && strings.TrimSpace(review.Body) == "" && replies[review.ID] && !opens[review.ID]
	}
}

type threadNode struct {
	ID, Path string
	// Line is null once the diff has moved on, and both are for a comment on a whole file.
	Line, OriginalLine           int `gh:"optional"`
	StartLine, OriginalStartLine int `gh:"optional"`
	DiffSide                     string
	IsResolved, IsOutdated       bool
	Comments                     page[inlineNode]
}

// thread has the end of its hunk, which in a new file is every line from the first.
func (n threadNode) thread(hunk string) task.Thread {
	const linesAbove, longestLine = 3, 500
	thread := task.Thread{
		ID: task.ThreadID(n.ID), Path: text.Line(n.Path), Line: n.Line, StartLine: n.StartLine,
		OnBase: n.DiffSide == "LEFT", Resolved: n.IsResolved, Outdated: n.IsOutdated,
	}
	if n.Line == 0 {
		thread.Line, thread.StartLine = n.OriginalLine, n.OriginalStartLine
	}
	otherSide := "-"
	if thread.OnBase {
		otherSide = "+"
	}
	lines := strings.Split(strings.TrimSuffix(hunk, "\n"), "\n")[1:] // without the @@ line
	first := len(lines)
	for wanted := thread.LineCount() + linesAbove; first > 0 && wanted > 0 && thread.Line > 0; {
		first--
		if !strings.HasPrefix(lines[first], otherSide) && !strings.HasPrefix(lines[first], `\`) {
			wanted--
		}
		lines[first] = text.Cut(text.Clean(strings.TrimSuffix(lines[first], "\r")), longestLine)
	}
	thread.Code = strings.Join(lines[first:], "\n")
	return thread
}

type inlineNode struct {
	commentNode
	DiffHunk          string
	PullRequestReview *struct {
		ID          task.ReviewID
		State       string
		SubmittedAt time.Time `gh:"optional"`
	}
}

func keepThreads(in *inquiry, talk *task.Discussion) func(threadNode) error {
	return func(node threadNode) error { return keepThread(in, talk, node, -1) }
}

// keepThread puts a thread in a place among the others. With none, it gets the next with its first comment that has been sent.
func keepThread(in *inquiry, talk *task.Discussion, node threadNode, place int) error {
	begun := false
	return paging(in, opThreadComments, variables{"id": node.ID}, topPage[inlineNode], func(inline inlineNode) error {
		comment := inline.comment()
		if review := inline.PullRequestReview; review != nil {
			if review.State == unsentReview {
				return nil
			}
			// A comment is dated by its writing, though nobody saw it before its review was sent.
			comment.Review, comment.At = review.ID, cmp.Or(review.SubmittedAt, comment.At)
		}
		if place < 0 {
			place, talk.Threads = len(talk.Threads), append(talk.Threads, task.Thread{})
		}
		if !begun {
			begun, talk.Threads[place] = true, node.thread(inline.DiffHunk)
		}
		talk.Threads[place].Comments = append(talk.Threads[place].Comments, comment)
		return nil
	}).from(node.Comments)
}
