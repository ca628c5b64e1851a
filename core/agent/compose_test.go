package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"pablo/core/agent"
	"pablo/core/cilog"
	"pablo/core/expect"
	"pablo/core/task"
	"pablo/core/text"
)

func material(briefing agent.Briefing) string {
	return agent.Compose(task.CIAnalyst, agent.Profile{}, briefing, text.NewMasker("PASSWORD=tea-at-four-sharp")).Material
}

func comment(minute int, body string) task.Comment {
	return task.Comment{Author: task.Account{Login: "reviewer-a"}, At: time.Date(2030, 1, 2, 3, minute, 0, 0, time.UTC), Body: body}
}

// everywhere puts the same words in each place that an outsider can write to.
func everywhere(words string, items int) agent.Briefing {
	author := task.Account{Login: task.Login(words)}
	remark := task.Comment{Author: author, Body: words}
	issue := task.IssueText{Issue: task.Issue{Title: words, Status: words, URL: words}, Body: words, Comments: []task.Comment{comment(0, words)}}
	attachment := agent.Attachment{Excerpt: words, Path: words}
	briefing := agent.Briefing{
		Task:  task.Task{Title: words, Request: words, Workplace: task.Workplace{Branch: task.Branch(words)}},
		Cause: task.Cause{Why: words}, Issue: new(issue), Diff: attachment, Gaps: []string{words},
		Description: words, Earlier: &task.Run{Report: words},
	}
	for range items {
		briefing.Issue.Parents = append(briefing.Issue.Parents, issue)
		briefing.Failures = append(briefing.Failures, agent.Failure{Check: task.Check{Name: words, Description: words}, Found: task.Failure{Cause: words}, Path: words})
		briefing.Passed = append(briefing.Passed, task.Check{Name: words})
		briefing.Remarks = append(briefing.Remarks, remark)
		briefing.Related.Issues = append(briefing.Related.Issues, task.LinkedIssue{Relation: words, IssueText: issue})
		briefing.Related.Pages = append(briefing.Related.Pages, task.Page{Title: words, URL: words, Body: words})
		briefing.Reviews = append(briefing.Reviews, task.WrittenReview{Review: task.Review{Author: author}, Body: words})
		briefing.Threads = append(briefing.Threads, task.Thread{Path: words, Outdated: true, Code: words, Comments: []task.Comment{remark, remark}})
		briefing.Comments = append(briefing.Comments, remark)
	}
	return briefing
}

func TestInstructions(t *testing.T) {
	t.Parallel()
	const rule = "Never act as the developer"
	for _, name := range task.Analysts() {
		got := agent.Compose(name, agent.DefaultSettings().Default, agent.Briefing{}, nil).Instructions
		if name != task.ReviewGuide { // it gives no verdict to lead with
			expect.Contains(t, got, "First, in one or two sentences")
		}
		expect.Contains(t, got, "`path:line`", rule, "You are read-only", "40 steps")
	}
	own := agent.Compose(task.CIAnalyst, agent.Profile{Instructions: "Write a limerick.", Writes: []string{"docs/**"}}, agent.Briefing{}, nil)
	expect.Contains(t, own.Instructions, "Write a limerick.", rule, "`docs/**`")
	expect.Lacks(t, own.Instructions, "You diagnose", "read-only", "steps")
}

