package listing_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"pablo/core/board"
	"pablo/core/ledger"
	"pablo/core/lifecycle"
	"pablo/core/query"
	"pablo/core/recap"
	"pablo/core/task"
	"pablo/themes"
	"pablo/tui/cells"
	"pablo/tui/listing"
)

var now = time.Date(2030, time.March, 4, 12, 0, 0, 0, time.UTC)

func ago(minutes time.Duration) time.Time { return now.Add(-minutes * time.Minute) }

func printer(t *testing.T, name string, width int) listing.Printer {
	t.Helper()
	theme, err := themes.Load(name, themes.Terminal{Profile: themes.TrueColor, Background: themes.Dark})
	if err != nil {
		t.Fatal(err)
	}
	return listing.New(theme, width, now)
}

func check(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("%s\nin full:\n%s", diff, got)
	}
}

func failing() board.Card {
	approval := task.Review{ID: "r1", Author: task.Account{Login: "reviewer-a"}, State: task.ReviewApproved, At: ago(30)}
	return board.Card{
		Task: task.Task{
			ID: 12, Project: "shop", Title: "Cache the 在庫 lookup \x1b]2;x\abetween two requests", State: task.CIRed, Since: ago(12), Created: ago(600),
			Workplace: task.Workplace{Branch: "cache-lookup", Base: "main", Worktree: "/w/cache-lookup"},
			Issue:     &task.Issue{Ref: task.IssueRef{Key: "WEB-7"}, URL: "http://i.test/7", Status: "Doing"},
			PR: &task.PullRequest{
				PullSummary: task.PullSummary{Ref: task.PullRef{Number: 31}, URL: "http://f.test/31", State: task.PullOpen},
				Head:        "bbbbbbbbb", Reviews: []task.Review{approval},
			},
			CI: task.CIWatch{Verdict: task.Red},
		},
		Name: "WEB-7", StateName: "ci-red", Emoji: "🔴", YourTurn: true,
		Next:    board.Next{Rank: board.Broken, Kind: board.NextSync, Text: "resolve the conflicts with main", Command: "pablo sync 12 --apply"},
		Flags:   []task.Flag{{Kind: task.FlagConflict, Text: "conflicts with main in three files that were both changed"}},
		Checks:  lifecycle.Checks{Failed: []task.Check{{Name: "unit", State: task.CheckTimedOut, URL: "http://ci.test/1"}}, Passed: []task.Check{{Name: "lint"}, {Name: "build"}}},
		Reviews: lifecycle.Reviews{Approvals: []task.Review{approval}, Needed: 2},
	}
}

func sampleBoard() board.Board {
	parked := board.Card{Name: "3", StateName: "waiting", Emoji: "🥱", Task: task.Task{ID: 3, Project: "api", Title: "Drop v1", State: task.Waiting, Since: ago(300), Parked: &task.Parking{From: task.Draft}}}
	return board.New([]board.Card{failing(), parked}, lifecycle.BuiltIn())
}

func sampleRuns() []query.RunView {
	return []query.RunView{
		{TaskName: "WEB-7", Title: "Cache", Run: task.Run{
			RunSummary: task.RunSummary{ID: 1, Name: task.CIAnalyst, Status: task.RunDone, Head: "aaaaaaaaa"}, Task: 12, Started: ago(11), Ended: ago(10),
			Usage: task.Usage{Tokens: 18250, Cost: 0.012}, Report: "The **key** \x1b[2Jis stale.",
		}},
		{TaskName: "3", Title: "Drop", Run: task.Run{Task: 3, Fallback: "fell back to headless", RunSummary: task.RunSummary{ID: 2, Name: task.PRFeedback, Status: task.RunFailed, Error: "out of quota"}}},
	}
}

func sampleDetail() query.Detail {
	return query.Detail{
		Card: failing(), Runs: sampleRuns()[:1], Notes: []task.Note{{At: ago(40), Text: "opened #31"}},
		History: []task.Transition{
			{At: ago(50), To: task.Draft, By: task.ByUser, Why: "adopted"},
			{At: ago(12), From: task.Draft, To: task.CIRed, By: task.ByPoller, Why: "unit failed"},
		},
	}
}

func sampleInbox() task.Inbox {
	return task.Inbox{Items: []task.InboxItem{
		{Issue: &task.Issue{Ref: task.IssueRef{Key: "WEB-9"}, Title: "Sort by price", Status: "To do", URL: "http://i.test/9", Updated: ago(5)}},
	}}
}

