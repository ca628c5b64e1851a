package trackertest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pablo/core/task"
	"pablo/core/tracker"
)

const (
	// User is the account that the CLI is logged in to.
	User task.Login = "dev"
	// Prefix begins the key of each new issue.
	Prefix = "SHOP"
	// Fresh is the status of a new issue.
	Fresh = "To Do"
	// Finished is the status of one that is done.
	Finished = "Done"
)

// Workflow lists all statuses.
func Workflow() []string {
	return []string{Fresh, "In Progress", "In QA", "Rejected", "Verified", Finished}
}

// State is all that the fake holds.
type State struct {
	Condition Condition
	// Site is the one that the CLI is logged in to.
	Site string
	// Issues are oldest first. Those that were deleted are not among them.
	Issues []*Issue
	// Pages are the texts of the wiki, by id. With none, the CLI is not logged in to it.
	Pages map[string]string

	added  int
	clock  time.Time
	follow func() time.Time
}

// Issue is an issue on the fake.
type Issue struct {
	ID string
	// Keys are all that it has had, the current one first.
	Keys                []string
	Title, Body, Status string
	Labels              []string
	Mine                bool
	Parent              *Issue
	Blocks              []*Issue
	Updated             time.Time
	// Events are oldest first.
	Events []task.Signal
}

// Find looks an issue up by its id or by any of its keys, or returns nil.
func (s *State) Find(name string) *Issue {
	for _, issue := range s.Issues {
		if issue.ID == name || slices.Contains(issue.Keys, name) {
			return issue
		}
	}
	return nil
}

// Of lists the events of the kinds.
func (i *Issue) Of(kinds ...task.SignalKind) []task.Signal {
	return slices.DeleteFunc(slices.Clone(i.Events), func(event task.Signal) bool { return !slices.Contains(kinds, event.Kind) })
}

// Enter moves an issue, and reports whether the workflow has such a status.
func (s *State) Enter(issue *Issue, by task.Login, status string) bool {
	for _, name := range Workflow() {
		if strings.EqualFold(name, status) {
			issue.Status = name
			s.record(issue, task.StatusEntered, by, name)
			return true
		}
	}
	return false
}

func (s *State) touch(issue *Issue) {
	step := time.Minute
	if s.follow != nil {
		step = 10 * time.Millisecond
		if leader := s.follow(); leader.After(s.clock) {
			s.clock = leader
		}
	}
	s.clock = s.clock.Add(step)
	issue.Updated = s.clock
}

func (s *State) record(issue *Issue, kind task.SignalKind, by task.Login, text string) {
	s.touch(issue)
	issue.Events = append(issue.Events, task.Signal{Kind: kind, Text: text, Author: task.Account{Login: by}, At: issue.Updated})
}

// Follow puts each event just after the time of another fake. Otherwise they are a minute apart.
func (s *Server) Follow(clock func() time.Time) {
	defer s.lock()()
	s.state.clock, s.state.follow = time.Now().UTC().Truncate(time.Second).Add(-time.Minute), clock
}

// change fails the test for an issue that is not there.
func (s *Server) change(ref task.IssueRef, change func(*Issue)) {
	defer s.lock()()
	if issue := s.state.Find(string(ref.Key)); issue != nil {
		change(issue)
		return
	}
	s.t.Errorf("the fake tracker has no issue %s", ref.Key)
}

// Scope is the project that issues are added to.
func (s *Server) Scope() tracker.Scope { return tracker.Scope{Keys: []string{Prefix}} }

// Statuses are Fresh and Finished.
func (s *Server) Statuses() (fresh, finished string) { return Fresh, Finished }

// Unused is an issue that does not exist.
func (s *Server) Unused() task.IssueRef {
	return task.IssueRef{Tracker: s.cli.Tracker, Key: Prefix + "-9999"}
}

// AddIssue adds an issue that is assigned to the user.
func (s *Server) AddIssue(title, body string) task.IssueRef {
	const firstID = 10_000
	defer s.lock()()
	s.state.added++
	key := fmt.Sprintf("%s-%d", Prefix, s.state.added)
	issue := &Issue{ID: strconv.Itoa(firstID + s.state.added), Keys: []string{key}, Title: title, Body: body, Status: Fresh, Mine: true}
	s.state.touch(issue)
	s.state.Issues = append(s.state.Issues, issue)
	return task.IssueRef{Tracker: s.cli.Tracker, Key: task.IssueKey(key)}
}

// Reassign gives an issue to someone else.
func (s *Server) Reassign(ref task.IssueRef) {
	s.change(ref, func(issue *Issue) { issue.Mine = false; s.state.touch(issue) })
}

// SetParent makes an issue a part of another.
func (s *Server) SetParent(ref, parent task.IssueRef) {
	s.change(ref, func(issue *Issue) { issue.Parent = s.state.Find(string(parent.Key)); s.state.touch(issue) })
}

// Comment adds a comment.
func (s *Server) Comment(ref task.IssueRef, by task.Login, body string) {
	s.change(ref, func(issue *Issue) { s.state.record(issue, task.Commented, by, body) })
}

// Label adds a label or takes it away.
func (s *Server) Label(ref task.IssueRef, by task.Login, name string, on bool) {
	s.change(ref, func(issue *Issue) {
		issue.Labels = slices.DeleteFunc(issue.Labels, func(label string) bool { return label == name })
		s.state.touch(issue)
		if on {
			issue.Labels = append(issue.Labels, name)
			s.state.record(issue, task.LabelAdded, by, name)
		}
	})
}

// Enter moves an issue to a status of the Workflow.
func (s *Server) Enter(ref task.IssueRef, by task.Login, status string) {
	s.change(ref, func(issue *Issue) {
		if !s.state.Enter(issue, by, status) {
			s.t.Errorf("the fake tracker has no status %q", status)
		}
	})
}

// Entered lists the statuses that an issue has been moved to.
func (s *Server) Entered(ref task.IssueRef) (statuses []string) {
	s.change(ref, func(issue *Issue) {
		for _, event := range issue.Of(task.StatusEntered) {
			statuses = append(statuses, event.Text)
		}
	})
	return statuses
}

// Move gives an issue a key in another project.
func (s *Server) Move(ref task.IssueRef, key task.IssueKey) {
	s.change(ref, func(issue *Issue) { issue.Keys = slices.Insert(issue.Keys, 0, string(key)); s.state.touch(issue) })
}

// Delete removes an issue.
func (s *Server) Delete(ref task.IssueRef) {
	s.change(ref, func(issue *Issue) {
		s.state.Issues = slices.DeleteFunc(s.state.Issues, func(other *Issue) bool { return other == issue })
	})
}
