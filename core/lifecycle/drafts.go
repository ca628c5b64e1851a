package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pablo/core/lists"
	"pablo/core/task"
)

// Keep adds a draft to the others, in place of the one that its thread has. Its text must already be masked.
// It returns the drafts, and the new one as it is kept.
func (s TaskView) Keep(talk task.Discussion, drafts []task.DraftComment, draft task.DraftComment) ([]task.DraftComment, task.DraftComment, error) {
	threads := s.Threads(talk, drafts)
	if s.task.PR != nil {
		draft.Pull = s.task.PR.Ref.Number
	}
	draft.Text = strings.TrimLeft(strings.TrimRight(draft.Text, " \t\n"), "\n")
	if draft.ID == "" {
		draft.ID = newDraftID(threads, drafts, draft)
	} else if err := s.aim(&draft, threads); err != nil {
		return nil, draft, err
	}
	switch length := utf8.RuneCountInString(draft.Text); {
	case length > task.LongestComment:
		return nil, draft, fmt.Errorf("the text has %d characters, and a comment takes at most %d; shorten it", length, task.LongestComment)
	case length == 0 && !draft.Resolve && draft.Verdict == "":
		return nil, draft, fmt.Errorf("there is no text, so nothing is kept or posted; write some, or drop a draft with `pablo reply %d --thread ID --drop`", s.task.ID)
	}
	if draft.Thread == "" {
		before := talk
		if answered, _ := FindThread(threads, draft.ID); len(answered.Comments) > 0 { // a comment is not given the same answer twice
			before.Comments = lists.Filter(talk.Comments, func(comment task.Comment) bool { return !comment.At.After(answered.Comments[0].At) })
		}
		draft.Seen = s.copiesOf(draft, before, true)
	}
	i := slices.IndexFunc(drafts, func(old task.DraftComment) bool { return old.ID == draft.ID })
	if i < 0 {
		return append(slices.Clip(drafts), draft), draft, nil
	}
	// The old draft may be on the forge already. Writing it again must not make a second one of it.
	old := drafts[i]
	posted := lists.Filter(s.copiesOf(old, talk, old.Tried), func(id task.CommentID) bool { return !slices.Contains(old.Seen, id) })
	if sameText(old.Text, draft.Text) {
		draft.Seen = lists.Filter(draft.Seen, func(id task.CommentID) bool { return !slices.Contains(posted, id) })
	}
	if len(posted) == 0 || sameText(old.Text, draft.Text) {
		draft.Tried = old.Tried
	}
	return slices.Replace(slices.Clone(drafts), i, i+1, draft), draft, nil
}

// newDraftID gives a draft that says the same as another that one's id, so that a repeated command makes no second.
// A task has one review at a time.
func newDraftID(threads []task.ThreadView, drafts []task.DraftComment, draft task.DraftComment) task.ShortID {
	for _, old := range drafts {
		same := old.Thread == "" && old.Verdict == draft.Verdict && old.Begins().Place() == draft.Begins().Place() && sameText(old.Text, draft.Text)
		if same || old.Verdict != "" && draft.Verdict != "" {
			return old.ID
		}
	}
	return task.NewShortID(fmt.Sprintf("%s:%d:%s", draft.Path, draft.Line, draft.Text), func(id task.ShortID) bool {
		_, listed := FindThread(threads, id)
		return listed || slices.ContainsFunc(drafts, func(old task.DraftComment) bool { return old.ID == id })
	})
}