func TestTasksInAPipeAreWhole(t *testing.T) {
	t.Parallel()
	check(t, printer(t, "auto", 0).Tasks(sampleBoard()), `
🥱 waiting
    3         api   Drop v1                                                  parked from draft   5h
🔴 ci-red
 ● 12  WEB-7  shop  Cache the 在庫 lookup between two requests  #31  ✗ unit  conflicts          12m
      ! conflicts with main in three files that were both changed`)
}

func TestTasksOnANarrowTerminalKeepWhatMattersMost(t *testing.T) {
	t.Parallel()
	check(t, ansi.Strip(printer(t, "plain", 46).Tasks(sampleBoard())), `
   TASK   TITLE
WA waiting
   3      Drop v1
CR ci-red
 * WEB-7  Cache the 在庫 lookup between two...
      ! conflicts with main in three files
        that were both changed`)
}

func TestShow(t *testing.T) {
	t.Parallel()
	check(t, ansi.Strip(printer(t, "auto", 120).Show(sampleDetail())), `
WEB-7  Cache the 在庫 lookup between two requests
🔴 ci-red for 12m · ● your turn · conflicts
! conflicts with main in three files that were both changed

task      12 in shop
branch    cache-lookup  onto main
worktree  /w/cache-lookup
issue     http://i.test/7  Doing
pull      http://f.test/31  #31, open

Checks  2 of 3 passed
  ✗ unit  timed out
    http://ci.test/1
  ✓ lint, build

Reviews  1 of 2 approvals
  ✓ reviewer-a approved  30m ago

History
  Mar  4 11:10  → draft  adopted  (you)
  Mar  4 11:20  opened #31
  Mar  4 11:48  draft → ci-red  unit failed

ci-analyst  ✓ done · run 1, 11m ago, 1m00s, 18.2k tokens, $0.012 · outdated: about aaaaaaa, and the head is now bbbbbbb
  The key is stale.

Next
  pablo sync 12 --apply  resolve the conflicts with main
  pablo rerun 12         run the failed checks again
  cd "$(pablo path 12)"  mend it and push; green CI moves it on`)
	if piped := printer(t, "auto", 0).Show(sampleDetail()); !strings.HasSuffix(piped, "The **key** is stale.") || strings.Contains(piped, "\x1b") {
		t.Errorf("in a pipe: %q", piped)
	}
}

func TestRunsInboxAndEvents(t *testing.T) {
	t.Parallel()
	p := printer(t, "auto", 0)
	check(t, p.Runs(sampleRuns()), `
RUN  NAME         STATUS    TASK  ISSUE  TITLE  STARTED   TOOK  TOKENS    COST
  1  ci-analyst   ✓ done      12  WEB-7  Cache  11m ago  1m00s   18.2k  $0.012
  2  pr-feedback  ✗ failed     3         Drop
     out of quota
     fell back to headless`)
	check(t, p.Issues(sampleInbox()), `
WEB-9  Sort by price  To do  5m  http://i.test/9`)
	check(t, p.Events([]ledger.Event{
		{Note: "added a project"},
		{Task: 12, Label: "WEB-7", Emoji: "🔴", Transition: &sampleDetail().History[1]},
		{Task: 3, Label: "3", Note: "two\nlines"},
	}), `
added a project
WEB-7  draft → 🔴 ci-red  unit failed
3      two lines`)
	check(t, p.Warning("slow \x1b[2Jhost")+"\n"+p.Error("which?\n  a"), "warning: slow host\nerror: which?\n  a")
}

func TestNewsTellsApartTasksWhoseIssuesHaveOneNumber(t *testing.T) {
	t.Parallel()
	events := []ledger.Event{
		{Task: 3, Label: "app#14", Title: "Upgrade", Emoji: "🔴", Transition: &sampleDetail().History[1]},
		{Task: 10, Label: "api#14", Title: "Round", Note: "removed the worktree"},
		{Task: 5, Label: "5", Title: "Tidy", Note: "re-ran unit"},
		{Task: 3, Label: "app#14", Title: "Upgrade", Note: "launched ci-analyst"},
	}
	check(t, printer(t, "auto", 0).News(events), `
 3  app#14  draft → 🔴 ci-red  unit failed
10  api#14  removed the worktree
 5          re-ran unit
 3  app#14  launched ci-analyst`)
	check(t, ansi.Strip(printer(t, "auto", 80).News(events)), `
app#14  Upgrade
  draft → 🔴 ci-red  unit failed
  launched ci-analyst
api#14  Round
  removed the worktree
5  Tidy
  re-ran unit`)
}

