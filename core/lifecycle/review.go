package lifecycle

import (
	"slices"
	"strings"
	"time"

	"pablo/core/english"
	"pablo/core/lists"
	"pablo/core/task"
)

// Reviews are each reviewer's verdict in this round, oldest first.
type Reviews struct {
	Approvals, Feedback []task.Review
	// Needed is how many approvals this round takes.
	Needed int
}

// Approved reports whether there are enough approvals and no feedback.
func (r Reviews) Approved() bool { return len(r.Feedback) == 0 && len(r.Approvals) >= r.Needed }

// Reviews applies the rules to the pull request's reviews.
func (s TaskView) Reviews() Reviews {
	if s.task.PR == nil || s.task.PR.Draft {
		return Reviews{Needed: s.needed(nil)}
	}
	return s.roundVerdicts()
}

// roundVerdicts sorts each reviewer's latest review of the round. On a draft, that is the round before it became one.
func (s TaskView) roundVerdicts() Reviews {
	var reviews Reviews
	round := lists.Filter(s.roundReviews(), func(review task.Review) bool { return !s.commentByApprover(review) })
	for _, review := range lastOfEach(round) {
		switch {
		case s.replacedByDismissed(review):
		case review.State != task.ReviewApproved:
			reviews.Feedback = append(reviews.Feedback, review)
		case !review.Outsider || s.Rules.Review.MinApprovals > 0:
			reviews.Approvals = append(reviews.Approvals, review)
		}
	}
	reviews.Needed = s.needed(reviews.Approvals)
	return reviews
}

// lastOfEach keeps each reviewer's last review.
func lastOfEach(reviews []task.Review) (last []task.Review) {
	for _, review := range reviews {
		last = append(slices.DeleteFunc(last, func(earlier task.Review) bool { return sameAccount(earlier.Author, review.Author) }), review)
	}
	return last
}

// isVerdict reports whether a review approves or requests changes, or did until it was dismissed.
func isVerdict(review task.Review) bool {
	return review.State != task.ReviewCommented && review.State != task.ReviewPending
}

// commentByApprover reports whether a review only comments, and its author's approval, of whatever round, stood at the time.
func (s TaskView) commentByApprover(review task.Review) bool {
	if review.State != task.ReviewCommented {
		return false
	}
	for _, verdict := range slices.Backward(s.task.PR.Reviews) {
		if isVerdict(verdict) && sameAccount(verdict.Author, review.Author) && !verdict.At.After(review.At) {
			return verdict.State == task.ReviewApproved || !review.At.After(verdict.ApprovedUntil)
		}
	}
	return false
}

// replacedByDismissed reports whether the review's author has given a later one, which was then dismissed.
// Dismissing that does not bring the earlier one back.
func (s TaskView) replacedByDismissed(review task.Review) bool {
	return slices.ContainsFunc(s.task.PR.Reviews, func(later task.Review) bool {
		return later.State == task.ReviewDismissed && sameAccount(later.Author, review.Author) && later.At.After(review.At)
	})
}

// dateDismissals fills in ApprovedUntil, since the forge's list shows neither what a dismissed review was nor when it
// was dismissed. One that pablo never saw in force is taken for an approval, as it is approvals that a push dismisses.
func dateDismissals(pr task.PullRequest, known *task.PullRequest) []task.Review {
	return lists.Map(pr.Reviews, func(review task.Review) task.Review {
		if review.State != task.ReviewDismissed {
			return review
		}
		review.ApprovedUntil = pr.Updated
		if known != nil {
			before, seen := lists.Find(known.Reviews, func(other task.Review) bool { return other.ID == review.ID })
			if seen && before.State != task.ReviewApproved {
				review.ApprovedUntil = before.ApprovedUntil
			}
		}
		return review
	})
}

// everApproved reports whether a review is an approval, or was until it was dismissed.
func everApproved(review task.Review) bool {
	return review.State == task.ReviewApproved || !review.ApprovedUntil.IsZero()
}

