package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"pablo/core/lists"
	"pablo/core/task"
)

// Threads lists all that was written on the pull request, oldest first, and then the drafts that answer nothing.
// A draft that the forge shows as posted is left out.
func (s TaskView) Threads(talk task.Discussion, drafts []task.DraftComment) []task.ThreadView {
	views := s.written(talk)
	places := make(map[task.ShortID]int, len(views))
	taken := func(id task.ShortID) bool { _, found := places[id]; return found }
	for i := range views {
		views[i].Short = task.NewShortID(cmp.Or(string(views[i].ID), string(views[i].Comments[0].ID)), taken)
		views[i].Bot = views[i].Comments[0].Author.Bot
		places[views[i].Short] = i
	}
	for _, draft := range s.stillToSend(talk, drafts) {
		i, answers := places[draft.ID]
		if !answers {
			i = len(views)
			views = append(views, task.ThreadView{Short: draft.ID, Kind: task.OnlyDraft, Thread: draft.Begins()})
		}
		views[i].Draft, views[i].Held = &draft, s.whyHeld(draft, views[i])
	}
	return views
}

// written is the threads, comments and texts of reviews, oldest first.
func (s TaskView) written(talk task.Discussion) (views []task.ThreadView) {
	if s.task.PR == nil {
		return nil
	}
	r := s.readerOf(*s.task.PR, talk)
	r.watching = s.task.OnlyWatched() // a pull request that is fresh from the forge has not been read as either
	for _, thread := range talk.Threads {
		remark, waits := r.inThread(thread)
		views = append(views, task.ThreadView{Thread: thread, Kind: task.InlineThread, NeedsAnswer: waits && !s.dismissedRemark(remark)})
	}
	var lastAnswer time.Time
	for _, comment := range lists.Filter(talk.Comments, r.byUser) {
		if parsed := parseComment(comment); !parsed.command && len(parsed.to) == 0 {
			lastAnswer = latest(lastAnswer, comment.At)
		}
	}
	asking := slices.DeleteFunc(r.inConversation(talk), s.dismissedRemark)
	add := func(kind task.ThreadKind, comment task.Comment, ofLastRound bool) {
		waits := !ofLastRound && slices.ContainsFunc(asking, func(remark task.Remark) bool {
			return remark.At.Equal(comment.At) && remark.Author == comment.Author && remark.Review == comment.Review
		})
		answered := !waits && (ofLastRound || r.byUser(comment) || comment.At.Before(lastAnswer) || r.answeredByName(comment, talk))
		views = append(views, task.ThreadView{Thread: task.Thread{Comments: []task.Comment{comment}, Resolved: answered}, Kind: kind, NeedsAnswer: waits})
	}
	for _, comment := range talk.Comments {
		add(task.PlainComment, comment, false)
	}
	for _, review := range talk.Reviews {
		if strings.TrimSpace(review.Body) != "" {
			add(task.ReviewText, review.Comment(), s.answeredByRound(review.ID, review.At))
		}
	}
	slices.SortStableFunc(views, func(a, b task.ThreadView) int { return a.Comments[0].At.Compare(b.Comments[0].At) })
	return views
}

// answeredByName reports whether the user has since written a comment that names this one's author.
func (r discussionReader) answeredByName(comment task.Comment, talk task.Discussion) bool {
	return slices.ContainsFunc(talk.Comments, func(later task.Comment) bool {
		return later.At.After(comment.At) && r.byUser(later) && lists.ContainsFold(parseComment(later).mentions, authorLogin(comment))
	})
}

func (s TaskView) whyHeld(draft task.DraftComment, view task.ThreadView) string {
	if pr := s.task.PR; pr != nil && draft.Pull != 0 && draft.Pull != pr.Ref.Number {
		earlier := task.PullRef{Number: draft.Pull, Sigil: pr.Ref.Sigil}.String()
		if draft.Tried {
			return "it may be posted on " + earlier + " already"
		}
		return "it was written for " + earlier
	}
	if view.Kind == task.OnlyDraft && (draft.Thread != "" || len(draft.Read) > 0) {
		return "its thread is gone"
	}
	for _, comment := range slices.Backward(view.Comments) {
		if missed := draft.Missed(comment); missed != "" {
			return comment.Author.String() + " has " + missed + " since"
		}
	}
	return ""
}

// FindThread finds a thread by what the user calls it.
func FindThread(threads []task.ThreadView, id task.ShortID) (task.ThreadView, bool) {
	return lists.Find(threads, func(view task.ThreadView) bool { return view.Short == id })
}
