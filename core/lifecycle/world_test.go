package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pablo/core/task"
)

// What happens around pablo in a story. Each event takes a second.

var (
	green   = check("unit", task.CheckSuccess)
	red     = check("unit", task.CheckFailure)
	running = check("unit", task.CheckInProgress)
)

func check(name string, state task.CheckState) task.Check {
	return task.Check{ID: 1, Name: name, Workflow: "CI", Event: "pull_request", State: state}
}

func (s *story) wait(d time.Duration) *story {
	s.now = s.now.Add(d)
	return s
}

// stamp dates an event on the forge's clock.
func (s *story) stamp() time.Time { return s.wait(time.Second).now.Add(s.skew) }

func (s *story) touch() time.Time {
	s.pr.Updated = s.stamp()
	return s.pr.Updated
}

// newCommit gives c000001, c000002 and so on, in their short form.
func (s *story) newCommit() task.SHA {
	s.serial++
	return task.SHA(fmt.Sprintf("c%06d%033d", s.serial, 0))
}

func (s *story) opens(draft bool) *story {
	number := 31
	if s.pr != nil {
		number = s.pr.Ref.Number + 1
	}
	s.pr = &task.PullRequest{Head: "c000000", Base: "main", Mergeability: task.Mergeable, User: "dev"}
	s.pr.Ref.Number, s.pr.State, s.pr.Draft, s.pr.Author.Login = number, task.PullOpen, draft, "dev"
	s.pr.Created, s.talk = s.touch(), task.Discussion{}
	return s
}

func (s *story) pushes() *story {
	s.pr.Head, s.pr.Checks = s.newCommit(), nil
	s.touch()
	return s
}

func (s *story) ci(checks ...task.Check) *story {
	s.pr.Checks = checks
	return s
}

func (s *story) mergeability(m task.Mergeability) *story {
	s.pr.Mergeability = m
	return s
}

func (s *story) marksReady() *story {
	s.pr.Draft, s.pr.ReadyAt = false, s.touch()
	return s
}

func (s *story) marksDraft() *story {
	s.pr.Draft, s.pr.DraftAt = true, s.touch()
	return s
}

func (s *story) becomes(state task.PullState) *story {
	s.pr.State, s.pr.Ended = state, s.touch()
	return s
}

// reviews takes a login that ends in [bot] for a bot's, which the forge gives without that ending.
func (s *story) reviews(login string, state task.ReviewState) *story {
	login, bot := strings.CutSuffix(login, "[bot]")
	id := task.ReviewID(fmt.Sprintf("r%d-%d", s.pr.Ref.Number, len(s.pr.Reviews)+1))
	s.pr.Reviews = append(s.pr.Reviews, task.Review{ID: id, Author: task.Account{Login: task.Login(login), Bot: bot}, State: state, At: s.touch()})
	s.talk.Reviews = append(s.talk.Reviews, task.WrittenReview{Review: s.pr.Reviews[len(s.pr.Reviews)-1], Body: "My thoughts."})
	return s
}

func (s *story) approves(login string) *story { return s.reviews(login, task.ReviewApproved) }
func (s *story) objects(login string) *story  { return s.reviews(login, task.ReviewChangesRequested) }
func (s *story) remarks(login string) *story  { return s.reviews(login, task.ReviewCommented) }

// dismisses is a push, or a maintainer, dismissing a reviewer's last verdict.
func (s *story) dismisses(login task.Login) *story {
	for i, review := range slices.Backward(s.pr.Reviews) {
		if review.Author.Login == login && review.State != task.ReviewCommented {
			s.pr.Reviews[i].State, s.talk.Reviews[i].State = task.ReviewDismissed, task.ReviewDismissed
			break
		}
	}
	s.touch()
	return s
}

// saysInReview sets the text of the review that has just been added.
func (s *story) saysInReview(body string) *story {
	s.talk.Reviews[len(s.talk.Reviews)-1].Body = body
	return s
}

// lastReview edits the review that has just been added.
func (s *story) lastReview(edit func(*task.Review)) *story {
	edit(&s.pr.Reviews[len(s.pr.Reviews)-1])
	edit(&s.talk.Reviews[len(s.talk.Reviews)-1].Review)
	return s
}

func (s *story) words(login, body string) task.Comment {
	login, bot := strings.CutSuffix(login, "[bot]")
	return task.Comment{Author: task.Account{Login: task.Login(login), Bot: bot}, At: s.touch(), Body: body}
}

// writes comments on the pull request, and inThread in the thread on a line of total.go.
func (s *story) writes(login, body string) *story {
	s.talk.Comments = append(s.talk.Comments, s.words(login, body))
	return s
}

func (s *story) inThread(line int, login, body string) *story {
	for len(s.talk.Threads) < line {
		n := len(s.talk.Threads) + 1
		s.talk.Threads = append(s.talk.Threads, task.Thread{ID: task.ThreadID(fmt.Sprint(n)), Path: "total.go", Line: n})
	}
	s.talk.Threads[line-1].Comments = append(s.talk.Threads[line-1].Comments, s.words(login, body))
	return s
}

func (s *story) resolves(line int) *story {
	s.talk.Threads[line-1].Resolved = true
	return s
}

func (s *story) requires(rules task.BranchRules) *story {
	s.pr.Rules = &rules
	return s
}

func (s *story) decides(decision task.ReviewDecision) *story {
	s.pr.ReviewDecision = decision
	return s
}

// fetched is the pull request as the forge would give it now.
func (s *story) fetched() task.PullRequest {
	pr := stored(s, *s.pr)
	pr.Discussion, pr.OpenThreads = new(stored(s, s.talk)), s.talk.OpenThreads()
	return pr
}

func signal(on *task.Activity, kind task.SignalKind, text string, at time.Time) {
	on.Signals = append(on.Signals, task.Signal{Kind: kind, Text: text, Author: task.Account{Login: "tess"}, At: at})
	if kind == task.LabelAdded {
		on.Labels = append(on.Labels, text)
	}
}

func (s *story) onIssue(kind task.SignalKind, text string) *story {
	s.issue.Updated = s.stamp()
	signal(&s.issue.Activity, kind, text, s.issue.Updated)
	return s
}

func (s *story) onPull(kind task.SignalKind, text string) *story {
	signal(&s.pr.Activity, kind, text, s.touch())
	return s
}

func (s *story) labels(name string) *story   { return s.onIssue(task.LabelAdded, name) }
func (s *story) comments(text string) *story { return s.onIssue(task.Commented, text) }

func (s *story) unlabels(name string) *story {
	s.issue.Labels = slices.DeleteFunc(s.issue.Labels, func(label string) bool { return label == name })
	return s
}

func (s *story) status(name string) *story {
	s.issue.Status = name
	return s.onIssue(task.StatusEntered, name)
}
