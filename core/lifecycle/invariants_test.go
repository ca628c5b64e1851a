package lifecycle_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pablo/core/lifecycle"
	"pablo/core/lists"
	"pablo/core/task"
)

func TestNoObstacleToAMergeHidesAnother(t *testing.T) {
	seeded(t)
	obstacles := map[lifecycle.BlockerKind]func(*story){
		lifecycle.BlockedByDraft:    func(s *story) { s.marksDraft() },
		lifecycle.BlockedByConflict: func(s *story) { s.mergeability(task.Conflicting) },
		lifecycle.BlockedByBehind:   func(s *story) { s.pr.MergeState = task.MergeBehind },
		lifecycle.BlockedByCI:       func(s *story) { s.ci(red) },
		lifecycle.BlockedByReview:   func(s *story) { s.objects("bob") },
		lifecycle.BlockedByThreads:  func(s *story) { s.remarks("cat") },
		lifecycle.BlockedByQA:       func(s *story) { s.withTesters() },
		lifecycle.BlockedByUnpushed: func(s *story) { s.task.Local.Unpushed, s.task.Local.Tip = 1, "abc" },
		lifecycle.BlockedByParent:   func(s *story) { s.task.Local.Parent = task.Parent{ID: 2, Branch: "main"} },
		lifecycle.BlockedByHold:     func(s *story) { s.onPull(task.LabelAdded, "do-not-merge") },
	}
	rapid.Check(t, func(t *rapid.T) {
		s := newStory(t).inQA()
		met := rapid.SliceOfNDistinct(rapid.SampledFrom(slices.Sorted(maps.Keys(obstacles))), 0, 5, rapid.ID).Draw(t, "obstacles")
		s.pr.MergeState = rapid.SampledFrom([]task.MergeState{task.MergeAllowed, task.MergeBlocked}).Draw(t, "forge")
		refused := s.pr.MergeState == task.MergeBlocked
		for _, kind := range met {
			obstacles[kind](s)
			if rapid.Bool().Draw(t, "poll") {
				s.poll()
			}
		}
		box := s.poll().view().MergeBox()
		listed := lists.Map(box.Blockers, func(blocker lifecycle.Blocker) lifecycle.BlockerKind { return blocker.Kind })
		s.assert(len(lists.Union(listed, met...)) == len(listed) && box.Ready() == (len(met) == 0 && !refused), "of %q, the box has %v", met, box.Blockers)
		s.blocked(lists.Distinct(listed)...)
	})
}

func TestWhateverIsWrittenADraftIsOfferedUntilItIsPostedAndAThreadKeepsItsName(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		s := newStory(t).inReview()
		var drafts []task.DraftComment
		// unsent has the text of each draft, and named the first comment of each thread.
		unsent, named := map[task.ShortID]string{}, map[task.ShortID]task.CommentID{}
		says := func(login, body string) task.Comment {
			comment := s.words(login, body)
			s.serial++
			comment.ID = task.CommentID(fmt.Sprint("c", s.serial))
			return comment
		}
		begin := func(line int, first task.Comment) {
			s.talk.Threads = append(s.talk.Threads, task.Thread{ID: task.ThreadID("t" + first.ID), Path: "total.go", Line: line, Comments: []task.Comment{first}})
		}
		keep := func(t *rapid.T, draft task.DraftComment) {
			s.serial++
			draft.Text = fmt.Sprint("answer ", s.serial)
			for range rapid.IntRange(1, 2).Draw(t, "times") {
				all, kept, err := s.view().Keep(s.talk, drafts, draft)
				s.must(err)
				drafts, unsent[kept.ID] = all, draft.Text
			}
		}
		anyOf := func(t *rapid.T, wanted func(task.ThreadView) bool) task.ThreadView {
			views := lists.Filter(s.view().Threads(s.talk, drafts), wanted)
			if len(views) == 0 {
				t.Skip("there is none")
			}
			return views[rapid.IntRange(0, len(views)-1).Draw(t, "which")]
		}
		t.Repeat(map[string]func(*rapid.T){
			"ask on a line": func(*rapid.T) { begin(1, says("ann", "Why?")) },
			"ask":           func(*rapid.T) { s.talk.Comments = append(s.talk.Comments, says("ann", "Why?")) },
			"begin":         func(t *rapid.T) { keep(t, task.DraftComment{Path: "total.go", Line: 2}) },
			"comment":       func(t *rapid.T) { keep(t, task.DraftComment{}) },
			"answer": func(t *rapid.T) {
				keep(t, task.DraftComment{ID: anyOf(t, func(task.ThreadView) bool { return true }).Short})
			},
			"post, and hear nothing back": func(t *rapid.T) {
				draft := anyOf(t, func(view task.ThreadView) bool { return view.Draft != nil }).Draft
				drafts[slices.IndexFunc(drafts, func(kept task.DraftComment) bool { return kept.ID == draft.ID })].Tried = true
				posted := says("dev", strings.ReplaceAll(draft.Text, " ", "\r\n")+"\n")
				switch i := slices.IndexFunc(s.talk.Threads, func(thread task.Thread) bool { return thread.ID == draft.Thread }); {
				case i >= 0:
					s.talk.Threads[i].Comments = append(s.talk.Threads[i].Comments, posted)
				case draft.Path != "":
					begin(rapid.IntRange(1, 3).Draw(t, "moved to"), posted)
				default:
					s.talk.Comments = append(s.talk.Comments, posted)
				}
				delete(unsent, draft.ID)
			},
			"": func(*rapid.T) {
				offered, shown := map[task.ShortID]string{}, map[task.ShortID]task.CommentID{}
				for _, view := range s.view().Threads(s.talk, drafts) {
					if view.Draft != nil {
						offered[view.Short] = view.Draft.Text
					}
					if len(view.Comments) > 0 {
						shown[view.Short] = view.Comments[0].ID
					}
				}
				maps.Copy(named, shown)
				s.assert(maps.Equal(offered, unsent), "the drafts are %q, want %q", offered, unsent)
				s.assert(maps.Equal(shown, named) && len(shown) == len(s.talk.Threads)+len(s.talk.Comments), "the threads are %q, and were %q", shown, named)
			},
		})
	})
}