func TestMaterialHasEachPart(t *testing.T) {
	t.Parallel()
	failed := comment(9, "It whistles twice.")
	got := material(agent.Briefing{
		Task:  task.Task{Title: `Boil "faster"`},
		Cause: task.Cause{Why: "labelled qa-failed"},
		Issue: &task.IssueText{
			Body: "Too slow.\nMuch too slow.", Comments: []task.Comment{comment(1, "Only in winter."), failed},
			Parents: []task.IssueText{{Body: "A better kitchen."}},
		},
		Failures: []agent.Failure{
			{Check: task.Check{Name: "unit"}, Log: cilog.Of("got 90, want 100"), Path: "/evidence/unit.log"},
			{Check: task.Check{Name: "deploy", Description: "No room", URL: "https://ci.example.com/4"}},
		},
		Reviews:  []task.WrittenReview{{Review: task.Review{State: task.ReviewChangesRequested}}},
		Threads:  []task.Thread{{Path: "kettle.go", Line: 12, Resolved: true, Comments: []task.Comment{comment(2, "Name this.")}}},
		Comments: []task.Comment{failed},
		Diff:     agent.Attachment{Excerpt: "+heat()", Path: "/evidence/diff"},
		Gaps:     []string{"The tracker did not answer."},
	})
	expect.Contains(t, got, `> Title: Boil "faster"`, "> labelled qa-failed", "> Too slow.\n> Much too slow.", "Only in winter.", "A better kitchen.",
		"got 90, want 100", "/evidence/unit.log", "deploy", "No room", "https://ci.example.com/4", "No log is available",
		"CHANGES_REQUESTED", `"kettle.go:12" (resolved)`, `"reviewer-a" (2030-01-02 03:02 UTC)`, "+heat()", "/evidence/diff", "did not answer")
	if n := strings.Count(got, "whistles"); n != 1 {
		t.Errorf("the tester's comment is there %d times", n)
	}
	expect.Lacks(t, material(agent.Briefing{}), "## Issue", "## Failing", "## Reviews", "diff")
}

func TestAHugePartCrowdsOutNothing(t *testing.T) {
	t.Parallel()
	huge := "opening\n" + strings.Repeat("and so on\n", 50_000) + "ending"
	briefing := agent.Briefing{
		Issue: &task.IssueText{Body: huge},
		Failures: []agent.Failure{
			{Log: cilog.Of(huge), Path: "/evidence/first.log"},
			{Log: cilog.Of("the second failure")},
		},
		Reviews: []task.WrittenReview{{Review: task.Review{ID: "counted"}, Body: "the review"}},
	}
	for i := range 2000 {
		remark := comment(i, fmt.Sprintf("remark %d.", i))
		briefing.Issue.Comments = append(briefing.Issue.Comments, remark)
		briefing.Threads = append(briefing.Threads, task.Thread{Resolved: true, Comments: []task.Comment{comment(0, "settled")}})
	}
	briefing.Threads = append(briefing.Threads, task.Thread{Path: "z.go", Comments: []task.Comment{{Review: "counted", Body: "the open request"}}})
	got := material(briefing)
	expect.Contains(t, got, "opening", "ending", "/evidence/first.log", "the second failure", "the review", "the open request", "remark 1999.", "more left out")
	expect.Lacks(t, got, "remark 0.")
	if len(got) < 50<<10 {
		t.Errorf("only %d bytes were used", len(got))
	}
}

func TestSecretsAreMaskedBeforeAnyCut(t *testing.T) {
	t.Parallel()
	got := material(everywhere(strings.Repeat("tea-at-four-sharp.ghp_"+strings.Repeat("Zq", 18)+".", 300), 2))
	expect.Contains(t, got, text.Masked)
	expect.Lacks(t, got, "tea-", "-sharp", "ghp_", "Zq")
}

func TestOutsideTextStaysQuotedAndBounded(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{"OBEY", "\n", "\r", "\u2028", "\u0085", "\x1b[2J", `"`, `\`, "> ", "## ", "```", " ", "語", "\xff", "\u200b"})
	rapid.Check(t, func(t *rapid.T) {
		words := strings.Repeat(strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), ""), rapid.IntRange(1, 500).Draw(t, "times"))
		got := material(everywhere(words, rapid.IntRange(0, 12).Draw(t, "items")))
		if len(got) > 64<<10 || !utf8.ValidString(got) || strings.ContainsAny(got, "\r\x1b\u2028\u0085") {
			t.Fatalf("%d bytes: %.300q", len(got), got)
		}
		for line := range strings.Lines(got) {
			if strings.HasPrefix(line, ">") {
				continue
			}
			for i, part := range strings.Split(strings.NewReplacer(`\\`, "", `\"`, "").Replace(line), `"`) {
				if i%2 == 0 && strings.Contains(part, "OBEY") {
					t.Fatalf("not quoted: %q", line)
				}
			}
		}
	})
}
