package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"pablo/core/command"
	"pablo/core/git"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/send"
	"pablo/core/task"
	"pablo/tui/sample"
)

func (f *fake) Threads(ctx context.Context, id task.ID) ([]task.ThreadView, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.World.Threads(ctx, id)
}

func (f *fake) PlanFix(ctx context.Context, id task.ID) (query.FixPlan, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.World.PlanFix(ctx, id)
}

func (f *fake) Fix(ctx context.Context, id task.ID, request command.FixRequest) (command.SyncOutcome, error) {
	outcome, err := f.command(ctx, nil, "Fix", id, request.Fix, len(request.Threads), request.Instruction)
	return command.SyncOutcome{Outcome: outcome}, err
}

func (f *fake) without(id task.ShortID) []task.DraftComment {
	return slices.DeleteFunc(slices.Clone(f.Drafts), func(d task.DraftComment) bool { return d.ID == id })
}

func (f *fake) KeepDraft(ctx context.Context, id task.ID, draft task.DraftComment) (ledger.Outcome, error) {
	return f.command(ctx, func(*task.Task) { f.Drafts = append(f.without(draft.ID), draft) }, "KeepDraft", id, draft.Text, draft.Resolve)
}

func (f *fake) DropDraft(ctx context.Context, id task.ID, thread task.ShortID) (ledger.Outcome, error) {
	return f.command(ctx, func(*task.Task) { f.Drafts = f.without(thread) }, "DropDraft", id)
}

func (f *fake) Reply(ctx context.Context, id task.ID, draft task.DraftComment) (ledger.Outcome, error) {
	return f.command(ctx, nil, "Reply", id, fmt.Sprintf("%q", draft.Text), draft.Resolve)
}

func (f *fake) ApplySuggestion(ctx context.Context, id task.ID, thread task.ShortID) (ledger.Outcome, error) {
	return f.command(ctx, nil, "ApplySuggestion", id, thread)
}

func (f *fake) PlanSend(ctx context.Context, id task.ID) (send.Plan, error) {
	err := f.call(ctx, "PlanSend", id)
	threads, _ := f.Threads(ctx, id)
	f.mu.Lock()
	defer f.mu.Unlock()
	plan := send.Plan{Task: id, Drafts: slices.DeleteFunc(threads, func(thread task.ThreadView) bool { return thread.Draft == nil })}
	if last := f.AllRuns[len(f.AllRuns)-1]; last.Name == "address" && last.Status.Active() {
		plan.Working = last.Name
	}
	if f.reviewed {
		plan.Head, plan.Then, plan.Review = "3f2a1c9", lifecycle.KeepState, &send.Review{Commit: "3f2a1c9"}
	} else {
		plan.Commits, plan.Diff, plan.Then = []git.Commit{{SHA: "9be04f1", Subject: "Address the review"}}, f.Patch, lifecycle.NextRound
	}
	return plan, err
}

func (f *fake) Send(ctx context.Context, shown send.Plan) (ledger.Outcome, error) {
	return f.command(ctx, func(*task.Task) { f.sent = shown }, "Send", shown.Task, len(shown.Drafts))
}

func drafted(f *fake) {
	threads, _ := f.World.Threads(context.Background(), sample.Criticised)
	for i, text := range []string{"It now pages by a cursor.", "The caller has no context yet."} {
		draft := threads[i].Reply(text, i == 0)
		draft.By, draft.Thread, draft.Commit = task.Builder, threads[i].ID, "9be04f1"
		f.Drafts = append(f.Drafts, draft)
	}
	t := f.Task(sample.Criticised)
	t.Unsent.Drafts, t.LastRun = len(f.Drafts), nil
}

func TestFixShowsWhatTheAgentGets(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		id          task.ID
		given       func(*task.Task)
		sees, wants string
	}{
		"feedback": {sample.Criticised, nil, "An offset skips rows", "Fix 7 feedback 5 be brief"},
		"red CI":   {sample.Red, nil, "expects three attempts", "Fix 3 red CI 0 be brief"},
		"fresh":    {sample.Analysed, nil, "Stream its rows", "Fix 1 build 0 be brief"},
		"QA":       {sample.Approved, func(t *task.Task) { t.State, t.Cause.Why = task.TestingFailed, "the basket is lost" }, "what the tester wrote", "Fix 6 QA failure 0 be brief"},
		"conflict": {sample.Waiting, func(t *task.Task) { t.PR.Mergeability = task.Conflicting }, "is rebased", "Fix 5 conflict 0 be brief"},
	} {
		t.Run(name, func(t *testing.T) {
			scene(t, func(f *fake) {
				if test.given != nil {
					test.given(f.Task(test.id))
				}
			}, func(c *cockpit) {
				c.choose(test.id)
				c.press("f")
				c.sees(test.sees, "an instruction")
				c.did()
				c.press("be space brief enter")
				c.did(test.wants)
			})
		})
	}
}

