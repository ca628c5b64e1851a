package github

import (
	"cmp"
	"context"
	"time"

	"pablo/core/engine"
	"pablo/core/task"
	"pablo/core/text"
)

type discussionNode struct {
	Body                    string
	ClosingIssuesReferences list[placeNode]
	Reviews                 page[writtenReviewNode]
	ReviewThreads           page[threadNode]
	Comments                page[commentNode]
}

type writtenReviewNode struct {
	reviewNode
	Body string
}

type threadNode struct {
	ID, Path string
	// Line is null once the diff has moved on, and both are for a comment on a whole file.
	Line, OriginalLine     int `gh:"optional"`
	IsResolved, IsOutdated bool
	Comments               page[inlineNode]
}

type inlineNode struct {
	commentNode
	PullRequestReview *struct {
		ID    task.ReviewID
		State task.ReviewState
	}
}

// Discussions reads what was written on pull requests, through every page.
func (f *Forge) Discussions(ctx context.Context, host task.Host, pulls []task.PullRef) ([]engine.Result[task.Discussion], error) {
	return batch(ctx, f.gh, host, wordyChunk, pulls, func(ref task.PullRef, talk *task.Discussion) *inquiry {
		in := &inquiry{subject: numbered(ref.Repo, ref.Number)}
		vars := numberVars(ref.Repo, ref.Number)
		ask(in, opDiscussion, vars, func(reply item[discussionNode]) error {
			node := reply.Item
			talk.Body = text.Clean(node.Body)
			for _, issue := range node.ClosingIssuesReferences.Nodes {
				talk.Closes = append(talk.Closes, issue.ref(host))
			}
			return cmp.Or(
				paging(in, opWrittenReviews, vars, itemPage[writtenReviewNode], keepWrittenReviews(talk)).from(node.Reviews),
				paging(in, opThreads, vars, itemPage[threadNode], keepThreads(in, talk)).from(node.ReviewThreads),
				paging(in, opPullComments, vars, itemPage[commentNode], keepComments(&talk.Comments)).from(node.Comments),
			)
		})
		return in
	})
}

func keepWrittenReviews(talk *task.Discussion) func(writtenReviewNode) error {
	return func(node writtenReviewNode) error {
		review, sent, err := node.submitted()
		if sent {
			written := task.WrittenReview{Review: review, Body: text.Clean(node.Body)}
			talk.Reviews = insertByTime(talk.Reviews, written, func(r task.WrittenReview) time.Time { return r.At })
		}
		return err
	}
}

func keepThreads(in *inquiry, talk *task.Discussion) func(threadNode) error {
	return func(node threadNode) error {
		// A thread gets its place with its first comment that has been sent.
		place := -1
		return paging(in, opThreadComments, variables{"id": node.ID}, topPage[inlineNode], func(inline inlineNode) error {
			comment := inline.comment()
			if review := inline.PullRequestReview; review != nil {
				if review.State == task.ReviewPending {
					return nil
				}
				comment.Review = review.ID
			}
			if place < 0 {
				place = len(talk.Threads)
				talk.Threads = append(talk.Threads, task.Thread{
					Path: text.Line(node.Path), Line: cmp.Or(node.Line, node.OriginalLine), Resolved: node.IsResolved, Outdated: node.IsOutdated,
				})
			}
			talk.Threads[place].Comments = append(talk.Threads[place].Comments, comment)
			return nil
		}).from(node.Comments)
	}
}
