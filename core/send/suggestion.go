package send

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/task"
	"pablo/core/text"
	"pablo/core/workflow"
)

// ApplySuggestion commits a thread's newest suggestion to the local branch. Unless the thread has a draft,
// it gets one that resolves it. Nothing is pushed or posted.
func (s *Sender) ApplySuggestion(ctx context.Context, id task.ID, short task.ShortID) (task.Task, error) {
	return s.ledger.Locked(ctx, id, func(t task.Task) (task.Task, error) {
		view := s.ledger.View(t)
		if err := cmp.Or(view.MustBeOpen(), view.MustBeMine(), view.MustHavePull()); err != nil {
			return t, err
		}
		if err := s.branches.ResumeLanding(ctx, t); err != nil {
			return t, err
		}
		pull, err := s.fetch(ctx, t)
		if err != nil {
			return t, err
		}
		thread, comment, err := s.suggestionAsShown(t, pull, short)
		if err != nil {
			return t, err
		}
		landing, err := s.commitSuggestion(ctx, t, pull, thread.Thread, comment)
		if err == nil {
			err = s.branches.Lander(t.Project).Land(ctx, t.ID, landing)
		}
		if err != nil {
			return t, fmt.Errorf("the suggestion at %s is not applied: %w", thread.Place(), err)
		}
		return s.ledger.ChangeWith(t.ID, func(tx *ledger.Tx, step *lifecycle.Step) error {
			step.SeeDiscussion(pull)
			drafts, err := tx.Drafts(t.ID)
			if err != nil || indexOf(drafts, short) >= 0 || thread.Resolved {
				return err
			}
			draft := thread.Reply("", true)
			if !draft.Resolve { // only words can settle it
				draft.Text = "Applied, thanks."
			}
			draft.Commit = landing.To
			_, err = tx.KeepDraft(step, pull.Written(), nil, draft)
			return err
		})
	})
}

// suggestionAsShown refuses a suggestion that has changed since the last poll, as the user may have seen the old one.
func (s *Sender) suggestionAsShown(t task.Task, pull task.PullRequest, short task.ShortID) (task.ThreadView, task.Comment, error) {
	view := s.ledger.View(t)
	thread, found := lifecycle.FindThread(view.Threads(pull.Written(), nil), short)
	comment, suggests := thread.Suggested()
	lines, _ := comment.Suggestion()
	stored, err := s.ledger.Discussion(t.ID)
	switch {
	case err != nil:
	case !found:
		err = view.NoSuchThread(short)
	case !suggests:
		err = fmt.Errorf("%s has no suggestion", short)
	case thread.Outdated || thread.OnBase:
		err = fmt.Errorf("the lines of the suggestion at %s are no longer in the %s; make the change by hand", thread.Place(), t.Words().Pull)
	case strings.Contains(strings.Join(lines, "\n"), text.Masked):
		err = fmt.Errorf("the suggestion at %s holds what looks like a secret; make the change by hand", thread.Place())
	case stored != nil:
		before, _ := lifecycle.FindThread(view.Threads(*stored, nil), short)
		if old, had := before.Suggested(); had && old.Body != comment.Body {
			err = errors.Join(fmt.Errorf("the suggestion at %s has just changed; look at it, and apply it again", thread.Place()), s.see(t, pull))
		}
	}
	return thread, comment, err
}

func (s *Sender) commitSuggestion(ctx context.Context, t task.Task, pull task.PullRequest, thread task.Thread, comment task.Comment) (task.Landing, error) {
	clone := s.checkouts.Clone(t)
	branches, err := s.git.Branches(ctx, clone)
	tip := branches[t.Branch]
	if err == nil && tip == "" {
		err = fmt.Errorf("there is no local branch %s; `pablo path %d` makes it", t.Branch, t.ID)
	}
	if err != nil {
		return task.Landing{}, err
	}
	head, err := s.git.FetchPull(ctx, clone, t.Remotes.Upstream, pull)
	if err == nil && head != pull.Head {
		err = fmt.Errorf("%s has just been pushed to; try again", pull.Ref)
	}
	if err != nil {
		return task.Landing{}, err
	}
	what := fmt.Sprintf("%s's suggestion at %s", comment.Author, thread.Place())
	unpushed, err := s.git.Commits(ctx, clone, tip, head)
	if err != nil {
		return task.Landing{}, err
	}
	if i := slices.IndexFunc(unpushed, func(commit git.Commit) bool { return commit.Subject == "Apply "+what }); i >= 0 {
		return task.Landing{}, fmt.Errorf("%s has applied a suggestion there already; make any further change by hand", unpushed[i].SHA.Short())
	}
	reviewed, theirErr := s.git.ReadBlob(ctx, clone, workflow.Tree(cmp.Or(thread.Commit, head)), thread.Path, longestFile)
	local, localErr := s.git.ReadBlob(ctx, clone, workflow.Tree(tip), thread.Path, longestFile)
	if theirErr != nil || localErr != nil || max(len(reviewed), len(local)) >= longestFile {
		return task.Landing{}, errors.New("its file is gone from the branch, or too large; make the change by hand")
	}
	proposed, _ := comment.Suggestion()
	changed, err := replaceLines(reviewed, local, thread.Line-thread.LineCount(), thread.Line, proposed)
	if err != nil {
		return task.Landing{}, err
	}
	commit, err := s.git.CommitFile(ctx, clone, tip, thread.Path, changed, "Apply "+what)
	return task.Landing{
		Kind: task.LandForward, Cause: lifecycle.Command("you asked for it"), Did: fmt.Sprintf("applied %s as %s", what, commit.Short()),
		From: tip, To: commit, Since: s.ledger.Now(),
	}, err
}

// replaceLines puts proposed in local, in place of the lines from..to (from 0, to excluded) of reviewed.
// The file's line endings are kept, and so is the lack of a last one.
func replaceLines(reviewed, local string, from, to int, proposed []string) (string, error) {
	old, lines := slices.Collect(strings.Lines(reviewed)), slices.Collect(strings.Lines(local))
	if to > len(old) {
		return "", errors.New("its lines are past the end of the file; make the change by hand")
	}
	at, found := from, reviewed == local
	if !found {
		at, found = locate(old, lines, from, to)
	}
	if !found {
		return "", errors.New("its lines have changed on your branch; make the change by hand")
	}
	ending := "\n"
	if strings.HasSuffix(old[from], "\r\n") || from == len(old)-1 && strings.HasSuffix(old[0], "\r\n") {
		ending = "\r\n"
	}
	replacement := strings.Join(proposed, ending)
	if len(proposed) > 0 && strings.HasSuffix(old[to-1], "\n") {
		replacement += ending
	}
	changed := strings.Join(slices.Replace(lines, at, at+to-from, replacement), "")
	if changed == local {
		return "", errors.New("the file has those lines already")
	}
	return changed, nil
}

// locate finds where some of old's lines are now, by the most lines around them that occur once in both files.
func locate(old, now []string, from, to int) (at int, found bool) {
	const most = 3
	for around := 2 * most; around >= 0; around-- {
		for above := max(0, around-most); above <= min(most, around); above++ {
			start, end := max(0, from-above), min(len(old), to+around-above)
			if places := occurrences(now, old[start:end]); len(places) == 1 && len(occurrences(old, old[start:end])) == 1 {
				return places[0] + from - start, true
			}
		}
	}
	return 0, false
}

func occurrences(lines, wanted []string) (places []int) {
	for i := range len(lines) - len(wanted) + 1 {
		if slices.Equal(lines[i:i+len(wanted)], wanted) {
			places = append(places, i)
		}
	}
	return places
}
