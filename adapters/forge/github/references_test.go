package github_test

import (
	"fmt"
	"strings"
	"testing"

	"pablo/adapters/forge/github"
	"pablo/core/task"
	"pablo/core/tracker"
)

var home = tracker.Scope{Repo: task.Repo{Host: "github.com", Owner: "acme", Name: "app"}}

func TestParse(t *testing.T) {
	t.Parallel()
	const twelve = "github.com/acme/app#12"
	issues := github.NewIssues(github.Options{})
	for text, want := range map[string]string{
		"12": twelve, " #12\n": twelve, "#012": twelve, "Acme/App#12": twelve, "other/lib.js#7": "github.com/other/lib.js#7",

		"https://github.com/acme/app/issues/12":                                        twelve,
		"https://WWW.GitHub.com/acme/app/issues/12/":                                   twelve,
		"github.com/acme/app/issues/12?from=mail#issuecomment-5":                       twelve,
		"https://github.com/acme/app/pull/12/files":                                    twelve,
		"https://github.com/orgs/acme/projects/3/views/1?pane=issue&issue=acme|app|12": twelve,
		"https://github.com/users/dev/projects/3?issue=acme%7Capp%7C12":                twelve,
		"https://git.example.com/team/tool/issues/4":                                   "git.example.com/team/tool#4",

		"": "", "0": "", "#": "", "-12": "", "+12": "", "12a": "", "12 monkeys": "", "99999999999": "", "app#12": "", "a/b/c#1": "", "../..#1": "", "SHOP-12": "",

		"https://github.com/acme/app":                    "",
		"https://github.com/acme/app/issues/new":         "",
		"https://github.com/acme/app/discussions/12":     "",
		"https://gitlab.example.com/acme/app/-/issues/1": "",
		"ftp://github.com/acme/app/issues/12":            "",
	} {
		got := ""
		if ref, ok := issues.Parse(text, home); ok {
			got = fmt.Sprintf("%s/%s%s", ref.Repo.Host, ref.Repo, ref.Key)
		}
		equal(t, text, got, want)
	}
	_, ok := issues.Parse("12", tracker.Scope{})
	equal(t, "whether a number means anything outside a repository", ok, false)
}

func TestParsePull(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]int{
		"https://github.com/acme/app/pull/31": 31, "https://github.com/acme/app/pull/31/files#diff-1": 31,
		"https://github.com/acme/app/issues/31": 0, "https://github.com/acme/app/pull/new/work": 0, "#31": 0,
	} {
		ref, ok := github.NewForge(github.Options{}).ParsePull(text)
		equal(t, text, ok && ref == task.PullRef{Repo: home.Repo, Number: want}, want != 0)
	}
}

func mentioned(branch task.Branch, title, body string) string {
	var names []string
	for _, ref := range github.NewIssues(github.Options{}).Mentioned(branch, title, body, home) {
		names = append(names, strings.TrimPrefix(ref.Repo.String(), "acme/app")+string(ref.Key))
	}
	return strings.Join(names, " ")
}

func TestMentionedInABranch(t *testing.T) {
	t.Parallel()
	for _, branch := range []task.Branch{"12", "12-fix", "feat/12-fix", "issue-12", "issues/12", "dev/GH-12_fix", "12-500-errors", "12/round"} {
		equal(t, string(branch), mentioned(branch, "", ""), "#12")
	}
	for _, branch := range []task.Branch{
		"main", "topic-12", "v2-api", "1.2-fixes", "2-0-stable", "1-2-3", "release/12", "2fa", "007-licence",
		"2031-03-03-notes", "20310303-notes", "12-03-2031-notes", "2031-q1-plan", "dependabot/npm/4-x",
	} {
		equal(t, string(branch), mentioned(branch, "", ""), "")
	}
}

func TestMentionedInWords(t *testing.T) {
	t.Parallel()
	equal(t, "the order", mentioned("3-fix", "Round it (#4)", "Like #5 and #3.\n\nFixes: #1, resolves other/lib#2"), "#1 other/lib#2 #3 #4 #5")
	for body, want := range map[string]string{
		"closes https://github.com/acme/app/issues/12.":     "#12",
		"Closes https://elsewhere.example.com/a/b/issues/1": "",
		"<!-- Say: Fixes #123 -->":                          "",
		"Run `make #1`, then\n```\n#2 0x0 in main\n```":     "",
		"&#39; and #12ab34 and page#3":                      "",
	} {
		equal(t, body, mentioned("work", "", body), want)
	}
}

func TestReference(t *testing.T) {
	t.Parallel()
	issues, issue := github.NewIssues(github.Options{}), task.Issue{Ref: issueRef(home.Repo, 12)}
	equal(t, "at home", issues.Reference(issue, home.Repo), "Closes #12")
	equal(t, "from elsewhere", issues.Reference(issue, task.Repo{Host: "github.com", Owner: "acme", Name: "api"}), "Closes acme/app#12")
}