// needed is how many approvals the round takes, given those that it has.
func (s TaskView) needed(approvals []task.Review) int {
	if least := s.Rules.Review.MinApprovals; least > 0 || s.task.PR == nil {
		return max(1, least)
	}
	return max(1, len(approvals)+s.forgeLacks())
}

// forgeVerdicts are the approvals and requests for changes that the forge counts, of whatever round.
func (s TaskView) forgeVerdicts() []task.Review {
	verdicts := lastOfEach(lists.Filter(s.task.PR.Reviews, isVerdict))
	return lists.Filter(verdicts, func(review task.Review) bool { return !review.Outsider && review.State != task.ReviewDismissed })
}

// forgeLacks is how many more approvals the forge wants. The count comes from the base's rules, while
// a missing code owner shows only in the forge's review decision.
func (s TaskView) forgeLacks() int {
	decision, required := s.task.PR.ReviewDecision, s.baseRules().Approvals
	lacking := 0
	if required > 0 {
		lacking = required - len(lists.Filter(s.forgeVerdicts(), func(review task.Review) bool { return review.State == task.ReviewApproved }))
	}
	if decision == task.DecidedReviewRequired || decision == task.DecidedChangesRequested && required > 0 {
		return max(1, lacking)
	}
	return max(0, lacking)
}

// roundReviews are the reviews of this round that count, oldest first.
func (s TaskView) roundReviews() []task.Review { return s.inRound(s.counts) }

func (s TaskView) inRound(keep func(task.Review) bool) []task.Review {
	pr := s.task.PR
	if pr == nil {
		return nil
	}
	start := s.roundStart()
	round := lists.Filter(pr.Reviews, func(review task.Review) bool {
		within := review.At.After(start) && (!pr.Draft || !review.At.After(pr.DraftAt))
		return keep(review) && (within || slices.Contains(s.task.Round.Kept, review.ID))
	})
	slices.SortStableFunc(round, func(a, b task.Review) int { return a.At.Compare(b.At) })
	return round
}

func (s TaskView) roundStart() time.Time { return latest(s.task.PR.ReadyAt, s.task.Round.After) }

func (s TaskView) counts(review task.Review) bool {
	return review.State != task.ReviewPending && review.State != task.ReviewDismissed && !review.Reply && s.isReviewer(review.Author)
}

// isReviewer reports whether an account's reviews count. A deleted account's do.
func (s TaskView) isReviewer(author task.Account) bool {
	switch rules := s.Rules.Review; {
	case author.Login == "":
		return true
	case sameAccount(author, s.task.PR.Author), s.task.Owned && sameAccount(author, task.Account{Login: s.task.PR.User}), listsAccount(rules.Ignore, author):
		return false
	default:
		return !author.Bot || listsAccount(rules.AllowBots, author)
	}
}

func sameAccount(a, b task.Account) bool {
	return a.Bot == b.Bot && strings.EqualFold(string(a.Login), string(b.Login))
}

func listsAccount(list []string, account task.Account) bool {
	bare := func(login string) string {
		return strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(login), "@"), "[bot]")
	}
	return slices.Contains(lists.Map(list, bare), bare(string(account.Login)))
}

func reviewEvidence(review task.Review) task.Evidence { return task.Evidence("review:" + review.ID) }

func (s TaskView) unspent(reviews []task.Review) []task.Review {
	return lists.Filter(reviews, func(review task.Review) bool { return !s.spent(reviewEvidence(review)) })
}

func (s TaskView) feedback() (task.Cause, bool) {
	fresh := s.unspent(s.Reviews().Feedback)
	if len(fresh) == 0 {
		return task.Cause{}, false
	}
	cause := task.Cause{Why: describeFeedback(fresh), Evidence: lists.Map(fresh, reviewEvidence)}
	// Include the reviewer's earlier reviews, since the last one may say only "see above".
	for _, review := range s.roundReviews() {
		if slices.ContainsFunc(fresh, func(last task.Review) bool { return sameAccount(last.Author, review.Author) }) {
			cause.Reviews = append(cause.Reviews, review.ID)
		}
	}
	return cause, true
}