func TestAFlagIsNotSaidTwice(t *testing.T) {
	t.Parallel()
	card := failing()
	card.Flags = []task.Flag{{Kind: task.FlagReadyToMerge, Text: "ready to merge"}}
	for _, width := range []int{0, 30, 120} {
		p := printer(t, "auto", width)
		for _, shown := range []string{p.Tasks(board.New([]board.Card{card}, lifecycle.BuiltIn())), p.Show(query.Detail{Card: card})} {
			if strings.Count(strings.Join(strings.Fields(ansi.Strip(shown)), " "), "ready to merge") != 1 {
				t.Errorf("at %d:\n%s", width, shown)
			}
		}
	}
}

func TestEmptyListsSayWhatToDo(t *testing.T) {
	t.Parallel()
	p := printer(t, "auto", 80)
	if !strings.Contains(p.Tasks(board.Board{}), "pablo start") || !strings.Contains(p.Runs(nil), "pablo agent") || p.Issues(task.Inbox{}) == "" || p.Events(nil) != "" {
		t.Error("an empty list gives no hint, or no events give a line")
	}
}

func TestListsFitEveryWidth(t *testing.T) {
	t.Parallel()
	for width := 1; width <= 110; width++ {
		p := printer(t, "gruvbox", width)
		for line := range strings.SplitSeq(strings.Join([]string{p.Tasks(sampleBoard()), p.Runs(sampleRuns()), p.Issues(sampleInbox())}, "\n"), "\n") {
			if cells.Width(line) > width {
				t.Fatalf("at %d: %q", width, line)
			}
		}
		if shown := p.Show(sampleDetail()); !strings.Contains(shown, "http://f.test/31") {
			t.Fatalf("at %d, the address is broken: %s", width, shown)
		}
	}
}

func TestAPersonGetsOneNameForATask(t *testing.T) {
	t.Parallel()
	p := printer(t, "auto", 100)
	runs := []query.RunView{{Project: "app", TaskName: "app#14"}, {Project: "app", TaskName: "WEB-7"}, {Project: "api", TaskName: "api#14"}}
	table := ansi.Strip(p.Runs(runs))
	check(t, fmt.Sprint(strings.Count(table, "app"), strings.Count(table, "api")), "2 1")
	pull := &task.PullSummary{Ref: task.PullRef{Number: 20}}
	digest := ansi.Strip(p.Digest(recap.Digest{Merged: []recap.Entry{
		{Project: "app", Key: "#14", Name: "app#14", Title: "Upgrade", Pull: pull}, {Project: "api", Name: "api#20", Title: "Round", Pull: pull}, {Project: "api", Title: "Tidy"},
	}}))
	_, merged, _ := strings.Cut(digest, "Merged\n")
	check(t, merged, "- app#14 Upgrade (#20)\n- api#20 Round\n- Tidy (api)")
}

func TestStatus(t *testing.T) {
	t.Parallel()
	numbered := failing()
	numbered.Name, numbered.Emoji, numbered.Next.Rank = "app#40", "#\ufe0f\u20e3", board.Blocking
	own := failing()
	own.Name, own.Next.Rank = "WEB-9", board.Unfinished
	running := []task.Run{{RunSummary: task.RunSummary{Status: task.RunRunning}}, {RunSummary: task.RunSummary{Status: task.RunQueued}}}
	calm := sampleBoard().Only(func(card board.Card) bool { return !card.YourTurn })
	for i := range calm.Lanes {
		for j := range calm.Lanes[i].Cards {
			calm.Lanes[i].Cards[j].Created = ago(600)
		}
	}
	for want, snapshot := range map[string]query.Snapshot{
		"no tasks": {},
		"1 needs you: 🔴 WEB-7 · 2 tasks · 1 running":                    {Board: sampleBoard(), Conditions: query.Conditions{Polled: ago(5), Active: running}},
		"4 need you:  app#40, 🔴 WEB-7, 🔴 WEB-7 +1 · 4 tasks":            {Board: board.New([]board.Card{failing(), numbered, failing(), failing()}), Conditions: query.Conditions{Polled: now}},
		"1 needs you: 🔴 WEB-7 · 1 in progress: 🔴 WEB-9 · 2 tasks":       {Board: board.New([]board.Card{own, failing()}), Conditions: query.Conditions{Polled: now}},
		"nothing needs you · 1 task · ! stale, polled 2h ago":           {Board: calm, Conditions: query.Conditions{Polled: ago(120)}},
		"nothing needs you · 1 task · ! never polled":                   {Board: calm},
		"nothing needs you · 1 task · ! agents paused · ! poll failing": {Board: calm, Conditions: query.Conditions{Polled: now, Pause: &task.Pause{}, Troubles: []query.Trouble{{Text: "offline"}}}},
	} {
		check(t, printer(t, "auto", 20).Status(snapshot.Status()), want)
	}
}
