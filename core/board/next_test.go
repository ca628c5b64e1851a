package board_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pablo/core/board"
	"pablo/core/lifecycle"
	"pablo/core/lookup"
	"pablo/core/task"
)

func noPull(s *sample) { s.Task.PR = nil }

func noQA(s *sample) { s.Rules.QA.Configured, s.Rules.Review.MinApprovals = false, 1 }

func red(s *sample) {
	s.Task.CI.Verdict, s.Task.PR.Checks = task.Red, []task.Check{{Name: "unit", State: task.CheckFailure}}
}

func threads(count int) edit {
	return func(s *sample) {
		author := task.Account{Login: "reviewer-a"}
		s.Task.PR.Unanswered = []task.Remark{{Author: author, At: now, Review: "r", Text: "See below"}}
		for i := range count {
			s.Task.PR.Unanswered = append(s.Task.PR.Unanswered, task.Remark{Author: author, At: now, Review: "r", Place: fmt.Sprint("a.go:", i+1)})
		}
	}
}

// ran lets the rules see runs, in order.
func ran(runs ...task.RunSummary) edit {
	return func(s *sample) {
		step := lifecycle.Begin(s.Task, s.Rules, now)
		for _, run := range runs {
			step.SeeRun(run)
		}
		s.Task = step.Task()
	}
}

