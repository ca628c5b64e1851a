package gated_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"pablo/core/expect"
	"pablo/core/task"
)

func (w *world) Threads(context.Context) ([]task.ThreadView, error) { return stored(w.threads), nil }

func (w *world) KeepDrafts(_ context.Context, drafts []task.DraftComment) (int, error) {
	w.drafts = drafts
	return len(drafts), nil
}

// reviewed gives the task a pull request with a thread of each id.
func (w *world) reviewed(ids ...task.ShortID) {
	w.task.State, w.task.PR = task.RequestChanges, &task.PullRequest{Head: w.base, User: "dev", PullSummary: task.PullSummary{State: task.PullOpen}}
	for _, id := range ids {
		w.threads = append(w.threads, task.ThreadView{Short: id, Kind: task.InlineThread, NeedsAnswer: true, Thread: task.Thread{
			Path: "price.txt", Line: 1, Code: "+code of " + string(id),
			Comments: []task.Comment{{ID: task.CommentID(id), Author: task.Account{Login: "reviewer"}, Body: "remark " + string(id)}},
		}})
	}
}

func answers(edits files, ids ...task.ShortID) reply {
	var replies []string
	for _, id := range ids {
		replies = append(replies, fmt.Sprintf(`{"thread": %q, "text": "answer to %[1]s", "resolve": true}`, id))
	}
	return says("Answered", `"changed": [], "replies": [`+strings.Join(replies, ",")+`]`, edits)
}

func (w *world) reported(name task.Agent, report string) {
	w.runs = append(w.runs, task.Run{RunSummary: task.RunSummary{ID: task.RunID(len(w.runs) + 1), Name: name, Status: task.RunDone, Head: w.base}, Report: report})
}

func TestAddressGivesTheChosenThreadsAndKeepsTheirReplies(t *testing.T) {
	w := setUp(t)
	w.reviewed("aaa", "bbb")
	w.threads = append(w.threads, task.ThreadView{Short: "rrr", Kind: task.ReviewText, Thread: task.Thread{Comments: []task.Comment{{Body: "Tidy it all"}}}})
	w.reported(task.TaskAnalyst, "the analysis")
	w.reported(task.PRFeedback, "the summary")
	w.agent(task.Builder, answers(files{"price.txt": "12"}, "bbb"))
	run := w.runWith(task.AddressWorkflow, task.Flow{Threads: []task.ShortID{"bbb"}, Request: "Be brief", Instruction: "Keep the name"})
	w.ends(run, task.RunDone, "Kept 1 draft", "answer to bbb")
	expect.Contains(t, w.told(task.Builder, 1), "Thread bbb", "remark bbb", "code of bbb", "Tidy it all", "the analysis", "the summary", "Be brief", "Keep the name", `"replies"`)
	expect.Lacks(t, w.told(task.Builder, 1), "remark aaa")
	want := task.DraftComment{ID: "bbb", Text: "answer to bbb", Resolve: true, By: task.Builder, Commit: w.tip(), Seen: []task.CommentID{"bbb"}}
	want.Read = map[task.CommentID]uint32{"bbb": crc32.ChecksumIEEE([]byte("remark bbb"))}
	expect.Same(t, fmt.Sprint(w.drafts), fmt.Sprint([]task.DraftComment{want}))
}

func TestRepliesThatDoNotMatchGoBack(t *testing.T) {
	t.Parallel()
	for want, wrong := range map[string]reply{
		"thread bbb has no reply":            answers(nil, "aaa"),
		"thread aaa has no reply":            builds(nil),
		`"zzz" is not one of your threads`:   answers(nil, "aaa", "bbb", "zzz"),
		"thread aaa has more than one reply": answers(nil, "aaa", "aaa", "bbb"),
		"thread aaa has no text":             says("Answered", `"replies": [{"thread": "aaa", "text": " "}, {"thread": "bbb", "text": "b"}]`, nil),
	} {
		t.Run(want, func(t *testing.T) {
			w := setUp(t)
			w.reviewed("aaa", "bbb")
			w.agent(task.Builder, wrong, answers(nil, "aaa", "bbb"))
			w.ends(w.run(task.AddressWorkflow), task.RunDone)
			expect.Contains(t, w.told(task.Builder, 2), want)
			expect.Same(t, len(w.drafts), 2)
		})
	}
}