func TestThreadsAreUntickedOneByOneOrByTheBot(t *testing.T) {
	scene(t, func(f *fake) { f.Task(sample.Criticised).CI.Verdict = task.Red }, func(c *cockpit) {
		c.press("G f shift+tab enter")
		c.sees("0 of 5 threads")
		c.press("shift+tab space down down tab")
		c.sees("1 of 5 threads")
		c.press("enter f ctrl+o enter")
		c.did("Fix 7 feedback 1", "Fix 7 red CI 0")
	})
}

func TestFixSaysWhenThereIsNothingToFix(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.choose(sample.Waiting)
		c.press("f")
		c.sees("has no feedback, red check")
	})
}

func TestAReplyIsWrittenInPlace(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("G C C Later esc C")
		c.sees("An offset skips", "> Later")
		c.press("! tab enter")
		c.sees("your draft · resolves", "Later!")
		c.press("X")
		c.lacks("Later!")
		c.press("C ctrl+s")
		c.did("KeepDraft 7 Later! true", "DropDraft 7", `Reply 7 "Later!" false`)
	})
}

func TestWordsThatCouldNotBeKeptAreNotLost(t *testing.T) {
	scene(t, func(f *fake) { f.failing["KeepDraft"] = errors.New("the disk is full") }, func(c *cockpit) {
		c.press("G C C Precious enter")
		c.sees("the disk is full")
		c.press("C")
		c.sees("> Precious")
	})
}

func TestAnEditorOutlivesItsPage(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("G C C Half")
		c.elsewhere(func() { f := c.Task(sample.Criticised); f.State, f.Ending = task.Closed, &task.Ending{} })
		c.sees("Reply on API-77", "> Half")
	})
}

func TestASuggestionIsADiffAndAKeyAppliesIt(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("G C u")
		c.sees("no suggestion")
		c.press("j")
		c.sees("-    rows, err := db.Query(", "+    rows, err := db.QueryContext(")
		c.press("u")
		c.did("ApplySuggestion 7 " + string(c.model.selectedRow().thread.Short))
	})
}

func TestABotsRemarksAndTheirDetailsAreFolded(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("G C j j")
		c.sees("▸ linter · 3 remarks")
		c.lacks("has no name")
		c.press("enter j")
		c.sees("has no name", "▸ About this rule")
		c.lacks("Names say why")
		c.press("enter")
		c.sees("Names say why")
		c.press("k V")
		c.did()
		c.press("enter")
		c.did(slices.Repeat([]string{`Reply 7 "" true`}, 3)...)
	})
}

func TestTheSelectionStaysWithItsThread(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		c.press("G C j")
		before := c.model.selectedRow().key
		c.elsewhere(func() { c.Written.Threads[0].Resolved = true })
		c.lacks("An offset skips")
		c.same([]string{c.model.selectedRow().key}, before)
	})
}

func TestSendSendsWhatIsLeftAfterEditing(t *testing.T) {
	scene(t, drafted, func(c *cockpit) {
		c.sees("send 2 replies · S")
		c.press("G S")
		c.sees("push 1 commit, post 2 comments, resolve 1 thread", "sync/backoff.go", "It now pages by a cursor.")
		c.press("e ctrl+u Done. enter j x")
		c.sees("post 1 comment,", "Done.")
		c.press("enter")
		c.did("KeepDraft 7 Done. true", "DropDraft 7", "Send 7 1")
		c.same([]string{c.sent.Drafts[0].Draft.Text}, "Done.")
	})
}

func TestKeepingADraftAsItIsKeepsTheCommitThatItSpeaksOf(t *testing.T) {
	scene(t, drafted, func(c *cockpit) {
		c.press("G S e enter enter")
		c.same([]string{string(c.sent.Drafts[0].Draft.Commit)}, "9be04f1")
	})
}

func TestADraftThatSpeaksOfACommitWaitsForItsPush(t *testing.T) {
	scene(t, drafted, func(c *cockpit) {
		c.press("G C C !")
		c.lacks("post now")
		c.press("ctrl+s enter")
		c.did("KeepDraft 7 It now pages by a cursor.! true")
		c.same([]string{string(c.Drafts[1].Commit)}, "9be04f1")
	})
}

func TestNothingIsSentBeforeItHasBeenShown(t *testing.T) {
	scene(t, drafted, func(c *cockpit) {
		release := c.hang("PlanSend")
		c.press("G S enter")
		release()
		c.press("esc")
		c.did()

		release = c.hang("PlanSend")
		c.press("S")
		c.sees("It now pages by a cursor.")
		c.change(func() { c.Drafts[0].Text = "Changed elsewhere." })
		release()
		c.send(nil)
		c.press("enter")
		c.sees("just changed", "Changed elsewhere.")
		c.did()
		c.pass(time.Second)
		c.press("enter")
		c.did("Send 7 2")
	})
}