func TestTheNextStep(t *testing.T) {
	t.Parallel()
	run := func(id task.RunID, name task.Agent, status task.RunStatus) task.RunSummary {
		return task.RunSummary{ID: id, Name: name, Status: status}
	}
	held := func(hold task.Hold) task.RunSummary {
		return task.RunSummary{ID: 1, Name: "build", Status: task.RunHeld, Hold: hold}
	}
	drafts := func(s *sample) { s.Task.Unsent.Drafts = 2 }
	unpushed := func(s *sample) { s.Task.Local = task.Local{Unpushed: 1, Tip: "def"} }
	landed := func(s *sample) { s.Task.Local.Uncounted = true }
	aside := func(s *sample) { s.Task.Asides = []task.Aside{{Branch: "pablo-build-1", Run: 1}} }
	built := ran(task.RunSummary{ID: 1, Name: task.BuildWorkflow, Status: task.RunDone, Head: card(1, task.CIRed).PR.Head})
	theirs := func(s *sample) { s.Task.PR.Theirs, s.Task.PR.Author.Login = true, "colleague" }
	reviewing := func(s *sample) {
		s.Task.Reviewing, s.Rules.Table = task.Reviewing{Head: "abc", Seen: "abc"}, lifecycle.ReviewerTable()
	}
	added := func(s *sample) {
		s.Rules.Table = s.Rules.Table.With(lifecycle.Row{State: s.Task.State, YourTurn: true})
	}
	asks := held(task.Hold{Kind: task.HoldBlocked, Agent: task.Builder, Question: "Which?"})
	for name, test := range map[string]struct {
		card board.Card
		rank board.Rank
		want string
	}{
		"feedback":              {card(1, task.RequestChanges, threads(2)), board.Blocking, "answer: answer 2 threads from reviewer-a"},
		"only a review's text":  {card(1, task.RequestChanges, threads(0)), board.Blocking, "answer: answer the review from reviewer-a"},
		"people before CI":      {card(1, task.CIRed, red, threads(1)), board.Blocking, "answer: answer 1 thread from reviewer-a"},
		"drafts":                {card(1, task.RequestChanges, threads(2), drafts), board.Blocking, "send: send 2 replies"},
		"a question":            {card(1, task.RequestChanges, threads(2), drafts, ran(asks)), board.Blocking, "tell: answer builder's question"},
		"a hold":                {card(1, task.InProgress, ran(held(task.Hold{Kind: task.HoldAfter, Why: "so"}))), board.Blocking, "approve: let pablo go on with the held build (so)"},
		"a review":              {card(1, task.InReview, theirs, reviewing), board.Blocking, "review: review it for colleague"},
		"a watched one's reply": {card(1, task.WaitingReview, theirs, threads(1)), board.Blocking, "reply: answer 1 thread from reviewer-a"},
		"a session in the way": {
			card(1, task.InProgress, ran(held(task.Hold{Kind: task.HoldSession}), run(2, task.TaskAnalyst, task.RunDone))),
			board.Blocking, "session: end your session, so that the work can land",
		},
		"red":                    {card(1, task.CIRed, red), board.Broken, "fix: fix check `unit`"},
		"red while diagnosed":    {card(1, task.CIRed, red, ran(run(1, task.CIAnalyst, task.RunRunning))), board.Broken, "fix: fix check `unit`"},
		"red with a fix":         {card(1, task.CIRed, red, unpushed), board.Broken, "send: send 1 commit"},
		"red with a fix just in": {card(1, task.CIRed, red, built, landed), board.Broken, "send: send the fix"},
		"red and nothing built":  {card(1, task.CIRed, red, built), board.Broken, "fix: fix check `unit`"},
		"red with a fix aside":   {card(1, task.CIRed, red, built, aside), board.Blocking, "read: take in the work that did not land"},
		"replies to work aside":  {card(1, task.RequestChanges, threads(2), drafts, aside), board.Blocking, "read: take in the work that did not land"},
		"a conflict before red":  {card(1, task.CIRed, red, conflicting), board.Broken, "sync: resolve the conflicts with main"},
		"a failed run":           {card(1, task.InProgress, ran(run(1, "build", task.RunFailed))), board.Broken, "read: see why build failed"},
		"approved":               {card(1, task.NeedsTesting, noQA, reviewed(task.ReviewApproved)), board.NearlyDone, "merge: merge"},
		"a team's own state":     {card(1, "staging", added), board.NearlyDone, "move: move it on from staging"},
		"a team's own reviewing": {card(1, task.InReview, added, noPull), board.NearlyDone, "move: move it on from reviewing"},
		"a team's own reviewed":  {card(1, task.Reviewed, added), board.NearlyDone, "move: move it on from reviewed"},
		"analysed":               {card(1, task.InProgress, noPull, ran(run(1, task.TaskAnalyst, task.RunDone))), board.Unfinished, "build: build it from the analysis"},
		"built":                  {card(1, task.InProgress, noPull, ran(run(1, "build", task.RunDone))), board.Unfinished, "draft: finish it and hand it over"},
		"being analysed":         {card(1, task.InProgress, noPull, ran(run(1, task.TaskAnalyst, task.RunRunning))), board.WithAgent, ": "},
		"being addressed":        {card(1, task.RequestChanges, threads(2), ran(run(1, "address", task.RunRunning))), board.WithAgent, ": "},
		"a writer behind a read": {card(1, task.CIRed, red, ran(run(1, "fix", task.RunRunning), run(2, task.CIAnalyst, task.RunDone))), board.WithAgent, ": "},
		"that writer has ended": {
			card(1, task.CIRed, red, ran(run(1, "fix", task.RunRunning), run(2, task.CIAnalyst, task.RunDone), run(1, "fix", task.RunDone))),
			board.Broken, "fix: fix check `unit`",
		},
		"a fix is being checked": {card(1, task.CIRed, func(s *sample) { s.Task.CI.Verdict = task.Pending }), board.Idle, ": "},
		"with reviewers":         {card(1, task.WaitingReview), board.Idle, ": "},
		"parked":                 {card(1, task.Waiting, parked, conflicting, drafts), board.Idle, ": "},
		"merged":                 {card(1, task.Closed, merged, drafts), board.Idle, ": "},
	} {
		next := test.card.Next
		if got := fmt.Sprintf("%s: %s", next.Kind, next.Text); got != test.want || next.Rank != test.rank {
			t.Errorf("%s: got %q at rank %d, want %q at %d", name, got, next.Rank, test.want, test.rank)
		}
	}
}

func TestASessionOfTheUsersChangesTheStep(t *testing.T) {
	t.Parallel()
	own := task.Task{State: task.InProgress, Workplace: task.Workplace{Worktree: "/tree"}}
	for want, session := range map[board.Rank]task.OpenSession{
		board.WithAgent: {Dir: "/tree", Working: true}, board.Blocking: {Dir: "/tree/app", Asks: true}, board.Unfinished: {Dir: "/tree"},
	} {
		view := lifecycle.View(own, lifecycle.DefaultRules(), now).With([]task.OpenSession{{Dir: "/trees", Asks: true}, session})
		if next := board.NewCard(view).Next; next.Rank != want || (next.Kind == board.NextSession) == session.Working {
			t.Errorf("with %+v, got %+v", session, next)
		}
	}
}

