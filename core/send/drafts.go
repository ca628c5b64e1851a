package send

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pablo/core/english"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
)

// longestFile bounds a file that is read to count or replace its lines.
const longestFile = 8 << 20

// Keep stores a draft, in place of the one that its thread has.
func (s *Sender) Keep(ctx context.Context, t task.Task, draft task.DraftComment) (task.Task, error) {
	if err := s.ledger.View(t).MustBeOpen(); err != nil {
		return t, err
	}
	if draft.Path != "" && t.IsReview() {
		draft.Commit = cmp.Or(draft.Commit, t.Reviewing.Head) // a reviewer counts lines in the author's commit
	}
	if draft.Path != "" && draft.Commit == "" {
		branches, err := s.git.Branches(ctx, s.checkouts.Clone(t))
		if err != nil {
			return t, err
		}
		draft.Commit = branches[t.Branch] // the user counts lines in their own checkout
	}
	if draft.ID != "" && draft.Commit == "" {
		commit, err := s.spokenOf(ctx, t, draft.ID)
		if err != nil {
			return t, err
		}
		draft.Commit = commit
	}
	t, _, err := s.keep(ctx, t, draft, true)
	return t, err
}

// spokenOf is the commit that a thread's draft speaks of, which an edit does not change. If the branch has lost
// that commit there is none, since writing the draft again is how the user frees it.
func (s *Sender) spokenOf(ctx context.Context, t task.Task, id task.ShortID) (task.SHA, error) {
	drafts, err := s.ledger.Drafts(t.ID)
	i := indexOf(drafts, id)
	if i < 0 || drafts[i].Commit == "" || inReview(drafts[i]) {
		return "", err
	}
	clone := s.checkouts.Clone(t)
	branches, err := s.git.Branches(ctx, clone)
	if err != nil {
		return "", err
	}
	if missing, err := s.git.Unpushed(ctx, clone, drafts[i].Commit, branches[t.Branch]); err == nil && missing == 0 {
		return drafts[i].Commit, nil
	}
	return "", nil
}

// keep stores a draft for later, or for the moment until it is posted.
func (s *Sender) keep(ctx context.Context, t task.Task, draft task.DraftComment, later bool) (_ task.Task, kept task.DraftComment, _ error) {
	pull, err := s.answered(ctx, t, draft)
	if err != nil {
		return t, kept, err
	}
	if draft.Path != "" {
		if draft.Commit == "" {
			draft.Commit = pull.Head
		}
		if err := s.mustHaveLine(ctx, t, draft); err != nil {
			return t, kept, err
		}
		if (t.IsReview() || draft.OnBase) && draft.ID == "" && s.outsideDiff(ctx, t, draft) {
			s.ledger.Warnf("%s is not in the diff of %s, so the forge may refuse a review with that comment", draft.Begins().Place(), pull.Ref)
		}
	}
	masker := s.checkouts.Masker(t)
	if masker.Mask(draft.Text) != text.Clean(draft.Text) {
		s.ledger.Warnf("the text held what looks like a secret, which now reads %s", text.Masked)
	}
	t, err = s.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, step *lifecycle.Step) error {
		step.SeeDiscussion(pull)
		before, err := tx.Drafts(t.ID)
		if err != nil {
			return err
		}
		kept, err = tx.KeepDraft(step, pull.Written(), masker, draft)
		if i := indexOf(before, kept.ID); i >= 0 && before[i].Text != "" && before[i].Text != kept.Text && (!later || kept.Text == "") {
			step.Notef("dropped the draft %s%s", kept.ID, quoted(before[i]))
		}
		if kept.Path != "" {
			step.LookAt(kept.Commit)
		}
		if later {
			step.Notef("kept the draft %s", kept.ID)
		}
		return err
	})
	if err == nil && draft.Resolve && !kept.Resolve {
		thread, _ := lifecycle.FindThread(s.ledger.View(t).Threads(pull.Written(), nil), kept.ID)
		s.ledger.Warnf("cannot resolve the thread at %s, as %s", name(thread), thread.Unresolvable)
	}
	return t, kept, err
}

// answered is the pull request with the discussion that a draft answers. The stored one will do if it is what the
// draft's writer saw, or if the forge is out of reach.
func (s *Sender) answered(ctx context.Context, t task.Task, draft task.DraftComment) (task.PullRequest, error) {
	talk, err := s.ledger.Discussion(t.ID)
	if err != nil {
		return task.PullRequest{}, err
	}
	if t.PR == nil || talk == nil {
		return s.fetch(ctx, t)
	}
	drafts, err := s.ledger.Drafts(t.ID)
	if err != nil {
		return task.PullRequest{}, err
	}
	stored := *t.PR
	stored.Discussion = talk
	thread, known := lifecycle.FindThread(s.ledger.View(t).Threads(*talk, drafts), draft.ID)
	asStored := draft.Seen != nil && maps.Equal(draft.Read, thread.Reply("", false).Read)
	if known && (thread.Kind == task.OnlyDraft || asStored) {
		return stored, nil
	}
	pull, err := s.fetch(ctx, t)
	if err != nil && ctx.Err() == nil && (known || draft.ID == "") {
		return stored, nil
	}
	return pull, err
}