func TestAReviewsTextIsAnsweredOnlyWithAllOfTheReview(t *testing.T) {
	t.Parallel()
	for want, chosen := range map[string][]task.ShortID{"Kept 1 draft": {"bbb"}, "Kept 3 drafts": {"aaa", "bbb"}} {
		w := newWorld(t)
		w.reviewed("aaa", "bbb")
		w.threads = append(w.threads, task.ThreadView{Short: "rrr", Kind: task.ReviewText, Thread: task.Thread{Comments: []task.Comment{{Body: "Tidy it all"}}}})
		w.agent(task.Builder, answers(nil, append(chosen, "rrr")...), answers(nil, chosen...))
		w.ends(w.runWith(task.AddressWorkflow, task.Flow{Threads: chosen}), task.RunDone, want)
	}
}

func TestABuilderMayDisagreeAndChangeNothing(t *testing.T) {
	w := setUp(t)
	w.reviewed("aaa")
	w.gates = []string{priceGate} // red from the start
	w.agent(task.Builder, answers(nil, "aaa"))
	w.ends(w.run(task.AddressWorkflow), task.RunDone, "nothing to land")
	expect.Same(t, w.tip(), w.base)
	expect.Same(t, w.drafts[0].Commit, "")
}

func TestWorkThatFailsItsGatesLeavesNoReply(t *testing.T) {
	w := setUp(t)
	w.reviewed("aaa")
	w.agent(task.Builder, answers(files{"broken": "yes"}, "aaa"))
	w.ends(w.run(task.AddressWorkflow), task.RunFailed, "a line is too long")
	expect.Same(t, len(w.drafts), 0)
}

func TestARemarkOpensATestButNotWhatIsAlwaysProtected(t *testing.T) {
	t.Parallel()
	for path, status := range map[string]task.RunStatus{"price_test.sh": task.RunDone, ".ci/run": task.RunFailed} {
		w := newWorld(t)
		w.reviewed("aaa")
		w.gates, w.threads[0].Path = nil, path
		w.agent(task.Builder, answers(files{path: "false"}, "aaa"))
		w.ends(w.run(task.AddressWorkflow), status)
	}
}

func TestALongReviewIsSharedAmongSessions(t *testing.T) {
	w := setUp(t)
	var ids []task.ShortID
	for i := range 60 {
		ids = append(ids, task.ShortID(fmt.Sprint("t", i)))
	}
	w.reviewed(ids...)
	w.agent(task.Builder, answers(nil, ids[:50]...), answers(nil, ids[50:]...))
	run := w.run(task.AddressWorkflow)
	w.ends(run, task.RunDone, "Kept 60 drafts")
	expect.Same(t, phases(run), "threads, setup, brief 1, address 1, brief 2, address 2, land, drafts")
}

func TestAHeldRunAnswersTheThreadsAsItSawThem(t *testing.T) {
	w := setUp(t)
	w.reviewed("aaa")
	w.agent(task.Builder, blocked(nil), answers(nil, "aaa"))
	w.ends(w.run(task.AddressWorkflow), task.RunHeld)
	w.threads[0].Comments = append(w.threads[0].Comments, task.Comment{ID: "newer"})
	w.reviewed("bbb")
	w.ends(w.goOn(), task.RunDone)
	expect.Same(t, slices.Equal(w.drafts[0].Seen, []task.CommentID{"aaa"}), true)
}

func TestEveryBuilderGetsTheAnalysis(t *testing.T) {
	t.Parallel()
	for _, name := range []task.Agent{"build", "bench", "sdlc"} {
		t.Run(string(name), func(t *testing.T) {
			w := setUp(t)
			w.reported(task.TaskAnalyst, "the first analysis")
			w.reported(task.TaskAnalyst, "the latest analysis")
			w.run(name)
			expect.Contains(t, w.told(task.Builder, 1), "the latest analysis")
			expect.Lacks(t, w.told(task.Builder, 1), "the first analysis")
		})
	}
}

func TestABuildAfterQAGetsTheDiagnosisAndMayGoUngated(t *testing.T) {
	w := setUp(t)
	w.reviewed()
	w.gates, w.task.State = nil, task.TestingFailed
	w.reported(task.TaskFeedback, "it rounds down")
	w.ends(w.runWith(task.BuildWorkflow, task.Flow{Ungated: true}), task.RunDone)
	expect.Contains(t, w.told(task.Builder, 1), "it rounds down")
}
