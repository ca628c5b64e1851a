package evidence

import (
	"context"
	"io"
	"slices"

	"pablo/core/agent"
	"pablo/core/task"
)

// forReviewer adds what the author says of the change, the threads that are open or the user's, and what is new to the user.
func (g *gathering) forReviewer(ctx context.Context, discussion task.Discussion) {
	pull := g.Task.PR
	g.Sections = append(g.Sections, agent.Section{
		Heading: "Who is who", Remark: "The " + g.Task.Words().Pull + " is somebody else's, and the developer is its reviewer.",
		Quotes: []agent.Quote{{Label: "Author", Text: pull.Author.String()}, {Label: "Reviewer", Text: string(pull.User)}},
	})
	g.Threads = slices.DeleteFunc(discussion.Threads, func(thread task.Thread) bool { return thread.Resolved && thread.Comments[0].Author.Login != pull.User })
	g.Reviews = slices.DeleteFunc(discussion.Reviews, func(review task.WrittenReview) bool { return review.Body == "" })
	if g.Task.Reviewing.Since() == "" {
		return
	}
	changes, err := g.attachDiff("since-review.diff", diffExcerpt, func(w io.Writer) error { return g.Sources.ChangesSinceReview(ctx, w) })
	if g.got("what has changed since the developer's review", err) {
		g.Sections = append(g.Sections, agent.Section{
			Heading: "What has changed since the developer's last review", Remark: "It leaves out what came with the base. If it is empty, the author has changed nothing.",
			Quotes: []agent.Quote{{Label: "The full diff is in this file", Text: changes.Path}, {Label: "From that diff", Text: changes.Excerpt}},
		})
	}
}