// mustHaveLine spares the user a refusal by the forge, long after they have written the comment.
func (s *Sender) mustHaveLine(ctx context.Context, t task.Task, draft task.DraftComment) error {
	clone := s.checkouts.Clone(t)
	if has, err := s.git.HasCommit(ctx, clone, draft.Commit); err != nil || !has || draft.OnBase {
		return err
	}
	content, err := s.git.ReadBlob(ctx, clone, workflow.Tree(draft.Commit), draft.Path, longestFile)
	if err != nil {
		return fmt.Errorf("%s has no file %s; give its path from the top of the repository", draft.Commit.Short(), text.Line(draft.Path))
	}
	if count := len(slices.Collect(strings.Lines(content))); draft.Line > count && len(content) < longestFile {
		return fmt.Errorf("%s has only %s in %s", text.Line(draft.Path), english.Count(count, "line"), draft.Commit.Short())
	}
	return nil
}

// mustCountAlike refuses a comment that is posted at once on a line which unpushed commits have moved or changed.
// The user counts lines in their checkout, and the forge in the pull request.
func (s *Sender) mustCountAlike(ctx context.Context, t task.Task, draft task.DraftComment) error {
	if draft.Path == "" || draft.Commit != "" || draft.OnBase || !t.HasOpenPR() {
		return nil
	}
	clone := s.checkouts.Clone(t)
	local := s.checkouts.Comparer(nil).Local(ctx, t)
	if local.Unpushed == 0 {
		return nil
	}
	upToLine := func(commit task.SHA) []string {
		content, _ := s.git.ReadBlob(ctx, clone, workflow.Tree(commit), draft.Path, longestFile) // a file that is missing has no lines
		lines := slices.Collect(strings.Lines(content))
		return lines[:min(len(lines), draft.Line)]
	}
	if slices.Equal(upToLine(local.Tip), upToLine(t.PR.Head)) {
		return nil
	}
	return fmt.Errorf("your unpushed commits change %s down to line %d, so %s has another line there; keep the comment with --draft, and `pablo send %d` posts it with them",
		text.Line(draft.Path), draft.Line, t.PR.Ref, t.ID)
}

// Drop forgets a draft. The history keeps its text.
func (s *Sender) Drop(t task.Task, id task.ShortID) (task.Task, error) {
	return s.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, step *lifecycle.Step) error {
		drafts, err := tx.Drafts(t.ID)
		if err != nil {
			return err
		}
		i := indexOf(drafts, id)
		if i < 0 {
			return fmt.Errorf("%s has no draft %q; `pablo threads %d` shows those that it has", step.Spoken(), id, t.ID)
		}
		step.Notef("dropped the draft %s%s", id, quoted(drafts[i]))
		return tx.PutDrafts(step, slices.Delete(drafts, i, i+1))
	})
}

func quoted(draft task.DraftComment) string {
	const most = 500
	if draft.Text == "" {
		return ""
	}
	return ", “" + text.Cut(text.Line(draft.Text), most) + "”"
}

// Reply posts at once. The words are a draft until they are posted, so that no failure loses or repeats them.
// They take the place of the draft that their thread has.
func (s *Sender) Reply(ctx context.Context, t task.Task, draft task.DraftComment) (task.Task, error) {
	if t.IsReview() && draft.Path != "" { // a reviewer's comments on lines go with their verdict
		return s.Keep(ctx, t, draft)
	}
	if err := s.mustCountAlike(ctx, t, draft); err != nil {
		return t, err
	}
	polled := s.ledger.View(t)
	t, kept, err := s.keep(ctx, t, draft, false)
	if err != nil {
		return t, err
	}
	if t.IsReview() && inReview(kept) { // it was named by its id
		s.ledger.Notef("kept the draft %s for your review", kept.ID)
		return t, nil
	}
	return s.ledger.Locked(ctx, t.ID, func(t task.Task) (task.Task, error) {
		var pull task.PullRequest
		before, err := s.fetch(ctx, t)
		if err == nil {
			pull, err = s.post(ctx, t, before, []task.DraftComment{kept})
		}
		if err != nil {
			return t, fmt.Errorf("%w\nit is kept as the draft %s; the same command or `pablo send %d` tries again, and posts nothing twice", err, kept.ID, t.ID)
		}
		s.warnSettled(polled, before, pull)
		return s.ledger.Apply(t.ID, func(step *lifecycle.Step) { step.SeeDiscussion(pull) })
	})
}
