package send

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pablo/core/english"
	"pablo/core/forge"
	"pablo/core/forge/asuser"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// post posts the drafts that were shown, and then resolves. It passes over one that has since been edited, dropped,
// posted or overtaken by a comment. The caller holds the task's lock, and has just fetched the pull request,
// which post returns as it is afterwards.
func (s *Sender) post(ctx context.Context, t task.Task, pull task.PullRequest, shown []task.DraftComment) (task.PullRequest, error) {
	pull, err := s.clearDoubts(ctx, t, pull, shown)
	if err != nil {
		return pull, err
	}
	spoke := false
	for _, batch := range batches(shown) {
		threads, err := s.begin(t, pull, batch)
		if err == nil && len(threads) > 0 {
			spoke = true
			err = s.say(ctx, t, pull, threads)
		}
		if err != nil {
			return pull, err
		}
	}
	return s.resolve(ctx, t, pull, shown, spoke)
}

// clearDoubts finds out what became of earlier tries whose answer never came.
func (s *Sender) clearDoubts(ctx context.Context, t task.Task, pull task.PullRequest, shown []task.DraftComment) (task.PullRequest, error) {
	drafts, err := s.ledger.Drafts(t.ID)
	if err != nil {
		return pull, err
	}
	isShown := func(draft task.DraftComment) bool { return indexOf(shown, draft.ID) >= 0 }
	inDoubt := func(draft task.DraftComment) bool {
		_, posted := s.ledger.View(t).PostedAs(draft, pull.Written())
		return isShown(draft) && draft.Tried && !posted
	}
	if slices.ContainsFunc(drafts, inDoubt) {
		if err := s.speaker.AwaitWrites(ctx); err != nil {
			return pull, err
		}
		pull, err = s.fetch(ctx, t)
		if err != nil {
			return pull, err
		}
	}
	if pull.Written().PendingReview && slices.ContainsFunc(drafts, func(draft task.DraftComment) bool { return draft.Thread != "" && inDoubt(draft) }) {
		return pull, fmt.Errorf("an earlier try may have put a reply in your pending review of %s; submit or discard that review first", pull.URL)
	}
	return pull, s.settle(t, pull, isShown)
}

// settle records those of the drafts that the forge turns out to have.
func (s *Sender) settle(t task.Task, pull task.PullRequest, among func(task.DraftComment) bool) error {
	talk := pull.Written()
	return s.editDrafts(t, func(step *lifecycle.Step, drafts []task.DraftComment) []task.DraftComment {
		step.SeeOwnReview(pull) // once its draft is gone, a forge that lags must not get it again
		threads := step.Threads(talk, nil)
		for i, draft := range drafts {
			if !among(draft) {
				continue
			}
			thread, _ := lifecycle.FindThread(threads, draft.ID)
			id, posted := step.PostedAs(draft, talk)
			switch {
			case posted && !draft.Tried:
				step.Notef("did not post the draft for %s, as you have said the same there", draft.ID)
			case posted:
				thread.Draft = &draft
				deed, did := describe(pull, []task.ThreadView{thread})
				step.Spoke(deed, did+", at an earlier try")
			}
			if posted {
				drafts[i] = lifecycle.Posted(draft, id)
			}
			drafts[i].Resolve = draft.Resolve && (!thread.Resolved || drafts[i].HasWords())
		}
		return drafts
	})
}

// batches groups the drafts by the request that posts them. New threads go as one review, with its verdict if there is one.
func batches(drafts []task.DraftComment) (all [][]task.DraftComment) {
	judged := slices.ContainsFunc(drafts, func(draft task.DraftComment) bool { return draft.Verdict != "" })
	var reviews [][]task.DraftComment
	for _, draft := range drafts {
		i := slices.IndexFunc(reviews, func(review []task.DraftComment) bool { return judged || review[0].Commit == draft.Commit })
		switch {
		case !draft.HasWords():
		case !inReview(draft):
			all = append(all, []task.DraftComment{draft})
		case i < 0:
			reviews = append(reviews, []task.DraftComment{draft})
		default:
			reviews[i] = append(reviews[i], draft)
		}
	}
	return append(all, reviews...)
}

func inReview(draft task.DraftComment) bool { return draft.Path != "" || draft.Verdict != "" }

// begin marks as tried those of a batch that are still to be posted as they were shown, and returns their threads.
func (s *Sender) begin(t task.Task, pull task.PullRequest, batch []task.DraftComment) (begun []task.ThreadView, _ error) {
	var held []task.ThreadView
	err := s.editDrafts(t, func(step *lifecycle.Step, drafts []task.DraftComment) []task.DraftComment {
		threads := step.Threads(pull.Written(), drafts)
		for _, shown := range batch {
			switch thread, _ := lifecycle.FindThread(threads, shown.ID); {
			case thread.Draft == nil || !thread.Draft.HasWords():
			case !thread.Draft.SaysTheSame(shown):
				thread.Held = "it was edited during the send"
				fallthrough
			case thread.Held != "":
				held = append(held, thread)
			default:
				draft := &drafts[indexOf(drafts, shown.ID)]
				draft.Tried, draft.Pull = true, pull.Ref.Number
				begun = append(begun, thread)
			}
		}
		return drafts
	})
	s.warnHeld(t, held)
	return begun, err
}

