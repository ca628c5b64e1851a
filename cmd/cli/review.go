package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pablo/core/board"
	"pablo/core/engine"
	"pablo/core/fault"
	"pablo/core/intake"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/query"
	"pablo/core/send"
	"pablo/core/task"
	"pablo/core/text"
)

type requestJSON struct {
	Project task.Project `json:"project"`
	Number  int          `json:"number"`
	Title   string       `json:"title"`
	URL     string       `json:"url"`
	Author  task.Login   `json:"author"`
	Since   timeJSON     `json:"since"`
}

type reviewingJSON struct {
	Commit   task.SHA  `json:"commit"`
	Reviewed *task.SHA `json:"reviewed"`
	Changed  []string  `json:"changed"`
	Trusted  bool      `json:"trusted"`
}

func newReviewingJSON(card board.Card) *reviewingJSON {
	if !card.IsReview() {
		return nil
	}
	r := card.Reviewing
	j := &reviewingJSON{Commit: r.Seen, Changed: []string{}, Trusted: !card.Untrusted}
	if r.Last.Commit != "" {
		j.Reviewed = &r.Last.Commit
	}
	if r.Changes.From == r.Last.Commit {
		j.Changed = list(r.Changes.Files, same)
	}
	return j
}

func newReviews(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "reviews",
		Short: "List the pull requests that wait for your review",
		Long: `Lists the requests to you and to your teams in your projects, the longest waiting
first. They are as of the last poll: it uses no network.`,
		Example: "  pablo reviews",
		Args:    needs(0, 0),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			snapshot, err := e.Snapshot(ctx, query.Filter{Project: task.Project(a.project)})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(a, list(snapshot.Board.Awaited, func(r task.ReviewRequest) requestJSON {
					return requestJSON{r.Project, r.Pull.Ref.Number, r.Pull.Title, r.Pull.URL, r.Pull.Author.Login, timeJSON(r.Since)}
				}))
			}
			a.print(a.printer(a.out).Requests(snapshot))
			a.warnIfStale(snapshot)
			if requests := snapshot.Board.Requests; len(requests) > 0 {
				a.hint("`pablo review %s` begins with the oldest", requestName(requests[0]))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func requestName(request task.ReviewRequest) string {
	return fmt.Sprint(request.Project, request.Pull.Ref)
}

func requestNames(snapshot query.Snapshot) []string {
	return list(snapshot.Board.Awaited, func(request task.ReviewRequest) string {
		return cobra.CompletionWithDesc(requestName(request), text.Line(request.Pull.Title))
	})
}

func newReview(a *app) *cobra.Command {
	var request intake.ReviewRequest
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "review PR",
		Short: "Review somebody else's pull request",
		Long: `Makes a task in which you are the reviewer, with a worktree at the pull request's head,
and has a read-only agent write a guide to it. None of its code runs, and none of your
files is copied beside it, unless you trust it. Repeating the command goes on to what
has been pushed since. PR is a URL or a number, and can be left out in that worktree.`,
		Example: `  pablo review 57
  pablo reply --at src/cart.go:40 -m "This can be nil."
  pablo send --request-changes -m "One thing."
  pablo review shop#57 --trust    # copy, set up, and run its hooks`,
		Args:              needs(0, 1),
		ValidArgsFunction: a.completeEach(requestNames),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if len(args) > 0 {
				request.Text = args[0]
			} else if t, err := e.Resolve(ctx, "", a.where()); err == nil && t.PR != nil {
				request.Text = fmt.Sprint(t.Project, t.PR.Ref)
			} else {
				return fault.Usagef("name a pull request; `pablo reviews` lists those that wait for you")
			}
			a.progress("fetching the pull request")
			outcome, err := a.inProject(ctx, func(where lookup.Where) (ledger.Outcome, error) {
				request.Where = where
				return e.Review(ctx, request)
			})
			if asJSON {
				outcome.Events = nil
			}
			if err := a.printOutcome(outcome, err); err != nil {
				return err
			}
			detail, err := e.Detail(ctx, outcome.Task.ID)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(a, newTaskJSON(detail.Card))
			}
			a.print(describeTask(e, outcome))
			if detail.SinceReview != "" {
				a.print("  " + text.Line(detail.SinceReview))
			}
			a.hint("`pablo reply %d --at FILE:LINE` drafts a comment, and `pablo send %[1]d --approve`, `--request-changes` or `--comment` sends your review", detail.ID)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&request.Trust, "trust", false, "let its code run: copy, setup, teardown, hooks, submodules and sessions")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the task as JSON")
	return cmd
}

// verdictFlags are those of send that make it a review.
type verdictFlags struct {
	approve, requestChanges, comment bool
	paragraphs                       []string
}

func (v *verdictFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&v.approve, "approve", false, "as the reviewer: approve")
	cmd.Flags().BoolVar(&v.requestChanges, "request-changes", false, "as the reviewer: request changes")
	cmd.Flags().BoolVar(&v.comment, "comment", false, "as the reviewer: only comment")
	cmd.Flags().StringArrayVarP(&v.paragraphs, "message", "m", nil, "the review's own `text`")
	cmd.MarkFlagsMutuallyExclusive("approve", "request-changes", "comment")
}

func (v verdictFlags) verdict() task.ReviewState {
	switch {
	case v.approve:
		return task.ReviewApproved
	case v.requestChanges:
		return task.ReviewChangesRequested
	case v.comment:
		return task.ReviewCommented
	}
	return ""
}

// fill puts the verdict into a reviewer's plan, and refuses it for anybody else's.
func (v verdictFlags) fill(plan send.Plan, t task.Task) error {
	if plan.Review == nil {
		if v.verdict() == "" && len(v.paragraphs) == 0 {
			return nil
		}
		return lifecycle.View(t, lifecycle.Rules{}, time.Time{}).MustBeReview()
	}
	if verdict := v.verdict(); verdict != "" && verdict != plan.Review.Verdict {
		plan.Review.Verdict, plan.Review.Text = verdict, "" // words for another verdict may say the opposite
	}
	if len(v.paragraphs) > 0 {
		plan.Review.Text = strings.Join(v.paragraphs, "\n\n")
	}
	return plan.CheckReview()
}
