package evidence_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"pablo/core/evidence"
	"pablo/core/lifecycle"
	"pablo/core/task"
)

// sources notes what it is asked for. Its forge is down for discussions unless it has one, and has no log for `lint`.
type sources struct {
	asked []string
	runs  []task.Run
	talk  *task.Discussion
}

func (s *sources) write(what string, to io.Writer) error {
	s.asked = append(s.asked, what)
	_, err := io.WriteString(to, "error: "+what)
	return err
}

func (s *sources) Issue(context.Context, task.IssueRef) (task.IssueText, error) {
	return task.IssueText{}, s.write("issue", io.Discard)
}

func (s *sources) Discussion(context.Context, task.PullRef) (task.Discussion, error) {
	if s.talk != nil {
		return *s.talk, nil
	}
	return task.Discussion{}, errors.Join(s.write("discussion", io.Discard), errors.New("the forge is down"))
}

func (s *sources) CheckLog(_ context.Context, check lifecycle.FailedCheck, to io.Writer) (bool, error) {
	if check.Name == "lint" {
		return false, nil
	}
	return true, s.write("log", to)
}

func (s *sources) Related(context.Context, task.IssueText) (task.Related, error) {
	return task.Related{}, s.write("related", io.Discard)
}

func (s *sources) Runs() ([]task.Run, error) { return s.runs, s.write("runs", io.Discard) }

func (s *sources) FailedChecks(context.Context) ([]lifecycle.FailedCheck, error) {
	return gatherer(s).View.FailedChecks(), nil
}

func (s *sources) Diff(_ context.Context, to io.Writer) error { return s.write("diff", to) }

func (s *sources) ChangesSinceReview(_ context.Context, to io.Writer) error {
	return s.write("changes", to)
}

func (s *sources) Uncommitted(_ context.Context, to io.Writer) error {
	return s.write("uncommitted", to)
}

func (*sources) Create(name string) (io.WriteCloser, string, error) {
	return discard{io.Discard}, name, nil
}

type discard struct{ io.Writer }

func (discard) Close() error { return nil }

func gatherer(from *sources) evidence.Gatherer {
	pull := &task.PullRequest{Checks: []task.Check{{Name: "lint", State: task.CheckFailure}, {Name: "unit", State: task.CheckFailure}}}
	return evidence.Gatherer{Sources: from, View: lifecycle.View(task.Task{Issue: &task.Issue{}, PR: pull}, lifecycle.Rules{}, time.Time{})}
}

func TestEachAgentCostsOnlyTheCallsThatItNeeds(t *testing.T) {
	t.Parallel()
	for name, want := range map[task.Agent]string{
		task.TaskAnalyst: "issue related discussion diff", task.Resolver: "issue discussion diff", task.CIAnalyst: "log issue discussion runs diff",
		task.PRFeedback: "issue discussion diff", task.TaskFeedback: "issue discussion runs diff", task.CommitWriter: "discussion uncommitted",
		"changelog": "log issue related discussion runs diff", "build": "issue discussion",
	} {
		run, from := task.Run{RunSummary: task.RunSummary{Name: name}}, &sources{}
		if name == "build" {
			run.Flow = &task.Flow{}
		}
		briefing := gatherer(from).For(t.Context(), run)
		if got := strings.Join(from.asked, " "); got != want || (len(briefing.Gaps) > 0) != strings.Contains(want, "discussion") {
			t.Errorf("%s: asked for %q, want %q; the gaps are %q", name, got, want, briefing.Gaps)
		}
	}
}

func TestACheckWithNoLogIsStillListed(t *testing.T) {
	t.Parallel()
	failed := gatherer(&sources{}).FailedChecks(t.Context())
	if len(failed) != 2 || failed[0].Path != "" || !strings.Contains(failed[1].Log.String(), "error: log") {
		t.Errorf("got %+v", failed)
	}
}

func TestTheLastAttemptIsTheSameAgentsLastDiagnosis(t *testing.T) {
	t.Parallel()
	from := &sources{}
	for i, report := range []string{"older", "wanted", "another agent's", "failed", "an answer", "this one"} {
		from.runs = append(from.runs, task.Run{RunSummary: task.RunSummary{ID: task.RunID(i + 1), Name: task.CIAnalyst, Status: task.RunDone}, Report: report})
	}
	from.runs[2].Name, from.runs[3].Status, from.runs[4].Follows.First = task.PRFeedback, task.RunFailed, 2
	if got := gatherer(from).For(t.Context(), from.runs[5]).Earlier; got == nil || got.Report != "wanted" {
		t.Errorf("got %+v", got)
	}
}

func TestFeedbackHasEarlierOpenThreadsAndPlainComments(t *testing.T) {
	t.Parallel()
	old := []task.Comment{{Review: "last round", Body: "Name this."}}
	talk := task.Discussion{Body: "Boils faster.", Threads: []task.Thread{{ID: "open", Comments: old}, {Resolved: true, Comments: old}}, Comments: []task.Comment{{Body: "Why?"}}}
	got := gatherer(&sources{talk: &talk}).For(t.Context(), task.Run{RunSummary: task.RunSummary{Name: task.PRFeedback}})
	if got.Description != talk.Body || len(got.Threads) != 1 || got.Threads[0].ID != "open" || len(got.Remarks) != 1 {
		t.Errorf("got %+v", got)
	}
}