// aim fills in where a draft goes, from the thread that it names.
func (s TaskView) aim(draft *task.DraftComment, threads []task.ThreadView) error {
	view, found := FindThread(threads, draft.ID)
	if all := view.Reply("", false); draft.Seen == nil {
		draft.Seen, draft.Read = all.Seen, all.Read
	}
	switch {
	case !found:
		return s.NoSuchThread(draft.ID)
	case draft.Resolve && draft.Text == "" && !view.Resolved && view.Unresolvable != "":
		return fmt.Errorf("cannot resolve the thread at %s, as %s", view.Place(), view.Unresolvable)
	case view.Kind == task.InlineThread:
		draft.Thread, draft.Resolve = view.ID, draft.Resolve && (view.Resolved || view.Resolvable())
		// Saying the thread's last words again would be saying them twice.
		if last := view.Comments[len(view.Comments)-1]; sameAccount(last.Author, userOf(*s.task.PR)) && sameText(last.Body, draft.Text) {
			draft.Seen = lists.Filter(draft.Seen, func(id task.CommentID) bool { return id != last.ID })
		}
	case draft.Resolve:
		return fmt.Errorf("%s is no thread on a line, so it cannot be resolved; an answer settles it", draft.ID)
	case view.Kind == task.OnlyDraft && (view.Path != "" || view.Draft.Verdict != ""):
		draft.Path, draft.Line, draft.OnBase = view.Path, view.Line, view.OnBase
		draft.Verdict, draft.Commit = view.Draft.Verdict, cmp.Or(draft.Commit, view.Draft.Commit)
	}
	return nil
}

// NoSuchThread is the error for an id that names none.
func (s TaskView) NoSuchThread(id task.ShortID) error {
	return fmt.Errorf("%s has no thread %q; `pablo threads %d --all` lists them", s.Spoken(), id, s.task.ID)
}

// PostedAs finds the comment that a draft has become, if the forge shows one.
func (s TaskView) PostedAs(draft task.DraftComment, talk task.Discussion) (task.CommentID, bool) {
	return lists.Find(s.copiesOf(draft, talk, draft.Tried), func(id task.CommentID) bool { return !slices.Contains(draft.Seen, id) })
}

// copiesOf lists the user's comments that say what a draft says, where it would say it.
// A push moves a thread, so with moved, any line of a new thread's file will do.
func (s TaskView) copiesOf(draft task.DraftComment, talk task.Discussion, moved bool) []task.CommentID {
	var there []task.Comment
	switch {
	case s.task.PR == nil:
		return nil
	case draft.Verdict != "":
		for _, review := range talk.Reviews {
			if !review.Reply && (review.State == draft.Verdict || review.State == task.ReviewDismissed) {
				there = append(there, review.Comment())
			}
		}
	case draft.Text == "":
	case draft.Thread != "":
		thread, _ := lists.Find(talk.Threads, func(thread task.Thread) bool { return thread.ID == draft.Thread })
		there = thread.Comments
	case draft.Path != "":
		for _, thread := range talk.Threads {
			if thread.Path == draft.Path && (thread.Line == draft.Line && thread.OnBase == draft.OnBase || moved) {
				there = append(there, thread.Comments[0])
			}
		}
	default:
		there = talk.Comments
	}
	user := userOf(*s.task.PR)
	copies := lists.Filter(there, func(comment task.Comment) bool {
		return sameAccount(comment.Author, user) && sameText(comment.Body, draft.Text)
	})
	return lists.Map(copies, func(comment task.Comment) task.CommentID { return comment.ID })
}

// sameText allows for what a forge does to white space.
func sameText(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// stillToSend is the drafts less what the forge shows to be done.
func (s TaskView) stillToSend(talk task.Discussion, drafts []task.DraftComment) (left []task.DraftComment) {
	for _, draft := range drafts {
		if id, posted := s.PostedAs(draft, talk); posted {
			draft = Posted(draft, id)
		}
		resolved := slices.ContainsFunc(talk.Threads, func(thread task.Thread) bool { return thread.ID == draft.Thread && thread.Resolved })
		if draft.HasWords() || draft.Resolve && !resolved {
			left = append(left, draft)
		}
	}
	return left
}

// Posted is what is left of a draft once its words are on the forge: at most the resolving.
func Posted(draft task.DraftComment, as task.CommentID) task.DraftComment {
	draft.Text, draft.Verdict, draft.Tried, draft.Seen = "", "", false, append(slices.Clip(draft.Seen), as)
	return draft
}

// CountDrafts notes how many drafts the task has.
func (s *Step) CountDrafts(count int) { s.task.Unsent.Drafts = count }