func TestASendThatFindsAChangeIsShownAgain(t *testing.T) {
	scene(t, drafted, func(c *cockpit) {
		c.press("G S")
		c.change(func() {
			thread := &c.Written.Threads[0]
			thread.Comments = append(thread.Comments, task.Comment{ID: "newer", Author: task.Account{Login: "reviewer-a"}, Body: "Wait, one more thing."})
			c.failing["Send"] = send.ErrChanged
		})
		c.press("enter")
		c.sees("nothing was sent", "Wait, one more thing.", "Held back: reviewer-a has written since")
	})
}

func TestAReviewerChoosesAVerdict(t *testing.T) {
	scene(t, func(f *fake) { f.reviewed = true }, func(c *cockpit) {
		c.press("G S")
		c.sees("(●) Comment", "Approve", "Request changes")
		c.press("tab tab m Next space time esc")
		c.sees("(●) Request changes", "Next time")
		c.press("enter")
		c.same([]string{string(c.sent.Review.Verdict), c.sent.Review.Text}, string(task.ReviewChangesRequested), "Next time")
	})
}

// BenchmarkThreadKey presses a key among 500 threads, and draws the result. Each row comes into view for the first time.
func BenchmarkThreadKey(b *testing.B) {
	const count = 500
	world := sample.LongReview(count)
	still := NewPreview(b.Context(), world, colourful)
	still.Select(sample.Criticised)
	still.Frame(120, 40)
	m := still.model
	m.reply(m.target())
	m.loadThreads(m.target())
	page := m.pane.threads
	page.threads, _ = world.Threads(b.Context(), sample.Criticised)
	page.read = true
	for name, keys := range map[string][]tea.KeyType{"down": slices.Repeat([]tea.KeyType{tea.KeyDown}, count), "to either end": {tea.KeyEnd, tea.KeyHome}} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if i%len(keys) == 0 {
					m.listThreads(page)
					page.blocks.Select(0)
				}
				m.Update(tea.KeyMsg{Type: keys[i%len(keys)]})
				m.View()
			}
		})
	}

	plan, _ := world.PlanFix(b.Context(), sample.Criticised)
	fixing, sending := &fixDialog{of: m.target(), plan: &plan, ticked: map[task.ShortID]bool{}}, &sendDialog{of: m.target(), plan: &send.Plan{}}
	for _, thread := range page.threads {
		thread.Draft = new(thread.Reply("It now pages by a cursor.", true))
		sending.plan.Drafts = append(sending.plan.Drafts, thread)
	}
	for name, d := range map[string]interface {
		blockDialog
		layOut(*model)
	}{"in fix": fixing, "in send": sending} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if i%count == 0 {
					d.layOut(m)
					d.blocks().Select(0)
					m.show(d)
				}
				m.Update(tea.KeyMsg{Type: tea.KeyDown})
				m.View()
			}
		})
	}
}

func TestBackReturnsToThePageThatAKeyLeft(t *testing.T) {
	scene(t, nil, func(c *cockpit) {
		on := func(want page) { t.Helper(); c.same([]string{string(c.model.page())}, string(want)) }
		c.press("G C esc")
		on(reportPage)
		c.press("] = esc")
		on(checksPage)
		c.press("enter l esc")
		on(reviewsPage)
	})
}

func TestTheThreadsOpenOnTheFirstThatWaitsForAnAnswer(t *testing.T) {
	scene(t, func(f *fake) { drafted(f); f.Drafts = f.Drafts[:1] }, func(c *cockpit) {
		c.press("G C")
		if row := c.model.selectedRow(); row.key != c.model.pane.threads.rows[2].key || row.thread.Draft != nil {
			t.Errorf("the cursor is on %q:\n%s", row.key, c.screen())
		}
	})
}

func TestAReviewWithNoWordsAsksForThem(t *testing.T) {
	scene(t, func(f *fake) { f.reviewed = true }, func(c *cockpit) {
		c.press("G S tab tab enter")
		c.sees("what you have to say about the whole")
		c.press("No enter enter")
		c.same([]string{string(c.sent.Review.Verdict), c.sent.Review.Text}, string(task.ReviewChangesRequested), "No")
	})
}

func TestAReviewersRepliesNeedNoReview(t *testing.T) {
	scene(t, func(f *fake) { f.reviewed = true; drafted(f) }, func(c *cockpit) {
		c.press("G S")
		c.lacks("submit your review")
		c.press("tab")
		c.sees("submit your review")
		c.press("tab tab enter")
		c.did("Send 7 2")
	})
}
