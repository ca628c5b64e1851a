package send

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// Review is the part of a Plan that a reviewer's task has. Whoever shows the plan fills in Verdict and Text.
type Review struct {
	// Commit is the one that the user has seen. Plan.Head is another if the author has pushed since.
	Commit task.SHA
	// Verdict and Text begin as those of a send that failed, if one did. With no verdict, only replies are sent.
	Verdict task.ReviewState
	Text    string
}

// Action is what sending the review does, as a heading.
func (r Review) Action(pull task.PullRef) string {
	verb := map[task.ReviewState]string{task.ReviewApproved: "Approve", task.ReviewChangesRequested: "Request changes to"}[r.Verdict]
	return fmt.Sprintf("%s %s at %s", cmp.Or(verb, "Comment on"), pull, r.Commit.Short())
}

// planReview takes the review's own draft out from among the others.
func planReview(t task.Task, plan *Plan) {
	plan.Review = &Review{Commit: t.Reviewing.Seen}
	plan.Drafts = slices.DeleteFunc(plan.Drafts, func(thread task.ThreadView) bool {
		if thread.Draft.Verdict != "" {
			plan.Review.Verdict, plan.Review.Text = thread.Draft.Verdict, thread.Draft.Text
		}
		return thread.Draft.Verdict != ""
	})
	if lines := plan.lineDrafts(); len(lines) > 0 { // their lines are counted there
		plan.Review.Commit = lines[len(lines)-1].Commit
	}
}

func (p Plan) lineDrafts() []task.DraftComment {
	return slices.DeleteFunc(sendable(p.Drafts), func(draft task.DraftComment) bool { return draft.Path == "" })
}

// wordless reports whether the verdict is one that needs words, and has none.
func (p Plan) wordless() bool {
	needsWords := p.Review.Verdict != "" && p.Review.Verdict != task.ReviewApproved
	return needsWords && strings.TrimSpace(p.Review.Text) == "" && len(p.lineDrafts()) == 0
}

// OnlyReplies reports whether a reviewer's plan submits no review, since all that it has to say is in its replies.
func (p Plan) OnlyReplies() bool {
	return p.Review.Verdict == task.ReviewCommented && p.wordless() && len(sendable(p.Drafts)) > 0
}

// SaysNothing reports whether a reviewer's plan needs a message.
func (p Plan) SaysNothing() bool { return p.wordless() && !p.OnlyReplies() }

// CheckReview says what a reviewer's plan lacks before it can be sent.
func (p Plan) CheckReview() error {
	lines := p.lineDrafts()
	if i := slices.IndexFunc(lines, func(draft task.DraftComment) bool { return draft.Commit != p.Review.Commit }); i >= 0 {
		return fmt.Errorf("the draft %s is on a line of %s, and the review is of %s; drop it, and write it again", lines[i].ID, lines[i].Commit.Short(), p.Review.Commit.Short())
	}
	if p.Review.Verdict == "" && (len(lines) > 0 || len(p.Drafts) == 0 || p.Review.Text != "") {
		return fault.Usagef("a review needs its verdict; add --approve, --request-changes or --comment")
	}
	return nil
}

// submitReview posts the replies, and then the comments on lines with the verdict as one review. It pushes nothing.
func (s *Sender) submitReview(ctx context.Context, t task.Task, plan Plan, pull task.PullRequest) (task.Task, error) {
	err := cmp.Or(plan.CheckReview(), s.settle(t, pull, func(task.DraftComment) bool { return true }))
	if err != nil {
		return t, err
	}
	drafts, review := sendable(plan.Drafts), *plan.Review
	review.Text = strings.TrimSpace(review.Text)
	if plan.OnlyReplies() {
		review.Verdict = ""
	}
	switch alone := len(plan.lineDrafts()) == 0; {
	case review.Verdict == "":
	case alone && s.ledger.View(t).HasReviewed(pull, review.Commit, review.Verdict, s.checkouts.Masker(t).Mask(review.Text)):
		s.ledger.Notef("you have %s at %s already, so that is not sent again", lifecycle.DescribeVerdict(review.Verdict, pull.Ref), review.Commit.Short())
	case plan.SaysNothing():
		return t, fault.Usagef("that review would say nothing; give it a message, or draft a comment on a line")
	default:
		verdict, err := s.keepVerdict(t, pull, review)
		if err != nil {
			return t, err
		}
		drafts = append(drafts, verdict)
	}
	pull, err = s.post(ctx, t, pull, drafts)
	if err != nil {
		return t, fmt.Errorf("%w\nwhat is not posted stays a draft; the same command goes on from there, and posts nothing twice", err)
	}
	s.warnHeld(t, plan.Drafts)
	if review.Verdict != "" && review.Commit != pull.Head {
		s.ledger.Warnf("your review is of %s, and %s has been pushed since; `%s` goes on to that", review.Commit.Short(), pull.Head.Short(), s.ledger.View(t).ReviewCommand())
	}
	return s.ledger.Apply(t.ID, func(step *lifecycle.Step) {
		step.OwnPull(pull)
		step.AwaitAuthor(task.ByUser)
	})
}

// keepVerdict makes a draft of the review's own text, so that no failure loses or repeats it.
func (s *Sender) keepVerdict(t task.Task, pull task.PullRequest, review Review) (kept task.DraftComment, _ error) {
	masker := s.checkouts.Masker(t)
	_, err := s.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, step *lifecycle.Step) (err error) {
		step.ReviewAt(review.Commit)
		kept, err = tx.KeepDraft(step, pull.Written(), masker, task.DraftComment{Verdict: review.Verdict, Text: review.Text, Commit: review.Commit})
		return err
	})
	return kept, err
}

// outsideDiff is false when in doubt. It fetches nothing.
func (s *Sender) outsideDiff(ctx context.Context, t task.Task, draft task.DraftComment) bool {
	var patch strings.Builder
	clone := s.checkouts.Clone(t)
	base, err := s.git.Tracking(ctx, clone, t.Remotes.Upstream, t.Base)
	if err != nil || s.git.Diff(ctx, clone, base, draft.Commit, &patch) != nil {
		return false
	}
	return !slices.ContainsFunc(git.ParsePatch(patch.String()), func(file git.FilePatch) bool {
		return cmp.Or(file.New, file.Old) == draft.Path && slices.ContainsFunc(file.Lines, func(line git.PatchLine) bool {
			if draft.OnBase {
				return line.Old == draft.Line && line.New == 0
			}
			return line.New == draft.Line
		})
	})
}