// say makes the one request for a batch, and records what came of it.
func (s *Sender) say(ctx context.Context, t task.Task, pull task.PullRequest, threads []task.ThreadView) error {
	var id task.CommentID
	var failure error
	switch draft := *threads[0].Draft; {
	case inReview(draft):
		failure = s.speaker.Review(ctx, pull, reviewOf(threads, pull))
	case draft.Thread != "":
		id, failure = s.speaker.Reply(ctx, pull, draft.Thread, draft.Text)
	default:
		failure = s.speaker.Comment(ctx, pull, draft.Text)
	}
	_, refused := errors.AsType[*asuser.RefusedError](failure)
	pending := errors.Is(failure, asuser.ErrPending)
	if pending {
		failure = nil
		s.ledger.Warnf("nobody sees your reply at %s until you submit your pending review of %s, so its thread is left open", name(threads[0]), pull.URL)
	}
	err := s.editDrafts(t, func(step *lifecycle.Step, drafts []task.DraftComment) []task.DraftComment {
		if failure == nil {
			step.Spoke(describe(pull, threads))
			step.SentReview(*threads[len(threads)-1].Draft)
		}
		for _, thread := range threads {
			switch i := indexOf(drafts, thread.Short); {
			case i < 0:
			case failure != nil:
				drafts[i].Tried = !refused
			case drafts[i].Text == thread.Draft.Text:
				drafts[i] = lifecycle.Posted(drafts[i], id)
				drafts[i].Resolve = drafts[i].Resolve && !pending
			}
		}
		return drafts
	})
	return errors.Join(failure, err)
}

func reviewOf(threads []task.ThreadView, pull task.PullRequest) asuser.Review {
	review := asuser.Review{Commit: cmp.Or(threads[0].Draft.Commit, pull.Head), Verdict: task.ReviewCommented}
	for _, thread := range threads {
		if draft := thread.Draft; draft.Verdict != "" {
			review.Commit, review.Verdict, review.Body = cmp.Or(draft.Commit, review.Commit), draft.Verdict, draft.Text
		} else {
			review.Lines = append(review.Lines, asuser.LineComment{Path: draft.Path, Line: draft.Line, OnBase: draft.OnBase, Body: draft.Text})
		}
	}
	return review
}

// describe says, for the history, what posting a batch did.
func describe(pull task.PullRequest, threads []task.ThreadView) (task.Deed, string) {
	first := threads[0]
	if !inReview(*first.Draft) {
		switch {
		case first.Draft.Thread != "":
			return task.DeedReply, "replied at " + name(first)
		case len(first.Comments) > 0:
			return task.DeedReply, "answered " + name(first)
		}
		return task.DeedReply, "commented on " + pull.Ref.String()
	}
	review := reviewOf(threads, pull)
	if len(review.Lines) == len(threads) {
		places := make([]string, len(threads))
		for i, line := range review.Lines {
			places[i] = fmt.Sprintf("%s:%d", line.Path, line.Line)
		}
		return task.DeedReply, "commented at " + english.Some(places)
	}
	did := lifecycle.DescribeVerdict(review.Verdict, pull.Ref) + " at " + review.Commit.Short()
	if len(review.Lines) > 0 {
		did += ", with " + english.Count(len(review.Lines), "comment")
	}
	return task.DeedReview, did
}

// resolve resolves the threads whose words are posted. It looks at the forge again if posting has taken time.
func (s *Sender) resolve(ctx context.Context, t task.Task, pull task.PullRequest, shown []task.DraftComment, spoke bool) (task.PullRequest, error) {
	shown = slices.DeleteFunc(slices.Clone(shown), func(draft task.DraftComment) bool { return !draft.Resolve })
	if spoke {
		fresh, err := s.fetch(ctx, t)
		if err != nil && len(shown) == 0 { // all is done, and the next poll will see it
			return pull, nil
		}
		if err != nil {
			return pull, err
		}
		pull = fresh
	}
	drafts, err := s.ledger.Drafts(t.ID)
	if err != nil {
		return pull, err
	}
	threads := s.ledger.View(t).Threads(pull.Written(), drafts)
	for _, draft := range shown {
		thread, _ := lifecycle.FindThread(threads, draft.ID)
		if thread.Draft == nil || thread.Draft.HasWords() {
			continue
		}
		if thread.Held == "" {
			err := s.speaker.Resolve(ctx, pull, draft.Thread)
			switch cannot, declared := errors.AsType[*forge.CannotError](err); {
			case declared:
				thread.Held = cannot.Reason
			case err != nil:
				return pull, err
			default:
				pull = pull.WithResolved(draft.Thread)
			}
		}
		if err := s.endResolving(t, thread); err != nil {
			return pull, err
		}
	}
	return pull, nil
}

// endResolving drops what is left of a draft, whether its thread was resolved or could not be.
func (s *Sender) endResolving(t task.Task, thread task.ThreadView) error {
	if thread.Held != "" {
		s.ledger.Warnf("did not resolve the thread at %s, as %s; `pablo threads %d` shows it", name(thread), thread.Held, t.ID)
	}
	return s.editDrafts(t, func(step *lifecycle.Step, drafts []task.DraftComment) []task.DraftComment {
		if thread.Held == "" {
			step.Spoke(task.DeedResolve, "resolved the thread at "+name(thread))
		}
		return slices.DeleteFunc(drafts, thread.Draft.SaysTheSame)
	})
}

// editDrafts changes a task's drafts in one transaction. Those with nothing left to do are dropped.
func (s *Sender) editDrafts(t task.Task, edit func(*lifecycle.Step, []task.DraftComment) []task.DraftComment) error {
	_, err := s.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, step *lifecycle.Step) error {
		drafts, err := tx.Drafts(t.ID)
		if err != nil {
			return err
		}
		drafts = slices.DeleteFunc(edit(step, drafts), func(draft task.DraftComment) bool { return !draft.HasWords() && !draft.Resolve })
		return tx.PutDrafts(step, drafts)
	})
	return err
}

func indexOf(drafts []task.DraftComment, id task.ShortID) int {
	return slices.IndexFunc(drafts, func(draft task.DraftComment) bool { return draft.ID == id })
}
