package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/adapters/forge/github/githubtest"
	"pablo/core/task"
)

// The words for what other people and the forge do. They act on $REPO, on $ISSUE, and on the newest
// pull request from $BRANCH.

const colleague task.Login = "colleague"

func (s story) repo() *githubtest.Repo {
	repo := s.forge.Repo(s.Getenv("REPO"))
	if repo == nil {
		s.Fatalf("the forge has no repository %s", s.Getenv("REPO"))
	}
	return repo
}

func (s story) pull() *githubtest.Pull {
	for _, pull := range slices.Backward(s.repo().Pulls()) {
		if string(pull.Branch()) == s.Getenv("BRANCH") {
			return pull
		}
	}
	s.Fatalf("%s has no pull request from %q", s.Getenv("REPO"), s.Getenv("BRANCH"))
	return nil
}

func (s story) ticket(which string) *githubtest.Ticket {
	if which == "pr" {
		return &s.pull().Ticket
	}
	number, _ := strconv.Atoi(path.Base(s.Getenv("ISSUE")))
	issue := s.repo().Issue(number)
	if which != "issue" || issue == nil {
		s.Fatalf("there is no %s to act on", which)
	}
	return &issue.Ticket
}

func (s story) addRepo(args []string) {
	s.Check(s.makeRepo(args[0], append(args, "main")[1]))
	s.Setenv("REPO", args[0])
}

func (s story) fork(args []string) {
	name := args[0] + "/" + s.repo().Name().Name
	s.repo().Fork(name, s.bare(name))
}

func (s story) addIssue(args []string) {
	s.Setenv("ISSUE", s.repo().AddIssue(args[0], append(args, "")[1]).URL())
}

// push adds a colleague's commit to a branch, which starts from the trunk if it is new.
func (s story) push(args []string) {
	repo, branch := s.repo(), task.Branch(args[0])
	if len(args) == 1 {
		repo.Push(branch)
		return
	}
	theirs := s.at(string(colleague), repo.Name().Name)
	s.Check(os.RemoveAll(theirs))
	clone := []string{"clone", "--shared", "--config", "user.name=" + string(colleague), "--config", "user.email=colleague@example.com", repo.Dir(), theirs}
	if repo.Tip(branch) != "" {
		clone = append(clone, "--branch", args[0])
	}
	s.Check(s.runGit(s.dir, clone))
	s.commitIn(theirs, args[1], args[2:])
	s.Check(s.runGit(theirs, []string{"push", "origin", "HEAD:refs/heads/" + args[0]}))
}

func (s story) openPull(args []string) {
	pull := githubtest.NewPull{Branch: task.Branch(args[0]), From: s.repo()}
	for _, option := range args[1:] {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "draft":
			pull.Draft = true
		case "by":
			pull.By = task.Login(value)
		case "base":
			pull.Base = task.Branch(value)
		case "title":
			pull.Title = value
		case "body":
			pull.Body = value
		case "from":
			pull.From = s.forge.Repo(value + "/" + s.repo().Name().Name)
		default:
			s.Fatalf("a pull request has no %s", name)
		}
	}
	if pull.From.Tip(pull.Branch) == "" {
		pull.From.Push(pull.Branch)
	}
	s.Setenv("PR", s.repo().AddPull(pull).URL())
	s.Setenv("BRANCH", args[0])
}

// crowd opens many pull requests, each for an issue of its own, or has a reviewer answer so many.
func (s story) crowd(args []string) {
	count, err := strconv.Atoi(args[0])
	s.Check(err)
	repo := s.repo()
	if len(args) == 2 {
		for _, pull := range repo.Pulls()[:count] {
			pull.Review("reviewer-a", reviewState(args[1]), "")
		}
		return
	}
	tip := repo.Push("crowd")
	for i := range count {
		branch := fmt.Sprint("crowd-", i)
		s.Check(writeFile(filepath.Join(repo.Dir(), "refs", "heads", branch), string(tip)+"\n")) // spares a git for each
		repo.AddPull(githubtest.NewPull{Branch: task.Branch(branch), Body: fmt.Sprint("Closes #", repo.AddIssue(branch, "").Number())})
	}
}

func (s story) changePull(args []string) {
	pull := s.pull()
	s.choose(args[0], map[string]func(){
		"merged":      func() { pull.Merge(colleague) },
		"closed":      func() { pull.Close(colleague) },
		"reopened":    func() { pull.Reopen(colleague) },
		"drafted":     func() { pull.SetDraft(colleague, true) },
		"readied":     func() { pull.SetDraft(colleague, false) },
		"conflicts":   func() { pull.SetConflicting(true) },
		"merges-fine": func() { pull.SetConflicting(false) },
		"jobs-pass":   pull.PassRunningJobs,
		"asks":        func() { pull.Ask(githubtest.User) },
		"asks-team":   func() { pull.Ask(githubtest.Team) },
		"asks-others": func() { pull.Ask("acme/design"); pull.Ask("reviewer-a") },
		"resolved":    pull.Resolve,
		"auto-merges": pull.EnableAutoMerge,
		"ejected":     func() { pull.Dequeue("github-merge-queue[bot]", "failed_checks") },
		"lags":        func() { pull.SetLagging(true) },
		"catches-up":  func() { pull.SetLagging(false) },
	})
}

