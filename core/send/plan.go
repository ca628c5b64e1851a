package send

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/agent"
	"pablo/core/fault"
	"pablo/core/git"
	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
	"pablo/core/workflow/gated"
)

// Plan is what a send would do, for the user to look at. Send does exactly that, or nothing.
type Plan struct {
	Task task.ID
	Pull task.PullRef
	// Head is the commit to push, and Remote the one that the remote's branch is at.
	Head, Remote task.SHA
	// Commits are the unpushed ones, newest first, and Diff is what they change. Both are masked.
	Commits []git.Commit
	Diff    string
	// Replaced are the remote's commits that the push takes off the branch, as after an amend or a rebase.
	Replaced []git.Commit
	// Untracked are the worktree's files that git does not know. They stay where they are.
	Untracked []git.Change
	// Drafts are the threads that have one, in the order of posting. Those that are Held stay drafts.
	Drafts []task.ThreadView
	// Unanswered are the threads that need an answer and have no draft.
	Unanswered []task.ThreadView
	// Polled are the reviews that the task had heard of before the plan.
	Polled []task.ReviewID
	Then   lifecycle.AfterSend
	// Working is a workflow that has yet to end, whose commits and replies are not in the plan.
	Working task.Agent
	// Review is set for a task in which the user is the reviewer.
	Review *Review
}

// Empty reports whether a send would do nothing.
func (p Plan) Empty() bool {
	return p.Review == nil && p.Then == lifecycle.KeepState && len(sendable(p.Drafts)) == 0
}

// LeftBehind names the untracked files for the user, who may have meant to add them. It is empty if there are none.
func (p Plan) LeftBehind() string {
	if len(p.Untracked) == 0 {
		return ""
	}
	return "Not in git, and so not pushed: " + git.NameChanges(p.Untracked)
}

// Left is what will still need an answer afterwards. A new round answers the text of a review that was polled.
func (p Plan) Left() []task.ThreadView {
	return slices.DeleteFunc(slices.Clone(p.Unanswered), func(thread task.ThreadView) bool {
		return thread.Kind == task.ReviewText && p.Then != lifecycle.KeepState && slices.Contains(p.Polled, thread.Comments[0].Review)
	})
}

func sendable(threads []task.ThreadView) (drafts []task.DraftComment) {
	for _, thread := range threads {
		if thread.Draft != nil && thread.Held == "" {
			drafts = append(drafts, *thread.Draft)
		}
	}
	return drafts
}

// ErrChanged is for a plan that no longer holds. Nothing was sent, and a new plan is to be shown.
var ErrChanged = errors.New("the branch, a draft or a thread has changed since you looked, so nothing was sent; look again")

// longestDiff is more than anyone reads before a send.
const longestDiff = 512 << 10

// Plan asks the forge and git what a send would do. It changes nothing.
func (s *Sender) Plan(ctx context.Context, t task.Task) (Plan, error) {
	plan, _, err := s.plan(ctx, t)
	if err != nil || plan.Head == plan.Remote {
		return plan, err
	}
	clone, masker := s.checkouts.Clone(t), s.checkouts.Masker(t)
	list := func(tip, outside task.SHA) ([]git.Commit, error) {
		commits, err := s.git.Commits(ctx, clone, tip, outside)
		for i, commit := range commits {
			commits[i] = git.Commit{SHA: commit.SHA, Subject: masker.Mask(commit.Subject), Body: masker.Mask(commit.Body)}
		}
		return commits, err
	}
	var newErr, oldErr error
	plan.Commits, newErr = list(plan.Head, plan.Remote)
	plan.Replaced, oldErr = list(plan.Remote, plan.Head)
	if len(plan.Replaced) > 0 && s.checkouts.HasWorktree(t) { // the user is not asked to agree to what the push would refuse
		if err := s.pusher.CheckPush(ctx, t, plan.Remote, plan.Head); err != nil {
			return plan, err
		}
	}
	excerpt := agent.NewHeadExcerpter(longestDiff)
	masked := masker.PatchWriter(excerpt)
	err = errors.Join(newErr, oldErr, s.git.Diff(ctx, clone, plan.Remote, plan.Head, masked), masked.Close())
	plan.Diff = strings.TrimRight(excerpt.String(), "\n")
	return plan, err
}

// plan leaves out what is only for showing.
func (s *Sender) plan(ctx context.Context, t task.Task) (Plan, task.PullRequest, error) {
	view := s.ledger.View(t)
	if err := cmp.Or(view.MustBeOpen(), view.MustHavePull()); err != nil {
		return Plan{}, task.PullRequest{}, err
	}
	pull, err := s.fetch(ctx, t)
	if err != nil {
		return Plan{}, pull, err
	}
	now := t
	now.PR = new(pull.ReadAfter(*t.PR))
	if err := s.ledger.View(now).MustHavePull(); err != nil {
		return Plan{}, pull, err
	}
	plan := Plan{Task: t.ID, Pull: pull.Ref, Head: pull.Head, Remote: pull.Head}
	plan.Polled = lists.Map(t.PR.Reviews, func(review task.Review) task.ReviewID { return review.ID })
	if !t.OnlyWatched() {
		plan.Untracked, err = s.untracked(ctx, t)
		if err == nil {
			plan.Head, plan.Remote, err = s.toPush(ctx, t, pull)
		}
		if err != nil {
			return plan, pull, err
		}
	}
	plan.Then = view.AfterSend(plan.Head, plan.Remote, pull)
	if run := t.LastRun; run != nil && run.Status.Active() && slices.Contains(gated.Names(), run.Name) {
		plan.Working = run.Name
	}
	drafts, err := s.ledger.Drafts(t.ID)
	for _, thread := range s.ledger.View(now).Threads(pull.Written(), drafts) {
		switch {
		case thread.Draft != nil:
			thread.Held = cmp.Or(thread.Held, s.whyUnfounded(ctx, t, plan, *thread.Draft))
			plan.Drafts = append(plan.Drafts, thread)
		case thread.NeedsAnswer:
			plan.Unanswered = append(plan.Unanswered, thread)
		}
	}
	allHeld := len(plan.Drafts) > 0 && len(sendable(plan.Drafts)) == 0
	if plan.Then == lifecycle.AskAgain && (plan.Working != "" || allHeld) { // the reviewers would find nothing done
		plan.Then = lifecycle.KeepState
	}
	if t.IsReview() {
		planReview(t, &plan)
	}
	return plan, pull, err
}

