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

// sources notes what it is asked for. Its forge is down for discussions, and has no log for `lint`.
type sources struct{ asked []string }

func (s *sources) write(what string, to io.Writer) error {
	s.asked = append(s.asked, what)
	_, err := io.WriteString(to, "error: "+what)
	return err
}

func (s *sources) Issue(context.Context, task.IssueRef) (task.IssueText, error) {
	return task.IssueText{}, s.write("issue", io.Discard)
}

func (s *sources) Discussion(context.Context, task.PullRef) (task.Discussion, error) {
	return task.Discussion{}, errors.Join(s.write("discussion", io.Discard), errors.New("the forge is down"))
}

func (s *sources) CheckLog(_ context.Context, check task.Check, to io.Writer) (bool, error) {
	if check.Name == "lint" {
		return false, nil
	}
	return true, s.write("log", to)
}

func (s *sources) Diff(_ context.Context, to io.Writer) error { return s.write("diff", to) }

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
		task.TaskAnalyst: "issue diff", task.Resolver: "issue diff", task.CIAnalyst: "log diff", task.PRFeedback: "issue discussion diff",
		task.TaskFeedback: "issue discussion diff", task.CommitWriter: "uncommitted", "changelog": "issue log discussion diff", "build": "issue",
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
	if len(failed) != 2 || failed[0].Log.Path != "" || !strings.Contains(failed[1].Log.Excerpt, "error: log") {
		t.Errorf("got %+v", failed)
	}
}