func TestStepsAreRankedAndCountedApart(t *testing.T) {
	t.Parallel()
	older := func(s *sample) { s.Task.Since = now.Add(-2 * time.Hour) }
	b := board.New([]board.Card{
		card(1, task.InProgress, noPull), card(2, task.NeedsTesting, noQA, reviewed(task.ReviewApproved)), card(3, task.CIRed, red),
		card(4, task.CIRed, red, older), card(5, task.RequestChanges, threads(1)), card(6, task.WaitingReview),
		card(7, task.InProgress, noPull, ran(task.RunSummary{ID: 1, Name: "build", Status: task.RunQueued})),
	}, lifecycle.BuiltIn())
	var order []task.ID
	for _, c := range b.Ranked() {
		order = append(order, c.ID)
	}
	if want := []task.ID{5, 4, 3, 2, 1}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
	if got := b.Tally(); got.NeedYou != 4 || got.InProgress != 1 || got.WithAgent != 1 || got.YourTurn != 6 {
		t.Errorf("got %+v", got)
	}
}

func TestWithNoQAAnApprovedTaskIsNotSaidToNeedTesting(t *testing.T) {
	t.Parallel()
	headings := func(hasQA bool, cards ...board.Card) (names []string) {
		b := board.New(cards, lifecycle.Table{{State: task.NeedsTesting}})
		b.HasQA = hasQA
		for _, lane := range b.Shown() {
			names = append(names, fmt.Sprint(lane.Name, len(lane.Cards)))
		}
		return names
	}
	nameTaken := func(s *sample) { s.Rules.Table = s.Rules.Table.With(lifecycle.Row{State: lifecycle.ApprovedName}) }
	for want, got := range map[string][]string{
		"[needs-testing1]": headings(true, card(1, task.NeedsTesting, noQA, nameTaken)),
		"[approved0]":      headings(false), "[needs-testing0]": headings(true), "[approved1]": headings(false, card(1, task.NeedsTesting, noQA)),
		"[needs-testing1 approved1]": headings(true, card(1, task.NeedsTesting, noQA), card(2, task.NeedsTesting)),
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestNoTwoTasksShareANameAndEachAnswersToIts(t *testing.T) {
	t.Parallel()
	var tasks []task.Task
	add := func(project task.Project, key task.IssueKey) *task.Task {
		tasks = append(tasks, task.Task{ID: task.ID(len(tasks) + 1), Project: project, State: task.InProgress})
		if key != "" {
			tasks[len(tasks)-1].Issue = &task.Issue{Ref: task.IssueRef{Key: key}}
		}
		return &tasks[len(tasks)-1]
	}
	pull := func(number int) *task.PullRequest {
		return &task.PullRequest{PullSummary: task.PullSummary{Ref: task.PullRef{Number: number}}}
	}
	add("app", "#14")
	add("api", "#14")
	add("app", "SHOP-1")
	add("api", "SHOP-1")
	add("api", "SHOP-2")
	add("app", "").PR = pull(20)
	inWords := add("app", "")
	inWords.Request, inWords.PR = "Tidy", pull(21)
	add("api", "#3")
	add("api", "#3") // of another repository
	add("app", "#14").State = task.Closed
	names := board.NewNames(tasks, true)
	for i, want := range []string{"app#14", "api#14", "app:SHOP-1", "api:SHOP-1", "SHOP-2", "app#20", "7", "8", "9", "10"} {
		if got := names.Of(tasks[i]); got != want || !lookup.IsNumber(got) && !lookup.AnswersTo(tasks[i], got) {
			t.Errorf("task %d is called %s, want %s", i+1, got, want)
		}
	}
	if got := board.NewNames(tasks[:1], false).Of(tasks[0]); got != "#14" {
		t.Errorf("with one project, got %s", got)
	}
}

func TestABriefStepEndsInAWord(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"send your review, with 1 comment": "send your review", "answer 2 threads and 1 comment from ann, bo and cy": "answer 2 threads", "fix check `unit`": "fix check unit",
		"fix checks `unit` and `lint`": "fix checks",
	} {
		if got := (board.Next{Text: text}).Brief(); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestWithAgentsOffNoStepStartsOne(t *testing.T) {
	t.Parallel()
	off := func(s *sample) { s.Rules.NoBuilder = true }
	analysed := ran(task.RunSummary{ID: 1, Name: task.TaskAnalyst, Status: task.RunDone})
	for want, card := range map[string]board.Card{
		"reply: answer 2 threads from reviewer-a": card(1, task.RequestChanges, off, threads(2)),
		"read: fix check `unit`":                  card(1, task.CIRed, off, red),
		"read: fix what QA found":                 card(1, task.TestingFailed, off),
		"draft: finish it and hand it over":       card(1, task.InProgress, off, noPull, analysed),
	} {
		if got := fmt.Sprintf("%s: %s", card.Next.Kind, card.Next.Text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