// toPush gives the commit that the remote's branch is to be at, and the one that it is at.
func (s *Sender) toPush(ctx context.Context, t task.Task, pull task.PullRequest) (head, remote task.SHA, _ error) {
	clone := s.checkouts.Clone(t)
	branches, err := s.git.Branches(ctx, clone)
	tip := branches[t.Branch]
	if err != nil || tip == "" {
		return pull.Head, pull.Head, err
	}
	if t.Remotes.Push.Name == "" { // no remote points to the fork, which only a push minds
		remote, err = s.git.FetchPull(ctx, clone, t.Remotes.Upstream, pull)
	} else {
		remote, err = s.git.Fetch(ctx, clone, t.Remotes.Push, t.RemoteBranch())
	}
	if errors.Is(err, fault.ErrNotFound) {
		err = fmt.Errorf("%s is gone from %s; `pablo draft %d` pushes it again", t.RemoteBranch(), t.Remotes.Push.Name, t.ID)
	}
	if err != nil || tip == remote {
		return remote, remote, err
	}
	held, err := s.git.EverHeld(ctx, clone, t.Branch, remote)
	if err != nil || held {
		return tip, remote, err
	}
	// A branch that is only behind, as after a suggestion was committed on the forge, has nothing to push.
	unpushed, err := s.git.Unpushed(ctx, clone, tip, remote)
	if unpushed == 0 {
		tip = remote
	}
	return tip, remote, err
}

// untracked refuses any other change, so that no reply says "fixed" of a fix that the push would leave behind.
func (s *Sender) untracked(ctx context.Context, t task.Task) ([]git.Change, error) {
	if !s.checkouts.HasWorktree(t) {
		return nil, nil
	}
	status, err := s.git.Status(ctx, t.Worktree)
	if err == nil {
		err = status.MustBeOn(t.Branch, t.Worktree)
	}
	if edits := slices.DeleteFunc(slices.Clone(status.Changes), git.Change.Untracked); err == nil && len(edits) > 0 {
		err = fmt.Errorf("there are uncommitted changes (%s), which the push would leave behind; commit or stash them first", git.NameChanges(edits))
	}
	return status.Changes, err
}

// whyUnfounded holds back a draft that speaks of a commit which the remote will not have. One that the user has
// since reworked into the commits of this push is theirs to judge, as they see both.
func (s *Sender) whyUnfounded(ctx context.Context, t task.Task, plan Plan, draft task.DraftComment) string {
	if draft.Commit == "" || draft.Commit == plan.Head || draft.Verdict != "" {
		return ""
	}
	if draft.Path != "" {
		return s.whyLineIsGone(ctx, t, plan, draft.Commit)
	}
	clone := s.checkouts.Clone(t)
	if missing, err := s.git.Unpushed(ctx, clone, draft.Commit, plan.Head); err == nil && missing == 0 {
		return ""
	}
	if held, _ := s.git.EverHeld(ctx, clone, t.Branch, draft.Commit); held && plan.Then == lifecycle.NextRound {
		return ""
	}
	return "it speaks of " + draft.Commit.Short() + ", which is not on the branch"
}

// whyLineIsGone holds back a comment on a line of the user's own commit, once they have amended or rebased that away.
func (s *Sender) whyLineIsGone(ctx context.Context, t task.Task, plan Plan, commit task.SHA) string {
	if t.OnlyWatched() {
		return ""
	}
	if has, err := s.git.Contains(ctx, s.checkouts.Clone(t), plan.Head, commit); err != nil || has {
		return ""
	}
	return "its line was counted in " + commit.Short() + ", which is no longer on the branch"
}

// holds reports whether a plan that was made just now is still the one that was shown.
func (p Plan) holds(shown Plan) bool {
	sameDraft := func(a, b task.ThreadView) bool { return a.Held == b.Held && a.Draft.SaysTheSame(*b.Draft) }
	unseen := func(now task.ThreadView) bool {
		before, found := lifecycle.FindThread(shown.Unanswered, now.Short)
		return !found || !slices.EqualFunc(now.Comments, before.Comments, func(a, b task.Comment) bool { return a.Body == b.Body })
	}
	sameCommit := (p.Review == nil) == (shown.Review == nil) && (p.Review == nil || p.Review.Commit == shown.Review.Commit)
	return sameCommit && p.Pull.Is(shown.Pull) && p.Head == shown.Head && p.Remote == shown.Remote && p.Then == shown.Then &&
		slices.EqualFunc(p.Drafts, shown.Drafts, sameDraft) && !slices.ContainsFunc(p.Unanswered, unseen)
}