func describeFeedback(feedback []task.Review) string {
	return english.Some(lists.Map(feedback, func(review task.Review) string {
		if review.State == task.ReviewChangesRequested {
			return review.Author.String() + " requested changes"
		}
		return review.Author.String() + " commented"
	}))
}

func (s TaskView) approved() (task.Cause, bool) {
	reviews := s.Reviews()
	if s.task.PR == nil || s.task.PR.Draft || !reviews.Approved() {
		return task.Cause{}, false
	}
	if len(s.unspent(reviews.Approvals)) == 0 {
		return task.Cause{}, false
	}
	return task.Cause{
		Why:      english.Some(lists.Map(reviews.Approvals, func(review task.Review) string { return review.Author.String() })) + " approved",
		Evidence: lists.Map(reviews.Approvals, reviewEvidence),
		Reviews:  lists.Map(reviews.Approvals, func(review task.Review) task.ReviewID { return review.ID }),
		At:       s.approvedAt(),
	}, true
}

// approvedAt is when the round became approved, which is where QA begins. Further approvals do not move it,
// so a late poll misses no QA failure.
func (s TaskView) approvedAt() time.Time {
	round, pr := s.roundReviews(), *s.task.PR
	all := pr.Reviews
	var at time.Time
	for n := len(round); n > 0; n-- {
		pr.Reviews = lists.Filter(all, func(review task.Review) bool { return !review.At.After(round[n-1].At) })
		s.task.PR = &pr
		if !s.roundVerdicts().Approved() || s.spent(reviewEvidence(round[n-1])) {
			break
		}
		at = round[n-1].At
	}
	return at
}

// InReviewQueue reports whether the user's own pull request waits for a reviewer.
func (s TaskView) InReviewQueue() bool {
	return s.task.HasOpenPR() && !s.task.PR.Draft && !s.task.OnlyWatched() && (s.awaitsReview() || s.needsAnotherReview())
}

// needsAnotherReview reports whether a task that has gone on to QA cannot merge until a reviewer looks at it,
// for example because a push has dismissed its approvals. One that was sent to QA unreviewed is tested first.
func (s TaskView) needsAnotherReview() bool {
	if s.task.State != task.NeedsTesting || !s.movedByReviews() && s.qaBlocker().Text != "" {
		return false
	}
	blocker := s.reviewBlocker()
	return blocker.Text != "" && !blocker.Yours && len(s.lateFeedback()) == 0
}

func (s TaskView) movedByReviews() bool { return len(s.task.Cause.Reviews) > 0 }

func (s TaskView) awaitsReview() bool {
	return s.task.State == task.WaitingReview || s.checksFor(Approved)
}

// rememberReviewers notes whom to ask again, before the round's reviews stop counting.
func (s *Step) rememberReviewers() {
	reviewed := func(review task.Review) bool {
		return s.counts(review) || everApproved(review) && s.isReviewer(review.Author)
	}
	for _, review := range s.inRound(reviewed) {
		if review.Author.Login != "" && !review.Author.Bot {
			s.task.Round.Reviewers = lists.Union(s.task.Round.Reviewers, review.Author.Login)
		}
	}
}

// Rerequest lists the reviewers to ask again as a round begins. Those whose approval was kept are spared.
func (s TaskView) Rerequest() []task.Login {
	if !s.Rules.Review.Rerequest {
		return nil
	}
	kept := lists.Filter(s.roundVerdicts().Approvals, func(review task.Review) bool { return slices.Contains(s.task.Round.Kept, review.ID) })
	return lists.Filter(s.task.Round.Reviewers, func(login task.Login) bool {
		return !slices.ContainsFunc(kept, func(review task.Review) bool { return review.Author.Login == login })
	})
}

func (s TaskView) lastReviewAt() time.Time {
	return latest(time.Time{}, lists.Map(s.task.PR.Reviews, func(review task.Review) time.Time { return review.At })...)
}

// BeginReview notes that the round has begun. datedByForge is whether the forge recorded the time, as it does on marking ready.
func (s *Step) BeginReview(datedByForge bool) {
	s.task.Round.Reviewers = nil
	if !datedByForge {
		s.task.Round.Began = s.Now
	}
}