func (s story) choose(choice string, among map[string]func()) {
	if among[choice] == nil {
		s.Fatalf("%q means nothing here; see testdata/README.md", choice)
	}
	among[choice]()
}

func (s story) ci(args []string) { s.pull().SetChecks(s.checks(args)...) }

func (s story) baseCI(args []string) { s.repo().SetChecks(s.pull().Base(), s.checks(args)...) }

// checks reads NAME=STATE, each followed by its options.
func (s story) checks(args []string) []githubtest.Check {
	var checks []githubtest.Check
	for _, arg := range args {
		switch name, value, _ := strings.Cut(arg, "="); name {
		case "-log":
			checks[len(checks)-1].Log = value
		case "-no-job":
			checks[len(checks)-1].Suite, checks[len(checks)-1].Workflow = true, checks[len(checks)-1].Name
		case "-external":
			checks[len(checks)-1].Status = true
		case "-age":
			age, err := time.ParseDuration(value)
			s.Check(err)
			checks[len(checks)-1].Started = time.Now().Add(-age)
		default:
			checks = append(checks, githubtest.Check{Name: name, State: task.CheckState(strings.ToUpper(value))})
		}
	}
	return checks
}

func (s story) review(args []string) {
	var inline []githubtest.Inline
	for _, remark := range args[min(3, len(args)):] {
		parts := strings.SplitN(remark, ":", 3)
		line, err := strconv.Atoi(parts[1])
		s.Check(err)
		inline = append(inline, githubtest.Inline{Path: parts[0], Line: line, Body: parts[2]})
	}
	s.pull().Review(task.Login(args[0]), reviewState(args[1]), append(args, "")[2], inline...)
}

func reviewState(word string) task.ReviewState {
	return task.ReviewState(strings.ToUpper(strings.ReplaceAll(word, "-", "_")))
}

func (s story) comment(args []string) { s.ticket(args[0]).Comment("tester", args[1]) }
func (s story) label(args []string)   { s.ticket(args[0]).Label("tester", args[1]) }
func (s story) unlabel(args []string) { s.ticket(args[0]).Unlabel("tester", args[1]) }

// reply is the user's own comment, made in a browser.
func (s story) reply(args []string) { s.pull().Comment(githubtest.User, args[0]) }

// protect has main require so many approvals, and the checks named.
func (s story) protect(args []string) {
	approvals, err := strconv.Atoi(args[0])
	s.Check(err)
	s.repo().Protect("main", githubtest.Protection{Approvals: approvals, Checks: args[1:]})
}

func (s story) changeForge(args []string) {
	fail := func(fault githubtest.Fault) func() {
		return func() { s.forge.Fail(githubtest.When(append(args, "")[1], fault)) }
	}
	s.choose(args[0], map[string]func(){
		"works":       func() { s.forge.Fail(nil); s.repo().SetGone(false) },
		"is-down":     fail(githubtest.BadGateway),
		"revokes":     fail(githubtest.Unauthorized),
		"rate-limits": fail(githubtest.RateLimited(time.Now().Add(time.Hour))),
		"stalls":      fail(s.stall),
		"loses-reply": fail(func(req githubtest.Request, answer func() githubtest.Reply) githubtest.Reply {
			answer()
			return githubtest.BadGateway(req, nil)
		}),
		"logs-out":     s.forge.LogOut,
		"loses-repo":   func() { s.repo().SetGone(true) },
		"hides-checks": func() { s.repo().HideChecks(true) },
		"transfers":    func() { s.repo().Rename("newco/" + s.repo().Name().Name) },
		"queues": func() {
			s.repo().SetMergeOptions(task.MergeOptions{Methods: []task.MergeMethod{task.Squash}, Queue: true})
		},
		"no-drafts": func() { s.repo().ForbidDrafts() },
	})
}

// stall serves a request, but holds the reply back for as long as the file that it makes is there.
func (w *world) stall(req githubtest.Request, answer func() githubtest.Reply) githubtest.Reply {
	reply, marker := answer(), w.at("stalled")
	w.forge.Fail(nil)
	for err := writeFile(marker, "stalled"); err == nil; _, err = os.Stat(marker) {
		select {
		case <-req.Gone:
			return reply
		case <-time.After(20 * time.Millisecond):
		}
	}
	return reply
}
